"""The one reader behind every upload and every file option."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from commonwhy.core.errors import UserError, name_some
from commonwhy.files import grids
from commonwhy.files.grids import Line
from commonwhy.files.writing import unguard

_DELIMITERS = ",;\t"
_NO_DELIMITER = "\x1f"
_LINES_SEARCHED_FOR_A_HEADER = 20


def plain_heading(heading: str) -> str:
    return re.sub(r"[\s_\ufeff-]", "", heading).lower()


@dataclass(frozen=True)
class Layout:
    """What a kind of file holds."""

    # Any one of these sets of columns marks the header.
    headers: Sequence[Sequence[str]]
    aliases: Mapping[str, str]
    # The columns of the task's own files, which have no header, from the widest row's width.
    headerless: Callable[[int], Sequence[str]] | None = None
    # A .txt file with no header is one value of this column a line.
    plain_column: str | None = None

    def key(self, heading: str) -> str:
        key = plain_heading(heading)
        return self.aliases.get(key, key)

    def is_header(self, cells: Sequence[str]) -> bool:
        keys = {self.key(cell) for cell in cells}
        return any(keys.issuperset(columns) for columns in self.headers)


@dataclass(frozen=True)
class Table:
    name: str
    headings: list[str]
    keys: list[str]
    rows: list[Line]

    def has(self, key: str) -> bool:
        return key in self.keys

    def column(self, key: str) -> list[str]:
        """Its cells without the white space around them; all empty if there is no such column."""
        if self.keys.count(key) > 1:
            raise UserError(f"{self.name} has more than one column for {key!r}. Keep one.")
        if key not in self.keys:
            return [""] * len(self.rows)
        index = self.keys.index(key)
        return [row.cells[index].strip() for row in self.rows]

    def numbered_columns(self, stem: str) -> list[list[str]]:
        """The columns stem1, stem2 and so on, in that order."""
        numbers = [key.removeprefix(stem) for key in self.keys if re.fullmatch(rf"{stem}\d+", key)]
        return [self.column(stem + number) for number in sorted(numbers, key=int)]

    def ids(self) -> list[str]:
        """The id of each row: its own, or else its number among the rows."""
        if not self.has("id"):
            return [str(number) for number in range(1, len(self.rows) + 1)]
        ids = self.column("id")
        if "" in ids:
            raise UserError(f"{self.place(self.rows[ids.index('')])}: the id is empty.")
        if repeated := [item for item, count in Counter(ids).items() if count > 1]:
            second = ids.index(repeated[0], ids.index(repeated[0]) + 1)
            raise UserError(f"{self.place(self.rows[second])}: repeated id {name_some(repeated)}.")
        return ids

    def place(self, row: Line) -> str:
        return f"{self.name}, line {row.number}"

    @contextmanager
    def at(self, row: Line) -> Iterator[None]:
        """Add the file and the line to any error about this row."""
        try:
            yield
        except UserError as error:
            raise UserError(f"{self.place(row)}: {error}") from error


def read_table(path: Path, layout: Layout) -> Table:
    lines = _read_lines(path, layout)
    if not lines:
        raise UserError(f"{path.name} is empty.")
    start = _header_index(lines, layout)
    if start is not None:
        headings = [unguard(cell).strip() for cell in lines[start].cells]
        rows = [Line(number, list(map(unguard, cells))) for number, cells in lines[start + 1 :]]
    elif layout.headerless and layout.key(lines[0].cells[0]) != "id":
        headings = list(layout.headerless(max(_width(line.cells) for line in lines)))
        rows = lines
    else:
        wanted = " or ".join(" and ".join(map(repr, columns)) for columns in layout.headers)
        raise UserError(
            f"{path.name} needs a header with {wanted}. "
            f"Line {lines[0].number} has {name_some(cell.strip()[:40] for cell in lines[0].cells)}."
        )
    headings = headings[: _width(headings)]
    if not rows:
        raise UserError(f"{path.name} has a header and no rows.")
    fitted = [_fit(path.name, row, len(headings)) for row in rows]
    return Table(path.name, headings, [layout.key(heading) for heading in headings], fitted)


def _read_lines(path: Path, layout: Layout) -> list[Line]:
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        return _choose_sheet(path, layout)
    if suffix in (".jsonl", ".ndjson"):
        return grids.read_json_lines(path)
    text = grids.read_text(path)
    delimiter = _header_delimiter(text, layout)
    if delimiter is None:
        if layout.plain_column and suffix == ".txt" and text.strip():
            return [Line(0, [layout.plain_column]), *grids.whole_lines(text)]
        first = re.search(f"[{_DELIMITERS}]", text)
        delimiter = first[0] if first else ","
    return list(grids.split_text(path.name, text, delimiter))


def _header_delimiter(text: str, layout: Layout) -> str | None:
    """The delimiter under which a header shows."""
    for delimiter in _DELIMITERS:
        with suppress(UserError):
            top = list(_top(grids.split_text("", text, delimiter), layout))
            if top and layout.is_header(top[-1].cells):
                # With one column, a comma can only be part of the text.
                return delimiter if len(top[-1].cells) > 1 else _NO_DELIMITER
    return None


def _top(lines: Iterable[Line], layout: Layout) -> Iterator[Line]:
    """The lines down to the header, or as far as one is looked for."""
    for line in islice(lines, _LINES_SEARCHED_FOR_A_HEADER):
        yield line
        if layout.is_header(line.cells):
            return


def _header_index(lines: Sequence[Line], layout: Layout) -> int | None:
    top = list(_top(lines, layout))
    return len(top) - 1 if layout.is_header(top[-1].cells) else None


def _choose_sheet(path: Path, layout: Layout) -> list[Line]:
    sheets = grids.read_sheets(path)
    fitting = [title for title in sheets if _header_index(sheets[title], layout) is not None]
    titles = fitting or list(sheets)
    if len(titles) > 1:
        raise UserError(f"{path.name} has the sheets {name_some(titles)}. Save the one to read.")
    return sheets[titles[0]] if titles else []


def _width(cells: Sequence[str]) -> int:
    return max((index for index, cell in enumerate(cells, start=1) if cell.strip()), default=0)


def _fit(name: str, row: Line, width: int) -> Line:
    if any(cell.strip() for cell in row.cells[width:]):
        raise UserError(
            f"{name}, line {row.number}: {_width(row.cells)} values for {width} columns. "
            'Put text that holds a comma or another separator in "double quotes".'
        )
    return Line(row.number, row.cells[:width] + [""] * (width - len(row.cells)))
