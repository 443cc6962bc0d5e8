"""Who has earned the completion code, and what someone is told when there is no next item."""

import math

from sqlalchemy import Connection, bindparam, exists, func, literal_column, select, update

from commonwhy.annotation.judging.assignment import MINE, of
from commonwhy.annotation.store.records import Seat, Study
from commonwhy.annotation.store.schema import annotators, items, tasks
from commonwhy.core.text import counted

_THEM = {"study": bindparam("of_study"), "number": bindparam("of_annotator")}  # type: ignore[var-annotated]
_FINISHED_AT = select(annotators.c.finished_at).filter_by(**_THEM)
_FINISH = update(annotators).filter_by(**_THEM)
_STATES = (
    select(tasks.c.state, func.count())
    .select_from(tasks.join(items))
    .where(MINE, tasks.c.sequence > 0, items.c.expected.is_(None) | (tasks.c.state == "skipped"))
    .group_by(tasks.c.state)
)
RETURN_SUBMISSION = "If you came from Prolific, please return your submission."
_DONE = "You are done. Thank you!"


def earned_code(connection: Connection, study: Study, seat: Seat) -> str | None:
    """Once earned, it is theirs for good: also if the study closes, or has more for them."""
    return study.completion_code if connection.scalar(_FINISHED_AT, of(seat)) is not None else None


def reach_end(
    connection: Connection, study: Study, seat: Seat, now: float, share_is_held: bool = False
) -> str:
    """Nothing is free for them in an open study. Award the code if it is due, and say so."""
    if earned_code(connection, study, seat):
        return _DONE
    done, skipped = _done_and_skipped(connection, seat)
    if skipped > done:
        return (
            "You skipped more items than you answered, so there is no completion code yet. "
            "Go back and answer at least half of them, or write to the researcher."
        )
    if share_is_held:
        wait = counted(math.ceil(study.reservation_minutes), "minute")
        otherwise = (
            "Your answers are saved. You get the completion code once you have done your share, "
            "or once the others have finished."
            if done
            else "If you came from Prolific and can't wait, please return your submission."
        )
        return (
            "Nothing is free for you now, because others are judging the last items. Some may "
            f"come free within {wait}: keep this page open. {otherwise}"
        )
    if not done:
        return f"Every item has been judged, so there is nothing for you to do. {RETURN_SUBMISSION}"
    connection.execute(_FINISH, of(seat, finished_at=now))
    return _DONE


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
    """An attention check counts only if it was skipped."""
    counts = dict(connection.execute(_STATES, of(seat)).all())
    return counts.get("done", 0), counts.get("skipped", 0)
