"""What goes into a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from commonwhy.annotation.rubrics.criteria import ItemKind
from commonwhy.annotation.rubrics.rubric import Answer, Rubric
from commonwhy.core.statements import Statement

DEFAULT_PASS_MARK = 0.8


@dataclass(frozen=True)
class Output:
    explanation: str
    concepts: tuple[str, ...] = ()
    original: str | None = None  # The text as it came, if it was cleaned.
    # Its file's other columns, such as model and prompt, by their headings.
    provenance: Mapping[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class SystemOutputs:
    name: str
    version: str
    outputs: Mapping[str, Output]  # By statement id.


@dataclass(frozen=True)
class Check:
    """An attention check: an item with some answers that are beyond doubt."""

    statement: str
    explanation: str
    expected: tuple[Answer, ...]  # A pair's value is that for `explanation`.
    other_explanation: str | None = None  # Set for a pair.
    references: tuple[str, ...] = ()

    @property
    def concepts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(answer.concept for answer in self.expected if answer.concept))

    @property
    def kind(self) -> ItemKind:
        if self.other_explanation is not None:
            return "pair"
        return "concepts" if self.concepts else "explanation"


@dataclass(frozen=True)
class PracticeItem(Check):
    feedback: str = ""


@dataclass(frozen=True)
class Settings:
    raters: int = 1
    seed: int = 0
    hints: bool = False
    guidelines: str = ""  # If empty, the study gets those of its rubric.
    reservation_minutes: float = 30
    statements_each: int | None = None
    rubric: Rubric = field(default_factory=lambda: Rubric.named("paper"))
    consent: str = ""
    # The share of practice items to get right. If None, a study with practice gets the default.
    pass_mark: float | None = None


@dataclass(frozen=True)
class Design:
    name: str
    source: str
    statements: Sequence[Statement]
    systems: Sequence[SystemOutputs]
    settings: Settings = field(default_factory=Settings)
    checks: Sequence[Check] = ()
    practice: Sequence[PracticeItem] = ()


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
    rubric: Rubric
    consent: str
    pass_mark: float | None  # None if, and only if, it has no practice items.

    @property
    def settings(self) -> Settings:
        return Settings(**{one.name: getattr(self, one.name) for one in fields(Settings)})


@dataclass(frozen=True)
class Seat:
    """An annotator in a study."""

    study: int
    annotator: int
