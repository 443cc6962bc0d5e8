"""Read back a study.json of any version, one batch of rows at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import ijson
from pydantic_core import to_json
from sqlalchemy import Connection, Table, update
from sqlalchemy.exc import IntegrityError

from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.batches import batched, pack
from commonwhy.annotation.store.database import STREAMED, Database
from commonwhy.annotation.store.exported_rows import exported_rows
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.schema import STUDY_TABLES, studies
from commonwhy.annotation.store.studies import check_name, list_studies
from commonwhy.annotation.studies.archive import FORMAT, VERSION
from commonwhy.annotation.studies.archive_rows import (
    TableRows,
    altered,
    answers_in,
    checked_rows,
    column_names,
    layouts,
    require_valid_answers,
)
from commonwhy.annotation.studies.creation import check_settings
from commonwhy.annotation.studies.earlier_archives import (
    RENAMED_IN_JUDGMENTS,
    finishing_times,
    upgraded,
)
from commonwhy.annotation.studies.hidden import Draft, drafting
from commonwhy.annotation.studies.pending_imports import reading_study
from commonwhy.core.errors import UserError, first_line

_Event = tuple[str, str, Any]  # From ijson: where in the file, what kind, and the value.

_NOT_A_COPY = "The file is not a study.json that commonwhy exported."
_TABLES = {table.name: table for table in STUDY_TABLES}
_VERSION_1_TABLES = "systems statements items outputs annotators tasks judgments history".split()
# Far more than any copy has. They end an endless nest, row or text early.
_LONGEST_PLACE = 200
_MOST_VALUES_IN_A_ROW = 10_000
_MOST_BYTES_IN_A_VALUE = 2**20


def restore_archive(database: Database, name: str, file: BinaryIO) -> Study | None:
    """Store the copy under this name. Return None if that very study is there already."""
    name = check_name(name, "The study's name")
    settings, parts, version = _read(file)
    if version < VERSION:
        parts = upgraded(parts, bool(settings["consent"]))
    settings["name"] = name
    check_settings(Study(id=0, **settings).settings)
    if _is_stored(database, settings, parts):
        return None
    try:
        with drafting(database, **settings) as draft:
            for table, part in parts.items():
                draft.insert(
                    table, (dict(zip(part.names, row, strict=True)) for row in part.rows())
                )
            if version < VERSION:
                _mark_finished(draft, finishing_times(parts))
    except IntegrityError as error:
        raise UserError(f"The copy is damaged ({first_line(error.orig or error)}).") from error
    return draft.study


def _mark_finished(draft: Draft, times: dict[int, float]) -> None:
    def mark(connection: Connection, number: int) -> None:
        theirs = update(schema.annotators).filter_by(study=draft.study.id, number=number)
        connection.execute(theirs.values(finished_at=times[number]))

    draft.write(times, mark)


def _read(file: BinaryIO) -> tuple[dict[str, Any], dict[Table, TableRows], int]:
    """The study's fields, its tables in the order in which they can be stored, and its version."""
    head: dict[str, Any] = {}
    columns: dict[str, list[Any]] = defaultdict(list)
    parts: dict[Table, TableRows] = {}
    events = _events(file)
    try:
        for place, kind, value in events:
            name, _, rest = place.partition(".")
            if name in _TABLES and rest == "rows" and kind == "start_array":
                rows = ijson.items(_until_end_of(place, events), f"{place}.item")
                parts[_TABLES[name]] = _read_part(_TABLES[name], rows)
            elif name in _TABLES and rest == "columns.item":
                columns[name].append(value)
            elif (name, rest) == ("version", "") and head.get("format") == FORMAT:
                _require_version(head.setdefault(place, value))
            elif place in ("format", "version") or (name == "study" and rest in studies.c):
                head[place] = value
    except (ijson.JSONError, UnicodeError) as error:
        raise UserError(f"The file is not valid JSON ({first_line(error)}).") from error
    if head.get("format") != FORMAT:
        raise UserError(_NOT_A_COPY)
    _require_version(head.get("version"))
    settings = _settings(head)
    if head["version"] < VERSION:
        columns["judgments"] = [RENAMED_IN_JUDGMENTS.get(one, one) for one in columns["judgments"]]
    for name, table in _TABLES.items():
        if head["version"] == 1 and name not in _VERSION_1_TABLES:
            parts[table] = TableRows(column_names(table))
        elif table not in parts or columns[name] not in (
            [parts[table].names] if parts[table].batches else layouts(table)
        ):
            raise altered(name)
        require_valid_answers(settings["rubric"], name, parts[table].answers)
    if (settings["pass_mark"] is None) == bool(parts[schema.practice_items].batches):
        raise altered(schema.practice_items.name)
    return settings, {table: parts[table] for table in STUDY_TABLES}, head["version"]


