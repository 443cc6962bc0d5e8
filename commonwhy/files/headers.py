"""Find the header in a file of any kind, and go through the rows under it one at a time."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, dropwhile, islice
from pathlib import Path

from commonwhy.core.errors import UserError, name_some
from commonwhy.core.text import counted
from commonwhy.core.warnings import warn
from commonwhy.files.delimited import NO_SEPARATOR, split_rows
from commonwhy.files.json_rows import JsonRows
from commonwhy.files.layouts import Layout, NoHeaderError, plain_heading
from commonwhy.files.reading import Line, TextFile, check_column_count, check_line_count
from commonwhy.files.rows import Renamed, Rows, TableSource
from commonwhy.files.workbooks import open_sheets
from commonwhy.files.writing import unguard

MAX_ROWS = 250_000

_SEPARATORS = ",;\t"
_ROWS_SEARCHED_FOR_A_HEADER = 20
_QUOTE_IT = 'Put text that holds a comma or another separator in "double quotes".'


@dataclass(frozen=True)
class Columns:
    """A file's name and header."""

    name: str
    unit: str  # What a row's number counts: a line, a row, or an item of a JSON array.
    headings: list[str]
    keys: list[str]
    has_header: bool

    def has(self, key: str) -> bool:
        return key in self.keys

    def index(self, key: str) -> int | None:
        if self.keys.count(key) > 1:
            raise UserError(f"{self.name} has more than one column for {key!r}. Keep one.")
        return self.keys.index(key) if key in self.keys else None

    def place(self, number: int, others: int = 0) -> str:
        return f"{self.name}, {self.unit} {number}" + (f" and {others:,} more" if others else "")


@dataclass(frozen=True)
class _Source:
    lines: Callable[[], Iterator[Line]]
    unit: str = "line"
    keyed: bool = False  # Its first row is its header, whatever that says.
    nested_paths: Callable[[], list[str]] = list


def scan(path: TableSource, layout: Layout) -> tuple[Columns, Iterator[Line]]:
    """The columns, and the rows, blank ones too. A row may be shorter than the header."""
    if isinstance(path, Renamed):
        return scan(path.path, replace(layout, named=path.named))
    source = _open(path, layout)
    lines = source.lines()
    top = _top(lines, layout)
    if not top:
        raise UserError(f"{path.name} is empty.")
    may_be_data = not (source.keyed or layout.named or "id" in map(layout.key, top[0].cells))
    if has_header := layout.is_header(top[-1].cells):
        headings = [unguard(cell.lstrip(" ")).strip() for cell in top[-1].cells]
        headings = headings[: _width(headings)]
        lines = _without_further_headers(lines, headings, layout)
    elif layout.headerless and may_be_data:
        width = max(_width(line.cells) for line in islice(_filled(source.lines()), MAX_ROWS))
        headings, lines = list(layout.headerless(width)), source.lines()
    else:
        raise _no_header(path.name, source, top[0], layout)
    check_column_count(path.name, len(headings))
    columns = Columns(path.name, source.unit, headings, list(map(layout.key, headings)), has_header)
    for theirs, ours in layout.named.items():
        if columns.keys.count(layout.key(theirs)) > 1:
            raise UserError(f"Two columns of {path.name} are named as {ours!r}. Keep one.")
    return columns, _tidied(_checked_for_length(lines, columns), columns)


def _no_header(name: str, source: _Source, first: Line, layout: Layout) -> NoHeaderError:
    found = name_some(cell.strip()[:40] for cell in first.cells)
    has = f"Its keys are {found}" if source.keyed else f"Line {first.number} has {found}"
    if paths := source.nested_paths():
        has += f", and inside them {name_some(path[:100] for path in paths)}"
    message = f"{name} needs a header with {layout.wanted}. {has}. {layout.how_to_rename}"
    return NoHeaderError(message, first.cells)


