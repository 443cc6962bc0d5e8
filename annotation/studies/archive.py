"""An exact copy of a study as JSON. Links and passwords stay with their installation."""

from typing import Any, TextIO

from pydantic_core import to_json
from sqlalchemy import Column, Connection, Table

from commonwhy.annotation.store.batches import batched
from commonwhy.annotation.store.database import STREAMED
from commonwhy.annotation.store.exported_rows import exported_columns, exported_rows
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.schema import STUDY_TABLES, studies
from commonwhy.annotation.store.studies import STUDY_COLUMNS

FORMAT = "commonwhy-study"
VERSION = 3


def write_archive(connection: Connection, study: Study, file: TextIO) -> None:
    settings = {column.name: getattr(study, column.name) for column in archived_columns(studies)}
    settings |= {"rubric": study.rubric.to_toml(), "details": _dump(study.details)}
    file.write(f'{{"format": "{FORMAT}", "version": {VERSION},\n"study": {_dump(settings)}')
    for table in STUDY_TABLES:
        names = exported_columns(connection, table, study)
        file.write(f',\n"{table.name}": {{"columns": {_dump(names)}, "rows": [')
        query = exported_rows(table, study, names)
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
