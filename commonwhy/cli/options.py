"""Options that several commands share."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from commonwhy.core.folders import cache_folder

if TYPE_CHECKING:
    from commonwhy.annotation import database

Data = Annotated[
    Path | None,
    typer.Option(
        envvar="COMMONWHY_DATA",
        help="A ComVE folder. Default: where `commonwhy data comve` downloads it.",
    ),
]
Database = Annotated[
    str | None,
    typer.Option(
        "--db",
        envvar="COMMONWHY_DB",
        metavar="PATH_OR_URL",
        help="A SQLite file or a PostgreSQL URL. Default: a file in your data folder.",
    ),
]
Device = Annotated[
    str, typer.Option(envvar="COMMONWHY_DEVICE", help="auto, cpu, cuda, cuda:N or mps.")
]
SystemName = Annotated[
    str, typer.Option("--system", help="best, paper-bert, or a folder that `train` wrote.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def open_database(location: str | None) -> "closing[database.Database]":
    from commonwhy.annotation import database

    return closing(database.Database(location))


def comve_folder(data: Path | None) -> Path:
    return data.expanduser() if data else cache_folder() / "comve"
