"""Copy a database, or one study of it, as it stood at one moment."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, NullPool, Select, Table, create_engine, insert, select
from sqlalchemy.exc import DBAPIError

from commonwhy.annotation.store.batches import ROWS_AT_ONCE
from commonwhy.annotation.store.schema import metadata, studies
from commonwhy.core.atomic import replacing
from commonwhy.core.errors import UserError


def copy_sqlite(source: Path, target: Path) -> None:
    """By SQLite's own backup, since the newest rows may still be in the write-ahead log."""
    with (
        _new_file(target) as partial,
        closing(sqlite3.connect(source)) as old,
        closing(sqlite3.connect(partial)) as new,
    ):
        new.execute("PRAGMA journal_mode = OFF")  # A failure then leaves no other file.
        old.backup(new)


@contextmanager
def copied_to_sqlite(source: Connection, target: Path) -> Iterator[Connection]:
    """All rows of another kind of database. The file appears once the block has ended."""
    with _new_file(target) as partial, _empty_sqlite(str(partial)) as copy:
        for table in metadata.sorted_tables:
            _copy(source, select(table), copy, table)
        yield copy


@contextmanager
def scratch_copy(source: Connection, study: int, tables: Iterable[Table]) -> Iterator[Connection]:
    """A study's rows in a database that nobody else can open, and that even a kill erases."""
    with _empty_sqlite("") as copy:
        _copy(source, select(studies).filter_by(id=study), copy, studies)
        for table in tables:
            _copy(source, select(table).filter_by(study=study), copy, table)
        yield copy


@contextmanager
def _empty_sqlite(path: str) -> Iterator[Connection]:
    engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(path), poolclass=NullPool)
    with engine.begin() as connection:
        metadata.create_all(connection)
        yield connection


def _copy(
    source: Connection, query: Select[*tuple[Any, ...]], target: Connection, table: Table
) -> None:
    for rows in source.execute(query.execution_options(yield_per=ROWS_AT_ONCE)).partitions():
        target.execute(insert(table), [row._asdict() for row in rows])


@contextmanager
def _new_file(target: Path) -> Iterator[Path]:
    try:
        with replacing(target) as partial:
            partial.touch(0o600)  # It holds annotators' ids.
            yield partial
    except (OSError, sqlite3.Error, DBAPIError) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "orig", error)
        raise UserError(f"Could not write the copy {target}: {cause}.") from error
