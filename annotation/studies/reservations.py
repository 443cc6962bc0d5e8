"""See who holds which items, and take them back from someone who has gone."""

from dataclasses import dataclass

from sqlalchemy import func, select

from commonwhy.annotation.store.annotators import require_annotator
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.schema import annotators, statements, tasks
from commonwhy.annotation.store.studies import find_study
from commonwhy.annotation.store.vacancies import release


@dataclass(frozen=True)
class Reservation:
    annotator: str
    statement: str | None  # Its id. None for an attention check.
    items: int
    last_active_at: float
    expires_at: float


def list_reservations(database: Database, name: str | int) -> list[Reservation]:
    """Those that have not run out, beginning with whoever has been idle longest."""
    with database.reading() as connection:
        study = find_study(connection, name)
        until = func.max(tasks.c.expires_at)
        held = (statements.c.study == tasks.c.study) & (statements.c.number == tasks.c.statement)
        rows = connection.execute(
            select(annotators.c.name, statements.c.id, func.count(), until)
            .select_from(tasks.join(annotators).join(statements, held))
            .where(tasks.c.study == study.id, tasks.c.expires_at > database.now())
            .group_by(annotators.c.name, statements.c.id)
            .order_by(until, annotators.c.name)
        )
        return [
            Reservation(annotator, item, count, end - 60 * study.reservation_minutes, end)
            for annotator, item, count, end in rows
        ]


def release_reservation(database: Database, name: str | int, annotator: str) -> int:
    """As if it had run out now. Return how many items came free."""
    with database.writing() as connection:
        study = find_study(connection, name, lock=True)
        number = require_annotator(connection, study, annotator)
        return release(connection, study.id, tasks.c.annotator == number)
