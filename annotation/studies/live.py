"""The live study, which gathers the outputs that the researcher judges on Explain.

It is not blind, and a system has outputs for only some of its statements.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from sqlalchemy import Connection, func, select

from commonwhy.annotation import rubrics
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Design, Output, Settings, Study, SystemOutputs
from commonwhy.annotation.store.schema import items, outputs, statements, systems
from commonwhy.annotation.store.studies import (
    MAX_NAME_LENGTH,
    find_study,
    list_studies,
    study_statements,
)
from commonwhy.annotation.studies.creation import MAX_SYSTEMS, create_study
from commonwhy.annotation.studies.growing import grow
from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement

RATER = "researcher"
_NAME = "live"
_SOURCE = "chosen on the Explain page, with a system's output in sight"
_STEERED = "+steered"
_ROOM_FOR_A_NUMBER = 4


@dataclass(frozen=True)
class ShownOutput:
    statement: str
    system: SystemOutputs  # With no outputs.
    output: Output
    # Whether the rater had a hand in it. It then counts toward no figure of the system itself.
    steered: bool = False

    @property
    def label(self) -> str:
        name = self.system.name[: MAX_NAME_LENGTH - len(_STEERED) - _ROOM_FOR_A_NUMBER]
        return name + _STEERED * self.steered

    def under(self, label: str, statement_id: str) -> SystemOutputs:
        version = self.system.version + "; steered by the rater" * self.steered
        return SystemOutputs(label, version, {statement_id: self.output}, self.system.details)


def keep_shown(database: Database, shown: ShownOutput) -> tuple[Study, int]:
    """The live study and the output's number in it. Either is made if it is not there yet."""
    live = _open_live_study(database) or _create(database, shown)
    with database.writing() as connection:
        study = find_study(connection, live.id, lock=True)
        ids = {one.text: one.id for one in study_statements(connection, study.id)}
        statement = Statement(ids.get(shown.statement, str(len(ids) + 1)), shown.statement)
        label = _label_for(connection, study, shown, statement.id)
        if label not in _outputs_of(connection, study, statement.id):
            new = [] if statement.text in ids else [statement]
            grow(connection, study, new, [shown.under(label, statement.id)])
        return study, _outputs_of(connection, study, statement.id)[label][0]


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _open_live_study(database: Database) -> Study | None:
    """Neither a user's own study of that name, nor a copy that was imported under another."""
    ours = (one for one in list_studies(database) if re.fullmatch(rf"{_NAME}(-\d+)?", one.name))
    return next((study for study in ours if study.is_open and not study.is_blind), None)


def _create(database: Database, first: ShownOutput) -> Study:
    taken, folder = {study.name for study in list_studies(database)}, Path(rubrics.__file__).parent
    settings = Settings(
        rubric=Rubric.from_toml((folder / "live.toml").read_text(encoding="utf-8")),
        guidelines=(folder / "live.md").read_text(encoding="utf-8"),
    )
    design = Design(
        next(name for name in _numbered(_NAME) if name not in taken),
        _SOURCE,
        [Statement("1", first.statement)],
        [first.under(first.label, "1")],
        settings,
        details={"live": True},
    )
    return create_study(database, design)


def _label_for(connection: Connection, study: Study, shown: ShownOutput, statement_id: str) -> str:
    """A label has one version of a system, and one output for a statement. Others get a number."""
    query = select(systems).filter_by(study=study.id)
    stored = {row.name.casefold(): row for row in connection.execute(query)}
    there = _outputs_of(connection, study, statement_id)
    same_texts = (shown.output.explanation, shown.output.concepts)

    def fits(label: str) -> bool:
        if (row := stored.get(label.casefold())) is None:
            return True
        same_system = (row.name, row.details or {}) == (label, shown.system.details)
        return same_system and (label not in there or there[label][1:] == same_texts)

    label = next(filter(fits, _numbered(shown.label)))
    if label.casefold() not in stored and len(stored) >= MAX_SYSTEMS:
        raise UserError(
            f"“{study.name}” has {MAX_SYSTEMS} systems, which is the limit. Close it on the "
            "Studies page, and the next answer starts another."
        )
    return label


def _outputs_of(
    connection: Connection, study: Study, statement_id: str
) -> dict[str, tuple[int, str, tuple[str, ...]]]:
    """By system: the output's number, explanation and concepts."""
    fullest_item = func.coalesce(outputs.c.concepts_item, outputs.c.explanation_item)
    rows = connection.execute(
        select(systems.c.name, outputs.c.number, items.c.explanation, items.c.concepts)
        .select_from(outputs.join(systems).join(statements))
        .join(items, (items.c.study == study.id) & (items.c.number == fullest_item))
        .where(outputs.c.study == study.id, statements.c.id == statement_id)
    )
    return {row.name: (row.number, row.explanation, tuple(row.concepts)) for row in rows}
