"""The figures for each value of one of the statements' extra columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from commonwhy.annotation.analysis.differences import Comparison, compare_systems, with_findings
from commonwhy.annotation.analysis.figures import Figure, figure_of
from commonwhy.annotation.analysis.frames import frame_of, spread
from commonwhy.annotation.analysis.judged import Judged
from commonwhy.annotation.analysis.people import Analysis
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.core.errors import UserError, name_some

MOST_GROUPS = 50
# For one criterion. The whole report of 50 systems has as many.
MOST_COMPARISONS = 1225


@dataclass(frozen=True)
class Splits:
    """A table starts with `column` and `group`."""

    analysis: Analysis
    columns: Sequence[str]

    @cached_property
    def groups(self) -> dict[tuple[str, str], "pd.Index[int]"]:
        """The statements that have each value of each column."""
        cells = _cells(self.analysis.snapshot)
        return {
            (column, value): cells.index[cells[column] == value]
            for column in self.columns
            for value in sorted(set(cells[column]), key=_order)
        }

    def is_compared(self, column: str) -> bool:
        groups = sum(one == column for one, _ in self.groups)
        return groups * len(self.analysis.contrasts.pairs) <= MOST_COMPARISONS

    @cached_property
    def figures(self) -> pd.DataFrame:
        """Within a group, a system's rows stand together."""
        rows = (
            (*group, len(judged.statements), judged.name, system, *figure)
            for group, criteria in self._judged.items()
            for number, system in self.analysis.snapshot.system_names.items()
            for judged in criteria
            if (figure := figure_of(judged.tallies[number], judged.scale.figure_range))
        )
        what = ("column", "group", "statements", "criterion", "system")
        return frame_of(rows, *what, *Figure._fields)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Holm's correction spans all of a column's groups."""
        rows = (
            (column, group, judged.name, *gap)
            for (column, group), criteria in self._judged.items()
            if self.is_compared(column)
            for judged in criteria
            for gap in compare_systems(judged, self.analysis.contrasts, self.analysis.target)
        )
        gaps = frame_of(rows, "column", "group", "criterion", *Comparison._fields)
        return with_findings(gaps, family=["column", "criterion"])

    @cached_property
    def _judged(self) -> dict[tuple[str, str], list[Judged]]:
        criteria = self.analysis.judged.values()
        return {group: [one.among(its) for one in criteria] for group, its in self.groups.items()}


def count_groups(snapshot: Snapshot) -> dict[str, int]:
    """For each extra column, the number of its values."""
    return {str(name): cells.nunique() for name, cells in _cells(snapshot).items()}


def find_column(snapshot: Snapshot, wanted: str) -> str:
    columns = count_groups(snapshot)
    alike = (name for name in columns if name.casefold() == wanted.strip().casefold())
    name = wanted if wanted in columns else next(alike, None)
    if name is None:
        others = f"They have {name_some(columns)}." if columns else "They have none."
        raise UserError(f"The study's statements have no extra column {wanted!r}. {others}")
    if columns[name] > MOST_GROUPS:
        raise UserError(
            f"The column {name!r} has {columns[name]:,} different values. "
            f"A report is split into at most {MOST_GROUPS} groups."
        )
    return name


def _cells(snapshot: Snapshot) -> pd.DataFrame:
    extras = spread(snapshot.real_statements["extra"])
    return extras.fillna("").map(lambda cell: " ".join(cell.split()))


def _order(value: str) -> tuple[bool, bool, float, str]:
    """Numbers by size, then words, then the empty value."""
    number = float(pd.to_numeric(value, errors="coerce"))
    is_word = math.isnan(number)
    return not value, is_word, 0 if is_word else number, value.casefold() + value
