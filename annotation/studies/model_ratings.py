"""Models as raters. Their ratings have tables of their own, and fill no person's place."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from itertools import count
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from commonwhy.annotation.store.annotators import fold
from commonwhy.annotation.store.batches import ROWS_AT_ONCE, batched
from commonwhy.annotation.store.database import STREAMED, Database
from commonwhy.annotation.store.records import ImportCounts
from commonwhy.annotation.store.schema import model_raters, model_ratings
from commonwhy.annotation.store.studies import MAX_NAME_LENGTH, check_name, find_study
from commonwhy.core.errors import UserError, name_some

MAX_REPLY_LENGTH = 20_000
# The reply of a question that was refused or left blank. It is unusable, until a reply replaces it.
NO_REPLY = "[no reply]"


class Rating(NamedTuple):
    item: int
    criterion: str
    concept: str
    value: int | None  # None if the reply was unusable. A pair's is for the item's `explanation`.
    reply: str
    swapped: bool | None = None
    place: str = ""  # The file and line, for messages.


@dataclass(frozen=True)
class ModelRater:
    name: str
    source: Literal["judge", "import"] = "import"
    model: str = ""
    revision: str = ""
    prompt: str = ""
    decoding: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class RaterRecord:
    rater: ModelRater
    usable: int
    unusable: int


# A rating's item, criterion and concept.
Rated = tuple[int, str, str]

_RATER_COLUMNS = [model_raters.c[one.name] for one in fields(ModelRater)]
_REPLACED = delete(model_ratings).where(
    *(column == bindparam(column.name) for column in model_ratings.primary_key)
)


def list_model_raters(database: Database, name: str | int) -> list[RaterRecord]:
    with database.reading() as connection:
        study = find_study(connection, name).id
        usable, every = Counter[int](), Counter[int]()
        for number, with_value, rows in connection.execute(
            select(model_ratings.c.rater, func.count(model_ratings.c.value), func.count())
            .where(model_ratings.c.study == study)
            .group_by(model_ratings.c.rater)
        ):
            usable[number], every[number] = with_value, rows
        return [
            RaterRecord(rater, usable[number], every[number] - usable[number])
            for number, rater in _raters(connection, study).items()
        ]


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    folded = set(map(fold, taken))
    endings = (f" ({number})" if number > 1 else "" for number in count(1))
    names = (wanted[: MAX_NAME_LENGTH - len(ending)] + ending for ending in endings)
    return next(name for name in names if fold(name) not in folded)


def rated_questions(
    connection: Connection, study: int, rater: str, items: Sequence[int] | None = None
) -> dict[Rated, int | None]:
    """Each question to which the rater has replied, with its value."""
    query = (
        select(*model_ratings.c["item", "criterion", "concept", "value"])
        .join_from(model_ratings, model_raters)
        .where(model_ratings.c.study == study, model_raters.c.name == rater)
        .where(model_ratings.c.reply != NO_REPLY)
    )
    rows = connection.execute(
        query if items is None else query.where(model_ratings.c.item.in_(items)),
        execution_options=STREAMED,
    )
    return {(item, criterion, concept): value for item, criterion, concept, value in rows}


def store_ratings(
    database: Database, study: int, rater: ModelRater, ratings: Sequence[Rating]
) -> None:
    """With the rater as it is now described, since a server names its revision as it replies."""
    with database.writing() as connection:
        _store(connection, study, rater, ratings, database.now())


def import_ratings(
    database: Database,
    name: str | int,
    by_rater: Mapping[str, Sequence[Rating]],
    overwrite: bool = False,
) -> ImportCounts:
    """Nothing is stored unless all is right. If it is interrupted, importing again finishes it."""
    counts, batches = ImportCounts(), list[tuple[ModelRater, Sequence[Rating]]]()
    with database.reading() as connection:
        study = find_study(connection, name).id
        raters = {fold(rater.name): rater for rater in _raters(connection, study).values()}
        merged: dict[str, list[Rating]] = {}
        for spelling, ratings in by_rater.items():
            named = ModelRater(check_name(spelling, "The model rater's name"))
            raters.setdefault(fold(named.name), named)
            merged.setdefault(fold(named.name), []).extend(ratings)
        for folded, ratings in merged.items():
            if (rater := raters[folded]).source != "import":
                raise UserError(
                    f"{rater.name!r} was run by commonwhy. Give the file's model another name."
                )
            stored = rated_questions(connection, study, rater.name)
            new = _new_ratings(ratings, stored, overwrite, counts)
            batches += ((rater, batch) for batch in batched(new, ROWS_AT_ONCE))

    def store_one(connection: Connection) -> bool:
        _store(connection, study, *batches.pop(), database.now())
        return bool(batches)

    if batches:
        batches.reverse()
        database.write_in_turns(store_one)
    return counts


def remove_model_rater(database: Database, name: str | int, rater: str) -> None:
    with database.reading() as connection:
        study = find_study(connection, name)
        names = {number: one.name for number, one in _raters(connection, study.id).items()}
    number = next((number for number, one in names.items() if fold(one) == fold(rater)), None)
    if number is None:
        others = f" It has {name_some(names.values())}." if names else ""
        raise UserError(f"The study {study.name!r} has no model rater {rater!r}.{others}")
    theirs = (model_ratings.c.study == study.id, model_ratings.c.rater == number)
    first = select(model_ratings.c.item).where(*theirs).order_by("item").limit(ROWS_AT_ONCE)

    def remove_some(connection: Connection) -> bool:
        find_study(connection, study.id, lock=True)
        if items := connection.scalars(first).all():
            connection.execute(
                delete(model_ratings).where(*theirs, model_ratings.c.item <= items[-1])
            )
        else:
            connection.execute(delete(model_raters).filter_by(study=study.id, number=number))
        return bool(items)

    database.write_in_turns(remove_some)


def _raters(connection: Connection, study: int) -> dict[int, ModelRater]:
    query = select(model_raters.c.number, *_RATER_COLUMNS).filter_by(study=study).order_by("number")
    return {number: ModelRater(*described) for number, *described in connection.execute(query)}


def _new_ratings(
    ratings: Sequence[Rating],
    stored: Mapping[Rated, int | None],
    overwrite: bool,
    counts: ImportCounts,
) -> list[Rating]:
    given: dict[Rated, Rating] = {}
    for rating in sorted(ratings, key=lambda one: one.reply == NO_REPLY):
        question = rating.item, rating.criterion, rating.concept
        if rating.reply != NO_REPLY or not (question in given or question in stored):
            counts.inconsistent += given.setdefault(question, rating).value != rating.value
    new = []
    for question, rating in given.items():
        counts.unusable += rating.value is None
        if question not in stored:
            counts.added += 1
        elif stored[question] == rating.value:
            counts.unchanged += 1
            continue
        elif overwrite:
            counts.changed += 1
        else:
            raise UserError(
                f"{rating.place}: the study holds another rating of this by the same model. "
                "To replace it, import with overwriting (--overwrite)."
            )
        new.append(rating)
    return new


def _store(
    connection: Connection, study: int, rater: ModelRater, ratings: Sequence[Rating], now: float
) -> None:
    find_study(connection, study, lock=True)
    raters = _raters(connection, study)
    number = next((number for number, one in raters.items() if one.name == rater.name), None)
    if number is None:
        number = max(raters, default=0) + 1
        row = {"study": study, "number": number, "created_at": now, **asdict(rater)}
        connection.execute(insert(model_raters), row)
    elif raters[number] != rater:
        revisions = {*raters[number].revision.split(", "), *rater.revision.split(", ")}
        described = replace(rater, revision=", ".join(sorted(filter(None, revisions))))
        this = update(model_raters).filter_by(study=study, number=number)
        connection.execute(this.values(asdict(described)))
    rows = [
        {
            "study": study,
            "rater": number,
            "item": item,
            "criterion": criterion,
            "concept": concept,
            "value": value,
            "reply": _storable(reply),
            "swapped": swapped,
        }
        for item, criterion, concept, value, reply, swapped, _ in ratings
    ]
    connection.execute(_REPLACED, rows)
    connection.execute(insert(model_ratings), rows)


def _storable(reply: str) -> str:
    """A reply can hold anything. Of a long one the end is kept, where the answer is."""
    return reply[-MAX_REPLY_LENGTH:].encode(errors="replace").decode().replace("\x00", "?")
