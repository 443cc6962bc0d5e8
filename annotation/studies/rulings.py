"""The researcher's answers where raters differ. They stand beside the raters' own."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    Connection,
    Subquery,
    delete,
    func,
    insert,
    literal_column,
    select,
    union_all,
)

from commonwhy.annotation.rubrics.choices import MultipleChoice
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.store.batches import batched
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.schema import annotators, items, judgments, rulings
from commonwhy.annotation.store.studies import find_study, get_study
from commonwhy.annotation.studies.blind_items import BlindItem, read_items
from commonwhy.annotation.studies.pending_imports import finish_import, reading_study
from commonwhy.core.errors import UserError
from commonwhy.core.text import check_text

MAX_NOTE_LENGTH = 2000

# Where to go from a dispute. "unruled" is the next that has no ruling, if there is one.
Move = Literal["here", "previous", "next", "unruled"]

_KEY = re.compile(r"(\d{1,9})-[0-9a-f]{8}")


class Vote(NamedTuple):
    annotator: str
    answer: str
    comment: str
    sides: str = ""  # How they saw a pair, unless as it stands. Their comment is in those terms.


@dataclass(frozen=True)
class Dispute:
    """A question on which included raters differ, or which has a ruling from when they did."""

    key: str  # What the researcher knows it by. An item's number would hint at its system.
    item: BlindItem
    choice: MultipleChoice
    votes: list[Vote]
    ruling: str | None
    note: str


@dataclass(frozen=True)
class DisputePage:
    dispute: Dispute | None
    number: int
    total: int
    ruled: int


class _Entry(NamedTuple):
    key: str
    statement: int
    item: int
    criterion: str
    concept: str
    is_ruled: bool


def list_disputes(database: Database, name: str | int) -> Iterator[Dispute]:
    with reading_study(database, name) as connection:
        study = find_study(connection, name)
        for entries in batched(_entries(connection, study), 200):
            yield from _disputes(connection, study, entries)


def browse_disputes(database: Database, name: str | int, key: str, move: Move) -> DisputePage:
    """One dispute. From a key that names none, it is the first that has no ruling."""
    with reading_study(database, name) as connection:
        study = find_study(connection, name)
        entries = _entries(connection, study)
        if not entries:
            return DisputePage(None, 0, 0, 0)
        place = next((place for place, one in enumerate(entries) if one.key == key), None)
        if place is None or move == "unruled":
            onward = [*range(place or 0, len(entries)), *range(place or 0)]
            place = next((one for one in onward if not entries[one].is_ruled), place or 0)
        else:
            place = (place + {"previous": -1, "here": 0, "next": 1}[move]) % len(entries)
        (dispute,) = _disputes(connection, study, [entries[place]])
        return DisputePage(dispute, place + 1, len(entries), sum(one.is_ruled for one in entries))


def set_ruling(
    database: Database, name: str | int, key: str, answer: str | None, note: str = ""
) -> str | None:
    """Make or change a ruling, and return its label. With None, withdraw it."""
    note = check_text(note, "The note", MAX_NOTE_LENGTH)
    finish_import(database, get_study(database, name).id)
    with database.writing() as connection:
        study = find_study(connection, name, lock=True)
        named = _KEY.fullmatch(key.strip().lower())
        near = _entries(connection, study, int(named[1])) if named else []
        entry = next((one for one in near if named and one.key == named[0]), None)
        if entry is None:
            raise UserError(f"The study {study.name!r} has no disagreement {key[:40]!r}.")
        if answer is None and not entry.is_ruled:
            raise UserError("There is no ruling on this to withdraw.")
        (dispute,) = _disputes(connection, study, [entry])
        where = {"study": study.id, "item": entry.item, "concept": entry.concept}
        criteria = [question.criterion for question in dispute.choice.questions]
        connection.execute(
            delete(rulings).filter_by(**where).where(rulings.c.criterion.in_(criteria))
        )
        if answer is None:
            return None
        option, details = dispute.choice.find(answer), {"note": note, "ruled_at": database.now()}
        rows = [{**where, **details, **vars(one)} for one in option.answers]
        connection.execute(insert(rulings), rows)
        return option.label


def _votes(study: Study, statements: Sequence[int] | None) -> Subquery:
    """Included raters' answers about systems' outputs."""
    real = select(items.c.number).where(items.c.study == study.id, items.c.expected.is_(None))
    if statements is not None:
        real = real.where(items.c.statement.in_(statements))
    return (
        select(judgments, annotators.c.name)
        .join_from(judgments, annotators)
        .where(judgments.c.study == study.id, judgments.c.item.in_(real))
        .where(judgments.c.value.is_not(None), annotators.c.exclusion_reason.is_(None))
        .subquery()
    )


def _entries(connection: Connection, study: Study, statement: int | None = None) -> list[_Entry]:
    """In the study's random order, with a statement's concepts last, as on the form."""
    votes = _votes(study, None if statement is None else [statement])
    question = votes.c["item", "criterion", "concept"]
    differing = (
        select(*question, literal_column("0").label("is_ruled"))
        .group_by(*question)
        .having(func.min(votes.c.value) < func.max(votes.c.value))
        .having(func.count(votes.c.name.distinct()) > 1)
    )
    ruled = select(*rulings.c["item", "criterion", "concept"], literal_column("1")).where(
        rulings.c.study == study.id
    )
    found = union_all(differing, ruled).subquery()
    rows = connection.execute(
        select(found, *items.c["statement", "shuffle", "kind"])
        .join_from(found, items, (items.c.study == study.id) & (items.c.number == found.c.item))
        .where(*([] if statement is None else [items.c.statement == statement]))
    )
    by_order: dict[tuple[float, int, bool, str, str], _Entry] = {}
    for row in rows:
        # Two criteria that exclude each other are one question.
        shared = study.rubric.by_name[row.criterion].excludes or row.criterion
        key = f"{row.statement}-{_digest(study, row.item, shared, row.concept)}"
        order = row.shuffle, row.statement, row.kind == "concepts", _digest(study, row.item), key
        if row.is_ruled or order not in by_order:
            by_order[order] = _Entry(
                key, row.statement, row.item, row.criterion, row.concept, bool(row.is_ruled)
            )
    return [by_order[order] for order in sorted(by_order)]


def _digest(study: Study, *of: object) -> str:
    return hashlib.sha256(repr((study.completion_code, *of)).encode()).hexdigest()[:8]


def _disputes(connection: Connection, study: Study, entries: list[_Entry]) -> Iterator[Dispute]:
    shown = read_items(connection, study, {entry.item for entry in entries})
    votes = _votes(study, list({entry.statement for entry in entries}))
    given, ruled = defaultdict(list), defaultdict(list)
    for row in connection.execute(select(votes).order_by(votes.c.name, votes.c.output)):
        given[row.item, row.concept].append(row)
    for row in connection.execute(
        select(rulings).where(rulings.c.study == study.id, rulings.c.item.in_(shown))
    ):
        ruled[row.item, row.concept].append(row)
    for entry in entries:
        item, about = shown[entry.item], (entry.item, entry.concept)
        choice = next(c for c in item.choices if (entry.criterion, entry.concept) in c.questions)
        cast = _by_annotator(choice, given[about])
        ruling = [row for row in ruled[about] if (row.criterion, row.concept) in choice.questions]
        yield Dispute(
            entry.key,
            item,
            choice,
            [_vote(name, item, choice, rows) for name, rows in cast.items()],
            _described(choice, ruling) if ruling else None,
            ruling[0].note if ruling else "",
        )


def _vote(name: str, item: BlindItem, choice: MultipleChoice, rows: list[Any]) -> Vote:
    comment, swapped = rows[0].comment, rows[0].swapped
    sides = "saw them the other way round" if swapped else ""
    if item.kind == "pair" and swapped is None and comment:
        sides = "may have seen them the other way round"
    return Vote(name, _described(choice, rows), comment, sides)


def _by_annotator(choice: MultipleChoice, rows: list[Any]) -> dict[str, list[Any]]:
    """What several systems wrote was asked once, so the answers for the first of them count."""
    firsts: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in rows:
        if (row.criterion, row.concept) in choice.questions:
            firsts[row.name].setdefault(row.criterion, row)
    return {name: list(theirs.values()) for name, theirs in firsts.items()}


def _described(choice: MultipleChoice, rows: list[Any]) -> str:
    return choice.describe([Answer(row.criterion, row.concept, row.value) for row in rows])
