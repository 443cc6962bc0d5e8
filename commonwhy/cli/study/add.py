"""`commonwhy study add`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from commonwhy.cli.options import Columns, Data, Database, Device, Graph, open_database
from commonwhy.cli.study.create import labelled_file
from commonwhy.cli.systems import Announcer, open_system
from commonwhy.workflows.study.options import StudyOptions


def add(
    name: str,
    statements: Annotated[
        Path | None, typer.Option(help="A table of statements, as for `study create`.")
    ] = None,
    references: Annotated[
        Path | None, typer.Option(help="Their references, if they are in a file of their own.")
    ] = None,
    comve: Annotated[
        Literal["train", "dev", "test"] | None,
        typer.Option(help="Take the statements from this split of ComVE."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(help="How many to draw of those that the study lacks.")
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL=FILE", help="For each system whose outputs came from a file. Repeatable."
        ),
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Each system that the study ran, if not a bundled one. Repeatable."
        ),
    ] = None,
    column: Columns = None,
    strip: Annotated[
        bool, typer.Option(help="Take thinking and Markdown out of the outputs.")
    ] = True,
    statements_each: Annotated[
        int | None, typer.Option(help="A new limit for each annotator, or 0 for none.")
    ] = None,
    db: Database = None,
    data: Data = None,
    graph: Graph = None,
    device: Device = "auto",
) -> None:
    """Add statements to a study, which keeps its answers and links."""
    from commonwhy.workflows.study.adding import add_to_study

    options = StudyOptions(
        name,
        statements,
        list(map(labelled_file, outputs or ())),
        systems=system or (),
        references=references,
        columns=column or (),
        comve=comve,
        sample=sample,
        strip=strip,
        statements_each=statements_each,
    )
    opening = partial(open_system, device=device, graph=graph)
    with open_database(db) as database:
        print(add_to_study(database, options, opening, Announcer(), data))
