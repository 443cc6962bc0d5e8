"""An exact copy of a study as JSON. Links and passwords stay with their installation."""

from collections.abc import Iterator
from typing import Any, TextIO

from pydantic_core import to_json
from sqlalchemy import Column, Connection, Table, select

from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.store.batches import batched
from commonwhy.annotation.store.database import STREAMED
from commonwhy.annotation.store.schema import STUDY_TABLES, judgment_columns, judgments, studies
from commonwhy.annotation.store.studies import STUDY_COLUMNS

FORMAT = "commonwhy-study"
VERSION = 2


def write_archive(connection: Connection, snapshot: Snapshot, file: TextIO) -> None:
    """The connection is the one that the snapshot was taken on."""
    study = snapshot.study
    settings = {column.name: getattr(study, column.name) for column in archived_columns(studies)}
    settings["rubric"] = study.rubric.to_toml()
    file.write(f'{{"format": "{FORMAT}", "version": {VERSION},\n"study": {_dump(settings)}')
    for table in STUDY_TABLES:
        columns = archived_columns(table)
        if table is judgments:
            columns = list(judgments.c[*judgment_columns(study.rubric)])
        file.write(f',\n"{table.name}": {{"columns": {_dump([c.name for c in columns])}, "rows": [')
        rows: Iterator[tuple[Any, ...]]
        if table is judgments and "text" not in [column.name for column in columns]:
            # The largest table is not read twice, unless a frame has made floats of its values.
            rows = zip(*(snapshot.judgments[c.name].tolist() for c in columns), strict=True)
        else:
            query = select(*columns).where(table.c.study == study.id).order_by(*table.primary_key)
            rows = map(tuple, connection.execute(query, execution_options=STREAMED))
        separator = "\n"
        for batch in batched(rows, 500):
            file.write(separator + _dump(batch)[1:-1])
            separator = ",\n"
        file.write("]}")
    file.write("}\n")


def archived_columns(table: Table) -> list[Column[Any]]:
    if table is studies:
        return [column for column in STUDY_COLUMNS if column.name != "id"]
    return [column for column in table.c if column.name != "study"]


def _dump(value: object) -> str:
    return to_json(value, inf_nan_mode="null").decode()
