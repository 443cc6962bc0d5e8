"""Put the stored studies of earlier formats into a database."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from sqlalchemy import MetaData, create_engine

from commonwhy.annotation.store.location import to_url
from commonwhy.annotation.store.upgrade import VERSION_TABLE, alembic_config

STORED = Path(__file__).parent.parent / "formats"


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def store_in_format(revision, location, source):
    """Copy a SQLite file's rows into a database of either kind, and return them by table."""
    copied = {}
    engines = [create_engine(to_url(str(place))) for place in (source, location)]
    with engines[0].connect() as reading, engines[1].begin() as writing:
        command.upgrade(alembic_config(writing), revision)
        tables = MetaData()
        tables.reflect(reading)
        for table in tables.sorted_tables:
            for column in table.c:
                column.type.none_as_null = True  # Or JSON's null would take the place of SQL's.
            rows = [row._asdict() for row in reading.execute(table.select())]
            if rows and table.name != VERSION_TABLE:
                writing.execute(table.insert(), rows)
                copied[table.name] = rows
    for engine in engines:
        engine.dispose()
    return copied
