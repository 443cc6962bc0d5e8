"""Who has consented, and how each annotator did in the practice round."""

import math
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, ScalarSelect, func, select, update

from commonwhy.annotation.store.annotators import require_annotator
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Seat, Study
from commonwhy.annotation.store.schema import annotators, practice_answers, practice_items
from commonwhy.annotation.store.studies import count_rows, find_study
from commonwhy.core.errors import UserError


@dataclass(frozen=True)
class PracticeResult:
    """An annotator's latest attempt."""

    annotator: str
    consented_at: float | None
    attempt: int
    answered: int
    right: int
    items: int  # 0 if the study has no practice.
    passed: bool | None  # None until they have answered every item.

    @property
    def failures(self) -> int:
        """Only a failed attempt is followed by another."""
        return self.attempt - (self.passed is not False)

    @property
    def outcome(self) -> str:
        if self.passed is None:
            return f"{self.answered} answered so far"
        return "passed" if self.passed else "failed"


def right_answers_needed(pass_mark: float, items: int) -> int:
    # Rounded first, since 0.28 * 25 is a hair over 7.
    return math.ceil(round(pass_mark * items, 6))


def record_consent(database: Database, seat: Seat) -> None:
    """The time of their first agreement is kept."""
    with database.writing() as connection:
        study = find_study(connection, seat.study, lock=True)
        if study.consent and study.is_open:
            connection.execute(
                update(annotators)
                .filter_by(study=study.id, number=seat.annotator, consented_at=None)
                .values(consented_at=database.now())
            )


def practice_results(database: Database, study_name: str | int) -> list[PracticeResult]:
    """For every annotator, in the order of their names."""
    query = select(
        *annotators.c["name", "consented_at", "practice_attempt"],
        _count_answers(),
        _count_answers(practice_answers.c.is_right),
        annotators.c.practice_passed,
    ).order_by(annotators.c.folded_name)
    with database.reading() as connection:
        study = find_study(connection, study_name)
        items = count_rows(connection, practice_items, study.id)
        rows = connection.execute(query.where(annotators.c.study == study.id))
        return [
            PracticeResult(name, consented_at, attempt, answered, right, items, passed)
            for name, consented_at, attempt, answered, right, passed in map(tuple, rows)
        ]


def allow_another_try(database: Database, study_name: str | int, name: str) -> None:
    """Let someone who failed the practice begin it again. Their earlier answers are kept."""
    with database.writing() as connection:
        study = find_study(connection, study_name, lock=True)
        if study.pass_mark is None:
            raise UserError(f"The study {study.name!r} has no practice round.")
        number = require_annotator(connection, study, name)
        reopening = (
            update(annotators)
            .filter_by(study=study.id, number=number, practice_passed=False)
            .values(practice_attempt=annotators.c.practice_attempt + 1, practice_passed=None)
        )
        if not connection.execute(reopening).rowcount:
            raise UserError(f"{name} has not failed the practice, and so needs no other try.")


def apply_pass_mark(connection: Connection, study: Study) -> None:
    """Judge everyone's finished attempt by the study's mark, as when a new round changes it."""
    items = count_rows(connection, practice_items, study.id)
    needed = right_answers_needed(study.pass_mark or 0, items)
    connection.execute(
        update(annotators)
        .where(annotators.c.study == study.id, annotators.c.practice_passed.is_not(None))
        .values(practice_passed=_count_answers(practice_answers.c.is_right) >= needed)
    )


def _count_answers(*where: ColumnElement[bool]) -> ScalarSelect[int]:
    return (
        select(func.count())
        .where(
            practice_answers.c.study == annotators.c.study,
            practice_answers.c.annotator == annotators.c.number,
            practice_answers.c.attempt == annotators.c.practice_attempt,
            *where,
        )
        .correlate(annotators)
        .scalar_subquery()
    )
