"""What goes into `System.steps`, and what it yields."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from scipy.special import expit, softmax

from commonwhy.core.errors import UserError
from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.concept_choice import DEFAULT_K, check_k
from commonwhy.pipeline.results import (
    Choice,
    Draft,
    Explanation,
    Extraction,
    Generation,
    Query,
    Reason,
)
from commonwhy.pipeline.templates import Template
from commonwhy.pipeline.verdicts import Verdict, verdict

Selection = Literal["scorer", "first"]
StepName = Stage | Literal["second opinion"]
# None where the first stage had no doubts.
OpinionState = Literal["due", "given"] | None


@dataclass(frozen=True)
class Options:
    k: int = DEFAULT_K
    template: Template | None = None
    # A user's own concepts, for every statement. They take the conceptor's place.
    concepts: Sequence[str] | None = None
    verdicts: bool = True
    select: Selection = "scorer"

    def __post_init__(self) -> None:
        check_k(self.k)
        if self.select not in get_args(Selection):
            raise UserError(f"There is no selection {self.select!r}. Choose scorer or first.")


@dataclass
class Trace:
    """What the stages have found so far for one statement."""

    statement: str
    nonsense_logit: float | None = None
    verdict: Verdict | None = None
    second_opinion: OpinionState = None
    extraction: Extraction | None = None
    query: Query | None = None
    draft: Draft = field(default_factory=Draft)
    generation: Generation | None = None

    @property
    def given_logit(self) -> float:
        """For what runs after the validator."""
        if self.nonsense_logit is None:
            raise RuntimeError("The validator has not seen this statement.")
        return self.nonsense_logit

    @property
    def nonsense_probability(self) -> float | None:
        return None if self.nonsense_logit is None else float(expit(self.nonsense_logit))

    @property
    def concepts(self) -> tuple[str, ...]:
        return tuple(one.text for one in self.extraction.concepts) if self.extraction else ()

    def give_verdict(self, logit: float) -> None:
        self.nonsense_logit, self.verdict = logit, verdict(self.statement, float(expit(logit)))

    def result(self, system: str) -> Explanation:
        extraction, generation = self.extraction, self.generation
        prompts = extraction.prompts if extraction else ()
        return Explanation(
            statement=self.statement,
            nonsense_probability=self.nonsense_probability,
            prompt="\n".join(prompt.text for prompt in prompts) or None,
            concepts=extraction.concepts if extraction else None,
            explanation=generation.explanation if generation else None,
            candidates=generation.candidates if generation else None,
            system=system,
            nonsense_verdict=self.verdict,
        )


@dataclass
class Ranking:
    """What the stages have found for one statement's reasons."""

    reasons: list[Reason]
    logits: list[float]
    second_opinion: OpinionState = None

    @property
    def choice(self) -> Choice:
        return choice_by(self.logits)


def choice_by(logits: list[float]) -> Choice:
    return Choice(logits.index(max(logits)), tuple(softmax(logits).tolist()))


@dataclass
class Starting:
    """A stage is about to run. A consumer that can't have its models sets `skip` to go on."""

    stage: StepName
    needs: tuple[Stage, ...]
    skip: bool = False


@dataclass(frozen=True)
class Finished:
    """A stage has written its results into the traces."""

    stage: StepName
    seconds: float
