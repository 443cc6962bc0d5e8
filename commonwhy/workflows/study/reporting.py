"""A study's report, and the views of it that the server works out in a child process."""

from commonwhy.annotation.analysis.cases import Cases
from commonwhy.annotation.analysis.privacy import fit_to_publish
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.analysis.snapshot import take_snapshot
from commonwhy.annotation.report.cases import CasePage, page_of_cases
from commonwhy.annotation.report.overview import Overview
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.studies.pending_imports import reading_study

_browsed: dict[tuple[str, str, str], Cases] = {}


def study_report(
    database: Database,
    name: str,
    target: float = 0.1,
    split: str | None = None,
    private: bool = True,
) -> Report:
    with reading_study(database, name) as connection:
        snapshot = take_snapshot(connection, name)
    return Report(snapshot if private else fit_to_publish(snapshot), target, split)


def study_overview(
    database: Database, name: str, target: float = 0.1, split: str | None = None
) -> Overview:
    return Overview(study_report(database, name, target, split))


def find_cases(
    database: Database, name: str, chosen: str, search: str, page: int, moment: str = ""
) -> CasePage:
    """Calls that give the same `moment` read the study once, so that browsing is quick."""
    key = database.location, name, moment
    if not (moment and key in _browsed):
        _browsed.clear()
        _browsed[key] = study_report(database, name).cases
    return page_of_cases(_browsed[key], chosen, search, page)
