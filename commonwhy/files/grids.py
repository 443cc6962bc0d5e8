"""Turn a file of any supported kind into rows of text cells."""

import csv
import io
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bs4 import UnicodeDammit

from commonwhy.core.errors import UserError, first_line

MAX_UPLOAD_BYTES = 20 * 2**20
MAX_FILE_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_WORKBOOK_CELLS = 10_000_000


class Line(NamedTuple):
    number: int
    cells: list[str]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path.name} is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Could not read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    decoded = UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\x00" in text:
        raise UserError(f"{path.name} is not text. Save it as CSV (UTF-8) or as .xlsx.")
    return text


def split_text(name: str, text: str, delimiter: str) -> Iterator[Line]:
    """The rows that hold anything, each with the line on which it starts."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{name}, line {number}: this row is not valid CSV ({error}). A value that starts "
            'with " must end with one, and any " inside it must be doubled.'
        ) from error


def whole_lines(text: str) -> list[Line]:
    lines = enumerate(io.StringIO(text, newline=None), start=1)
    return [Line(number, [line.strip()]) for number, line in lines if line.strip()]


def read_json_lines(path: Path) -> list[Line]:
    """The keys become a header."""
    records: list[tuple[int, dict[str, Any]]] = []
    for number, (line,) in whole_lines(read_text(path)):
        try:
            record = json.loads(line, parse_int=str, parse_float=str)
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path.name}, line {number}: not valid JSON ({error}).") from error
        if not isinstance(record, dict):
            raise UserError(f"{path.name}, line {number}: each line must be one JSON object.")
        records.append((number, record))
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    rows = [Line(number, [_text(record.get(key)) for key in keys]) for number, record in records]
    return [Line(1, keys), *rows] if rows else []


def read_sheets(path: Path) -> dict[str, list[Line]]:
    import openpyxl

    content = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UserError(
                    f"{path.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB."
                )
        workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
        sheets = {sheet.title: _sheet_lines(path, sheet) for sheet in workbook.worksheets}
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise UserError(f"{path.name} is not an Excel workbook ({first_line(error)}).") from error
    return {title: lines for title, lines in sheets.items() if lines}


def _sheet_lines(path: Path, sheet: Any) -> list[Line]:
    # Some programs record a wrong size for the sheet, which would hide rows.
    sheet.reset_dimensions()
    lines, cell_count = [], 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        cell_count += len(values) + 1
        if cell_count > MAX_WORKBOOK_CELLS:
            raise UserError(f"{path.name} has more than {MAX_WORKBOOK_CELLS:,} cells in a sheet.")
        cells = [_text(value) for value in values]
        if any(cell.strip() for cell in cells):
            lines.append(Line(number, cells))
    return lines


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case list():
            return "|".join(map(_text, value))
        case dict():
            return json.dumps(value, ensure_ascii=False)
        case _:
            return str(value)
