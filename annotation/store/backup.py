"""Copy a live database to a file. Copying its own file would miss the newest answers."""

from pathlib import Path

from commonwhy.annotation.store.copies import copied_to_sqlite, copy_sqlite
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.location import to_url
from commonwhy.annotation.store.upgrade import mark_as_current
from commonwhy.core.errors import UserError


def require_existing(location: str | None) -> None:
    """Opening a mistyped path would make an empty database, and its backup would look sound."""
    url = to_url(location)
    if url.get_backend_name() == "sqlite" and not Path(str(url.database)).is_file():
        raise UserError(f"There is no database {url.database} to back up.")


def back_up(database: Database, target: Path) -> None:
    if target.exists():
        raise UserError(f"{target} exists already. Give the backup a new name.")
    if database.is_sqlite:
        copy_sqlite(Path(database.name), target)
    else:
        with database.reading() as connection, copied_to_sqlite(connection, target) as copy:
            mark_as_current(copy)
