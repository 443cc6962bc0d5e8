"""What counts as a statement, for the page, the commands and the studies alike."""

from dataclasses import dataclass

from commonwhy.core.errors import BadTextError
from commonwhy.core.text import check_text

MAX_STATEMENT_LENGTH = 500


@dataclass(frozen=True)
class Statement:
    """A statement with the explanations that people wrote for it, if there are any."""

    id: str
    text: str
    references: tuple[str, ...] = ()


def check_statement(text: str) -> str:
    """Return the statement without the white space around it, or say what is wrong with it."""
    statement = check_text(text, "The statement", MAX_STATEMENT_LENGTH, required=True)
    if not any(character.isalpha() for character in statement):
        raise BadTextError("The statement has no words. Type a sentence.")
    return statement
