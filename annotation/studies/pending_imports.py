"""Imports that are decided, but not yet spread over a study's tables.

Storing a large import at once would hold up every save for minutes. So one short transaction
stores all of it as packed batches, and from then on it counts as made. The batches are then
unpacked in turns. Until that is done, a reader unpacks the rest in a private copy of the study, so
nobody sees half an import, even if its process was killed. The next import, ruling, round or server
finishes it for good.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from commonwhy.annotation.store.annotators import enrol, find_annotators
from commonwhy.annotation.store.answers import Save, record_saves
from commonwhy.annotation.store.batches import unpack
from commonwhy.annotation.store.copies import scratch_copy
from commonwhy.annotation.store.database import Database, StorageError
from commonwhy.annotation.store.schema import STUDY_TABLES, browsers, history, import_batches
from commonwhy.annotation.store.studies import count_rows, find_study, list_studies
from commonwhy.core.errors import UserError


class ImportedAnnotator(NamedTuple):
    """It lies packed in the database, so a change needs a migration."""

    name: str
    # These two count only if they are new to the study.
    pseudonym: str
    excluded: bool


def imported_so_far(connection: Connection, study: int) -> int:
    return count_rows(connection, history, study, history.c.source == "import")


def is_pending(connection: Connection, study: int) -> bool:
    return count_rows(connection, import_batches, study) > 0


def store_import(database: Database, study: int, batches: Sequence[bytes], since: int) -> None:
    """Each batch is a packed list of annotators with saves, checked when `since` were imported."""
    with database.writing() as connection:
        find_study(connection, study, lock=True)
        if is_pending(connection, study) or imported_so_far(connection, study) != since:
            raise UserError("Another import changed the study meanwhile. Import this file again.")
        rows = [{"study": study, "number": n, "saves": saves} for n, saves in enumerate(batches)]
        connection.execute(insert(import_batches), rows)
    finish_import(database, study)


def finish_import(database: Database, study: int) -> None:
    with database.reading() as connection:
        if not is_pending(connection, study):
            return
    try:
        database.write_in_turns(partial(_unpack_one, study))
        database.update_statistics(STUDY_TABLES)
    except StorageError as error:
        raise StorageError(
            f"{error} The import is stored whole, and reports and exports include it."
        ) from error


def pending_studies(database: Database) -> list[int]:
    with database.reading() as connection:
        pending = set(connection.scalars(select(import_batches.c.study).distinct()))
    return [study.id for study in list_studies(database) if study.id in pending]


def finish_imports(database: Database) -> None:
    for study in pending_studies(database):
        finish_import(database, study)


@contextmanager
def reading_study(database: Database, name: str | int) -> Iterator[Connection]:
    """As `Database.reading`, for whoever reads this study's answers."""
    with database.reading() as connection:
        study = find_study(connection, name).id
        if not is_pending(connection, study):
            yield connection
            return
        with scratch_copy(connection, study, (*STUDY_TABLES, browsers, import_batches)) as copy:
            while _unpack_one(study, copy):
                pass
            yield copy


def _unpack_one(study_id: int, connection: Connection) -> bool:
    study = find_study(connection, study_id, lock=True)
    first = select(import_batches).filter_by(study=study.id).order_by("number").limit(1)
    if not (batch := connection.execute(first).first()):
        return False
    saves = [(ImportedAnnotator(*who), Save(*save)) for who, save in unpack(batch.saves)]
    numbers = find_annotators(connection, study.id, {who.name for who, _ in saves})
    for (name, pseudonym, excluded), _ in saves:
        if name not in numbers:
            reason = "Excluded in the imported file" if excluded else None
            seat = enrol(connection, study.id, name, exclusion=reason, pseudonym=pseudonym)
            numbers[name] = seat.annotator
    record_saves(connection, study, [(numbers[who.name], save) for who, save in saves])
    connection.execute(delete(import_batches).filter_by(study=study.id, number=batch.number))
    return True
