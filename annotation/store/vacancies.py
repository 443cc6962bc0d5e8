"""Keep count of how many raters each item still wants. Callers hold the study's lock."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from commonwhy.annotation.store.batches import batched
from commonwhy.annotation.store.schema import annotators, items, studies, tasks

_RATERS = select(studies.c.raters).where(studies.c.id == bindparam("of_study")).scalar_subquery()
# An excluded annotator fills no place.
_FILLED = (
    select(func.count())
    .select_from(tasks.join(annotators))
    .where(tasks.c.study == items.c.study, tasks.c.item == items.c.number)
    .where(tasks.c.state.in_(["open", "done"]), annotators.c.exclusion_reason.is_(None))
    .scalar_subquery()
)
_COUNT_VACANCIES = (
    update(items)
    .where(items.c.study == bindparam("of_study"), items.c.is_asked, items.c.expected.is_(None))
    .where(items.c.number.in_(bindparam("numbers", expanding=True)))
    .values(vacancies=_RATERS - _FILLED)
)


def count_vacancies(connection: Connection, study: int, numbers: Iterable[int]) -> None:
    """Call it for the items whose tasks have changed."""
    for some in batched(numbers):
        connection.execute(_COUNT_VACANCIES, {"of_study": study, "numbers": some})


def release(connection: Connection, study: int, *which: ColumnElement[bool]) -> int:
    """Take back open tasks, so that their items can go to someone else. Return how many."""
    held = (tasks.c.study == study, tasks.c.expires_at > 0, *which)
    # Two statements, since SQLite has RETURNING only from version 3.35.
    if freed := connection.scalars(select(tasks.c.item).where(*held)).all():
        connection.execute(update(tasks).where(*held).values(state="expired", expires_at=None))
        count_vacancies(connection, study, freed)
    return len(freed)
