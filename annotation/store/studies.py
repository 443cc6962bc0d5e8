"""Find, list and change studies."""

from dataclasses import dataclass, fields

from sqlalchemy import ColumnElement, Connection, Table, func, select, update

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.schema import (
    import_batches,
    items,
    statements,
    studies,
    systems,
    tasks,
)
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement
from commonwhy.core.text import check_text

MAX_NAME_LENGTH = 100
MAX_GUIDELINES_LENGTH = 50_000
MAX_SOURCE_LENGTH = 10_000

STUDY_COLUMNS = [studies.c[field.name] for field in fields(Study)]
_STUDIES = select(*STUDY_COLUMNS).where(studies.c.hidden_at.is_(None))


@dataclass(frozen=True)
class StudyProgress:
    study: Study
    systems: tuple[str, ...]
    statements: int
    checks: int
    items_done: int
    items_wanted: int
    # While an import is being unpacked, `items_done` has only a part of it.
    importing: bool


def check_name(name: str, subject: str) -> str:
    return " ".join(check_text(name, subject, MAX_NAME_LENGTH, required=True).split())


def check_guidelines(guidelines: str) -> str:
    return check_text(guidelines, "The guidelines' text", MAX_GUIDELINES_LENGTH, required=True)


def find_study(connection: Connection, name_or_id: str | int, lock: bool = False) -> Study:
    """With `lock`, no other transaction changes the study until this one ends."""
    if isinstance(name_or_id, int):
        query = _STUDIES.where(studies.c.id == name_or_id)
    else:
        query = _STUDIES.where(studies.c.name == check_name(name_or_id, "The study's name"))
    # SQLite ignores FOR UPDATE; there a writing transaction has the whole file.
    row = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
    if row:
        return Study(**row._asdict())
    if isinstance(name_or_id, int):
        raise UserError("This study has been deleted.")
    names = [row.name for row in connection.execute(_STUDIES.order_by(studies.c.name))]
    others = f"The studies are {name_some(names)}." if names else "There are no studies yet."
    raise UserError(f"There is no study {name_or_id!r}. {others}")


def get_study(database: Database, name_or_id: str | int) -> Study:
    with database.reading() as connection:
        return find_study(connection, name_or_id)


def list_studies(database: Database) -> list[Study]:
    """The newest first."""
    with database.reading() as connection:
        rows = connection.execute(_STUDIES.order_by(studies.c.id.desc()))
        return [Study(**row._asdict()) for row in rows]


def require_unused(connection: Connection, name: str) -> None:
    if connection.scalar(select(studies.c.id).where(studies.c.name == name)):
        raise UserError(f"There is already a study {name!r}. Choose another name.")


def count_rows(
    connection: Connection, table: Table, study: int, *where: ColumnElement[bool]
) -> int:
    query = select(func.count()).select_from(table).where(table.c.study == study, *where)
    return connection.execute(query).scalar_one()


def system_names(connection: Connection, study: int) -> tuple[str, ...]:
    query = select(systems.c.name).where(systems.c.study == study).order_by(systems.c.number)
    return tuple(connection.scalars(query))


def study_statements(connection: Connection, study: int) -> list[Statement]:
    rows = connection.execute(
        select(*statements.c["id", "text", "references", "extra"])
        .where(statements.c.study == study, statements.c.id.is_not(None))
        .order_by(statements.c.number)
    )
    return [Statement(row.id, row.text, tuple(row.references), row.extra or {}) for row in rows]


def overview(database: Database, name: str | int) -> StudyProgress:
    with database.reading() as connection:
        study = find_study(connection, name)
        real = (items.c.study == study.id, items.c.expected.is_(None), items.c.is_asked)
        wanted = study.raters * count_rows(connection, items, study.id, *real)
        vacant = connection.scalar(
            select(func.sum(items.c.vacancies)).where(*real, items.c.vacancies > 0)
        )
        reserved = connection.execute(
            select(func.count()).select_from(tasks.join(items)).where(*real, tasks.c.expires_at > 0)
        ).scalar_one()
        return StudyProgress(
            study,
            system_names(connection, study.id),
            count_rows(connection, statements, study.id, statements.c.id.is_not(None)),
            count_rows(connection, items, study.id, items.c.expected.is_not(None)),
            max(wanted - (vacant or 0) - reserved, 0),
            wanted,
            count_rows(connection, import_batches, study.id) > 0,
        )


def set_open(database: Database, name: str | int, is_open: bool) -> None:
    with database.writing() as connection:
        study = find_study(connection, name, lock=True)
        connection.execute(update(studies).where(studies.c.id == study.id).values(is_open=is_open))


def set_guidelines(database: Database, name: str | int, guidelines: str) -> None:
    text = check_guidelines(guidelines)
    with database.writing() as connection:
        study = find_study(connection, name, lock=True)
        if count_rows(connection, tasks, study.id, tasks.c.sequence > 0, tasks.c.revision > 0):
            raise UserError(
                "Judging has begun, so the guidelines are frozen. A new round can have others."
            )
        connection.execute(update(studies).where(studies.c.id == study.id).values(guidelines=text))
