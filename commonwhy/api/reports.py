"""A study's results, as DataFrames or as the files of its export, and a plan of its size."""

import os
from contextlib import closing
from dataclasses import dataclass, fields
from pathlib import Path

import pandas as pd

from commonwhy.annotation.analysis.plans import Assumptions
from commonwhy.annotation.report.methods import methods_paragraph
from commonwhy.annotation.report.plan import plan_section
from commonwhy.annotation.report.tables import ALWAYS, OPTIONAL
from commonwhy.annotation.store.database import Database
from commonwhy.workflows.study import exporting
from commonwhy.workflows.study.planning import make_plan
from commonwhy.workflows.study.reporting import study_report

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class StudyReport:
    """Each DataFrame has the columns of the export's file of that name.

    One whose file the study's export lacks has no rows. `methods` is the methods paragraph.
    """

    summary: pd.DataFrame
    differences: pd.DataFrame
    agreement: pd.DataFrame
    annotators: pd.DataFrame
    judgments: pd.DataFrame
    cases: pd.DataFrame
    outputs: pd.DataFrame
    statements: pd.DataFrame
    distributions: pd.DataFrame
    pairs: pd.DataFrame
    ranking: pd.DataFrame
    sides: pd.DataFrame
    texts: pd.DataFrame
    majority: pd.DataFrame
    rulings: pd.DataFrame
    splits: pd.DataFrame
    split_differences: pd.DataFrame
    model_raters: pd.DataFrame
    model_summary: pd.DataFrame
    model_agreement: pd.DataFrame
    model_ratings: pd.DataFrame
    methods: str
    scores: pd.DataFrame
    score_differences: pd.DataFrame
    rank_agreement: pd.DataFrame


def read_report(
    study: str,
    db: PathLike | None = None,
    *,
    split: str | None = None,
    private: bool = False,
    all_pairs: bool = False,
) -> StudyReport:
    """Read a study's report.

    Args:
        study: The study's name.
        db: A SQLite file or a PostgreSQL URL. Default: the database that the commands use.
        split: The extra column of the statements that `splits` and `split_differences` are for.
            Default: the same columns as in the export.
        private: Give raters' names and comments, and who finished. By default the tables are fit
            to publish, with a pseudonym for each rater.
        all_pairs: Compare every two systems, in place of the comparisons that were declared.

    Returns:
        The tables of the study's export, as DataFrames.

    Raises:
        UserError: There is no such study or column.
    """
    with open_database(db) as database:
        report = study_report(database, study, split=split, private=private, all_pairs=all_pairs)
    wanted = {field.name for field in fields(StudyReport)}
    tables = {
        name: table(report).reset_index(drop=True).infer_objects()
        for name, table in (ALWAYS | OPTIONAL).items()
        if name in wanted
    }
    return StudyReport(**tables, methods=methods_paragraph(report))


def export_study(
    study: str, folder: PathLike, *, db: PathLike | None = None, private: bool = False
) -> list[Path]:
    """Write a study's export, as `commonwhy study export` does.

    Args:
        study: The study's name.
        folder: Where to write. It is made if need be, and an earlier export in it is replaced.
        db: A SQLite file or a PostgreSQL URL. Default: the database that the commands use.
        private: Write raters' names and comments, who finished, and `study.json`. By default the
            files are fit to publish, with a pseudonym for each rater.

    Returns:
        The paths of the files.

    Raises:
        UserError: There is no such study, or the folder can't be written to.
    """
    with open_database(db) as database:
        return exporting.export_study(database, study, Path(folder).expanduser(), private=private)


def plan_study(
    study: str | None = None,
    *,
    difference: float = 0.1,
    criterion: str | None = None,
    points: int | None = None,
    rate: float | None = None,
    sd: float | None = None,
    agreement: float | None = None,
    correlation: float | None = None,
    systems: int | None = None,
    comparisons: int | None = None,
    seconds: float | None = None,
    db: PathLike | None = None,
) -> pd.DataFrame:
    """Say how many statements would show a difference with 80% power, as `study plan` does.

    Args:
        study: A pilot, which gives the design, the variance and the time for an output. Without
            one, the plan rests on the assumptions below.
        difference: As a share of yes, or of a scale's range.
        criterion: The pilot's criterion to plan for. Default: its first about explanations.
        points: The number of points of the scale. Default: 2, which is yes or no.
        rate: The share of yes, midway between the two systems. Default: 0.5.
        sd: The standard deviation of a system's answers, in points. Default: 0.3 of the range.
        agreement: The correlation of two raters' answers about one output. Default: 0.5.
        correlation: The correlation of two systems' answers at one statement. Default: 0.2.
        systems: How many will be judged. Default: 2.
        comparisons: How many Holm's correction will count. Default: the study's, or all pairs.
        seconds: One rater's time for an output. Default: the pilot's, or 30.
        db: A SQLite file or a PostgreSQL URL. Default: the database that the commands use.

    Returns:
        A row for each number of `raters`, with its `statements` and its `hours` of judging.
        `attrs["basis"]` says in words what it rests on.

    Raises:
        UserError: There is no such study, or an assumption is impossible or would go unused.
    """
    given = Assumptions(points, rate, sd, agreement, correlation, systems, comparisons, seconds)
    plan = make_plan(database_location(db), study, difference, criterion, given)
    plan.sizes.attrs["basis"] = plan_section(plan).note
    return plan.sizes


def open_database(db: PathLike | None) -> "closing[Database]":
    return closing(Database(database_location(db)))


def database_location(db: PathLike | None) -> str | None:
    return os.fspath(db) if db else os.environ.get("COMMONWHY_DB")
