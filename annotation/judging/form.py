"""What the judging form does: show an item, go back, and save an answer or a skip."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from commonwhy.annotation.judging.assignment import MINE, Assigner, of, saw_concepts
from commonwhy.annotation.judging.completion import closing_words, earned_code, reach_end
from commonwhy.annotation.judging.entrance import Entrance, is_practice
from commonwhy.annotation.judging.one_output import OutputAssigner, SeatAtOutput
from commonwhy.annotation.judging.screens import Item, Screen, word_match_hints
from commonwhy.annotation.rubrics.rubric import Answer, Rubric, as_stored, from_stored, turned
from commonwhy.annotation.store.answers import (
    MAX_COMMENT_LENGTH,
    Save,
    StoredAnswer,
    number_and_text,
    record_saves,
)
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Annotator, Seat, Study
from commonwhy.annotation.store.schema import (
    annotators,
    history,
    items,
    judgments,
    statements,
    tasks,
)
from commonwhy.annotation.store.studies import find_study
from commonwhy.core.errors import UserError
from commonwhy.core.text import check_text

_ANNOTATOR = select(*(annotators.c[one.name] for one in fields(Annotator))).where(
    annotators.c.study == bindparam("of_study"), annotators.c.number == bindparam("of_annotator")
)
_TASK = (
    select(
        tasks,
        *items.c["kind", "explanation", "other_explanation", "concepts", "vacancies", "expected"],
        *statements.c["text", "references"],
    )
    .select_from(tasks.join(items).join(statements))
    .where(MINE, tasks.c.key == bindparam("task_key"), tasks.c.sequence.is_not(None))
)
_THIS_TASK = update(tasks).where(MINE, tasks.c.item == bindparam("of_item"))
_HISTORY = (
    select(history)
    .where(
        history.c.study == bindparam("of_study"),
        history.c.annotator == bindparam("of_annotator"),
        history.c.item == bindparam("of_item"),
    )
    .order_by(history.c.revision)
)
_CHANGED_AFTER_REVEAL = select(judgments.c.item).filter_by(
    study=bindparam("of_study"),
    item=bindparam("of_item"),
    annotator=bindparam("of_annotator"),
    changed_after_reveal=True,
)
_ANSWERED_BEFORE = (
    "This item was saved before, perhaps in another tab. That answer stands and is shown here. "
    "Change it, or go forward."
)
_IMPORTED_SINCE = (
    "The researcher has imported an answer of yours to this item, so it was not skipped. "
    "That answer is shown here. Change it, or go forward."
)
_OUTPUT_SAVED = "Your answers about this result are saved. Go back to change them."
_TAKEN_SINCE = "The last item has gone to someone else in the meantime, so it was not saved."


@dataclass(frozen=True)
class Submission:
    key: str
    # How many saves of this item the browser knew of. It tells a replay from a change.
    revision: int
    answers: tuple[Answer, ...] = ()
    comment: str = ""
    skip_reason: str | None = None


def current_screen(database: Database, seat: Seat) -> Screen:
    return _sit(database, seat, _Sitting.current)


def earlier_screen(database: Database, seat: Seat, key: str | None) -> Screen:
    """The answered item before the one with this key, or the last one."""
    return _sit(database, seat, lambda sitting: sitting.earlier(key))


def item_screen(database: Database, seat: Seat, key: str) -> Screen:
    """The item with this key if they have saved it, and otherwise the current one."""
    return _sit(database, seat, lambda sitting: sitting.again(key))


def submit(database: Database, seat: Seat, submission: Submission) -> Screen:
    """Store the submission and return what comes next, once both are on disk."""
    return _sit(database, seat, lambda sitting: sitting.save(submission) or sitting.current())


def _sit(database: Database, seat: Seat, step: Callable[["_Sitting"], Screen]) -> Screen:
    with database.writing() as connection:
        study = find_study(connection, seat.study, lock=True)
        screen = step(_Sitting(connection, study, seat, database.now()))
        return replace(screen, seat=seat, study=study.name)


class _Sitting:
    """One annotator's dealings with a study, within one transaction."""

    def __init__(self, connection: Connection, study: Study, seat: Seat, now: float) -> None:
        self._connection, self._seat, self._now = connection, seat, now
        self._study = study
        self._annotator = Annotator(*self._run(_ANNOTATOR).first() or ())
        name = self._annotator.folded_name
        self._assigner = (
            OutputAssigner(connection, study, seat, name)
            if isinstance(seat, SeatAtOutput)
            else Assigner(connection, study, seat, name)
        )
        self._entrance = Entrance(connection, self._study, self._annotator, now)
        # To an excluded annotator the study looks closed; the reason is the researcher's.
        self._closed = not self._study.is_open or self._annotator.exclusion_reason is not None

    def current(self) -> Screen:
        if self._closed:
            return Screen(
                self._annotator.name,
                closed=True,
                ending=closing_words(self._connection, self._study, self._seat),
                completion_code=earned_code(self._connection, self._study, self._seat),
            )
        if not self._entrance.admits:
            return self._entrance.current()
        task = self._assigner.next_task(self._now)
        return self._screen(self._task(task.key) if task else None)

    def earlier(self, key: str | None) -> Screen:
        if is_practice(key) or not self._entrance.admits:
            return (None if self._closed else self._entrance.earlier(key)) or self.current()
        earlier = self._assigner.earlier_key(self._task(key) if key else None)
        return self._screen(self._task(earlier)) if earlier and not self._closed else self.current()

    def again(self, key: str) -> Screen:
        if self._closed or is_practice(key) or not self._entrance.admits:
            return self.current()
        task = self._task(key)
        return self._screen(task) if task.revision else self.current()

    def save(self, submission: Submission) -> Screen | None:
        """Return a screen if it was passed over, which says why, or if it earns feedback."""
        if is_practice(submission.key) or not self._entrance.admits:
            return None if self._closed else self._entrance.save(submission.key, submission.answers)
        task = self._task(submission.key)
        entry = _history_entry(self._study.rubric, task, submission)
        past = self._run(_HISTORY, of_item=task.item).all()
        seen = [row for row in past if row.revision <= submission.revision]
        # An import that came while the item was on screen gives way to this later answer.
        since = [row for row in past[len(seen) :] if row.source == "form"]
        if since or not 0 <= submission.revision <= task.revision:
            replayed = bool(since) and entry.items() <= since[0]._asdict().items()
            return None if replayed else replace(self._screen(task), refusal=_ANSWERED_BEFORE)
        if self._closed:
            raise UserError("The study is closed, so this answer was not saved.")
        skipping = submission.skip_reason is not None
        if skipping and task.state == "done":
            if submission.revision < task.revision:
                return replace(self._screen(task), refusal=_IMPORTED_SINCE)
            raise UserError(
                "An answered item can't be skipped. Change the answer or comment on it."
            )
        holds_a_place = task.state in ("open", "done")
        if not (holds_a_place or skipping or task.vacancies > 0 or task.expected is not None):
            return replace(self.current(), refusal=_TAKEN_SINCE)
        seconds = max(self._now - (task.shown_at or self._now), 0)
        save = Save(
            task.item,
            task.statement,
            task.revision,
            "skipped" if skipping else "done",
            self._standing(task, entry, seen, seconds),
            **entry,
            seconds=seconds,
            saved_at=self._now,
            source="form",
        )
        record_saves(self._connection, self._study, [(self._seat.annotator, save)])
        return None

    def _standing(
        self, task: Any, entry: dict[str, Any], seen: list[Any], seconds: float
    ) -> list[StoredAnswer]:
        """An answer that was once changed after the concepts were seen stays marked so."""
        changed = not seen or seen[-1].answers != entry["answers"]
        flagged = (changed and self._after_reveal(task)) or bool(
            task.revision and self._run(_CHANGED_AFTER_REVEAL, of_item=task.item).first()
        )
        return [
            StoredAnswer(
                criterion,
                concept,
                number,
                changed_after_reveal=flagged,
                seconds=round(seconds + sum(row.seconds or 0 for row in seen), 3),
                comment=entry["comment"],
                answered_at=self._now,
                round=self._study.round,
                source="form",
                hints=self._study.hints,
                swapped=task.swapped if task.kind == "pair" else None,
                text=text,
            )
            for criterion, concept, value in entry["answers"]
            for number, text in [number_and_text(value)]
        ]

    def _screen(self, task: Any | None) -> Screen:
        item = self._show(task) if task else None
        answered, left, left_is_a_floor = self._assigner.progress()
        screen = Screen(
            self._annotator.name,
            answered,
            left if task else 0,
            left_is_a_floor,
            item,
            can_go_back=self._assigner.earlier_key(task) is not None,
        )
        if isinstance(self._seat, SeatAtOutput):
            return replace(screen, ending="" if task else _OUTPUT_SAVED)
        waiting = not task and self._assigner.share_is_held()
        ending = (
            "" if task else reach_end(self._connection, self._study, self._seat, self._now, waiting)
        )
        code = earned_code(self._connection, self._study, self._seat)
        return replace(screen, ending=ending, waiting=waiting and not code, completion_code=code)

    def _show(self, task: Any) -> Item:
        # A reload doesn't restart the item's clock; a return after a long break does.
        lately = self._now - (task.shown_at or 0) < 60 * self._study.reservation_minutes
        if not (task.state == "open" and lately):
            self._run(_THIS_TASK, of_item=task.item, shown_at=self._now)
        last = self._run(_HISTORY, of_item=task.item).all()[-1] if task.revision else None
        rubric, concepts = self._study.rubric, tuple(task.concepts)
        references = tuple(task.references) if rubric.shows_references(task.kind) else ()
        first, second = task.explanation, task.other_explanation
        answers = from_stored(last.answers) if last else ()
        if task.swapped:
            first, second, answers = second, first, turned(answers)
        hinted = concepts if self._study.hints else ()
        return Item(
            task.key,
            task.revision,
            task.state,
            task.kind,
            task.text,
            first,
            second,
            concepts,
            references,
            hints=word_match_hints(rubric, hinted, task.explanation, references),
            answers=answers,
            comment=last.comment if last else "",
            after_reveal=bool(last) and self._after_reveal(task),
        )

    def _after_reveal(self, task: Any) -> bool:
        comes_before = task.kind != "concepts" and self._study.is_blind
        return comes_before and saw_concepts(self._connection, self._seat, task.statement)

    def _task(self, key: str) -> Any:
        task = self._run(_TASK, task_key=check_text(key, "The item's key", 64)).first()
        if task is None or not self._assigner.may_show(task):
            raise UserError("This page shows an item that is not yours. Reload it.")
        return task

    def _run(self, query: Any, **parameters: Any) -> Any:
        return self._connection.execute(query, of(self._seat, **parameters))


def _history_entry(rubric: Rubric, task: Any, submission: Submission) -> dict[str, Any]:
    """The submission as the history keeps it, once it has proved whole."""
    comment = check_text(submission.comment, "The comment", MAX_COMMENT_LENGTH)
    if submission.skip_reason is not None:
        reason = check_text(submission.skip_reason, "The reason to skip", MAX_COMMENT_LENGTH, True)
        return {"answers": [], "skip_reason": reason, "comment": comment}
    asked = rubric.questions_for(task.kind, task.concepts, bool(task.references))
    answers = rubric.check_answers(asked, submission.answers)
    stored = as_stored(turned(answers) if task.swapped else answers)
    return {"answers": stored, "skip_reason": "", "comment": comment}
