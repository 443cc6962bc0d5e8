"""Add statements and outputs to a study that people may be judging just now."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, select, update

from commonwhy.annotation.store import schema
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study, SystemOutputs
from commonwhy.annotation.store.studies import (
    MAX_SOURCE_LENGTH,
    count_rows,
    find_study,
    study_statements,
)
from commonwhy.annotation.studies.item_rows import ItemRows
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement
from commonwhy.core.text import MAX_KEPT_LENGTH, counted, cut
from commonwhy.core.words import gist

# Outputs and pairs. One transaction stores them all, and annotators' saves wait for it.
MAX_ADDED_AT_ONCE = 50_000


@dataclass(frozen=True)
class Addition:
    source: str  # Where the statements are from, worded as a study's source is.
    statements: Sequence[Statement]
    systems: Sequence[SystemOutputs]  # All of the study's, each with all of these statements.
    statements_each: int | None


def grow(
    connection: Connection,
    study: Study,
    statements: Sequence[Statement],
    systems: Sequence[SystemOutputs],
) -> None:
    """A system or a statement of the outputs may be a stored one. The caller holds the lock."""
    rows = ItemRows(connection, study)
    rows.add_statements(statements)
    rows.add_outputs(systems)
    rows.insert()


def add_statements(database: Database, name: str | int, addition: Addition) -> None:
    """All or nothing. No stored answer, task or link is touched."""
    with database.writing() as connection:
        study = find_study(connection, name, lock=True)
        _require_new(addition.statements, study_statements(connection, study.id))
        systems = _with_versions_noted(connection, study, addition)
        grow(connection, study, addition.statements, systems)
        connection.execute(
            update(schema.studies)
            .filter_by(id=study.id)
            .values(
                source=_source(connection, study, addition),
                statements_each=addition.statements_each,
            )
        )
    database.update_statistics(schema.STUDY_TABLES)


def _require_new(added: Sequence[Statement], stored: Sequence[Statement]) -> None:
    """They were new when their outputs were asked for, which may be hours ago."""
    ids, texts = {one.id for one in stored}, {gist(one.text) for one in stored}
    if taken := [one.id for one in added if one.id in ids or gist(one.text) in texts]:
        raise UserError(f"The study has got id {name_some(taken)} meanwhile. Try again.")


def _with_versions_noted(
    connection: Connection, study: Study, addition: Addition
) -> list[SystemOutputs]:
    """The added outputs in the order of the study's systems, whose versions now cover them."""
    given, ordered = {system.name: system for system in addition.systems}, []
    query = select(schema.systems).filter_by(study=study.id).order_by("number")
    for stored in connection.execute(query).all():
        system = given.get(stored.name)
        outputs = system.outputs if system else {}
        missing = [one.id for one in addition.statements if one.id not in outputs]
        if missing or not system:
            raise UserError(f"{stored.name} has no output for id {name_some(missing)}.")
        if not stored.version.startswith(system.version):
            added = counted(len(addition.statements), "added statement")
            version = cut(f"{stored.version}; for {added}: {system.version}", MAX_KEPT_LENGTH)
            its_row = update(schema.systems).filter_by(study=study.id, number=stored.number)
            connection.execute(its_row.values(version=version))
        ordered.append(system)
    return ordered


def _source(connection: Connection, study: Study, addition: Addition) -> str:
    """The methods quote it. A reader must know that the size was chosen with answers in sight."""
    begun = count_rows(connection, schema.judgments, study.id) > 0
    added = f"{len(addition.statements):,} more {'after' if begun else 'before'} judging had begun"
    parts = [f"{study.source}; then {added}" if study.source else f"with {added}", addition.source]
    return cut(", ".join(filter(None, parts)), MAX_SOURCE_LENGTH)


def statements_taken(database: Database, study: Study) -> list[int]:
    """How many each annotator has had on this round's form, as their limit counts them."""
    tasks, items = schema.tasks, schema.items
    query = (
        select(func.count(tasks.c.statement.distinct()))
        .select_from(tasks.join(items))
        .where(tasks.c.study == study.id, tasks.c.sequence > 0, tasks.c.state != "expired")
        .where(items.c.expected.is_(None))
        .group_by(tasks.c.annotator)
    )
    with database.reading() as connection:
        return list(connection.scalars(query))
