"""Write CSV that a spreadsheet opens as text, and that our reader takes back exactly."""

import csv
import math
import re
import secrets
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from commonwhy.core.errors import UserError

_NEEDS_A_GUARD = re.compile(r"[\t\r\n']|\s*[=+\-@]")


# A large export repeats the same few cells millions of times.
@lru_cache(maxsize=4096, typed=True)
def guard(cell: Hashable) -> object:
    """An apostrophe keeps a spreadsheet from running text. Numbers stay numbers."""
    if isinstance(cell, str):
        return f"'{cell}" if _NEEDS_A_GUARD.match(cell) else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _NEEDS_A_GUARD.match(cell, 1) else cell


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A file that takes the path's place only once it is whole."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the name of a file.")
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = partial.open("w", encoding=encoding, newline="")
    except OSError as error:
        raise UserError(f"Could not write {path}: {error.strerror}.") from error
    try:
        with file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # Excel shows accents rightly only after a byte-order mark.
    with replacing(path, "utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(map(guard, header))
        writer.writerows(map(guard, row) for row in rows)


def write_submission(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """The task's format: id and answer, no header, text unaltered."""
    with replacing(path) as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
