"""`commonwhy study disputes` and `commonwhy study rule`."""

from typing import TYPE_CHECKING, Annotated

import typer

from commonwhy.cli.options import Database, open_database
from commonwhy.core.errors import UserError
from commonwhy.core.text import counted

if TYPE_CHECKING:
    from commonwhy.annotation.studies.rulings import Dispute


def disputes(
    name: str,
    ruled: Annotated[bool, typer.Option("--all", help="Those with a ruling too.")] = False,
    db: Database = None,
) -> None:
    """List the questions on which raters differ, each under its key and without its system."""
    from commonwhy.annotation.studies.rulings import list_disputes

    total = unruled = 0
    with open_database(db) as database:
        for dispute in list_disputes(database, name):
            total, unruled = total + 1, unruled + (dispute.ruling is None)
            if ruled or dispute.ruling is None:
                print(*_lines(dispute), sep="\n  ", end="\n\n")
    print(f"{counted(total, 'disagreement')}, {unruled:,} without a ruling.")


def rule(
    name: str,
    key: Annotated[str, typer.Argument(help="As `study disputes` prints it.")],
    answer: Annotated[str | None, typer.Argument(help="One of its answers.")] = None,
    note: Annotated[str, typer.Option(help="Why. It is kept with the ruling.")] = "",
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Take the ruling back.")] = False,
    db: Database = None,
) -> None:
    """Make, change or withdraw a ruling. No rater's answer is changed."""
    from commonwhy.annotation.studies.rulings import set_ruling

    if withdraw == (answer is not None):
        raise UserError("Give either an answer or --withdraw.")
    with open_database(db) as database:
        ruling = set_ruling(database, name, key, answer, note)
    print(f"Ruled {ruling!r}." if ruling else "The ruling is withdrawn.")


def _lines(dispute: "Dispute") -> list[str]:
    """Texts are quoted, so that none can pose as another line or steer the terminal."""
    choice = dispute.choice
    texts = [*dispute.item.texts, *([("Concept", choice.concept)] if choice.concept else [])]
    lines = [dispute.key, *(f"{heading}: {text!r}" for heading, text in texts)]
    lines.append(f"{choice.title}: {choice.text}")
    lines.append(f"Answers: {' | '.join(option.label for option in choice.options)}")
    for annotator, answer, comment, sides in dispute.votes:
        seen = f" (in the order above; they {sides})" if sides else ""
        lines.append(f"{annotator!r} said {answer}{seen}{f', {comment!r}' if comment else ''}")
    if dispute.ruling:
        lines.append(f"Ruled {dispute.ruling}{f', {dispute.note!r}' if dispute.note else ''}")
    return lines
