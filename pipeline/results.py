"""What the stages take and give."""

from dataclasses import asdict, dataclass
from typing import Any

from commonwhy.pipeline.verdicts import Verdict


@dataclass(frozen=True)
class Prompt:
    before: str
    mask: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.mask + self.after


@dataclass(frozen=True)
class Concept:
    text: str
    probability: float | None  # None if a user gave the concept, or their function gave none.


@dataclass(frozen=True)
class Extraction:
    concepts: tuple[Concept, ...]
    prompts: tuple[Prompt, ...] = ()
    # For a graph's concepts: the path that led to each.
    paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Assessment:
    """A validator's last word on a statement."""

    nonsense_logit: float
    # For a reader, if there is something to know about how it came about.
    note: str = ""


@dataclass(frozen=True)
class Query:
    """A generator's input."""

    statement: str
    concepts: tuple[str, ...] = ()
    given: bool = False  # Whether a user chose the concepts.
    as_fact: bool = False  # Whether to ask for a plain fact, as picking does.


@dataclass(frozen=True)
class Reason:
    """A scorer's input: a text that may show why the statement is against common sense."""

    statement: str
    text: str


@dataclass(frozen=True)
class Choice:
    """Reasons weighed against each other. The probabilities are in their order and sum to 1."""

    index: int
    probabilities: tuple[float, ...]
    # Why the choice is no finding, such as "Both statements seem to make sense."
    doubt: str = ""

    def _repr_html_(self) -> str:
        from commonwhy.pipeline.display import choice_html

        return choice_html(self)


@dataclass(frozen=True)
class Candidate:
    text: str
    score: float
    concepts: tuple[str, ...] = ()  # Those that it was written from.


@dataclass(frozen=True)
class Generation:
    explanation: str
    candidates: tuple[Candidate, ...] | None
    concepts: tuple[str, ...] = ()  # Those that the explanation was written from.
    convincing: bool | None = None  # None where nothing picked.
    # Each text that came with a model's thinking, beside the whole reply.
    originals: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Explanation:
    """A statement's way through a system. What the system lacks is None."""

    statement: str
    nonsense_probability: float | None
    prompt: str | None
    concepts: tuple[Concept, ...] | None
    explanation: str | None
    candidates: tuple[Candidate, ...] | None
    system: str
    nonsense_verdict: Verdict | None
    # Whether the judge's score for the explanation reaches its threshold.
    convincing: bool | None = None
    # The concepts that the explanation was written from. The fallback has none.
    written_from: tuple[str, ...] | None = None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def _repr_html_(self) -> str:
        from commonwhy.pipeline.display import explanation_html

        return explanation_html(self)


class Explanations(list[Explanation]):
    """A list that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        from commonwhy.pipeline.display import explanations_html

        return explanations_html(self)
