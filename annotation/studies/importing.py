"""Take in judgments that were made elsewhere, such as in a spreadsheet.

They are checked against one view of the study, with no lock held. `pending_imports.py` stores them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from commonwhy.annotation.rubrics.rubric import Answer, Question
from commonwhy.annotation.rubrics.scales import Value, for_the_other
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.annotators import fold
from commonwhy.annotation.store.answers import Save, StoredAnswer, number_and_text
from commonwhy.annotation.store.batches import ROWS_AT_ONCE, batched, pack
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import ImportCounts, Study
from commonwhy.annotation.store.studies import check_name, find_study, get_study
from commonwhy.annotation.studies.model_ratings import NO_REPLY, Rating, import_ratings
from commonwhy.annotation.studies.pending_imports import (
    ImportedAnnotator,
    finish_import,
    imported_so_far,
    store_import,
)
from commonwhy.annotation.studies.placing import Placer, Subject
from commonwhy.core.errors import UserError

_ITEMS_AT_ONCE = 200

# One annotator's answers to one item, for each output or pair that shares it.
_Standing = dict[Question, dict[Subject, StoredAnswer]]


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


class _Given(NamedTuple):
    """A judgment, small enough for a million to be kept: it shares what it can with others."""

    annotator: ImportedAnnotator
    judged: Subject
    question: Question
    value: Value  # A pair's is that for the item's first explanation.
    place: str
    changed_after_reveal: bool
    seconds: float | None
    comment: str
    hints: bool | None
    swapped: bool | None


def import_judgments(
    database: Database, name: str, judgments: Iterable[Judgment], overwrite: bool = False
) -> ImportCounts:
    """All or nothing. An answer that differs from a stored one needs `overwrite`."""
    finish_import(database, get_study(database, name).id)
    with database.reading() as connection:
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
) -> ImportCounts:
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
    return replace(counts, identical=identical)


def _turned(value: Value, turn: bool) -> Value:
    return for_the_other(int(value)) if turn else value


def _same_side(side: bool | None, other: bool) -> bool | None:
    return None if side is None else side == other


def _in_batches(saves: Iterable[tuple[ImportedAnnotator, Save]]) -> Iterator[list[object]]:
    batch, rows = list[object](), 0
    for annotator, save in saves:
        batch.append((annotator, save))
        # With its task and its line of history, and perhaps a new annotator, who costs more.
        rows += len(save.standing) + 4
        if rows >= ROWS_AT_ONCE:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


class _Importer:
    def __init__(self, connection: Connection, study: Study, overwrite: bool, now: float) -> None:
        self._rubric, self._overwrite, self._now = study.rubric, overwrite, now
        self._round = study.round
        self.counts = ImportCounts()
        self._placer = Placer(connection, study)
        self._models = {fold(name) for (name,) in self._placer.stored(schema.model_raters, "name")}
        criteria = study.rubric.criteria
        self._optional = {one.name for one in criteria if one.optional}
        self._rivals = {one.name: one.excludes for one in criteria if one.excludes}
        self._rivals |= {rival: name for name, rival in self._rivals.items()}
        self._enrolled = {
            number: ImportedAnnotator(name, pseudonym, False)
            for number, name, pseudonym in self._placer.stored(
                schema.annotators, "number name pseudonym"
            )
        }
        # A public export names them by their pseudonyms.
        self._annotators = {fold(one.name): one for one in self._enrolled.values()}
        self._annotators |= {one.pseudonym: one for one in self._enrolled.values()}
        self._spellings: dict[str, ImportedAnnotator] = {}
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

    def saves(self) -> Iterator[tuple[ImportedAnnotator, Save]]:
        """Compare what was taken with what is stored, a few items at a time."""
        for items in batched(sorted(self._given), _ITEMS_AT_ONCE):
            stored = self._stored_answers(items)
            revisions = {
                (item, self._enrolled[annotator]): revision
                for item, annotator, revision in self._placer.stored(
                    schema.tasks, "item annotator revision", schema.tasks.c.item.in_(items)
                )
            }
            for item in items:
                by_annotator: dict[ImportedAnnotator, list[_Given]] = defaultdict(list)
                for given in self._given.pop(item):
                    by_annotator[given.annotator].append(given)
                for annotator, answers in by_annotator.items():
                    task = item, annotator
                    if save := self._save(item, answers, stored[task], revisions.get(task, 0)):
                        yield annotator, save

    def _save(
        self, number: int, answers: list[_Given], standing: _Standing, revision: int
    ) -> Save | None:
        item, given = self._placer.items[number], self._without_repeats(answers)
        if not (new := [answer for answer in given.values() if self._is_new(answer, standing)]):
            return None
        # As on the form, an answer holds for every system that wrote the same.
        for answer in reversed(new):
            unnamed = (one for one in item.judged if (one, answer.question) not in given)
            row = self._row(answer)
            standing[answer.question] |= dict.fromkeys((answer.judged, *unnamed), row)
        for answer in new:
            self._check_exclusion(answer, standing)
        last = new[-1]
        kept = (standing[asked].get(last.judged) for asked in item.asked)
        line = [(one.criterion, one.concept, one.given) for one in kept if one]
        is_whole = all(standing[one] or one.criterion in self._optional for one in item.asked)
        rows = [row for each in standing.values() for row in _kept_once(each, item.judged)]
        return Save(
            number,
            item.statement,
            revision,
            state="done" if is_whole else None,
            standing=rows,
            answers=line,
            skip_reason="",
            comment=last.comment,
            seconds=last.seconds,
            saved_at=self._now,
            source="import",
        )

    def _row(self, answer: _Given) -> StoredAnswer:
        number, text = number_and_text(answer.value)
        return StoredAnswer(
            *(*answer.question, number, answer.changed_after_reveal, answer.seconds),
            *(answer.comment, self._now, self._round, "import", answer.hints),
            swapped=answer.swapped,
            text=text,
        )

    def _check_exclusion(self, answer: _Given, standing: _Standing) -> None:
        if answer.value != 1 or answer.question.criterion not in self._rivals:
            return
        rival = Question(self._rivals[answer.question.criterion], answer.question.concept)
        for judged, other in standing[rival].items():
            if other.value == standing[answer.question][judged].value == 1:
                try:
                    self._rubric.check_exclusions([Answer(*answer.question, 1), Answer(*rival, 1)])
                except UserError as error:
                    raise UserError(f"{answer.place}: {error}") from error

    def _without_repeats(self, answers: list[_Given]) -> dict[tuple[Subject, Question], _Given]:
        given: dict[tuple[Subject, Question], _Given] = {}
        for answer in answers:
            earlier = given.setdefault((answer.judged, answer.question), answer)
            if earlier.value != answer.value:
                raise UserError(f"{answer.place}: this contradicts {earlier.place}.")
        distinct = {(answer.question, answer.value) for answer in answers}
        self.counts.inconsistent += len(distinct) - len({question for question, _ in distinct})
        return given

    def _is_new(self, answer: _Given, standing: _Standing) -> bool:
        """It also counts the answer."""
        stored = standing[answer.question].get(answer.judged)
        if stored is None:
            self.counts.added += 1
        elif stored.given == answer.value:
            self.counts.unchanged += 1
            return False
        elif self._overwrite:
            self.counts.changed += 1
        else:
            raise UserError(
                f"{answer.place}: the study holds another answer to this. To replace it, "
                "import with overwriting (--overwrite); the history keeps both."
            )
        return True

    def _annotator(self, judgment: Judgment) -> ImportedAnnotator:
        if judgment.annotator not in self._spellings:
            name = check_name(judgment.annotator, "The annotator's name")
            if fold(name) not in self._annotators and fold(name) in self._models:
                raise UserError(
                    f"{name!r} is a model in this study, and must not count as a person. "
                    "Import its answers as a model's (--model-rater)."
                )
            first = ImportedAnnotator(name, schema.new_pseudonym(), judgment.excluded)
            self._spellings[judgment.annotator] = self._annotators.setdefault(fold(name), first)
        return self._spellings[judgment.annotator]

    def _stored_answers(self, items: list[int]) -> dict[tuple[int, ImportedAnnotator], _Standing]:
        stored: dict[tuple[int, ImportedAnnotator], _Standing] = defaultdict(
            lambda: defaultdict(dict)
        )
        columns = " ".join(("item", "annotator", *StoredAnswer._fields))
        for item, annotator, *cells in self._placer.stored(
            schema.judgments, columns, schema.judgments.c.item.in_(items)
        ):
            row = StoredAnswer(*cells)
            each = stored[item, self._enrolled[annotator]][Question(row.criterion, row.concept)]
            for judged in self._placer.items[item].judged:
                if not row.output:
                    each.setdefault(judged, row)
                elif judged[:2] == (row.output, row.other_output):
                    each[judged] = row._replace(output=0, other_output=0)
        return stored


def _kept_once(each: dict[Subject, StoredAnswer], sharers: list[Subject]) -> Iterator[StoredAnswer]:
    """The first output's answer stands for all, and any that differs gets a further row."""
    if for_all := each.get(min(sharers)):
        yield for_all
    for judged, row in each.items():
        if row != for_all:
            yield row._replace(output=judged.output, other_output=judged.other_output)