def _open(path: Path | Rows, layout: Layout) -> _Source:
    if isinstance(path, Rows):
        return _Source(path.lines, "row", keyed=True)
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        return _Source(_choose_sheet(path, layout))
    file = TextFile(path, layout.max_bytes)
    check_line_count(file.name, file.line_count)
    if suffix in (".json", ".jsonl", ".ndjson"):
        objects = JsonRows(file, layout)
        return _Source(objects.lines, objects.unit, True, objects.nested_paths)
    headers = [
        (top[-1].number, -len(top[-1].cells), separator)
        for separator in _SEPARATORS
        if (top := _top(split_rows(file, separator), layout)) and layout.is_header(top[-1].cells)
    ]
    if headers:
        _, width, separator = min(headers)
        return _Source(partial(split_rows, file, separator if -width > 1 else NO_SEPARATOR))
    if (column := layout.plain_column) and suffix == ".txt" and file.size:
        rows = (Line(number, [line]) for number, line in file.row_lines())
        return _Source(lambda: chain([Line(0, [column])], rows))
    found = (re.search(f"[{_SEPARATORS}]", line) for _, line in file.row_lines())
    separator = next((match[0] for match in found if match), ",")
    return _Source(partial(split_rows, file, separator, as_submission=True))


def _choose_sheet(path: Path, layout: Layout) -> Callable[[], Iterator[Line]]:
    sheets = open_sheets(path, layout.max_bytes)
    tops = {title: top for title, rows in sheets.items() if (top := _top(rows(), layout))}
    titles = [title for title, top in tops.items() if layout.is_header(top[-1].cells)] or list(tops)
    if len(titles) > 1:
        raise UserError(f"{path.name} has the sheets {name_some(titles)}. Save the one to read.")
    if not titles:
        raise UserError(f"{path.name} is empty.")
    return sheets[titles[0]]


def _filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if not line.is_blank())


def _top(lines: Iterator[Line], layout: Layout) -> list[Line]:
    """The rows down to the header, or as far as one is looked for."""
    top = []
    for line in islice(_filled(lines), _ROWS_SEARCHED_FOR_A_HEADER):
        top.append(line)
        if layout.is_header(line.cells):
            break
    return top


def _without_further_headers(
    lines: Iterator[Line], headings: Sequence[str], layout: Layout
) -> Iterator[Line]:
    """Qualtrics adds a row of labels and one of ImportIds, and joined files repeat the header."""
    top = list(islice(lines, 2))
    above = max((at for at, line in enumerate(top, 1) if _is_qualtrics(line, headings)), default=0)
    last = len(headings) - 1
    for line in chain(top[above:], lines):
        if not (line.cells[last : last + 1] == [headings[last]] and layout.is_header(line.cells)):
            yield line


def _is_qualtrics(line: Line, headings: Sequence[str]) -> bool:
    return any(
        cell.lstrip().startswith('{"ImportId"')
        or plain_heading(cell) == plain_heading(heading) in ("responseid", "startdate")
        for cell, heading in zip(line.cells, headings, strict=False)
    )


def _checked_for_length(lines: Iterable[Line], columns: Columns) -> Iterator[Line]:
    """An unquoted comma adds a value to its row, so rows must agree in length, blanks included."""
    width, first = len(columns.keys), None
    for line in lines:
        cells, count = line.cells, len(line.cells)
        if count > width and (filled := _width(cells)) > width:
            joined = [*cells[: width - 1], ",".join(cells[width - 1 : filled])]
            fault = line.fault or f"{filled} values for {width} columns. {_QUOTE_IT}"
            line = line._replace(cells=joined, fault=fault)
        elif columns.has_header and line.separator in (",", ";") and not line.is_blank():
            first = first or line
            if count != (usual := len(first.cells)):
                fault = (
                    f"{counted(count, 'value')}, where line {first.number} has {usual}. Give every "
                    f"row the same number of values, empty ones included. {_QUOTE_IT}"
                )
                # Beside a short row, one of the right length may be the one that was cut.
                if not count > usual >= width:
                    raise UserError(f"{columns.place(line.number)}: {fault}")
                line = line._replace(fault=fault)
        yield line


def _tidied(lines: Iterable[Line], columns: Columns) -> Iterator[Line]:
    warned = dict[str, list[int]]()
    for number, cells, separator, fault, warning in lines:
        if columns.has_header and "'" in "".join(cells):
            cells = [unguard(cell.lstrip(" ")) for cell in cells]
        if warning and not fault:
            warned.setdefault(warning, []).append(number)
        yield Line(number, list(map(str.strip, cells)), separator, fault)
    for warning, numbers in warned.items():
        warn(f"{columns.place(numbers[0], len(numbers) - 1)}: {warning}")


def _width(cells: Sequence[str]) -> int:
    return sum(1 for _ in dropwhile(lambda cell: not cell.strip(), reversed(cells)))
