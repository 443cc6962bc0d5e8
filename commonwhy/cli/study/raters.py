"""The `commonwhy study` commands about those who judge."""

from typing import Annotated

import typer

from commonwhy.cli.options import Database, Device, open_database
from commonwhy.cli.systems import Announcer
from commonwhy.core.errors import UserError
from commonwhy.core.text import counted


def participants(
    name: str,
    finished: Annotated[
        bool, typer.Option("--finished", help="Print only the names of those to pay, one a line.")
    ] = False,
    db: Database = None,
) -> None:
    """List who has finished and is to be paid, and how far the others have come."""
    from tabulate import tabulate

    from commonwhy.annotation.store.studies import get_study
    from commonwhy.annotation.studies.participants import list_participants
    from commonwhy.workflows.study.participants import finishers, participant_rows, whom_to_pay

    with open_database(db) as database:
        study, people = get_study(database, name), list_participants(database, name)
    if finished:
        print("".join(f"{finisher}\n" for finisher in finishers(people)), end="")
        return
    if people:
        print(tabulate(participant_rows(people), "keys", disable_numparse=True), end="\n\n")
    print(whom_to_pay(study, people))


def exclude(
    name: str,
    annotator: str,
    reason: Annotated[str, typer.Option(help="Goes into the report.")],
    db: Database = None,
) -> None:
    """Leave an annotator out of the figures and offer their items to others. Deletes nothing."""
    _set_exclusion(db, name, annotator, reason)


def include(name: str, annotator: str, db: Database = None) -> None:
    """Undo an exclusion."""
    _set_exclusion(db, name, annotator, None)


def reservations(name: str, db: Database = None) -> None:
    """List who holds items."""
    from commonwhy.annotation.studies.reservations import list_reservations

    with open_database(db) as database:
        held, now = list_reservations(database, name), database.now()
    lines = [
        f"{one.annotator} holds {counted(one.items, 'item')} of "
        f"{'a check' if one.statement is None else f'statement {one.statement}'}, and was last "
        f"seen {counted(int(now - one.last_active_at) // 60, 'minute')} ago."
        for one in held
    ]
    print("\n".join(lines) or "Nobody holds a reservation.")


def release(name: str, annotator: str, db: Database = None) -> None:
    """Offer the items that an annotator holds to others. Their saved answers stay."""
    from commonwhy.annotation.studies.reservations import release_reservation

    with open_database(db) as database:
        freed = release_reservation(database, name, annotator)
    print(f"Released {counted(freed, 'item')} that {annotator} held.")


def practice(
    name: str,
    again: Annotated[
        str | None, typer.Option(metavar="ANNOTATOR", help="Allow them another try.")
    ] = None,
    db: Database = None,
) -> None:
    """List how each annotator did in the practice."""
    from commonwhy.annotation.store.studies import get_study
    from commonwhy.annotation.studies.practice import allow_another_try, practice_results

    with open_database(db) as database:
        if get_study(database, name).pass_mark is None:
            raise UserError(f"The study {name!r} has no practice items.")
        if again is not None:
            allow_another_try(database, name, again)
        lines = [
            f"{one.annotator}: {one.outcome}, {one.right} of {one.items} right in try {one.attempt}"
            for one in practice_results(database, name)
        ]
    print("\n".join(lines) or "No annotator has come yet.")


def judge(
    name: str,
    model: Annotated[str, typer.Option(help="hf:NAME, openai:MODEL, or a system file with one.")],
    sample: Annotated[
        int | None, typer.Option(help="Judge only this many statements, drawn at random.")
    ] = None,
    db: Database = None,
    device: Device = "auto",
) -> None:
    """Let a chat model judge the study, apart from people. Run it again to go on."""
    from commonwhy.pipeline.runtime.runtime import Runtime
    from commonwhy.workflows.study.model_rater.running import find_model, judge_with_model

    card, load = find_model(model), Runtime(device).load_chat_model
    with open_database(db) as database:
        print(judge_with_model(database, name, card, load, Announcer(), sample))


def remove_model(
    name: str,
    rater: str,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask for confirmation.")] = False,
    db: Database = None,
) -> None:
    """Delete a model rater with its ratings."""
    from commonwhy.annotation.studies.model_ratings import remove_model_rater

    if not yes:
        typer.confirm(f"Delete the ratings of {rater} for good?", abort=True, err=True)
    with open_database(db) as database:
        remove_model_rater(database, name, rater)
    print(f"Removed {rater} and its ratings.")


def _set_exclusion(db: str | None, name: str, annotator: str, reason: str | None) -> None:
    from commonwhy.annotation.store.annotators import set_exclusion

    with open_database(db) as database:
        set_exclusion(database, name, annotator, reason)
    print(f"{annotator} is {'included' if reason is None else 'excluded'}.")