def _read_part(table: Table, rows: Iterable[Any]) -> TableRows:
    part = TableRows(column_names(table))
    for batch in batched(rows):
        # A tool may have moved the list of columns behind the rows.
        if not part.batches and isinstance(batch[0], list):
            as_wide = (names for names in layouts(table) if len(names) == len(batch[0]))
            part.names = next(as_wide, part.names)
        checked = checked_rows(table, part.names, batch)
        part.answers |= answers_in(table, part.names, checked)
        part.batches.append(pack(checked))
    return part


def _settings(head: dict[str, Any]) -> dict[str, Any]:
    if head["version"] == 1:
        paper = Rubric.named("paper").to_toml()
        head = {**head, "study.rubric": paper, "study.consent": "", "study.pass_mark": None}
    if head["version"] < VERSION:
        head = {**head, "study.details": "{}"}
    names = column_names(studies)
    if any(f"study.{name}" not in head for name in names):
        raise altered("study")
    (values,) = checked_rows(studies, names, [[head[f"study.{name}"] for name in names]])
    settings = dict(zip(names, values, strict=True))
    return {**settings, "rubric": Rubric.from_toml(settings["rubric"], "The copy's rubric")}


def _events(file: BinaryIO) -> Iterator[_Event]:
    values = unparsed = 0

    def pieces() -> Iterator[bytes]:
        # The parser holds a value whole until it ends.
        nonlocal unparsed
        while piece := file.read(2**16):
            if unparsed > _MOST_BYTES_IN_A_VALUE:
                limit = _MOST_BYTES_IN_A_VALUE >> 20
                raise UserError(f"A value in the copy is longer than the limit of {limit} MB.")
            unparsed += len(piece)
            yield piece

    for event in ijson.parse(ijson.from_iter(pieces()), use_float=True):
        unparsed = 0
        values = 0 if event[0].endswith(".rows.item") else values + 1
        if len(event[0]) > _LONGEST_PLACE or values > _MOST_VALUES_IN_A_ROW:
            raise UserError(_NOT_A_COPY)
        yield event


def _until_end_of(place: str, events: Iterator[_Event]) -> Iterator[_Event]:
    for event in events:
        if event[0] == place:
            return
        yield event


def _require_version(version: object) -> None:
    if isinstance(version, int) and version > VERSION:
        raise UserError("The copy is from a newer commonwhy. Upgrade commonwhy to import it.")
    if version not in range(1, VERSION + 1):
        raise altered("version")


def _is_stored(database: Database, settings: dict[str, Any], parts: dict[Table, TableRows]) -> bool:
    study = next((one for one in list_studies(database) if one.name == settings["name"]), None)
    if study is None or study != Study(id=study.id, **settings):
        return False
    with reading_study(database, study.id) as connection:
        for table, part in parts.items():
            query = exported_rows(table, study, part.names)
            stored = connection.execute(query, execution_options=STREAMED)
            if _digest(map(tuple, stored)) != _digest(part.rows()):
                return False
    return True


def _digest(rows: Iterable[Any]) -> int:
    """The same for the same rows in any order."""
    return sum(hash(to_json(row)) for row in rows)
