"""Rows of a CSV or TSV file. A stray quote spoils at most its own row."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence

from commonwhy.core.errors import UserError
from commonwhy.files.reading import MAX_LINE_LENGTH, Line, TextFile, is_content

# For a file of one column, where a comma can only be part of the text.
NO_SEPARATOR = "\x1f"

_OPEN_QUOTE = (
    'this row is not valid CSV. A value that starts with " must end with one, '
    'and any " inside it must be doubled.'
)
_KEPT_APART = "a quote here and one on a later line were kept as text, so each line is a row."
# Each quote that is never closed has the lines after it read again.
_MOST_READ_AGAIN = 10 * MAX_LINE_LENGTH


def split_rows(file: TextFile, separator: str, as_submission: bool = False) -> Iterator[Line]:
    """With `as_submission`, a stray quote is read as the task's official scorer reads it."""
    lines = _Lines(file)
    for number, line in lines:
        if '"' not in line:
            if is_content(line):
                yield Line(number, line.rstrip("\r\n").split(separator), separator)
            continue
        reader = csv.reader(
            lines.going_on_from(line), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            cells = next(reader)
        except csv.Error:
            cells = []
        further = [text for _, text in lines.further]
        if not cells or (further and _are_rows(line, further, separator, len(cells))):
            if not lines.put_back():
                raise UserError(f"{file.name}, line {number}: {_OPEN_QUOTE}")
            alone = _split_alone(number, line.rstrip("\r\n"), separator, as_submission)
            yield alone._replace(warning=alone.warning or _KEPT_APART) if cells else alone
        elif further and separator == NO_SEPARATOR:
            yield Line(number, cells, warning="quotes join this line and the next into one row.")
        else:
            yield Line(
                number,
                cells,
                "" if _is_all_quoted("".join([line, *further]), separator) else separator,
            )


class _Lines:
    """A file's lines. Those that a row took beyond its first can be put back."""

    def __init__(self, file: TextFile) -> None:
        self._lines, self._waiting = file.lines(), deque[tuple[int, str]]()
        self._length = self._read_again = 0
        self.further: list[tuple[int, str]] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> tuple[int, str]:
        return self._waiting.popleft() if self._waiting else next(self._lines)

    def going_on_from(self, first: str) -> Iterator[str]:
        self.further, self._length = [], 0
        yield first
        for number, line in self:
            self.further.append((number, line))
            self._length += len(line)
            if self._length > MAX_LINE_LENGTH:
                return
            yield line

    def put_back(self) -> bool:
        """False once so much was put back that the file would take too long to read."""
        self._waiting.extendleft(reversed(self.further))
        self._read_again += self._length
        return self._read_again <= _MOST_READ_AGAIN


def _is_all_quoted(row: str, separator: str) -> bool:
    return bool(re.fullmatch(rf'(?:"[^"]*+"|{separator})*+\s*', row))


def _are_rows(first: str, further: Sequence[str], separator: str, width: int) -> bool:
    """Whether two stray quotes happen to enclose rows, and not a text with line breaks."""
    if width == 1 or re.match(f'"[^"]*"{separator}', first):
        return False
    # When a row's first value spans lines, the last of them always looks like a whole row.
    if not any(separator in line for line in (first, *further[:-1])):
        return False
    rows = [line.split(separator) for line in further if line.strip()]
    if any(len(cells) < width for cells in rows):
        return False
    # Text seldom holds a tab. Commas are common, so each line must also start with a like id.
    shapes = {re.sub(r"\d+", "0", cells[0]) for cells in (first.split(separator), *rows)}
    return separator == "\t" or (len(shapes) == 1 and "0" in shapes.pop())


def _split_alone(number: int, line: str, separator: str, as_submission: bool) -> Line:
    """Quotes that wrap a whole cell go, and all others are text."""
    cell = rf'(?:^|{separator})(?: *+"((?:[^"]++|"")*+)" *+(?={separator}|$)|([^{separator}]*+))'
    found = re.findall(cell, line)
    cells = [bare or quoted.replace('""', '"') for quoted, bare in found]
    stray = [bare for _, bare in found if bare.lstrip().startswith('"')]
    if separator == "\t" or not stray:
        return Line(number, cells, separator)
    if as_submission and line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator))
        return Line(
            number, cells, warning="stray quotes were dropped, as the official scorer does."
        )
    if any(bare.count('"') % 2 for bare in stray):
        return Line(number, cells, fault=_OPEN_QUOTE)
    return Line(
        number, cells, separator, warning="quotes that wrap no whole value were kept as text."
    )
