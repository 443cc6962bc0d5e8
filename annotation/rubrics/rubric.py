"""What a study asks. The presets are the files in `rubrics/`."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from commonwhy.annotation.rubrics.criteria import Criterion, ItemKind
from commonwhy.annotation.rubrics.scales import Value, for_the_other
from commonwhy.core.errors import UserError, first_line, name_some
from commonwhy.core.validation import first_fault

PRESETS = ("paper", "comve")
MAX_CRITERIA = 20
MAX_RUBRIC_LENGTH = 100_000


class Question(NamedTuple):
    criterion: str
    concept: str = ""


@dataclass(frozen=True)
class Answer:
    criterion: str
    concept: str
    value: Value

    @property
    def question(self) -> Question:
        return Question(self.criterion, self.concept)


def as_stored(answers: Iterable[Answer]) -> list[list[Value]]:
    return [[answer.criterion, answer.concept, answer.value] for answer in answers]


def from_stored(answers: Iterable[Sequence[Any]]) -> tuple[Answer, ...]:
    return tuple(Answer(*answer) for answer in answers)


def turned(answers: Iterable[Answer]) -> tuple[Answer, ...]:
    """A pair's answers, for its other explanation."""
    return tuple(Answer(*one.question, for_the_other(int(one.value))) for one in answers)


class Rubric(BaseModel):
    """Make one from a user's input with `from_toml` or `from_data`, which word its mistakes."""

    model_config = ConfigDict(frozen=True, extra="forbid", serialize_by_alias=True)

    criteria: tuple[Criterion, ...] = Field(alias="criterion", max_length=MAX_CRITERIA)

    @staticmethod
    def named(name: str) -> "Rubric":
        if name not in PRESETS:
            raise UserError(f"There is no rubric {name!r}. The presets are {name_some(PRESETS)}.")
        return _preset(name)

    @classmethod
    def from_toml(cls, text: str, subject: str = "The rubric") -> Self:
        if len(text) > MAX_RUBRIC_LENGTH:
            raise UserError(f"{subject} has over {MAX_RUBRIC_LENGTH:,} characters, the limit.")
        try:
            data = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise UserError(f"{subject} is not valid TOML: {first_line(error)}.") from None
        if not isinstance(data.get("criterion"), list):
            raise UserError(f"{subject} has no criteria. Begin each with the line [[criterion]].")
        return cls.from_data(data, subject)

    @classmethod
    def from_data(cls, data: object, subject: str = "The rubric") -> Self:
        """`data` is laid out as the file is: {"criterion": [{"name": ...}, ...]}."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise UserError(f"{subject} has a mistake: {first_fault(error)}.") from None

    @staticmethod
    @lru_cache(64)  # Every save reads its study's rubric.
    def from_json(text: str) -> "Rubric":
        return Rubric.model_validate_json(text)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def to_toml(self) -> str:
        return tomlkit.dumps(self.model_dump(mode="json", exclude_defaults=True))

    @property
    def preset(self) -> str | None:
        """The preset that this is, with or without its concepts step."""
        same = (
            name for name in PRESETS if self in (_preset(name), _preset(name).without_concepts())
        )
        return next(same, None)

    @property
    def primary(self) -> Criterion:
        """The first criterion about the explanation that has a figure, or else about a pair."""
        whole = (*self.asked_of("explanation"), *self.asked_of("pair"))
        return next(criterion for criterion in whole if criterion.has_figure)

    @property
    def with_figures(self) -> tuple[Criterion, ...]:
        return tuple(criterion for criterion in self.criteria if criterion.has_figure)

    @cached_property
    def by_name(self) -> dict[str, Criterion]:
        return {criterion.name: criterion for criterion in self.criteria}

    def find(self, name: str) -> Criterion:
        """The criterion that a user means, in whatever case they wrote it."""
        for criterion in self.criteria:
            if criterion.name.casefold() == name.strip().casefold():
                return criterion
        raise UserError(f"the criterion {name[:40]!r} is not one of {name_some(self.by_name)}.")

    def without_concepts(self) -> "Rubric":
        return Rubric(criterion=tuple(one for one in self.criteria if not one.each_concept))

    def asked_of(self, kind: str, has_references: bool = True) -> tuple[Criterion, ...]:
        """In the form's order, which has a criterion right after the one that it excludes."""
        return tuple(
            criterion
            for criterion in self._in_form_order
            if criterion.item_kind == kind and (has_references or not criterion.needs_references)
        )

    def questions_for(
        self, kind: str, concepts: Sequence[str], has_references: bool
    ) -> list[Question]:
        asked = self.asked_of(kind, has_references)
        about = concepts if kind == "concepts" else [""]
        return [Question(criterion.name, concept) for concept in about for criterion in asked]

    def shows_references(self, kind: ItemKind) -> bool:
        return any(criterion.needs_references for criterion in self.asked_of(kind))

    def check_answers(self, asked: Sequence[Question], answers: Sequence[Answer]) -> list[Answer]:
        """One item's answers as they are stored: in the order asked, and with no empty text."""
        given = {answer.question: answer.value for answer in answers}
        if len(given) < len(answers) or not given.keys() <= set(asked):
            raise UserError(_ANSWER_EACH)
        checked = []
        for question in asked:
            criterion, value = self.by_name[question.criterion], given.get(question, "")
            if value != "" and (value := criterion.scale.validate(value)) != "":
                checked.append(Answer(*question, value))
            elif not criterion.optional:
                raise UserError(_ANSWER_EACH)
        self.check_exclusions(checked)
        return checked

    def check_exclusions(self, answers: Iterable[Answer]) -> None:
        yes = {answer.question for answer in answers if answer.value == 1}
        for name, concept in sorted(yes):
            if (other := self.by_name[name].excludes) and (other, concept) in yes:
                subject = f"The concept {concept!r}" if concept else "An explanation"
                raise UserError(f"{subject} can't be both {other} and {name}.")

    @cached_property
    def _in_form_order(self) -> list[Criterion]:
        names = list(self.by_name)
        return sorted(
            self.criteria,
            key=lambda one: (names.index(one.excludes or one.name), bool(one.excludes)),
        )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        names = [criterion.heading for criterion in self.criteria]
        if repeated := [one.name for one in self.criteria if names.count(one.heading) > 1]:
            raise ValueError(f"two criteria have the same name: {name_some(repeated)}")
        if not any(one.has_figure and not one.each_concept for one in self.criteria):
            raise ValueError("it needs a yes-no, scale or pair criterion about the explanation")
        excluded = [one.excludes for one in self.criteria]
        for one in self.criteria:
            other = self.by_name.get(one.excludes or "")
            if one.excludes is not None and not (
                other
                and one.scale.is_yes_no
                and other.scale.is_yes_no
                and one.each_concept == other.each_concept
                and other.excludes is None
                and excluded.count(other.name) == 1
            ):
                raise ValueError(
                    f"{one.name!r} excludes {one.excludes!r}. That takes two yes-no criteria about "
                    "the same thing, of which only one has excludes, and neither is tied to a third"
                )
        return self


_ANSWER_EACH = "Answer every question once. A blank is never saved as no."


@cache
def _preset(name: str) -> Rubric:
    path = Path(__file__).with_name(f"{name}.toml")
    return Rubric.from_toml(path.read_text(encoding="utf-8"))
