"""An item's questions as choices among named answers, for a model's prompt and for a ruling."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.annotation.rubrics.rubric import Answer, Question, Rubric
from commonwhy.core.errors import UserError, name_some


@dataclass(frozen=True)
class Option:
    label: str
    answers: tuple[Answer, ...]
    other_spellings: tuple[str, ...] = ()

    @property
    def spellings(self) -> tuple[str, ...]:
        return self.label, *self.other_spellings


@dataclass(frozen=True)
class MultipleChoice:
    """One criterion or, as on the form, two that exclude each other."""

    criteria: tuple[Criterion, ...]
    concept: str
    options: tuple[Option, ...]

    @property
    def text(self) -> str:
        together = self.criteria[-1].question_together if len(self.criteria) > 1 else ""
        return together or " ".join(criterion.question for criterion in self.criteria)

    @property
    def title(self) -> str:
        return " or ".join(criterion.name for criterion in self.criteria)

    @property
    def questions(self) -> list[Question]:
        return [Question(criterion.name, self.concept) for criterion in self.criteria]

    def find(self, typed: str) -> Option:
        wanted = " ".join(typed.split()).casefold()
        for option in self.options:
            if wanted in map(str.casefold, option.spellings):
                return option
        labels = [option.label for option in self.options]
        raise UserError(f"{typed[:40]!r} is not one of {name_some(labels, len(labels))}.")

    def describe(self, answers: Collection[Answer]) -> str:
        for option in self.options:
            if set(option.answers) == set(answers):
                return option.label
        # An import can answer one of two criteria alone.
        return ", ".join(f"{'' if one.value else 'not '}{one.criterion}" for one in answers)


def choices_for(
    rubric: Rubric, kind: str, concepts: Sequence[str], has_references: bool
) -> list[MultipleChoice]:
    """In the form's order. A free text is no choice, and is left out."""
    groups: dict[str, list[Criterion]] = {}
    for criterion in rubric.asked_of(kind, has_references):
        if criterion.has_figure:
            groups.setdefault(criterion.excludes or criterion.name, []).append(criterion)
    return [
        MultipleChoice(tuple(group), concept, _options(group, concept))
        for concept in (concepts if kind == "concepts" else [""])
        for group in groups.values()
    ]


def choice_for(criterion: Criterion) -> MultipleChoice:
    """Asked by itself, as in a table's column."""
    return MultipleChoice((criterion,), "", _options([criterion], ""))


def _options(group: list[Criterion], concept: str) -> tuple[Option, ...]:
    if len(group) > 1:
        return tuple(
            Option(
                chosen.name if chosen else "Neither",
                tuple(Answer(one.name, concept, int(one is chosen)) for one in group),
            )
            for chosen in (*group, None)
        )
    (criterion,) = group
    options = []
    for value in criterion.scale.values:
        label, answers = criterion.scale.label(value), (Answer(criterion.name, concept, value),)
        if criterion.scale.is_numbered:
            words = re.sub(rf"^{value}(?:$|[\s:.)=-]+)", "", label)
            numbered = label if words != label else f"{value}: {label}"
            options.append(Option(numbered, answers, (str(value), words or label)))
        else:
            # Yes before no, and the first of a pair before the second.
            options.insert(0, Option(label, answers))
    return tuple(options)
