"""A study's report, and the views of it that the server works out in a child process."""

from typing import NamedTuple

from commonwhy.annotation.analysis.cases import Cases
from commonwhy.annotation.analysis.privacy import fit_to_publish
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.analysis.snapshot import take_snapshot
from commonwhy.annotation.report.boards import Board, boards
from commonwhy.annotation.report.overview import Overview
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.studies.pending_imports import reading_study


class Results(NamedTuple):
    """All that the Results page shows, from one moment of the study."""

    overview: Overview
    boards: list[Board]
    cases: Cases


def study_report(
    database: Database,
    name: str,
    target: float = 0.1,
    split: str | None = None,
    private: bool = True,
    all_pairs: bool = False,
) -> Report:
    with reading_study(database, name) as connection:
        snapshot = take_snapshot(connection, name)
    return Report(snapshot if private else fit_to_publish(snapshot), target, split, all_pairs)


def study_results(database: Database, name: str, target: float, split: str | None) -> Results:
    report = study_report(database, name, target, split)
    return Results(Overview(report), boards(report), report.cases)


def study_cases(database: Database, name: str) -> Cases:
    return study_report(database, name).cases
