"""Build and delete whole studies out of sight, so that neither holds up annotators' saves.

A study is hidden while its rows are written or erased, in many short transactions. It appears
or vanishes in one. What a killed process leaves hidden is erased later.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, delete, insert, select, tuple_, update
from sqlalchemy.exc import IntegrityError

from commonwhy.annotation.store.batches import ROWS_AT_ONCE, batched
from commonwhy.annotation.store.database import Database, StorageError
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.schema import STUDY_TABLES, links, studies
from commonwhy.annotation.store.studies import find_study, require_unused
from commonwhy.core.errors import UserError

Part = TypeVar("Part")

_ABANDONED_AFTER_SECONDS = 3600
# As `hidden_at`, it marks a study that is being erased.
_DELETED = 0


@dataclass(frozen=True)
class Draft:
    database: Database
    study: Study

    def insert(self, table: Table, rows: Iterable[Mapping[Any, Any]]) -> None:
        own = ({**row, "study": self.study.id} for row in rows)
        self.write(batched(own), lambda connection, batch: connection.execute(insert(table), batch))

    def write(self, parts: Iterable[Part], action: Callable[[Connection, Part], object]) -> None:
        remaining = iter(parts)

        def step(connection: Connection) -> bool:
            if (part := next(remaining, None)) is not None:
                self.change(connection, hidden_at=self.database.now())
                action(connection, part)
            return part is not None

        self.database.write_in_turns(step)

    def change(self, connection: Connection, **values: Any) -> None:
        alive = (studies.c.id == self.study.id, studies.c.hidden_at > _DELETED)
        if not connection.execute(update(studies).where(*alive).values(values)).rowcount:
            raise UserError("The work stood still for too long, so nothing was stored. Try again.")


@contextmanager
def drafting(database: Database, **values: Any) -> Iterator[Draft]:
    """A new study with these fields. It appears once the block has ended without an error."""
    name = values["name"]
    _erase_leftovers(database)
    with database.writing() as connection:
        require_unused(connection, name)
        hidden = {**values, **_hiding(database.now())}
        connection.execute(insert(studies).values(hidden))
        study = connection.scalars(select(studies.c.id).filter_by(name=hidden["name"])).one()
    draft = Draft(database, Study(id=study, **values))
    try:
        yield draft
        database.update_statistics(STUDY_TABLES)
        with database.writing() as connection:
            try:
                draft.change(connection, name=name, hidden_at=None)
            except IntegrityError as error:
                raise UserError(f"Another study took the name {name!r} just now.") from error
    except Exception:
        with suppress(StorageError):
            with database.writing() as connection:
                draft.change(connection, hidden_at=_DELETED)
            _erase_leftovers(database)
        raise


def delete_study(database: Database, name_or_id: str | int) -> None:
    with database.writing() as connection:
        study = find_study(connection, name_or_id, lock=True).id
        connection.execute(delete(links).where(links.c.study == study))
        connection.execute(update(studies).where(studies.c.id == study).values(_hiding(_DELETED)))
    _erase_leftovers(database)


def _hiding(time: float) -> dict[str, Any]:
    # Names are unique, and the study's own must be free meanwhile.
    return {"name": secrets.token_hex(16), "hidden_at": time}


def _erase_leftovers(database: Database) -> None:
    abandoned = studies.c.hidden_at < max(database.now() - _ABANDONED_AFTER_SECONDS, 1)
    with database.writing() as connection:
        connection.execute(update(studies).where(abandoned).values(hidden_at=_DELETED))
        found = connection.scalars(select(studies.c.id).filter_by(hidden_at=_DELETED)).all()
    for study in found:
        database.write_in_turns(partial(_erase_some, study, list(STUDY_TABLES)))


def _erase_some(study: int, tables: list[Table], connection: Connection) -> bool:
    """Erase rows of the last of `tables`, and take it off the list once it has none."""
    if not tables:
        connection.execute(delete(studies).where(studies.c.id == study))
        return False
    table = tables[-1]
    # With the study in the compared key, SQLite would scan all of the study's rows each time.
    key = [column for column in table.primary_key if column.name != "study"]
    ours = table.c.study == study
    far = select(*key).where(ours).order_by(*key).offset(ROWS_AT_ONCE).limit(1)
    if bound := connection.execute(far).first():
        connection.execute(delete(table).where(ours, tuple_(*key) < tuple(bound)))
    else:
        connection.execute(delete(table).where(ours))
        tables.pop()
    return True
