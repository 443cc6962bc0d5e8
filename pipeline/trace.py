"""What the stages have found for one statement."""

from dataclasses import dataclass

from scipy.special import expit

from commonwhy.pipeline.results import (
    Assessment,
    Candidate,
    Explanation,
    Extraction,
    Generation,
    Query,
)
from commonwhy.pipeline.verdicts import Verdict


@dataclass(frozen=True)
class Trace:
    """Each step gives a new one, with more of its fields filled in."""

    statement: str
    assessment: Assessment | None = None
    verdict: Verdict | None = None
    extraction: Extraction | None = None
    query: Query | None = None
    generation: Generation | None = None
    # Whether a candidate was added without the concepts, since none of theirs convinced.
    fell_back: bool = False
    # To choose among, and the scorer's logit for each.
    reasons: tuple[str, ...] = ()
    reason_logits: tuple[float, ...] = ()

    @property
    def nonsense_logit(self) -> float:
        if self.assessment is None:
            raise RuntimeError("The validator has not seen this statement.")
        return self.assessment.nonsense_logit

    @property
    def nonsense_probability(self) -> float | None:
        """None for another language too, of which a validator is as sure as of English."""
        if self.assessment is None or self.verdict == "not English":
            return None
        return float(expit(self.nonsense_logit))

    @property
    def concepts(self) -> tuple[str, ...]:
        return tuple(one.text for one in self.extraction.concepts) if self.extraction else ()

    @property
    def explanation(self) -> str | None:
        return self.generation.explanation if self.generation else None

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return (self.generation.candidates or ()) if self.generation else ()

    @property
    def convincing(self) -> bool | None:
        return self.generation.convincing if self.generation else None

    def result(self, system: str) -> Explanation:
        extraction, generation = self.extraction, self.generation
        prompts = extraction.prompts if extraction else ()
        return Explanation(
            statement=self.statement,
            nonsense_probability=self.nonsense_probability,
            prompt="\n".join(prompt.text for prompt in prompts) or None,
            concepts=extraction.concepts if extraction else None,
            explanation=self.explanation,
            candidates=generation.candidates if generation else None,
            system=system,
            nonsense_verdict=self.verdict,
            convincing=self.convincing,
            written_from=generation.concepts if generation else None,
        )
