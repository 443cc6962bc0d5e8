"""Where a table comes from: a file, or memory. Both are read by the same rules."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from commonwhy.files.reading import Line, read_bytes

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Rows:
    """A table in memory, such as a DataFrame."""

    name: str  # Stands where a file's name would, in messages.
    header: Sequence[str]
    rows: Sequence[Sequence[object]]  # None is an empty cell.

    @classmethod
    def of_frame(cls, name: str, frame: "pd.DataFrame") -> Self:
        """An index that has a name, such as id, counts as a column."""
        if named := [level for level in frame.index.names if level and level not in frame]:
            frame = frame.reset_index(named)
        cells = frame.astype(object).where(frame.notna(), None)
        return cls(name, list(map(str, frame.columns)), cells.to_numpy().tolist())

    def lines(self) -> Iterator[Line]:
        yield Line(0, list(self.header))
        for number, row in enumerate(self.rows, start=1):
            yield Line(number, list(map(_text, row)))


@dataclass(frozen=True)
class Renamed:
    """A file that has other names for our columns."""

    path: Path
    named: Mapping[str, str]  # Our name for each such heading.

    @property
    def name(self) -> str:
        return self.path.name


TableSource = Path | Renamed | Rows


def origin(source: TableSource) -> str:
    """What a study records of where a table came from."""
    if isinstance(source, Rows):
        kind, content = "table", json.dumps([line.cells for line in source.lines()]).encode()
    else:
        path = source.path if isinstance(source, Renamed) else source
        kind, content = f"file {source.name}", read_bytes(path)
    return f"{kind}, SHA-256 {hashlib.sha256(content).hexdigest()[:16]}"


def _text(cell: object) -> str:
    # Parquet files and Hugging Face's data sets give a list as a NumPy array.
    value = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)
