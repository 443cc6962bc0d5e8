"""Build and read the analysis's data frames."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import pandas as pd


def frame_of(rows: Iterable[Sequence[object]], *columns: str) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(columns))


def where(frame: pd.DataFrame, **cells: object) -> pd.DataFrame:
    """The rows that have these cells."""
    for column, cell in cells.items():
        frame = frame[frame[column].eq(cell)]  # type: ignore[arg-type]
    return frame


def records(frame: pd.DataFrame) -> list[Any]:
    """The rows, with their cells as attributes."""
    return list(frame.itertuples(index=False))


def indexed(frame: pd.DataFrame, *keys: str) -> dict[Any, Any]:
    """The records, by their cells in these columns."""
    return {attrgetter(*keys)(record): record for record in records(frame)}


def spread(kept: "pd.Series[Any]") -> pd.DataFrame:
    """A user's own columns, from each row's cells by their headings, or None."""
    cells = [row if isinstance(row, dict) else {} for row in kept]
    return pd.DataFrame(cells, kept.index, dtype=object)
