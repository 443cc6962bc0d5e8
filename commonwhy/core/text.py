"""Checks that hold for any text that a user gives."""

import re

from commonwhy.core.errors import BadTextError

MAX_EXPLANATION_LENGTH = 2000
MAX_CONCEPTS = 20
MAX_CONCEPT_LENGTH = 50
# For what a study keeps and never shows: an output's original text, and a file's other columns.
MAX_KEPT_LENGTH = 50_000

# PostgreSQL stores no NUL, and a lone surrogate is what undecodable bytes turn into.
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
_CUT = " […]"


def check_text(text: str, subject: str, limit: int, required: bool = False) -> str:
    """Return the text without the white space around it. Nothing is ever cut."""
    stripped = text.strip()
    if required and not stripped:
        raise BadTextError(f"{subject} is empty.")
    if len(stripped) > limit:
        raise BadTextError(f"{subject} has {len(stripped):,} characters; the limit is {limit:,}.")
    if _NOT_TEXT.search(stripped):
        raise BadTextError(f"{subject} holds bytes that are not text.")
    return stripped


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - len(_CUT)] + _CUT


def storable(text: str, limit: int = MAX_KEPT_LENGTH) -> str:
    """For a text that is only passed on, and so is no reason to refuse its file."""
    return _NOT_TEXT.sub("\ufffd", cut(text, limit))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def on_one_line(text: str) -> str:
    """With single spaces, and without control characters."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
