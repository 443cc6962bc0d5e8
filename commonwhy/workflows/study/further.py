"""Write outputs for further statements, with the systems and conditions that a study has."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import select

from commonwhy.annotation.store import schema
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study, SystemOutputs
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.core.statements import Statement
from commonwhy.pipeline.catalog import NAMED_SYSTEMS, SystemSpec
from commonwhy.pipeline.system import System
from commonwhy.pipeline.user_code import UNKNOWN
from commonwhy.workflows.study.conditions import Arm, with_concepts
from commonwhy.workflows.study.generating import RUN_HERE, generating


class _Stored(NamedTuple):
    """Earlier releases stored no details."""

    name: str
    version: str
    details: Mapping[str, Any]

    @property
    def system(self) -> str:
        return str(self.details.get("system", self.name))

    def was_run_with(self, spec: SystemSpec) -> bool:
        if "fingerprint" in self.details:
            return bool(spec.fingerprint() == self.details["fingerprint"])
        return spec.version() in self.version


def systems_run_here(database: Database, study: Study) -> list[str]:
    """The others came from files."""
    return [one.name for one in _run_here(database, study)]


@contextmanager
def further_outputs(
    database: Database,
    study: Study,
    statements: Sequence[Statement],
    given: Sequence[System],
    open_system: Callable[[str], System],
    progress: Notify,
    strip: bool = True,
    from_comve_test: bool = False,
) -> Iterator[list[SystemOutputs]]:
    """Of `systems_run_here`. Store them within the block, so that a stopped run resumes.

    A study may be anyone's, so it can have only a bundled system opened. Any other must be among
    those `given` by whoever started the program.
    """
    systems, arms = {system.spec.name: system for system in given}, []
    for stored in _run_here(database, study):
        name = stored.system
        if name not in systems and name not in NAMED_SYSTEMS:
            raise UserError(
                f"The study ran {name}, which is not a bundled system. Name it again, as when the "
                "study was created."
            )
        if name not in systems:
            systems[name] = open_system(name)
        if not stored.was_run_with(systems[name].spec):
            if f"SHA-256 {UNKNOWN}" in stored.version:
                raise UserError(
                    f"The code of {name} could not be read when the study ran it, so nothing shows "
                    "that this is the same. Put the function in a file, and start a new study."
                )
            raise UserError(
                f"The weights, settings or code of {name} have changed since the study ran it, so "
                "new outputs would be another system's. Use it as it was, or start a new study."
            )
        arms.append(Arm(systems[name], stored.details.get("condition")))
    from_preset = from_comve_test and "preset" in study.details
    known = with_concepts(arms, statements, study.seed, from_preset)
    with generating(known, statements, progress, strip) as outputs:
        yield outputs


def _run_here(database: Database, study: Study) -> list[_Stored]:
    query = select(schema.systems).filter_by(study=study.id).order_by("number")
    with database.reading() as connection:
        rows = connection.execute(query).all()
    stored = (_Stored(row.name, row.version, row.details or {}) for row in rows)
    return [one for one in stored if RUN_HERE.match(one.version)]
