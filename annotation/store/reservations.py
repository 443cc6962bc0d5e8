"""Keep count of how many raters each item still wants. Callers hold the study's lock."""

from collections import Counter
from collections.abc import Collection, Iterable

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.schema import annotators, items, tasks

_CHANGE_VACANCIES = (
    update(items)
    .where(
        items.c.study == bindparam("of_study"),
        items.c.number == bindparam("item"),
        items.c.expected.is_(None),
    )
    .values(vacancies=items.c.vacancies + bindparam("change"))
)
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
    .values(vacancies=bindparam("raters") - _FILLED)
)


def change_vacancies(
    connection: Connection, study: int, numbers: Iterable[int], change: int
) -> None:
    changes = [
        {"of_study": study, "item": item, "change": change * times}
        for item, times in Counter(numbers).items()
    ]
    if changes:
        connection.execute(_CHANGE_VACANCIES, changes)


def release(connection: Connection, study: int, *which: ColumnElement[bool]) -> int:
    """Take back open tasks, so that their items can go to someone else. Return how many."""
    held = (tasks.c.study == study, tasks.c.expires_at > 0, *which)
    # Two statements, since SQLite has RETURNING only from version 3.35.
    if freed := connection.scalars(select(tasks.c.item).where(*held)).all():
        connection.execute(update(tasks).where(*held).values(state="expired", expires_at=None))
        change_vacancies(connection, study, freed, +1)
    return len(freed)


def count_vacancies(connection: Connection, study: Study, numbers: Collection[int]) -> None:
    """Work these items' counts out afresh."""
    which = {"of_study": study.id, "numbers": list(numbers), "raters": study.raters}
    connection.execute(_COUNT_VACANCIES, which)
