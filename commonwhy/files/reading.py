"""A file's bytes, text and lines, within the limits that every kind of file shares."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from bs4.dammit import UnicodeDammit

from commonwhy.core.errors import UserError
from commonwhy.core.warnings import warn

MAX_UPLOAD_BYTES = 20 * 2**20
MAX_FILE_BYTES = 500 * 2**20
MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 1_000_000
MAX_COLUMNS = 1_000

# A single NUL is a fault of its row.
_NOT_TEXT = re.compile(r"\x00[^\r\n]{0,8}\x00")
# Excel's hint at the separator, and the fence of a table that was copied from Markdown.
_NOT_CONTENT = re.compile(r"(sep=.|```\w*)\s*")


class Line(NamedTuple):
    """A row as the file has it, with the number of the line on which it starts."""

    number: int
    cells: list[str]
    separator: str = ""  # The one between its cells, unless all of them are in quotes.
    fault: str = ""  # Why the cells can't be trusted.
    warning: str = ""

    def is_blank(self) -> bool:
        return not "".join(self.cells).strip()


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size <= limit:
            with path.open("rb") as file:
                # A pipe has no size to go by.
                content = file.read() if path.is_file() else file.read(limit + 1)
            if len(content) <= limit:
                return content
    except OSError as error:
        raise UserError(f"Could not read {path}: {error.strerror}.") from error
    raise UserError(f"{path.name} is larger than the limit of {limit >> 20} MB.")


def read_text(path: Path) -> str:
    return TextFile(path, MAX_UPLOAD_BYTES).open(newline=None).read()


def is_content(line: str) -> bool:
    """Ask this only where a row would start. Inside quotes, every line is content."""
    return not _NOT_CONTENT.fullmatch(line)


def check_line_count(name: str, count: int) -> None:
    if count > MAX_LINES:
        raise UserError(f"{name} has more than the limit of {MAX_LINES:,} lines.")


def check_line_length(name: str, number: int, length: int) -> None:
    if length > MAX_LINE_LENGTH:
        raise UserError(
            f"{name}, line {number}: this is longer than the limit of "
            f"{MAX_LINE_LENGTH:,} characters."
        )


def check_column_count(name: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise UserError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns.")


def json_as_utf8(path: Path) -> BinaryIO:
    """It is recoded as it is read, so a large file is never decoded whole."""
    content = read_bytes(path, MAX_FILE_BYTES)
    return codecs.EncodedFile(io.BytesIO(content), "utf-8", json.detect_encoding(content))


class TextFile:
    """A text file that can be gone through several times.

    Only its bytes are held: one emoji makes a whole text take four bytes for each character.
    """

    def __init__(self, path: Path, limit: int = MAX_FILE_BYTES) -> None:
        # These come first, in order. Libraries that guess by statistics misread short files.
        found = UnicodeDammit(read_bytes(path, limit), user_encodings=["utf-8", "windows-1252"])
        self.name, self.size, self._content = path.name, len(found.markup), found.markup or b""
        text, self._encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
        self.line_count = max(text.count("\r"), text.count("\n"))
        if _NOT_TEXT.search(text, 0, 4096):
            raise UserError(f"{self.name} is not text. Save it as CSV (UTF-8) or as .xlsx.")
        is_unicode = self._encoding.startswith("utf") and not found.contains_replacement_characters
        if not is_unicode and (example := re.search(r"[^\x00-\x7f]{1,20}", text)):
            warn(
                f"{self.name} is not UTF-8, so it was read as {self._encoding}. "
                f"If {example[0]!r} is not what it says, save it as UTF-8 and try again."
            )

    def open(self, newline: str | None = "") -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._content), self._encoding, "replace", newline)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number and its line end."""
        file = self.open()
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), 1):
            check_line_length(self.name, number, len(line))
            yield number, line

    def row_lines(self) -> Iterator[tuple[int, str]]:
        """The lines of a file in which no row spans several."""
        return ((number, line) for number, line in self.lines() if is_content(line))
