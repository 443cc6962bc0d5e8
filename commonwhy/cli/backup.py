"""`commonwhy backup`."""

from pathlib import Path
from typing import Annotated

import typer

from commonwhy.cli.options import Database, open_database


def backup(
    file: Annotated[Path, typer.Argument(help="A new SQLite file, which --db opens.")],
    db: Database = None,
) -> None:
    """Copy the whole database, also while annotators are saving to it."""
    from commonwhy.annotation.store.backup import back_up, require_existing

    require_existing(db)
    with open_database(db) as database:
        back_up(database, file.expanduser())
        print(f"Copied {database.name} to {file}.")
