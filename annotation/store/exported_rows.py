"""Which of a study's rows and columns leave the database, for a report or an archive."""

from typing import Any

from sqlalchemy import Connection, Select, Table, exists, select

from commonwhy.annotation.store.annotators import never_took_part
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.schema import annotators, judgments


def exported_rows(table: Table, study: Study, names: list[str]) -> Select[*tuple[Any, ...]]:
    """Someone who was only invited, or who declined, is in no export."""
    query = select(*table.c[*names]).where(table.c.study == study.id).order_by(*table.primary_key)
    return query.where(~never_took_part(study)) if table is annotators else query


def exported_columns(connection: Connection, table: Table, study: Study) -> list[str]:
    """Most studies leave the last columns of `judgments` empty, and are quicker without them."""
    names = table.c.keys()[1:]
    if table is judgments:
        filled = (table.c.output > 0) | table.c.swapped.is_not(None) | table.c.text.is_not(None)
        if not connection.scalar(select(exists().where(table.c.study == study.id, filled))):
            return names[: names.index("other_output")]
    return names
