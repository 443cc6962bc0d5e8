"""`commonwhy study import`."""

from pathlib import Path
from typing import Annotated

import typer

from commonwhy.cli.options import Columns, Database, open_database


def import_(
    name: str,
    file: Path,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace stored answers that the file contradicts.")
    ] = False,
    column: Columns = None,
    model_rater: Annotated[
        bool, typer.Option("--model-rater", help="The answers are a model's: keep them apart.")
    ] = False,
    db: Database = None,
) -> None:
    """Add a table of judgments to a study, or restore a study.json under this name."""
    from commonwhy.workflows.study.importing import import_file

    with open_database(db) as database:
        print(import_file(database, name, file, overwrite, column, model_rater))
