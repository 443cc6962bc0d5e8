"""Who has finished a study and is to be paid, and whom closing it cuts off."""

from collections.abc import Sequence
from datetime import UTC, datetime

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.studies import get_study, set_open
from commonwhy.annotation.studies.participants import Participant, midway
from commonwhy.core.errors import name_some
from commonwhy.core.text import counted
from commonwhy.core.warnings import warn


def close_study(database: Database, name: str | int) -> None:
    set_open(database, name, False)
    if get_study(database, name).is_blind and (cut_off := midway(database, name)):
        warn(
            f"{counted(len(cut_off), 'annotator')} {'is' if len(cut_off) == 1 else 'are'} mid-way: "
            f"{name_some(cut_off)}. Their answers are kept, but they get no completion code "
            "unless you reopen the study."
        )


def finishers(people: Sequence[Participant]) -> list[str]:
    """An exclusion is about the figures, and takes back no code."""
    return [one.name for one in people if one.status == "finished"]


def whom_to_pay(study: Study, people: Sequence[Participant]) -> str:
    if not people:
        return "No annotator has come yet."
    return (
        f"{len(finishers(people)):,} of {counted(len(people), 'annotator')} finished, and earned "
        f"the completion code {study.completion_code}. Imported answers and those of earlier "
        "rounds don't count here."
    )


def participant_rows(people: Sequence[Participant]) -> list[dict[str, str]]:
    """Each cell by its column's heading."""
    return [
        {
            "Annotator": one.name,
            "Pseudonym": one.pseudonym,
            "State": one.status,
            "Finished (UTC)": _minute(one.finished_at) if one.finished_at else "",
            "Answered": f"{one.answered:,}",
            "Skipped": f"{one.skipped:,}",
            "Checks passed": f"{one.checks_passed} of {one.checks_met}" if one.checks_met else "",
            "Excluded": one.exclusion_reason or "",
        }
        for one in people
    ]


def _minute(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M}"
