"""What goes into a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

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
    # What commonwhy itself knows of it, as JSON values by name.
    details: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class SystemOutputs:
    name: str
    version: str
    outputs: Mapping[str, Output]  # By statement id.
    details: Mapping[str, Any] = field(default_factory=dict)  # As an output's.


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
    """A study's options. Each is also a column of `studies`."""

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
    afresh: bool = False  # Whether a later round leaves the earlier answers behind.
    # What the methods must say of how it was planned, as JSON values by name.
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Study(Settings):
    """Its `pass_mark` is None if, and only if, it has no practice items."""

    id: int
    name: str
    created_at: float
    is_open: bool
    source: str
    completion_code: str
    round: int
    details: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def is_blind(self) -> bool:
        """All but a live study, whose rater chose each output on Explain and saw its system."""
        return not self.details.get("live")

    @property
    def settings(self) -> Settings:
        return Settings(**{one.name: getattr(self, one.name) for one in fields(Settings)})


@dataclass(frozen=True)
class Seat:
    """An annotator in a study."""

    study: int
    annotator: int  # 0 for a newcomer by a study link, until they have consented.


@dataclass(frozen=True)
class Annotator:
    """The defaults are those of someone who is not enrolled."""

    number: int = 0
    name: str = ""
    folded_name: str = ""
    exclusion_reason: str | None = None
    consented_at: float | None = None
    practice_attempt: int = 1
    practice_passed: bool | None = None


@dataclass
class ImportCounts:
    """What came of a file of people's answers, or of a model's ratings."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    unusable: int = 0  # A model's, among those three.
    inconsistent: int = 0  # They differ between systems which wrote the same text.
    identical: int = 0  # They compare two outputs which read the same, and are not stored.
