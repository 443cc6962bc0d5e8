"""Who has earned the completion code, and what someone is told when there is no next item."""

import math

from sqlalchemy import Connection, bindparam, exists, func, insert, literal_column, select

from commonwhy.annotation.judging.assignment import MINE, of
from commonwhy.annotation.store.records import Seat, Study
from commonwhy.annotation.store.schema import completions, items, tasks
from commonwhy.annotation.store.studies import count_rows
from commonwhy.core.text import counted

_EARNED = select(completions).filter_by(
    study=bindparam("of_study"), annotator=bindparam("of_annotator")
)
_STATES = (
    select(tasks.c.state, func.count())
    .select_from(tasks.join(items))
    .where(MINE, tasks.c.sequence > 0, items.c.expected.is_(None))
    .group_by(tasks.c.state)
)
RETURN_SUBMISSION = "If you came from Prolific, please return your submission."


def earned_code(connection: Connection, study: Study, seat: Seat) -> str | None:
    """Once earned, it is theirs for good: also if the study closes, or has more for them."""
    return study.completion_code if connection.execute(_EARNED, of(seat)).first() else None


def reach_end(connection: Connection, study: Study, seat: Seat) -> str:
    """Nothing is left for them in an open study. Award the code if it is due, and say so."""
    done, skipped = _done_and_skipped(connection, seat)
    earned = earned_code(connection, study, seat)
    if not earned and done >= max(skipped, 1):
        connection.execute(insert(completions).values(study=seat.study, annotator=seat.annotator))
    elif not earned and skipped:
        return (
            "You skipped more items than you answered, so there is no completion code yet. "
            "Go back and answer at least half of them, or write to the researcher."
        )
    elif not earned and count_rows(connection, tasks, study.id, tasks.c.expires_at > 0):
        wait = counted(math.ceil(study.reservation_minutes), "minute")
        return (
            "Nothing is free for you now, because others are judging the last items. Some may "
            f"come free: reload this page in {wait}. If you came from Prolific and can't wait, "
            "please return your submission."
        )
    elif not earned:
        return f"Every item has been judged, so there is nothing for you to do. {RETURN_SUBMISSION}"
    return "You are done. Thank you!"


def is_all_judged(connection: Connection, study: Study) -> bool:
    """Whether no item is free, and none is held that could come free."""
    # A literal, or the partial index would not be used.
    free = exists().where(items.c.study == study.id, items.c.vacancies > literal_column("0"))
    held = exists().where(tasks.c.study == study.id, tasks.c.expires_at > 0)
    return not connection.scalar(select(free | held))


def closing_words(connection: Connection, study: Study, seat: Seat) -> str:
    if earned_code(connection, study, seat):
        return "This study is closed. You had finished. Thank you!"
    if _done_and_skipped(connection, seat)[0]:
        return (
            "This study is closed. Your answers are saved, but you had not finished, so there is "
            "no completion code. If you were to be paid, write to the researcher."
        )
    return f"This study is closed. {RETURN_SUBMISSION}"


def _done_and_skipped(connection: Connection, seat: Seat) -> tuple[int, int]:
    """Attention checks are not counted."""
    counts = dict(connection.execute(_STATES, of(seat)).all())
    return counts.get("done", 0), counts.get("skipped", 0)
