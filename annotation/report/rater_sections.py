"""The raters' records and their own words, as tables of text."""

from collections.abc import Iterator

import pandas as pd

from commonwhy.annotation.analysis.annotators import MOST_LISTED, latest_remarks, latest_texts
from commonwhy.annotation.analysis.frames import records, where
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.cells import NOTHING, Section, coefficient, count, p_cell


def annotators(report: Report) -> Section:
    return Section(
        "Annotators",
        ["Name", "Items", "Skipped", "Median seconds", "Checks passed", "Agreement", "Excluded"],
        [
            [
                *(row.name, f"{row.items:,}", f"{row.skipped:,}"),
                NOTHING if pd.isna(row.median_seconds) else f"{row.median_seconds:.1f}",
                f"{row.checks_passed} of {row.checks_answered}" if row.checks_answered else NOTHING,
                coefficient(row.agreement),
                NOTHING if pd.isna(row.exclusion_reason) else row.exclusion_reason,
            ]
            for row in records(report.annotators)
        ],
        "Agreement: how often the included others gave the same answer to the same question.",
    )


def remarks(report: Report) -> Section:
    latest = latest_remarks(report.snapshot).fillna({"id": "check"})
    return Section(
        "Skips and comments",
        ["Id", "Explanation", "Annotator", "Skipped because", "Comment"],
        latest[["id", "explanation", "annotator", "skip_reason", "comment"]].to_numpy().tolist(),
        f"The latest {MOST_LISTED} at most; a private export's history.csv has them all.",
    )


def texts(report: Report) -> Iterator[Section]:
    latest = latest_texts(report.snapshot)
    for name in (one.name for one in report.study.rubric.criteria if not one.has_figure):
        rows = where(latest, criterion=name)[["id", "systems", "explanation", "annotator", "text"]]
        yield Section(
            f"{name}: what raters wrote",
            ["Id", "Model", "Explanation", "Annotator", name],
            [[" ".join(cell.split()) for cell in row] for row in records(rows)],
            f"The latest {MOST_LISTED} at most; the export's judgments.csv has them all.",
        )


def sides(report: Report) -> Section:
    each = records(report.annotators_sides)
    whose = [
        *((f"People, on {one.criterion}", one) for one in records(report.analysis.sides)),
        *((one.annotator, one) for one in each if len(each) > 1),
        *((f"{one.model_rater}, on {one.criterion}", one) for one in records(report.models.sides)),
    ]
    return Section(
        "The side chosen",
        ["Rater", "Shown first", "Tie", "Shown second", "p"],
        [
            [who, *map(count, (one.first, one.tied, one.second)), p_cell(one.p)]
            for who, one in whose
        ],
        "A small p, by the sign test, means a favourite side. That pulls the shares won toward a "
        "half, and can hide a real difference.",
    )
