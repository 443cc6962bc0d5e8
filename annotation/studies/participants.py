"""How far each annotator has come in this round, and who has earned the completion code."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import func, select

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.schema import annotators, tasks
from commonwhy.annotation.store.studies import find_study
from commonwhy.annotation.studies.checks import check_results
from commonwhy.annotation.studies.practice import practice_results

Status = Literal["finished", "mid-way", "failed practice", "not started"]


@dataclass(frozen=True)
class Participant:
    name: str
    pseudonym: str
    status: Status
    # Items on this round's form, with the checks. Imported and inherited answers don't count.
    answered: int
    skipped: int
    checks_passed: int
    checks_met: int  # A skipped check is met, and not passed.
    finished_at: float | None
    exclusion_reason: str | None


def list_participants(database: Database, name: str | int) -> list[Participant]:
    """In the order of their names."""
    practising = {
        one.annotator for one in practice_results(database, name) if one.answered and not one.passed
    }
    with database.reading() as connection:
        study = find_study(connection, name)
        people = connection.execute(
            select(annotators).filter_by(study=study.id).order_by(annotators.c.folded_name)
        ).all()
        counts = connection.execute(
            select(tasks.c.annotator, tasks.c.state, func.count())
            .where(tasks.c.study == study.id, tasks.c.sequence > 0)
            .group_by(tasks.c.annotator, tasks.c.state)
        )
        given = {(annotator, state): count for annotator, state, count in counts}
        checks = Counter((one.annotator, one.passed) for one in check_results(connection, study))
    begun = {annotator for annotator, _ in given}

    def status(number: int, name: str, finished: bool, failed: bool) -> Status:
        if finished or failed:
            return "finished" if finished else "failed practice"
        return "mid-way" if number in begun or name in practising else "not started"

    return [
        Participant(
            one.name,
            one.pseudonym,
            status(one.number, one.name, one.finished_at is not None, one.practice_passed is False),
            given.get((one.number, "done"), 0),
            given.get((one.number, "skipped"), 0),
            checks[one.number, True],
            checks[one.number, True] + checks[one.number, False],
            one.finished_at,
            one.exclusion_reason,
        )
        for one in people
    ]


def midway(database: Database, name: str | int) -> list[str]:
    """Those whom closing the study would leave without a code."""
    people = list_participants(database, name)
    return [one.name for one in people if one.status == "mid-way" and not one.exclusion_reason]
