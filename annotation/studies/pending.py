"""Imports that are decided, but not yet spread over a study's tables.

Storing a large import at once would hold up every save for minutes. So one short transaction
stores all of it as packed batches, and from then on it counts as made. The batches are then
unpacked in turns. Whoever reads a study's answers first unpacks what is left, so nobody sees half
an import, even if its process was killed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, bindparam, delete, insert, select

from commonwhy.annotation.judging.assignment import new_task_key
from commonwhy.annotation.rubrics.scales import Value
from commonwhy.annotation.store.annotators import enrol, find_annotators
from commonwhy.annotation.store.batches import unpack
from commonwhy.annotation.store.database import Database, StorageError
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.reservations import count_vacancies
from commonwhy.annotation.store.schema import (
    history,
    import_batches,
    judgment_columns,
    judgments,
    tasks,
    value_columns,
)
from commonwhy.annotation.store.studies import count_rows, find_study, list_studies
from commonwhy.core.errors import UserError

# Batches lie in the database, so a change to these two needs a migration.


class NewJudgment(NamedTuple):
    output: int
    criterion: str
    concept: str
    value: Value
    changed_after_reveal: bool
    seconds: float | None
    comment: str
    hints: bool | None
    other_output: int = 0
    shown_first: bool | None = None


class Save(NamedTuple):
    """What an import says of one item for one annotator."""

    annotator: str
    excluded: bool
    item: int
    statement: int
    revision: int  # That of the annotator's task when the import was checked.
    answers: list[tuple[str, str, Value]]
    is_whole: bool
    judgments: list[NewJudgment]
    saved_at: float


def imported_so_far(connection: Connection, study: int) -> int:
    return count_rows(connection, history, study, history.c.source == "import")


def is_pending(connection: Connection, study: int) -> bool:
    return count_rows(connection, import_batches, study) > 0


def store_import(database: Database, study: int, batches: Sequence[bytes], since: int) -> None:
    """Each batch is a packed list of saves. `since` is `imported_so_far` as they were checked."""
    with database.writing() as connection:
        find_study(connection, study, lock=True)
        if is_pending(connection, study) or imported_so_far(connection, study) != since:
            raise UserError("Another import changed the study meanwhile. Import this file again.")
        rows = [{"study": study, "number": n, "saves": saves} for n, saves in enumerate(batches)]
        connection.execute(insert(import_batches), rows)
    finish_import(database, study)


def finish_import(database: Database, study: int) -> None:
    try:
        database.write_in_turns(partial(_unpack_one, study))
    except StorageError as error:
        raise StorageError(
            f"{error} An import is stored whole, and the next report or export will finish it."
        ) from error


def pending_studies(database: Database) -> list[int]:
    with database.reading() as connection:
        pending = set(connection.scalars(select(import_batches.c.study).distinct()))
    return [study.id for study in list_studies(database) if study.id in pending]


def finish_imports(database: Database) -> None:
    for study in pending_studies(database):
        finish_import(database, study)


@contextmanager
def reading_study(database: Database, name: str) -> Iterator[Connection]:
    """As `Database.reading`, for whoever reads this study's answers."""
    while True:
        with database.reading() as connection:
            study = find_study(connection, name).id
            if not is_pending(connection, study):
                yield connection
                return
        finish_import(database, study)


def _unpack_one(study_id: int, connection: Connection) -> bool:
    study = find_study(connection, study_id, lock=True)
    first = select(import_batches).filter_by(study=study.id).order_by("number").limit(1)
    if batch := connection.execute(first).first():
        _store_saves(connection, study, [Save(*fields) for fields in unpack(batch.saves)])
        connection.execute(delete(import_batches).filter_by(study=study.id, number=batch.number))
    return batch is not None


def _store_saves(connection: Connection, study: Study, saves: list[Save]) -> None:
    numbers = find_annotators(connection, study.id, {save.annotator for save in saves})
    for save in saves:
        if save.annotator not in numbers:
            reason = "Excluded in the imported file" if save.excluded else None
            seat = enrol(connection, study.id, save.annotator, exclusion=reason)
            numbers[save.annotator] = seat.annotator
    items = {save.item for save in saves}
    earlier = {
        (row.annotator, row.item): row._asdict()
        for row in connection.execute(
            select(tasks).where(tasks.c.study == study.id, tasks.c.item.in_(items))
        )
    }
    new: dict[Table, list[dict[str, Any]]] = {judgments: [], tasks: [], history: []}
    replaced: dict[Table, list[dict[str, Any]]] = {judgments: [], tasks: []}
    wanted = judgment_columns(study.rubric)
    names = [name for name in NewJudgment._fields if name in wanted]
    for save in saves:
        whose = {"study": study.id, "annotator": numbers[save.annotator]}
        task = earlier.get((whose["annotator"], save.item))
        if task and task["state"] == "done" and task["revision"] != save.revision:
            continue  # They have answered on the form since, and the later answer stands.
        origin = {"answered_at": save.saved_at, "round": study.round, "source": "import"}
        rows: list[dict[str, Any]] = [
            {**whose, **dict(zip(names, fields, strict=False)), **origin}
            for fields in save.judgments
        ]
        if "text" in wanted:
            rows = [{**row, **value_columns(row["value"])} for row in rows]
        if task:
            replaced[tasks].append(task)
            replaced[judgments] += ({"other_output": 0, **row} for row in rows)
        task = task or {**whose, **_unseen_task(save)}
        revision = task["revision"] + 1
        done = {"state": "done", "expires_at": None} if save.is_whole else {}
        new[judgments] += rows
        new[tasks].append({**task, **done, "revision": revision})
        new[history].append(
            {
                **whose,
                "item": save.item,
                "revision": revision,
                "answers": save.answers,
                "skip_reason": "",
                "comment": rows[-1]["comment"],
                "seconds": rows[-1]["seconds"],
                "saved_at": save.saved_at,
                "source": "import",
            }
        )
    for table, rows in replaced.items():
        if rows:
            same = (column == bindparam(column.name) for column in table.primary_key)
            connection.execute(delete(table).where(*same), rows)
    for table, rows in new.items():
        if rows:
            connection.execute(insert(table), rows)
    count_vacancies(connection, study, items)


def _unseen_task(save: Save) -> dict[str, Any]:
    return {
        "item": save.item,
        "statement": save.statement,
        "key": new_task_key(),
        "sequence": None,
        "state": "expired",
        "revision": 0,
        "shown_at": None,
        "expires_at": None,
        "swapped": False,
    }
