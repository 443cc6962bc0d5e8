"""Options that several commands share."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from commonwhy.annotation.store import database

SYSTEMS = (
    "best, light, paper-bert, paper-kg, paper-t5, hf:NAME, openai:MODEL, FILE.toml, "
    "or a folder that `train` wrote"
)

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="OURS=THEIRS",
        help="What a file calls a column, such as id=doc_id or explanation=output.text. "
        "Repeatable.",
    ),
]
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
Graph = Annotated[
    Path | None,
    typer.Option(
        envvar="COMMONWHY_GRAPH",
        help="ConceptNet, for paper-kg. Default: where `commonwhy data conceptnet` puts it.",
    ),
]
SystemName = Annotated[
    str,
    typer.Option("--system", help=f"{SYSTEMS}."),
]
TemplateOption = Annotated[
    str | None,
    typer.Option(
        "--template", help="0 to 4, ensemble, random, none, or text with [DATA] and [MASK]."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def open_database(location: str | None) -> "closing[database.Database]":
    from commonwhy.annotation.store import database

    return closing(database.Database(location))
