"""A table as its header and its rows."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from commonwhy.annotation.analysis.figures import Estimate, Rate


class Sheet(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


def of_columns(columns: Mapping[str, Any]) -> Sheet:
    """Each column is a Series or an array."""
    return Sheet(list(columns), zip(*(column.tolist() for column in columns.values()), strict=True))


def rounded(*figures: float) -> list[float]:
    return [round(figure, 6) for figure in figures]


def with_ends(figure: Rate | Estimate | None) -> Sequence[float | None]:
    return rounded(figure.value, figure.low, figure.high) if figure else [None] * 3


def whole_if_it_is(count: float) -> float:
    """It is a fraction where raters were averaged."""
    return int(count) if float(count).is_integer() else round(count, 6)


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"
