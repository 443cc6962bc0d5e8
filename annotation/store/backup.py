"""Copy a live database to a file. Copying its own file would miss the newest answers."""

from contextlib import closing
from pathlib import Path

from commonwhy.annotation.store.copies import copied_to_sqlite, copy_sqlite
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.location import shown_name, to_url
from commonwhy.annotation.store.upgrade import mark_as_current
from commonwhy.core.errors import UserError


def back_up(location: str | None, target: Path) -> str:
    """Return the database's name. A SQLite file is not opened as ours, which would upgrade it."""
    url = to_url(location)
    if target.exists():
        raise UserError(f"{target} exists already. Give the backup a new name.")
    if url.get_backend_name() != "sqlite":
        with (
            closing(Database(location)) as database,
            database.reading() as connection,
            copied_to_sqlite(connection, target) as copy,
        ):
            mark_as_current(copy)
    elif (source := Path(str(url.database))).is_file():
        copy_sqlite(source, target)
    else:
        raise UserError(f"There is no database {source} to back up.")
    return shown_name(url)
