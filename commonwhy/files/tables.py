"""The one reader behind every upload and every file option."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

from commonwhy.core import cells
from commonwhy.core.errors import UserError
from commonwhy.core.text import storable
from commonwhy.core.warnings import warn
from commonwhy.files.headers import MAX_ROWS, Columns, scan
from commonwhy.files.layouts import DISPLACED, Layout
from commonwhy.files.rows import TableSource

MAX_CELLS = 5_000_000

_KEPT_OF_A_HEADING = 90
_BLANK = "the row is empty."


class Row(NamedTuple):
    number: int  # Of its line in the file.
    position: int  # Among the rows, from 1.
    cells: list[str]
    fault: str = ""


@dataclass(frozen=True)
class Table(Columns):
    rows: list[Row]

    def column(self, key: str) -> list[str]:
        """Its cells; all empty if there is no such column."""
        index = self.index(key)
        return [""] * len(self.rows) if index is None else [row.cells[index] for row in self.rows]

    def texts(self, key: str) -> list[str]:
        """A column of one text a row. A submission file's text stays as it is, NA too."""
        texts = list(map(cells.as_typed, self.column(key)))
        if self.has_header:
            texts = list(map(cells.text_or_empty, texts))
        pairs = list(zip(self.rows, texts, strict=True))
        odd = [row.number for row, text in pairs if cells.is_structure(text)]
        if odd and len(odd) == sum(map(bool, texts)):
            return [self._only_text(row, key, text) for row, text in pairs]
        if odd:
            warn(f"{self.place(odd[0], len(odd) - 1)}: the {key} is a list, read as one text.")
        return texts

    def _only_text(self, row: Row, key: str, cell: str) -> str:
        try:
            (text,) = cells.listed_texts(cell) or [""]
        except (UserError, ValueError) as error:
            raise UserError(
                f"{self.place(row.number)}: the {key} is a list or an object, {cell[:40]!r}. "
                f"Give each {key} a row of its own."
            ) from error
        return text

    def numbered_columns(self, stem: str) -> list[list[str]]:
        """The columns stem1, stem2 and so on, in that order."""
        numbers = [key[len(stem) :] for key in self.keys if re.fullmatch(rf"{stem}\d{{1,9}}", key)]
        return [self.column(stem + number) for number in sorted(numbers, key=int)]

    def other_columns(self, known: str) -> list[dict[str, str]]:
        """Each row's filled cells by their headings, but for the keys that match `known`."""
        places: dict[str, int] = {}
        for place, (heading, key) in enumerate(zip(self.headings, self.keys, strict=True)):
            # The row numbers that pandas and R write have no heading, or a made-up one.
            if not re.fullmatch(rf"{known}|unnamed:\d+|", key):
                shown = DISPLACED + heading if key.startswith(DISPLACED) else heading
                name = storable(shown, _KEPT_OF_A_HEADING)
                places[f"{name} ({place + 1})" if name in places else name] = place
        return [
            {name: storable(cell) for name, place in places.items() if (cell := row.cells[place])}
            for row in self.rows
        ]

    def unchecked_ids(self, known: Container[str] = ()) -> list[str]:
        """The id of each row: its own, or else its position. A `known` spelling stays."""
        if not self.has("id"):
            return [str(row.position) for row in self.rows]
        ids = self.column("id")
        # Beside 1.1, the id 1.0 is meant as it stands.
        if any(re.fullmatch(r"\d+\.0*[1-9]\d*", item) for item in ids):
            return ids
        return [cells.without_point(item, known) for item in ids]

    def ids(self, known: Container[str] = ()) -> list[str]:
        ids = self.unchecked_ids(known)
        for row, fault in zip(self.rows, _id_faults(ids), strict=True):
            if fault:
                raise UserError(f"{self.place(row.number)}: {fault}")
        return ids

    def with_id_faults(self) -> Self:
        faults = zip(self.rows, _id_faults(self.unchecked_ids()), strict=True)
        return replace(self, rows=[row._replace(fault=row.fault or fault) for row, fault in faults])

    @contextmanager
    def at(self, row: Row) -> Iterator[None]:
        """Add the file and the line to any error about this row."""
        try:
            yield
        except UserError as error:
            raise UserError(f"{self.place(row.number)}: {error}") from error


def read_table(path: TableSource, layout: Layout) -> Table:
    """Refuse the file at its first faulty row. Blank rows are left out, but count as positions."""
    table = _read(path, layout)
    for row in table.rows:
        if row.fault not in ("", _BLANK):
            raise UserError(f"{table.place(row.number)}: {row.fault}")
    return replace(table, rows=[row for row in table.rows if not row.fault])


def read_table_with_faults(path: TableSource, layout: Layout) -> Table:
    """Keep every row, each with what is wrong with it."""
    return _read(path, layout).with_id_faults()


def _read(path: TableSource, layout: Layout) -> Table:
    columns, lines = scan(path, layout)
    width = len(columns.keys)
    most = min(MAX_ROWS, MAX_CELLS // width)
    rows, blanks = list[Row](), list[int]()
    for line in lines:
        if not (any(line.cells) or line.fault):
            # Without ids, a blank row keeps its position. An empty line among wider rows is no row.
            if not columns.has("id") and (not line.separator or len(line.cells) >= width):
                blanks.append(line.number)
            continue
        if len(rows) + len(blanks) >= most:
            raise UserError(
                f"{path.name} has more than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
            )
        for number in blanks:
            rows.append(Row(number, len(rows) + 1, [""] * width, _BLANK))
        blanks.clear()
        fitted = line.cells[:width] + [""] * (width - len(line.cells))
        rows.append(Row(line.number, len(rows) + 1, fitted, line.fault))
    if not rows:
        raise UserError(f"{path.name} has a header and no rows.")
    return Table(**vars(columns), rows=_single_spaced(rows))


def _single_spaced(rows: list[Row]) -> list[Row]:
    """A blank row between every two others is spacing."""
    blank = [row.fault == _BLANK for row in rows]
    if len(rows) < 5 or any(one == other for one, other in pairwise(blank)):
        return rows
    filled = (row for row in rows if row.fault != _BLANK)
    return [row._replace(position=position) for position, row in enumerate(filled, start=1)]


def _id_faults(ids: Sequence[str]) -> Iterator[str]:
    seen: set[str] = set()
    for item in ids:
        yield "the id is empty." if not item else f"repeated id {item!r}." if item in seen else ""
        seen.add(item)
