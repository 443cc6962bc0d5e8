"""Find the answer in a model's reply. Where there is any doubt, there is none."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from commonwhy.annotation.rubrics.choices import Option
from commonwhy.pipeline.stages.chat.model import Reply, without_thought

# A mark ends a phrase unless it is part of a number, as in "2.5", "2-3" and "-1", or of a word.
_BREAK = re.compile(r"((?!(?<=\d)[.,/](?=\d)|-(?=\d)|(?<=\w)['’-](?=\w))[^\w\s]|_)")
_ANNOUNCEMENT = re.compile(r"\b(?:(?:the|my) )?(?:final )?answer(?: is\b|(?=[*_]*:))")
_ANSWER = "answer"
_NEW_LINE = "\N{PILCROW SIGN}"
_NUMBER = re.compile(r"-?\d+")
_DENIAL = re.compile(r"no|false|0|(?:not|incorrect|irrelevant)\b.*")


class _Phrase(NamedTuple):
    words: str
    marks: str  # Those that follow it.


class _Naming(NamedTuple):
    """A run of whole phrases that spells an option."""

    option: Option
    start: int
    end: int


def chosen_option(reply: Reply, options: Sequence[Option]) -> Option | None:
    """The option that opens the reply, or follows "Answer:", if the reply names no other.

    An option counts only as a phrase of its own, so "No doubt it is" does not say no.
    """
    text = without_thought(reply.text.replace("\n", f" {_NEW_LINE} "))
    phrases = _phrases(text)
    is_unfinished = reply.cut_off and bool(phrases) and not phrases[-1].marks
    namings = list(_namings(phrases[:-1] if is_unfinished else phrases, options))
    if len({naming.option for naming in namings}) != 1:
        return None
    for option, start, end in namings:
        before = phrases[start - 1] if start else None
        # A small model says "Answer:" and lists them all, until it is cut off.
        if before and (before.words != _ANSWER or reply.cut_off):
            continue
        rest = [phrase.words for phrase in phrases[end:]]
        begins_line = before is None or _NEW_LINE in before.marks
        goes_on = bool(rest) or reply.cut_off
        if _stands(phrases[start:end], begins_line, goes_on) and not _wavers(rest, option, options):
            return option
    return None


def _namings(phrases: Sequence[_Phrase], options: Sequence[Option]) -> Iterator[_Naming]:
    written = [(_words(one), option) for option in options for one in option.spellings]
    said, position = [phrase.words for phrase in phrases], 0
    while position < len(said):
        found = [
            _Naming(option, position, position + len(words))
            for words, option in written
            if words and said[position : position + len(words)] == words
        ]
        position = max((naming.end for naming in found), default=position + 1)
        yield from (naming for naming in found if naming.end == position)


def _stands(answer: Sequence[_Phrase], begins_line: bool, goes_on: bool) -> bool:
    """Whether these words are an answer, and not the way into a sentence, a list or a heading."""
    words, marks = answer[0].words, set(answer[-1].marks)
    if "?" in marks:
        return False
    if _NUMBER.fullmatch(words):
        # As in "1. The explanation is relevant". It holds for every number, so as to favour none.
        is_listed = len(answer) == 1 and begins_line and goes_on and marks & set(".)")
        return not is_listed or _NEW_LINE in marks
    if words in ("yes", "no"):
        return True
    # As in "First, let me compare" and "Correct: the concept does not occur".
    return ":" not in marks and (not goes_on or bool(marks & {".", "!", _NEW_LINE}))


def _wavers(rest: Sequence[str], chosen: Option, options: Sequence[Option]) -> bool:
    """Whether what follows an answer speaks of another one, or denies it."""
    own = {" ".join(_words(one)) for one in chosen.spellings}
    # A criterion's name, such as "Correct", may only repeat the question.
    is_name = len(chosen.answers) > 1 and any(answer.value for answer in chosen.answers)
    if is_name and any(map(_DENIAL.fullmatch, rest)):
        return True
    others = {
        " ".join(_words(one)) for option in options if option != chosen for one in option.spellings
    }
    return any(
        # Within a phrase, "no" is as in "it leaves no doubt".
        f" {phrase}".endswith(" no") if other == "no" else f" {other} " in f" {phrase} "
        for phrase in rest
        if phrase not in own
        for other in others
    )


def _words(text: str) -> list[str]:
    return [phrase.words for phrase in _phrases(text)]


def _phrases(text: str) -> list[_Phrase]:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\N{MINUS SIGN}", "-")
    parts = _BREAK.split(_ANNOUNCEMENT.sub(f";{_ANSWER};", folded))
    phrases: list[_Phrase] = []
    for words, mark in zip(parts[::2], [*parts[1::2], ""], strict=True):
        if words.strip():
            phrases.append(_Phrase(" ".join(words.split()), mark))
        elif phrases:
            phrases[-1] = phrases[-1]._replace(marks=phrases[-1].marks + mark)
    return phrases
