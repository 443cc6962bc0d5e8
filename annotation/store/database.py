"""Open a SQLite file or a PostgreSQL database, and run transactions on it."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from commonwhy.annotation.store.location import shown_name, to_url
from commonwhy.annotation.store.upgrade import bring_up_to_date
from commonwhy.core.errors import UserError, first_line

_SQLITE_WAIT_SECONDS = 60
_TURN_SECONDS = 0.5
# Longer than the 100 ms that SQLite sleeps between tries, so a waiting save gets in.
_PAUSE_SECONDS = 0.12
# For reading a large table. Larger batches live long enough to set off full garbage collections.
STREAMED = {"yield_per": 500}


class StorageError(UserError):
    """The database could not be reached or written. The transaction changed nothing."""


class Database:
    def __init__(self, location: str | None, clock: Callable[[], float] = time.time) -> None:
        self.now = clock
        self.url = to_url(location)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.name = shown_name(self.url)
        self._engine = _sqlite_engine(self.url) if self.is_sqlite else _server_engine(self.url)
        # SQLite's own wait is a sleep that grows to 100 ms; threads queue faster on a lock.
        self._writer: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )
        try:
            with self._plain_errors():
                bring_up_to_date(self._engine)
                if self.is_sqlite:
                    # Only now, since it rewrites the file's header. Readers then block no one.
                    _switch_to_wal(self._engine)
        except UserError:
            self.close()
            raise

    @property
    def location(self) -> str:
        """What another process opens it by. It may hold a password."""
        return self.name if self.is_sqlite else self.url.render_as_string(hide_password=False)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One unchanging view of the database."""
        with self._plain_errors(), self._engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends. To change a study, lock its row."""
        with self._plain_errors(), self._writer, self._engine.begin() as connection:
            if self.is_sqlite:
                # A plain BEGIN that reads and then writes fails at once if another has written.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def write_in_turns(self, step: Callable[[Connection], bool]) -> None:
        """Repeat a short `step` while it returns True, and let others write in between."""
        more = self._take_turn(step)
        while more:
            with self._after_others():
                more = self._take_turn(step)

    def _take_turn(self, step: Callable[[Connection], bool]) -> bool:
        with self.writing() as connection:
            end = time.monotonic() + _TURN_SECONDS
            while (more := step(connection)) and time.monotonic() < end:
                pass
            return more

    @contextmanager
    def _after_others(self) -> Iterator[None]:
        if not self.is_sqlite:
            yield  # PostgreSQL queues those who wait for a lock.
            return
        # Without this lock, two long jobs would fill each other's pauses.
        with FileLock(f"{self.name}-turns"):
            time.sleep(_PAUSE_SECONDS)
            yield

    def update_statistics(self, tables: Iterable[Table]) -> None:
        """PostgreSQL takes a study that it has not sampled for empty, and picks slow plans."""
        if not self.is_sqlite:
            with self.writing() as connection:
                connection.exec_driver_sql(f"ANALYZE {', '.join(table.name for table in tables)}")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except PoolTimeoutError as error:
            raise StorageError(f"The database {self.name} is busy. Try again.") from error
        except DatabaseError as error:
            cause = first_line(error.orig or error)
            raise StorageError(f"Could not use the database {self.name}: {cause}.") from error


def _sqlite_engine(url: URL) -> Engine:
    # With no isolation level the driver starts no transaction by itself, so ours decide.
    options = {"timeout": _SQLITE_WAIT_SECONDS, "isolation_level": None}

    def read_json(text: str) -> Any:
        try:
            return json.loads(text)
        except (TypeError, ValueError) as error:
            raise StorageError(f"The database {url.database} is damaged.") from error

    engine = create_engine(
        url, connect_args=options, pool_size=10, max_overflow=-1, json_deserializer=read_json
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")  # So that an erased id is gone.

    return engine


def _switch_to_wal(engine: Engine) -> None:
    """While another connection writes, SQLite refuses this at once, whatever its timeout."""
    end = time.monotonic() + _SQLITE_WAIT_SECONDS
    while True:
        try:
            with engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except DatabaseError as error:
            busy = getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
            if not busy or time.monotonic() > end:
                raise
            time.sleep(_PAUSE_SECONDS)


def _server_engine(url: URL) -> Engine:
    return create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 10})
