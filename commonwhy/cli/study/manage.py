"""The `commonwhy study` commands that list, close and delete studies."""

from typing import TYPE_CHECKING, Annotated

import typer

from commonwhy.cli.options import Database, open_database
from commonwhy.core.text import counted

if TYPE_CHECKING:
    from commonwhy.annotation.store.database import Database as OpenDatabase


def list_(db: Database = None) -> None:
    """List the studies, the newest first."""
    from commonwhy.annotation.store.studies import list_studies

    with open_database(db) as database:
        lines = [describe(database, study.name) for study in list_studies(database)]
    print("\n".join(lines) or "There are no studies yet.")


def close(name: str, db: Database = None) -> None:
    """Take no more answers, and say who is mid-way."""
    from commonwhy.workflows.study.participants import close_study

    with open_database(db) as database:
        close_study(database, name)
        print(describe(database, name))


def reopen(name: str, db: Database = None) -> None:
    """Take answers again."""
    from commonwhy.annotation.store.studies import set_open

    with open_database(db) as database:
        set_open(database, name, True)
        print(describe(database, name))


def delete(
    name: str,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask for confirmation.")] = False,
    db: Database = None,
) -> None:
    """Delete a study with its judgments and links."""
    from commonwhy.annotation.studies.hidden import delete_study

    with open_database(db) as database:
        if not yes:
            described = describe(database, name)
            typer.confirm(f"{described}\nDelete it for good?", abort=True, err=True)
        delete_study(database, name)
    print(f"Deleted {name}.")


def describe(database: "OpenDatabase", name: str) -> str:
    from commonwhy.annotation.store.studies import overview

    found = overview(database, name)
    study, uncounted = found.study, " (an import is not yet counted)" if found.importing else ""
    kind = f"round {study.round}" if study.is_blind else "not blind"
    return (
        f"{study.name}: {'open' if study.is_open else 'closed'}, {kind}, "
        f"{counted(found.statements, 'statement')}, {counted(study.raters, 'rater')} an output, "
        f"{found.items_done:,} of {found.items_wanted:,} items judged{uncounted}; "
        f"{', '.join(found.systems)}"
    )
