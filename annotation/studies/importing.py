"""Take in judgments that were made elsewhere, such as in a spreadsheet.

They are checked against one view of the study, with no lock held. `pending.py` stores them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from commonwhy.annotation.rubrics.rubric import Answer, Question
from commonwhy.annotation.rubrics.scales import Value, for_the_other
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.annotators import fold
from commonwhy.annotation.store.batches import ROWS_AT_ONCE, batched, pack
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.studies import check_name, find_study
from commonwhy.annotation.studies.model_ratings import NO_REPLY, Rating, import_ratings
from commonwhy.annotation.studies.pending import (
    NewJudgment,
    Save,
    imported_so_far,
    reading_study,
    store_import,
)
from commonwhy.annotation.studies.placing import Judged, Placer
from commonwhy.core.errors import UserError

_ITEMS_AT_ONCE = 200

# One annotator's answers to one item. A pair's value is that for the item's first explanation.
Values = dict[tuple[Judged, Question], Value]


class Judgment(NamedTuple):
    place: str  # The file and line, for messages.
    id: str
    system: str
    annotator: str
    question: Question
    value: Value  # A pair's is that for `system`. A model's is a text if it is unusable.
    seconds: float | None = None
    comment: str = ""
    changed_after_reveal: bool = False
    hints: bool | None = None
    excluded: bool = False
    other_system: str = ""
    shown_first: bool | None = None  # Whether `system` was.
    reply: str = ""  # What a model said.


@dataclass
class Imported:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    # Answers that differ between systems which wrote the same text.
    inconsistent: int = 0
    # Answers that compare two outputs which read the same. These are not stored.
    identical: int = 0
    unusable: int = 0


class _Annotator(NamedTuple):
    name: str
    excluded: bool
    number: int | None  # None if they are new.


class _Given(NamedTuple):
    """A judgment, small enough for a million to be kept: it shares what it can with others."""

    annotator: _Annotator
    judged: Judged
    question: Question
    value: Value
    place: str
    changed_after_reveal: bool
    seconds: float | None
    comment: str
    hints: bool | None
    swapped: bool | None


def import_judgments(
    database: Database, name: str, judgments: Iterable[Judgment], overwrite: bool = False
) -> Imported:
    """All or nothing. An answer that differs from a stored one needs `overwrite`."""
    with reading_study(database, name) as connection:
        study = find_study(connection, name)
        since = imported_so_far(connection, study.id)
        importer = _Importer(connection, study, overwrite, database.now())
        for judgment in judgments:
            try:
                importer.take(judgment)
            except UserError as error:
                raise UserError(f"{judgment.place}: {error}") from error
        batches = list(map(pack, _in_batches(importer.saves())))
    if batches:
        store_import(database, study.id, batches, since)
    return importer.counts


def import_model_judgments(
    database: Database, name: str, judgments: Iterable[Judgment], overwrite: bool = False
) -> Imported:
    """Each annotator is taken for a model, whose ratings are kept apart from people's answers."""
    with database.reading() as connection:
        study = find_study(connection, name)
        placer = Placer(connection, study)
    by_rater, identical = defaultdict[str, list[Rating]](list), 0
    for one in judgments:
        try:
            rater = check_name(one.annotator, "The model's name, under annotator,")
            placed = placer.place(one.id, one.system, one.other_system, one.question)
        except UserError as error:
            if one.reply == NO_REPLY:
                continue  # A blank also stands where a question isn't asked.
            raise UserError(f"{one.place}: {error}") from error
        if placed is None:
            identical += one.reply != NO_REPLY
            continue
        item, _, question, is_second = placed
        value = None if isinstance(one.value, str) else int(_turned(one.value, is_second))
        swapped = _same_side(one.shown_first, is_second)
        by_rater[rater].append(Rating(item, *question, value, one.reply, swapped, one.place))
    ratings = [rating for listed in by_rater.values() for rating in listed]
    # That is sooner the wrong column or the wrong scale than a model's failure.
    if ratings and all(rating.value is None for rating in ratings):
        first = ratings[0]
        raise UserError(
            f"{first.place}: {first.reply[:40]!r} is not an answer to {first.criterion}, "
            "and no other value in the file can be used either."
        )
    counts = import_ratings(database, study.id, by_rater, overwrite)
    return Imported(**asdict(counts), identical=identical)


def _turned(value: Value, turn: bool) -> Value:
    return for_the_other(int(value)) if turn else value


def _same_side(side: bool | None, other: bool) -> bool | None:
    return None if side is None else side == other


def _in_batches(saves: Iterable[Save]) -> Iterator[list[Save]]:
    batch, rows = [], 0
    for save in saves:
        batch.append(save)
        # With its task and its line of history, and perhaps a new annotator, who costs more.
        rows += len(save.judgments) + 4
        if rows >= ROWS_AT_ONCE:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


