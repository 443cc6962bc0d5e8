"""What goes into a study, and the four criteria."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from commonwhy.core.statements import Statement

CORRECT, REASONABLE, DEPENDENT, RELEVANT = CRITERIA = (
    "Correct",
    "Reasonable",
    "Dependent",
    "Relevant",
)


class Question(NamedTuple):
    criterion: str
    concept: str = ""


def questions_for(concepts: Sequence[str], has_references: bool) -> list[Question]:
    """What an item asks: Reasonable if it shows no concepts, else the rest of each concept."""
    if not concepts:
        return [Question(REASONABLE)]
    criteria = (CORRECT, RELEVANT, DEPENDENT) if has_references else (RELEVANT, DEPENDENT)
    return [Question(criterion, concept) for concept in concepts for criterion in criteria]


def default_guidelines() -> str:
    return Path(__file__).with_name("guidelines.md").read_text(encoding="utf-8").strip()


@dataclass(frozen=True)
class Output:
    explanation: str
    concepts: tuple[str, ...] = ()


@dataclass(frozen=True)
class SystemOutputs:
    name: str
    version: str
    outputs: Mapping[str, Output]  # By statement id.


@dataclass(frozen=True)
class Check:
    """An attention check: an explanation whose answer to Reasonable is beyond doubt."""

    statement: str
    explanation: str
    reasonable: bool


@dataclass(frozen=True)
class Settings:
    raters: int = 1
    seed: int = 0
    hints: bool = False
    guidelines: str = field(default_factory=default_guidelines)
    reservation_minutes: float = 30
    statements_each: int | None = None


@dataclass(frozen=True)
class Design:
    name: str
    source: str
    statements: Sequence[Statement]
    systems: Sequence[SystemOutputs]
    settings: Settings = field(default_factory=Settings)
    checks: Sequence[Check] = ()


@dataclass(frozen=True)
class Study:
    id: int
    name: str
    created_at: float
    is_open: bool
    source: str
    seed: int
    raters: int
    hints: bool
    guidelines: str
    reservation_minutes: float
    statements_each: int | None
    completion_code: str
    round: int

    @property
    def settings(self) -> Settings:
        return Settings(
            self.raters,
            self.seed,
            self.hints,
            self.guidelines,
            self.reservation_minutes,
            self.statements_each,
        )


@dataclass(frozen=True)
class Seat:
    """An annotator in a study."""

    study: int
    annotator: int
