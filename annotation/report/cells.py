"""A titled table of text, and how figures are written in its cells and in sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from commonwhy.annotation.analysis.frames import indexed, records
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.rubrics.criteria import Criterion

NOTHING = "-"
_NEVER_FOLDED = 6  # Rows.


@dataclass(frozen=True)
class Section:
    title: str
    header: Sequence[str]
    # A cell's first line is its figure; any further lines are its details.
    rows: Sequence[Sequence[str]]
    note: str = ""
    folded: Sequence[Sequence[str]] = ()  # Further rows, which a page shows only on request.


def folding(
    report: Report, rows: Sequence[Sequence[str]], significant: Iterable[bool]
) -> tuple[list[Sequence[str]], list[Sequence[str]]]:
    """The rows of a table of differences that a reader should see first, and the others."""
    if report.contrasts.declared or len(rows) <= _NEVER_FOLDED:
        return list(rows), []
    marked = list(zip(rows, significant, strict=True))
    return [row for row, found in marked if found], [row for row, found in marked if not found]


def system_labels(report: Report) -> dict[str, str]:
    """By name, in the study's order."""
    systems = report.snapshot.systems
    differ = systems["round"].ne(report.study.round).any()
    return {
        one.name: f"{one.name} (round {one.round})" if differ else one.name
        for one in records(systems)
    }


def figure_rows(report: Report, figures: pd.DataFrame, criteria: Iterable[str]) -> list[list[str]]:
    """A row for each system, with its label and then a cell for each criterion."""
    found = indexed(figures, "system", "criterion")
    means = {name: report.criteria[name].scale.is_numbered for name in criteria}
    return [
        [label, *(figure_cell(found.get((system, name)), means[name]) for name in means)]
        for system, label in system_labels(report).items()
    ]


def figure_cell(row: Any, is_mean: bool = False) -> str:
    """`row` has the columns of a `Figure`."""
    if row is None:
        return NOTHING
    part = "mean" if is_mean else count(row.total)
    return f"{row.figure:z.3f}\n{part} of {row.n:,} {interval(row.low, row.high)}"


def interval(low: float, high: float, digits: int = 3) -> str:
    return f"[{low:z.{digits}f}, {high:z.{digits}f}]"


def over_its_interval(value: float, low: float, high: float) -> str:
    return f"{value:z.3f}\n{interval(low, high)}"


def coefficient(value: float | None) -> str:
    return "undefined" if pd.isna(value) else f"{value:.3f}"


def count(number: float) -> str:
    """It is a fraction where raters were averaged."""
    return f"{number:,.2f}".rstrip("0").rstrip(".")


def p_cell(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def figure_meanings(criteria: Iterable[Criterion]) -> dict[str, str]:
    """What the figures mean, by the listed names of the criteria whose figures mean the same."""
    alike: dict[str, list[str]] = {}
    for one in criteria:
        alike.setdefault(one.scale.figure_meaning, []).append(one.name)
    return {listed(names): meaning for meaning, names in alike.items()}


def sentences(*parts: object) -> str:
    """Those of the parts that are text, in a row."""
    return " ".join(part for part in parts if part and isinstance(part, str))
