"""One question of a rubric, as its file describes it."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from commonwhy.annotation.rubrics.kinds import KINDS
from commonwhy.annotation.rubrics.scales import Scale, plain
from commonwhy.core.errors import name_some
from commonwhy.core.validation import WITHOUT_NUL

ItemKind = Literal["explanation", "pair", "concepts"]

MAX_CRITERION_LENGTH = 50
# Each has a digit for its key.
MAX_SCALE_POINTS = 10
# A criterion's name heads a column beside these, in files of answers and in the export.
_TAKEN_NAMES = frozenset(
    "id model system othersystem annotator statement explanation otherexplanation concept "
    "references criterion value comment feedback seconds round".split()
)
_NUMBER = r"([-+]?\d+(?:[.,]\d+)?)"
# As in "3", "3: good", "3 stars" and "good (3)", but not "3-4 errors" or "30%".
_NUMBERED = re.compile(
    rf"\(?{_NUMBER}(?:$|[\s:.)=\N{{EN DASH}}\N{{EM DASH}}(-](?!\d))|.*\({_NUMBER}\)$"
)

_Text = Annotated[str, StringConstraints(strip_whitespace=True, pattern=WITHOUT_NUL)]
_Label = Annotated[_Text, Field(min_length=1, max_length=100)]


class Criterion(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", serialize_by_alias=True, coerce_numbers_to_str=True
    )

    name: Annotated[_Text, Field(min_length=1, max_length=MAX_CRITERION_LENGTH)]
    question: Annotated[_Text, Field(min_length=1, max_length=500)]
    kind: str
    labels: tuple[_Label, ...] = Field(default=(), alias="scale")
    start: int = Field(default=0, ge=-100, le=100)
    help: Annotated[_Text, Field(max_length=2000)] = ""
    optional: bool = False  # Whether a text may be left empty.
    # It is asked only of statements that have references, and they are shown with it.
    needs_references: bool = False
    each_concept: bool = False
    # Where a concept is looked for, in a study with word-match hints.
    hint: Literal["explanation", "references"] | None = None
    # A criterion that can't be yes together with this one. The form asks the two as one question.
    excludes: str | None = None
    question_together: Annotated[_Text, Field(max_length=500)] = ""

    @cached_property
    def scale(self) -> Scale:
        kind = KINDS[self.kind]
        return kind(self.labels, self.start) if self.labels else kind()

    @property
    def item_kind(self) -> ItemKind:
        """The kind of item on which it is asked."""
        if self.each_concept:
            return "concepts"
        return "pair" if self.scale.is_pair else "explanation"

    @property
    def heading(self) -> str:
        """Its name as the headings of a file's columns are compared."""
        return re.sub(r"[\s_-]", "", self.name.casefold())

    @property
    def has_figure(self) -> bool:
        return self.scale.has_figure

    @field_validator("kind")
    @classmethod
    def _is_a_kind(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"it should be {name_some(KINDS, len(KINDS))}")
        return kind

    @model_validator(mode="before")
    @classmethod
    def _start_at_the_labels_numbers(cls, given: Any) -> Any:
        """Labels such as "1", "2", "3" or "1: poor", "2: fair" say where their scale starts."""
        if not (isinstance(given, dict) and isinstance(given.get("scale"), list | tuple)):
            return given
        numbers = [_number_of(str(label)) for label in given["scale"]]
        if not numbers or numbers[0] is None or not numbers[0].is_integer():
            return given
        start = int(numbers[0])
        count_up = all(number in (None, value) for value, number in enumerate(numbers, start))
        if count_up and given.get("start", start) != start:
            raise ValueError(f"its labels count from {start}, so start must be {start} too")
        return {**given, "start": start}

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.heading in _TAKEN_NAMES:
            raise ValueError(f"the name {self.name!r} is that of a column in a study's files")
        if self.has_figure and not KINDS[self.kind].labels:
            self._check_labels()
        elif self.labels or self.start:
            raise ValueError('scale and start are only for kind = "scale"')
        if self.optional and self.has_figure:
            raise ValueError('optional is only for kind = "text"')
        if self.each_concept and (self.scale.is_pair or not self.has_figure):
            raise ValueError('each_concept is only for kind = "yes-no" or "scale"')
        if self.hint and not (self.each_concept and self.scale.is_yes_no):
            raise ValueError('hint is only for kind = "yes-no" with each_concept = true')
        if self.hint == "references" and not self.needs_references:
            raise ValueError('hint = "references" needs needs_references = true')
        if self.question_together and not self.excludes:
            raise ValueError("question_together needs excludes")
        return self

    def _check_labels(self) -> None:
        if not 2 <= len(self.labels) <= MAX_SCALE_POINTS:
            raise ValueError(
                f"scale must list 2 to {MAX_SCALE_POINTS} labels, from worst to best, "
                f"not {len(self.labels)}"
            )
        if len(set(map(plain, self.labels))) < len(self.labels):
            raise ValueError("scale has the same label twice")
        for value, label in enumerate(self.labels, self.start):
            if _number_of(label) not in (None, value):
                raise ValueError(
                    f"the label {label!r} would be stored as {value}. "
                    "Numbered labels must count up by one, from worst to best. Renumber them, "
                    "or use words alone"
                )


def _number_of(label: str) -> float | None:
    match = _NUMBERED.match(label.strip().replace("\N{MINUS SIGN}", "-"))
    return float((match[1] or match[2]).replace(",", ".")) if match else None
