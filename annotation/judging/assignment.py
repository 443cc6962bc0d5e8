"""Decide what an annotator judges next.

An annotator reserves one statement at a time: every explanation of it, then every pair of them,
then every set of its concepts, each in an order of their own. Callers hold the study's lock.
"""

import random
import secrets
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    exists,
    func,
    insert,
    literal_column,
    or_,
    select,
    update,
)

from commonwhy.annotation.store.records import Seat, Study
from commonwhy.annotation.store.schema import annotators, items, statements, tasks
from commonwhy.annotation.store.studies import count_rows
from commonwhy.annotation.store.vacancies import count_vacancies, release

# Counting further would slow each save in a large study, and tell the annotator nothing.
MOST_COUNTED = 1000
_KIND_ORDER = {"explanation": 0, "pair": 1, "concepts": 2}

# The queries of every save are built once, and take the seat as parameters.
_STUDY, _ANNOTATOR = bindparam("of_study"), bindparam("of_annotator")  # type: ignore[var-annotated]
MINE = (tasks.c.study == _STUDY) & (tasks.c.annotator == _ANNOTATOR)

_held, _seen, _seen_item = tasks.alias("held"), tasks.alias("seen"), items.alias("seen_item")
_NOT_MINE_YET = ~exists().where(
    _held.c.study == _STUDY,
    _held.c.annotator == _ANNOTATOR,
    _held.c.item == items.c.number,
    _held.c.state != "expired",
)


def _saw_concepts_of(statement: ColumnElement[Any]) -> ColumnElement[bool]:
    return exists().where(
        _seen.c.study == _STUDY,
        _seen.c.annotator == _ANNOTATOR,
        _seen.c.statement == statement,
        _seen.c.shown_at.is_not(None),
        _seen_item.c.study == _STUDY,
        _seen_item.c.number == _seen.c.item,
        _seen_item.c.kind == "concepts",
    )


_AVAILABLE = (
    items.c.study == _STUDY,
    # A literal, or the partial index would not be used.
    items.c.vacancies > literal_column("0"),
    _NOT_MINE_YET,
    or_(items.c.kind == "concepts", ~_saw_concepts_of(items.c.statement)),
)
_SAW_CONCEPTS = select(_saw_concepts_of(bindparam("statement")))
_FIRST_OPEN = select(tasks).where(MINE, tasks.c.state == "open").order_by(tasks.c.sequence).limit(1)
_LAST_SEQUENCE = select(func.max(tasks.c.sequence)).where(MINE)
_EXPIRED = (
    select(tasks.c.statement).where(MINE, tasks.c.state == "expired").order_by(tasks.c.sequence)
)
_NEXT_STATEMENT = (
    select(items.c.statement)
    .where(*_AVAILABLE, items.c.shuffle.between(bindparam("low"), bindparam("high")))
    .order_by(items.c.shuffle)
    .limit(1)
)
TO_RESERVE = (
    *items.c["number", "statement", "kind"],
    items.c.expected.is_not(None).label("is_check"),
)
_ITEMS_OF_STATEMENT = select(*TO_RESERVE).where(
    *_AVAILABLE[:1],
    items.c.statement == bindparam("statement"),
    # Plus zero, so that the statement's index is used and not that of all vacant items.
    items.c.vacancies + literal_column("0") > 0,
    *_AVAILABLE[2:],
)
_CHECKS = select(*TO_RESERVE, _NOT_MINE_YET.label("due")).where(
    items.c.study == _STUDY,
    items.c.expected.is_not(None),
    # True of every check. Without it, SQLite might choose an index of all the study's items.
    items.c.vacancies == 0,
)
# Each with the number of its items.
_STATEMENTS_TAKEN = (
    select(tasks.c.statement, func.count())
    .select_from(tasks.join(items))
    .where(MINE, tasks.c.sequence > 0, tasks.c.state != "expired", items.c.expected.is_(None))
    .group_by(tasks.c.statement)
)
_HELD_BY_ANOTHER = (
    select(tasks.c.item)
    .select_from(tasks.join(items))
    .where(tasks.c.study == _STUDY, tasks.c.expires_at > 0, items.c.expected.is_(None))
    .where(*_AVAILABLE[2:])
    .limit(1)
)
_COUNT_AT_WORK = select(func.count(tasks.c.annotator.distinct())).where(
    tasks.c.study == _STUDY, tasks.c.sequence > 0, tasks.c.state == "done"
)
_COUNT_AVAILABLE = select(func.count()).select_from(
    select(items.c.number).where(*_AVAILABLE).limit(MOST_COUNTED).subquery()
)
_COUNT_OPEN = select(func.count()).where(MINE, tasks.c.state == "open")
_COUNT_ANSWERED = select(func.count()).where(
    MINE, tasks.c.state.in_(["done", "skipped"]), tasks.c.sequence > 0
)
_SIDES_SHOWN = (
    select(tasks.c.swapped)
    .select_from(tasks.join(annotators))
    .where(tasks.c.study == _STUDY, tasks.c.item == bindparam("of_item"))
    .where(tasks.c.state.in_(["open", "done"]), annotators.c.exclusion_reason.is_(None))
)
_EARLIER = (
    select(tasks.c.key)
    .where(MINE, tasks.c.sequence < bindparam("before"), tasks.c.revision > 0)
    .order_by(tasks.c.sequence.desc())
    .limit(1)
)
_AFTER_ALL = 2**31 - 1
_RENEW = update(tasks).where(MINE, tasks.c.state == "open").values(expires_at=bindparam("until"))


