"""Bring a database to the current format, or refuse it untouched."""

import glob
import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, inspect
from sqlalchemy.exc import OperationalError

from commonwhy.annotation.store.copies import copy_sqlite
from commonwhy.annotation.store.location import shown_name
from commonwhy.annotation.store.schema import metadata
from commonwhy.core.errors import UserError, first_line

# Not Alembic's default, which other programs' databases have too.
VERSION_TABLE = "commonwhy_version"
_MIGRATIONS = Path(__file__).parent / "migrations"
_UPGRADE_LOCK = 0x636F6D77


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


def bring_up_to_date(engine: Engine) -> None:
    formats = [
        script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()
    ]
    with engine.connect() as connection:
        found = _format_of(connection, formats)
        if found and engine.name == "sqlite":
            _require_whole_pages(connection)
        if found == formats[0]:
            return
    try:
        _upgrade(engine, formats)
    finally:
        engine.dispose()  # Its connection to SQLite no longer checks foreign keys.


def mark_as_current(connection: Connection) -> None:
    command.stamp(alembic_config(connection), "head")


def _upgrade(engine: Engine, formats: list[str]) -> None:
    with ExitStack() as after_commit, engine.begin() as connection:
        if sqlite := engine.name == "sqlite":
            # SQLite changes a table by copying and dropping it, which rows that refer to it forbid.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE" if sqlite else f"SELECT pg_advisory_xact_lock({_UPGRADE_LOCK})"
        )
        # Another process may have done it while this one waited.
        found = _format_of(connection, formats)
        if found == formats[0]:
            return
        if found is None:
            metadata.create_all(connection)
            mark_as_current(connection)
            return
        if sqlite:
            after_commit.enter_context(_copied_aside(Path(str(engine.url.database)), found))
        command.upgrade(alembic_config(connection), "head")


def _format_of(connection: Connection, known: list[str]) -> str | None:
    """None for an empty database."""
    name = shown_name(connection.engine.url)
    if connection.engine.name == "sqlite" and Path(name).stat().st_size == 1:
        # SQLite takes a file of one byte for an empty database, and would overwrite it.
        raise UserError(f"{name} is not a commonwhy database. It was left as it is.")
    tables = inspect(connection).get_table_names()
    if not tables:
        return None
    context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
    found = context.get_current_revision()
    if found in known:
        return found
    if found == "0001":
        raise UserError(
            f"{name} is in format 1, from before the first release. "
            "Open it once with commonwhy 0.1.0, which upgrades it, and then with this version."
        )
    if str(found).isdecimal() and int(str(found)) > int(known[0]):
        raise UserError(f"{name} is from a newer commonwhy. Upgrade commonwhy to open it.")
    raise UserError(f"{name} is not a commonwhy database. It was left as it is.")


def _require_whole_pages(connection: Connection) -> None:
    """SQLite notices missing pages, but reads the missing end of its last page as zeros."""
    path = Path(str(connection.engine.url.database))
    page = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
    if path.stat().st_size % page:
        # If a full disk stopped the page from being written, the log still has it.
        connection.exec_driver_sql("PRAGMA wal_checkpoint").all()
    if path.stat().st_size % page:
        raise UserError(
            f"The database {path} is damaged: its end is cut off. "
            "Copy it again, or go back to a backup."
        )


@contextmanager
def _copied_aside(path: Path, found: str) -> Iterator[None]:
    """A failed upgrade changes nothing, so its copy would only take up room."""
    copy = path.with_name(f"{path.name}.format-{found}.{datetime.now(UTC):%Y%m%dT%H%M%S}.backup")
    for left_by_a_kill in path.parent.glob(f".{glob.escape(path.name)}.format-*.partial*"):
        left_by_a_kill.unlink()
    try:
        copy_sqlite(path, copy)
        print(f"Upgrading {path}. The earlier file is kept as {copy.name}.", file=sys.stderr)
        yield
    except (UserError, OperationalError) as error:
        copy.unlink(missing_ok=True)
        cause = first_line(getattr(error, "orig", error)).rstrip(".")
        room = math.ceil(3 * path.stat().st_size / 1e6)
        raise UserError(
            f"{path} could not be upgraded, and is unchanged. {cause[:1].upper()}{cause[1:]}. "
            f"An upgrade needs up to {room:,} MB free beside it."
        ) from error
