"""The systems that a study runs, each under its condition: where its concepts come from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from commonwhy.annotation.store.studies import check_name
from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.data import concept_sources
from commonwhy.data.concept_sources import NONE, PREDICTED, Concepts
from commonwhy.files.layouts import Layout
from commonwhy.files.statements import split_concepts
from commonwhy.files.tables import read_table
from commonwhy.pipeline.catalog import BUNDLED
from commonwhy.pipeline.concept_choice import DEFAULT_K
from commonwhy.pipeline.system import System
from commonwhy.workflows.study.inputs import as_list

# By statement id.
KnownConcepts = Mapping[str, Concepts]


@dataclass(frozen=True)
class Arm:
    """One of a study's systems. With no condition, it runs as it does anywhere else."""

    system: System
    condition: str | None = None

    def __post_init__(self) -> None:
        self.system.spec.require("generator")
        self.system.spec.require_unedited()
        if self.condition:
            concept_sources.check_system(self.condition, self.system.spec)

    @property
    def name(self) -> str:
        joined = "+".join(filter(None, [self.system.spec.name, self.condition]))
        return check_name(joined, "A system's label")

    @property
    def details(self) -> dict[str, Any]:
        """What the study stores of it. Nothing in it says where a file lies."""
        spec = self.system.spec
        # Concepts then bring more candidates too, which a comparison of conditions must own up to.
        picks = self.condition not in (None, NONE) and spec.picks
        known = {
            "system": spec.name,
            "condition": self.condition,
            "asks_more_with_concepts": picks and spec.asks_more_with_concepts,
            "falls_back": picks and spec.falls_back,
            "fingerprint": spec.fingerprint(),
            "judge": spec.has("judge") and spec.fingerprint(spec.needs("judge")),
            "functions": {
                stage: {"name": function.label, "sha256": function.sha256}
                for stage, function in spec.functions.items()
            },
        }
        return {name: value for name, value in known.items() if value}


def as_conditions(given: object) -> list[str]:
    """From a text with commas, or from several."""
    texts = as_list(given)
    if not all(isinstance(text, str) for text in texts):
        raise UserError("Give concepts_from as names, such as ['none', 'predicted'].")
    names = (concept_sources.source_name(name) for text in texts for name in str(text).split(","))
    return list(dict.fromkeys(filter(None, names)))


def arms_of(systems: Sequence[System], conditions: Sequence[str]) -> list[Arm]:
    if not conditions:
        return list(map(Arm, systems))
    if not systems:
        raise UserError("Concepts can be varied only for a system that is run here. Name one.")
    return [Arm(system, condition) for system in systems for condition in conditions]


def with_concepts(
    arms: Sequence[Arm], statements: Sequence[Statement], seed: int, from_preset: bool
) -> list[tuple[Arm, KnownConcepts | None]]:
    """The preset brings paper-kg's for ComVE's test split, so that it needs no ConceptNet."""
    concepts = _concepts_by_condition(arms, statements, seed)
    bundled = ("paper-kg", f"paper-kg+{PREDICTED}") if from_preset else ()
    return [
        (arm, _of_paper_kg() if arm.name in bundled else concepts.get(arm.condition))
        for arm in arms
    ]


def _of_paper_kg() -> KnownConcepts:
    table = read_table(BUNDLED / "paper-kg/test_concepts.csv", Layout([["id", "concepts"]], {}))
    concepts = (split_concepts([cell]) for cell in table.column("concepts"))
    return dict(zip(table.ids(), concepts, strict=True))


def _concepts_by_condition(
    arms: Iterable[Arm], statements: Sequence[Statement], seed: int
) -> dict[str | None, KnownConcepts]:
    """Every system gets the same. The predicted ones are each system's own, and are left out."""
    return {
        condition: _concepts(condition, statements, seed)
        for condition in dict.fromkeys(arm.condition for arm in arms)
        if condition and condition != PREDICTED
    }


def _concepts(source: str, statements: Sequence[Statement], seed: int) -> KnownConcepts:
    concept_sources.check_statements(source, statements)
    found = {}
    for one in statements:
        try:
            found[one.id] = concept_sources.concepts_from(source, one, DEFAULT_K, seed)
        except UserError as error:
            raise UserError(f"In the column {source!r}, for id {one.id!r}: {error}") from None
    concept_sources.warn_of_gaps(source, [item for item in found if not found[item]])
    return found
