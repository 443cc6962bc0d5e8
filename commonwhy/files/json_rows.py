"""Rows of a JSON file: one object a line, or one list of objects. The keys are the header."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from commonwhy.core.errors import UserError, name_some
from commonwhy.files.layouts import Layout, NoHeaderError
from commonwhy.files.reading import (
    Line,
    TextFile,
    check_column_count,
    check_line_count,
    is_content,
)

# A document is parsed whole, into as much as 25 times its size.
MAX_DOCUMENT_BYTES = 20 * 2**20
# Every row gets a cell for every key of the file, so a small file can make very many.
MAX_JSON_CELLS = 50_000_000

_ROWS_SEARCHED_FOR_AN_OBJECT = 20
_DEEPEST_PATH_SUGGESTED = 8

# Numbers stay as they were written. A bare NaN is how Python writes a missing value.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda word: None if word == "NaN" else word
)
_NOT_SPACE = re.compile(r"\S")
_SHAPE = 'such as {"id": 1, "statement": "..."}, as to_json(orient="records") writes it'


def has_key(path: Path, key: str) -> bool:
    """Whether the key shows near the file's start. The rest of the file is not read."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(2**16)
    text = start.decode(json.detect_encoding(start), "replace")
    return bool(re.search(rf'[{{,]\s*" ?{key} ?"\s*:', text, re.IGNORECASE))


class JsonRows:
    """A named column may be a path into an object, such as `output.choices.0.text`."""

    def __init__(self, file: TextFile, layout: Layout) -> None:
        self._file, self._layout = file, layout
        self._paths = [heading for heading in layout.named if "." in heading]
        self._items: list[Any] | None = None
        with _naming_depth(file):
            if _is_one_document(file):
                self._items = self._rows_of(_values_of_document(file))
        # What holds a row, and what its number counts.
        self.unit = "line" if self._items is None else "item"

    def lines(self) -> Iterator[Line]:
        """The header, then the rows."""
        with _naming_depth(self._file):
            keys = self._keys()
            yield Line(1, keys)
            for number, record, fault in self._records():
                cells = [_cell(record.get(key)) for key in keys]
                yield Line(number, cells if "".join(cells).strip() else [], fault=fault)

    def nested_paths(self) -> list[str]:
        """Those of the first row, with the longest texts first."""
        record = next((record for _, record, _ in self._records() if record), {})
        texts = {path: text for path, text in _texts_by_path(record) if len(path) > 1}
        return [".".join(path) for path in sorted(texts, key=lambda path: -len(texts[path]))]

    def _rows_of(self, values: list[Any]) -> list[Any]:
        """A harness's log is one object, with its rows in a list under some key."""
        if len(values) > 1 or self._has_header(document := values[0]):
            return values
        if isinstance(document, list):
            return document
        lists = {
            key: value
            for key, value in document.items()
            if isinstance(value, list) and value and isinstance(value[0], dict)
        }
        with_header = [key for key, rows in lists.items() if self._has_header(rows[0])]
        if len(with_header) > 1:
            raise UserError(
                f"{self._file.name} is one JSON object, with rows under each of "
                f"{name_some(with_header)}. Save the list to read."
            )
        if not lists:
            raise NoHeaderError(
                f"{self._file.name} is one JSON object, and no list of rows with "
                f"{self._layout.wanted}. Its keys are {name_some(document)}. "
                f"Give each row an object, {_SHAPE}. {self._layout.how_to_rename}"
            )
        return lists[with_header[0]] if with_header else max(lists.values(), key=len)

    def _has_header(self, value: object) -> bool:
        return isinstance(value, dict) and self._layout.is_header(self._with_paths(value))

    def _with_paths(self, record: dict[str, Any]) -> dict[str, Any]:
        nested = ((path, _at_path(record, path)) for path in self._paths)
        return record | {path: value for path, value in nested if value is not None}

    def _keys(self) -> list[str]:
        name, keys, first_fault = self._file.name, dict[str, None](), ""
        for count, (number, record, fault) in enumerate(self._records(), start=1):
            if not record.keys() <= keys.keys():
                keys |= dict.fromkeys(record)
                check_column_count(name, len(keys))
            check_line_count(name, count)
            if count * len(keys) > MAX_JSON_CELLS:
                raise UserError(
                    f"{name} has more than the limit of {MAX_JSON_CELLS:,} cells, "
                    "counted as its objects times its different keys."
                )
            if fault and not first_fault:
                first_fault = f"{name}, {self.unit} {number}: {fault}"
            if first_fault and not keys and count >= _ROWS_SEARCHED_FOR_AN_OBJECT:
                break
        if first_fault and not keys:
            raise UserError(first_fault)
        return list(keys)

    def _records(self) -> Iterator[tuple[int, dict[str, Any], str]]:
        """Each one's number, its object, and why it is none."""
        lines = ((number, _parse(line)) for number, line in self._file.row_lines() if line.strip())
        for number, value in lines if self._items is None else enumerate(self._items, start=1):
            if isinstance(value, dict):
                yield number, self._with_paths(value), ""
            elif isinstance(value, json.JSONDecodeError):
                yield number, {}, _invalid(value)
            else:
                yield number, {}, f"each {self.unit} must be one JSON object, {_SHAPE}."


def _is_one_document(file: TextFile) -> bool:
    """Or else it has a value on each line, of which the first may be broken, or a log's line."""
    lines = (line for line in file.open() if line.strip() and is_content(line))
    first, second = next(lines, "").strip(), next(lines, "")
    if first.startswith("["):
        return bool(re.match(r'\[\s*([{\["\]\d]|$)', first))
    goes_on = first.endswith("[") or not (first.endswith("}") or second.startswith("{"))
    return first.startswith("{") and (goes_on or not second)


def _values_of_document(file: TextFile) -> list[Any]:
    """Usually one. jq prints one indented object after another."""
    if file.size > MAX_DOCUMENT_BYTES:
        raise UserError(
            f"{file.name} is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MB for one JSON "
            "array or object. Save it as JSON Lines, with one object a line."
        )
    text = "".join(line if is_content(line) else "\n" for line in file.open())
    values, end = [], 0
    try:
        while start := _NOT_SPACE.search(text, end):
            value, end = _DECODER.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise UserError(f"{file.name}, line {error.lineno}: {_invalid(error)}") from error
    if all(isinstance(value, list) for value in values):
        return [list(chain.from_iterable(values))]
    return values


def _parse(line: str) -> Any:
    """The value, or the error if the line is not JSON."""
    try:
        return _DECODER.decode(line.rstrip())
    except json.JSONDecodeError as error:
        return error


def _invalid(error: json.JSONDecodeError) -> str:
    return (
        f"not valid JSON ({error.msg}: column {error.colno}). "
        "Give one object a line (JSON Lines), or one array of objects."
    )


def _children(value: object) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(place): child for place, child in enumerate(value)}
    return value if isinstance(value, dict) else {}


def _at_path(value: object, path: str) -> object:
    for step in path.split("."):
        value = _children(value).get(step)
    return value


def _texts_by_path(
    value: object, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, str):
        yield path, value
    elif len(path) < _DEEPEST_PATH_SUGGESTED:
        for step, child in _children(value).items():
            yield from _texts_by_path(child, (*path, step))


def _cell(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


@contextmanager
def _naming_depth(file: TextFile) -> Iterator[None]:
    try:
        yield
    except RecursionError as error:
        raise UserError(
            f"{file.name} has lists or objects that are nested too deeply to be read."
        ) from error