def of(seat: Seat, **more: Any) -> dict[str, Any]:
    """The parameters of a query built on MINE."""
    return {"of_study": seat.study, "of_annotator": seat.annotator, **more}


def saw_concepts(connection: Connection, seat: Seat, statement: int) -> bool:
    return bool(connection.scalar(_SAW_CONCEPTS, of(seat, statement=statement)))


class Assigner:
    def __init__(self, connection: Connection, study: Study, seat: Seat, name: str) -> None:
        self._connection, self._study, self._seat, self._name = connection, study, seat, name

    def next_task(self, now: float) -> Any | None:
        """The annotator's first open task, reserving more if there is none."""
        until = now + 60 * self._study.reservation_minutes
        self._connection.execute(_RENEW, of(self._seat, until=until))
        task = self._run(_FIRST_OPEN).first()
        if task is None:
            release(self._connection, self._study.id, tasks.c.expires_at <= now)
            self._reserve(self._choose_items(), until)
            task = self._run(_FIRST_OPEN).first()
        return task

    def may_show(self, task: Any) -> bool:
        return True

    def earlier_key(self, task: Any | None) -> str | None:
        """That of the answered task before this one, or of the last."""
        key: str | None = self._run(_EARLIER, before=task.sequence if task else _AFTER_ALL).scalar()
        return key

    def progress(self) -> tuple[int, int, bool]:
        """Items answered, items left at most, and whether counting stopped at its limit.

        Their sum must not behave otherwise at a check than at a real item.
        """
        answered = self._run(_COUNT_ANSWERED).scalar_one()
        held = self._run(_COUNT_OPEN).scalar_one()
        available = self._run(_COUNT_AVAILABLE).scalar_one()
        if quota := self._study.statements_each:
            sizes = [size for _, size in self._run(_STATEMENTS_TAKEN)]
            expected = round(max(quota - len(sizes), 0) * sum(sizes) / max(len(sizes), 1))
            available = min(available, expected)
        left = held + available + sum(check.due for check in self._run(_CHECKS))
        return answered, min(left, MOST_COUNTED), left >= MOST_COUNTED

    def share_is_held(self) -> bool:
        """Whether they are short of their share, and others hold items that may yet be theirs.

        Without a quota, a share is half of an equal part for each who has answered anything.
        """
        if not self._run(_HELD_BY_ANOTHER).first():
            return False
        study, team = self._study, max(self._run(_COUNT_AT_WORK).scalar_one(), 1)
        share = (
            study.statements_each or self._statements() * study.raters / max(team, study.raters) / 2
        )
        return len(self._run(_STATEMENTS_TAKEN).all()) < share

    def _statements(self) -> int:
        real = statements.c.id.is_not(None)
        return count_rows(self._connection, statements, self._study.id, real)

    def _choose_items(self) -> list[Any]:
        checks = self._run(_CHECKS).all()
        due = sorted((check for check in checks if check.due), key=self._place)
        quota = self._study.statements_each
        taken = set(self._run(_STATEMENTS_TAKEN).scalars()) if due or quota else set()
        at_quota = bool(quota and len(taken) >= quota)
        # Someone who comes back goes on where they were, if nobody has taken it since.
        for statement in dict.fromkeys(self._run(_EXPIRED).scalars().all()):
            if (statement in taken or not at_quota) and (left := self._items_of(statement)):
                return left
        if due and len(taken) >= self._check_turn(len(checks) - len(due), len(checks)):
            return due[:1]
        chosen = [] if at_quota else self._new_statement()
        # Someone who came too late for any real item isn't asked the checks alone.
        return chosen or (due[:1] if taken else [])

    def _new_statement(self) -> list[Any]:
        start = self._random("start", self._run(_LAST_SEQUENCE).scalar())
        for low, high in ((start, 1.0), (0.0, start)):
            statement = self._run(_NEXT_STATEMENT, low=low, high=high).scalar()
            if statement is not None:
                return self._items_of(statement)
        return []

    def _items_of(self, statement: int) -> list[Any]:
        return sorted(self._run(_ITEMS_OF_STATEMENT, statement=statement), key=self._place)

    def _check_turn(self, index: int, check_count: int) -> float:
        """After how many statements this check comes: spread over the annotator's likely share."""
        study, size = self._study, self._statements()
        team = count_rows(self._connection, annotators, study.id)
        share = min(study.statements_each or size, size * study.raters / team)
        return max(1, share * (index + self._random("check", index)) / check_count)

    def _reserve(self, chosen: list[Any], until: float) -> None:
        last = self._run(_LAST_SEQUENCE).scalar() or 0
        for sequence, item in enumerate(chosen, start=last + 1):
            opened = {"state": "open", "sequence": sequence, "expires_at": until}
            reopening = update(tasks).where(MINE, tasks.c.item == item.number).values(opened)
            if not self._run(reopening).rowcount:
                self._connection.execute(
                    insert(tasks),
                    {
                        "study": self._seat.study,
                        "annotator": self._seat.annotator,
                        "item": item.number,
                        "statement": item.statement,
                        "key": secrets.token_hex(8),
                        "revision": 0,
                        "swapped": item.kind == "pair" and self._swaps(item),
                        **opened,
                    },
                )
        count_vacancies(self._connection, self._study.id, [item.number for item in chosen])

    def _swaps(self, pair: Any) -> bool:
        """Each rater gets the sides that fewer have had."""
        shown = self._run(_SIDES_SHOWN, of_item=pair.number).scalars().all()
        if 2 * sum(shown) != len(shown):
            return bool(2 * sum(shown) < len(shown))
        # Real pairs were balanced over the systems when they were made. Checks were not.
        return bool(pair.is_check) and self._random("side", pair.number) < 0.5

    def _place(self, item: Any) -> tuple[int, float]:
        return _KIND_ORDER[item.kind], self._random("item", item.number)

    def _random(self, *purpose: object) -> float:
        return random.Random(repr((self._study.seed, self._name, *purpose))).random()

    def _run(self, query: Any, **parameters: Any) -> Any:
        return self._connection.execute(query, of(self._seat, **parameters))
