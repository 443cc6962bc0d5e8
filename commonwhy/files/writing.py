"""Write CSV that a spreadsheet opens as text, and that our reader takes back exactly."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from commonwhy.core.atomic import replacing
from commonwhy.core.errors import UserError

# Excel shows accents rightly only after a byte-order mark.
CSV_ENCODING = "utf-8-sig"
_NEEDS_A_GUARD = re.compile(r"[\t\r\n']|\s*[=+\-@]")
# A spreadsheet that splits at semicolons or tabs, as Excel does in much of the world, heeds no
# quotes after a comma. For it a new cell starts after each of these, inside our text.
_BREAK = re.compile(r"[;\t\r\n]")
_FORMULA = r"""(?=[ '"]*+[=+\-@])"""
_INNER_FORMULA = re.compile(f"({_BREAK.pattern}){_FORMULA}")
_INNER_GUARD = re.compile(f"({_BREAK.pattern})'{_FORMULA}")


def guard(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text. Numbers stay numbers."""
    if isinstance(cell, str):
        text = _INNER_FORMULA.sub(r"\1'", cell)
        return f"'{text}" if _NEEDS_A_GUARD.match(text) else text
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def unguard(cell: str) -> str:
    text = cell[1:] if cell[:1] == "'" and _NEEDS_A_GUARD.match(cell, 1) else cell
    return _INNER_GUARD.sub(r"\1", text)


@contextmanager
def writing_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """An open file that takes the path's place only once it is whole."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the name of a file.")
    try:
        # JSON can carry half a surrogate pair into a column that is only passed on.
        with (
            replacing(path) as partial,
            partial.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
        ):
            yield file
    except OSError as error:
        raise UserError(f"Could not write {path}: {error.strerror}.") from error


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with writing_text(path, CSV_ENCODING) as file:
        write_rows(file, header, rows)


def write_rows(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    plain, quoting = csv.writer(file), csv.writer(file, quoting=csv.QUOTE_ALL)
    rows = chain([header], rows)
    while batch := list(islice(rows, 500)):
        # A large export repeats the same few cells, so each is looked at once.
        cells = set(chain(*batch))
        guarded = {cell: safe for cell in cells if (safe := guard(cell)) != cell}
        broken = {cell for cell in cells if isinstance(cell, str) and _BREAK.search(cell)}
        for row in batch:
            writer = quoting if broken and not broken.isdisjoint(row) else plain
            writer.writerow(map(guarded.get, row, row))


def write_submission(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """The task's format: id and answer, no header, text unaltered."""
    with writing_text(path) as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