class _Importer:
    def __init__(self, connection: Connection, study: Study, overwrite: bool, now: float) -> None:
        self._rubric, self._overwrite, self._now = study.rubric, overwrite, now
        self.counts = Imported()
        self._placer = Placer(connection, study)
        self._enrolled = dict(self._placer.stored(schema.annotators, "folded_name number"))
        self._models = {fold(name) for (name,) in self._placer.stored(schema.model_raters, "name")}
        criteria = study.rubric.criteria
        self._optional = {one.name for one in criteria if one.optional}
        self._rivals = {one.name: one.excludes for one in criteria if one.excludes}
        self._rivals |= {rival: name for name, rival in self._rivals.items()}
        self._annotators: dict[str, _Annotator] = {}
        self._spellings: dict[str, _Annotator] = {}
        self._given: dict[int, list[_Given]] = defaultdict(list)

    def take(self, one: Judgment) -> None:
        placed = self._placer.place(one.id, one.system, one.other_system, one.question)
        if placed is None:
            self.counts.identical += 1
            return
        item, judged, question, is_second = placed
        self._given[item].append(
            _Given(
                self._annotator(one),
                judged,
                question,
                _turned(one.value, is_second),
                one.place,
                one.changed_after_reveal,
                one.seconds,
                one.comment,
                one.hints,
                _same_side(one.shown_first, is_second),
            )
        )

    def saves(self) -> Iterator[Save]:
        """Compare what was taken with what is stored, a few items at a time."""
        for items in batched(sorted(self._given), _ITEMS_AT_ONCE):
            stored = self._stored_values(items)
            revisions = {
                (item, annotator): revision
                for item, annotator, revision in self._placer.stored(
                    schema.tasks, "item annotator revision", schema.tasks.c.item.in_(items)
                )
            }
            for item in items:
                by_annotator: dict[_Annotator, list[_Given]] = defaultdict(list)
                for given in self._given.pop(item):
                    by_annotator[given.annotator].append(given)
                for annotator, answers in by_annotator.items():
                    task = item, annotator.number
                    if save := self._save(item, answers, stored[task], revisions.get(task, 0)):
                        yield save

    def _save(
        self, number: int, answers: list[_Given], stored: Values, revision: int
    ) -> Save | None:
        item, given = self._placer.items[number], self._without_repeats(answers, stored)
        new = {key: answer for key, answer in given.items() if stored.get(key) != answer.value}
        changed, distinct = len(new.keys() & stored), {(a.question, a.value) for a in answers}
        self.counts.added += len(new) - changed
        self.counts.changed += changed
        self.counts.unchanged += len(given) - len(new)
        self.counts.inconsistent += len(distinct) - len({question for question, _ in distinct})
        if not new:
            return None
        # As on the form, an answer holds for every system that wrote the same.
        for answer in list(new.values()):
            for judged in item.judged:
                if (judged, answer.question) not in given:
                    new.setdefault((judged, answer.question), answer)
        values = stored | {key: answer.value for key, answer in new.items()}
        rows = []
        for (judged, question), answer in new.items():
            if answer.value == 1 and question.criterion in self._rivals:
                self._check_exclusion(judged, answer, values)
            rows.append(_row(judged, answer))
        last, _ = next(reversed(new))
        standing = [
            (*asked, values[last, asked]) for asked in item.asked if (last, asked) in values
        ]
        is_whole = len(standing) == len(item.asked) or all(
            (last, asked) in values or asked.criterion in self._optional for asked in item.asked
        )
        name, excluded, _number = answers[0].annotator
        return Save(
            name, excluded, number, item.statement, revision, standing, is_whole, rows, self._now
        )

    def _check_exclusion(self, judged: Judged, yes: _Given, values: Values) -> None:
        rival = Question(self._rivals[yes.question.criterion], yes.question.concept)
        if values.get((judged, rival)) == 1:
            try:
                self._rubric.check_exclusions([Answer(*yes.question, 1), Answer(*rival, 1)])
            except UserError as error:
                raise UserError(f"{yes.place}: {error}") from error

    def _without_repeats(
        self, answers: list[_Given], stored: Values
    ) -> dict[tuple[Judged, Question], _Given]:
        given: dict[tuple[Judged, Question], _Given] = {}
        for answer in answers:
            key = answer.judged, answer.question
            earlier = given.setdefault(key, answer)
            if earlier.value != answer.value:
                raise UserError(f"{answer.place}: this contradicts {earlier.place}.")
            if stored.get(key, answer.value) != answer.value and not self._overwrite:
                raise UserError(
                    f"{answer.place}: the study holds another answer to this. To replace it, "
                    "import with overwriting (--overwrite); the history keeps both."
                )
        return given

    def _annotator(self, judgment: Judgment) -> _Annotator:
        if judgment.annotator not in self._spellings:
            name = check_name(judgment.annotator, "The annotator's name")
            first = _Annotator(name, judgment.excluded, self._enrolled.get(fold(name)))
            if first.number is None and fold(name) in self._models:
                raise UserError(
                    f"{name!r} is a model in this study, and must not count as a person. "
                    "Import its answers as a model's (--model-rater)."
                )
            self._spellings[judgment.annotator] = self._annotators.setdefault(fold(name), first)
        return self._spellings[judgment.annotator]

    def _stored_values(self, items: list[int]) -> dict[tuple[int, int | None], Values]:
        """By item and annotator."""
        places = {
            (judged.output, judged.other_output, self._placer.items[item].kind): (item, judged)
            for item in items
            for judged in self._placer.items[item].judged
        }
        kinds: dict[str, str] = {one.name: one.item_kind for one in self._rubric.criteria}
        values: dict[tuple[int, int | None], Values] = defaultdict(dict)
        for output, other_output, annotator, criterion, concept, value, text in self._placer.stored(
            schema.judgments,
            "output other_output annotator criterion concept value text",
            schema.judgments.c.output.in_({output for output, _, _ in places}),
        ):
            if place := places.get((output, other_output, kinds[criterion])):
                item, judged = place
                stored = text if value is None else _turned(value, judged.flipped)
                values[item, annotator][judged, Question(criterion, concept)] = stored
        return values


def _row(judged: Judged, answer: _Given) -> NewJudgment:
    return NewJudgment(
        judged.output,
        *answer.question,
        _turned(answer.value, judged.flipped),
        answer.changed_after_reveal,
        answer.seconds,
        answer.comment,
        answer.hints,
        judged.other_output,
        _same_side(answer.swapped, judged.flipped),
    )
