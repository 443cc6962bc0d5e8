"""`commonwhy backup`."""

from pathlib import Path
from typing import Annotated

import typer

from commonwhy.cli.options import Database


def backup(
    file: Annotated[Path, typer.Argument(help="A new SQLite file, which --db opens.")],
    db: Database = None,
) -> None:
    """Copy the whole database, also while annotators are saving to it."""
    from commonwhy.annotation.store.backup import back_up

    print(f"Copied {back_up(db, file.expanduser())} to {file}.")
