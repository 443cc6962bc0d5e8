"""`commonwhy study report` and `export`."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from commonwhy.cli.options import Database, open_database


def report(
    name: str,
    difference: Annotated[
        float, typer.Option(help="Say how many statements would show a difference of this size.")
    ] = 0.1,
    split: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Add figures by this extra column of the statements."),
    ] = None,
    db: Database = None,
) -> None:
    """Print the results, the paired differences, agreement and each annotator's record."""
    from tabulate import tabulate

    from commonwhy.workflows.study.reporting import study_overview

    with open_database(db) as database:
        found = study_overview(database, name, difference, split)
    for section in found.sections + found.rater_sections:
        table = tabulate([*section.rows, *section.folded], section.header, disable_numparse=True)
        parts = filter(None, [section.title, table, textwrap.fill(section.note, 100)])
        print(*parts, sep="\n\n", end="\n\n\n")
    print("Methods", textwrap.fill(found.methods, 100), sep="\n\n")


def export(
    name: str,
    output: Annotated[Path, typer.Option(help="The folder to write into.")],
    private: Annotated[
        bool,
        typer.Option(
            "--private",
            help="For your own record and for paying people: with names or Prolific ids, "
            "comments, who finished, and study.json, an exact copy. Don't publish it.",
        ),
    ] = False,
    db: Database = None,
) -> None:
    """Write the tables, a chart, methods and a datasheet, with a pseudonym for each rater."""
    from commonwhy.workflows.study.exporting import export_study

    with open_database(db) as database:
        print(*export_study(database, name, output, private=private), sep="\n")
