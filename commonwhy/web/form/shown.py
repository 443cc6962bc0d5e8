"""A result of Explain, as its button "Judge this" carries it.

The page sends back the very texts that it shows, so no newer request can change what is judged.
"""

from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, FiniteFloat

from commonwhy import __version__
from commonwhy.annotation.store.records import Output, SystemOutputs
from commonwhy.annotation.studies.live import ShownOutput
from commonwhy.core.statements import check_statement
from commonwhy.core.text import MAX_EXPLANATION_LENGTH, storable
from commonwhy.pipeline.concept_choice import check_concepts

if TYPE_CHECKING:
    from commonwhy.pipeline.system import System


class ShownResult(BaseModel):
    model_config = ConfigDict(extra="forbid")

    system: str
    statement: str
    explanation: str
    concepts: tuple[str, ...]
    written_from: tuple[str, ...]
    score: FiniteFloat | None
    steering: tuple[str, ...]  # In words, each way in which the visitor had a hand in it.

    def as_output_of(self, system: "System") -> ShownOutput:
        # A server that runs studies only should not wait for the pipeline's imports.
        from commonwhy.workflows.study.conditions import Arm

        concepts = check_concepts(self.concepts)
        details: dict[str, Any] = {} if self.score is None else {"judge_score": self.score}
        if concepts:
            details["written_from"] = list(check_concepts(self.written_from))
            details |= {} if self.written_from else {"fallback": True}
        output = Output(
            storable(self.explanation, MAX_EXPLANATION_LENGTH),
            concepts,
            provenance={"steered by": "; ".join(self.steering)} if self.steering else {},
            details=details,
        )
        version = f"commonwhy {__version__} on {system.stages.provenance()}"
        described = SystemOutputs(self.system, version, {}, Arm(system).details)
        return ShownOutput(check_statement(self.statement), described, output, bool(self.steering))
