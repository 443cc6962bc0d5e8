"""What the judging form draws for a rubric: its groups of buttons, their keys, and text fields."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from string import ascii_lowercase
from typing import Any, get_args

from commonwhy.annotation.rubrics.criteria import Criterion, ItemKind
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.rubrics.scales import LOST, TIE, WON

_NEITHER_KEY = "x"
# Back, forward, skip and comment, and then yes, no and neither.
_TAKEN_KEYS = frozenset("bfsm" + "yn" + _NEITHER_KEY)
_YES_NO_KEYS = {1: "y", 0: "n"}
_PAIR_KEYS = {WON: "1", TIE: "t", LOST: "2"}


@dataclass(frozen=True)
class AnswerButton:
    """A button, and the value that it gives to each of its group's criteria."""

    key: str
    text: str
    values: tuple[int, ...]
    number: str = ""  # Its place on a scale, unless the text begins with that.


@dataclass(frozen=True)
class QuestionGroup:
    """One question on the form. With no buttons, it is a text field."""

    criteria: tuple[str, ...]
    name: str
    question: str
    help: str
    buttons: tuple[AnswerButton, ...]
    optional: bool = False


def form_layout(rubric: Rubric) -> dict[str, Any]:
    """The groups of each kind of item, for the script."""
    return {
        kind: {
            "with_references": [asdict(group) for group in groups_of(rubric, kind, True)],
            "without_references": [asdict(group) for group in groups_of(rubric, kind, False)],
        }
        for kind in get_args(ItemKind)
    }


def groups_of(rubric: Rubric, kind: ItemKind, has_references: bool) -> Iterator[QuestionGroup]:
    asked = rubric.asked_of(kind, has_references)
    rivals = {
        one.name: (rubric.by_name[second.excludes], second)
        for second in rubric.criteria
        if second.excludes
        for one in (rubric.by_name[second.excludes], second)
    }
    for criterion in asked:
        if both := rivals.get(criterion.name):
            here = [one for one in both if one in asked]
            if criterion == here[0]:
                yield _one_or_neither(here, _letters(both))
        else:
            name, question = criterion.name, criterion.question
            yield QuestionGroup(
                (name,), name, question, criterion.help, _buttons(criterion), criterion.optional
            )


def _buttons(criterion: Criterion) -> tuple[AnswerButton, ...]:
    scale = criterion.scale
    if scale.is_yes_no or scale.is_pair:
        keys = _PAIR_KEYS if scale.is_pair else _YES_NO_KEYS
        return tuple(AnswerButton(key, scale.label(value), (value,)) for value, key in keys.items())
    # A point's key is its number, with 0 for 10. Other scales are counted from 1.
    shift = 0 if scale.low >= 0 and scale.high <= 10 else 1 - scale.low
    return tuple(
        AnswerButton(
            str((value + shift) % 10),
            label,
            (value,),
            "" if label.lstrip("+").startswith(str(value)) else str(value),
        )
        for value, label in zip(scale.values, scale.labels, strict=True)
    )


def _one_or_neither(criteria: Sequence[Criterion], keys: dict[str, str]) -> QuestionGroup:
    """Two criteria that can't both be yes, or the one of them that this item is asked."""
    names = tuple(one.name for one in criteria)
    if len(criteria) == 1:
        question = criteria[0].question
        neither = f"Not {names[0].lower() if names[0].istitle() else names[0]}"
    else:
        each = " ".join(f"{one.name}: {one.question}" for one in criteria)
        question, neither = criteria[1].question_together or each, "Neither"
    buttons = (
        *(
            AnswerButton(keys[name], name, tuple(int(name == one) for one in names))
            for name in names
        ),
        AnswerButton(_NEITHER_KEY, neither, (0,) * len(names)),
    )
    return QuestionGroup(
        names, "", question, "\n".join(one.help for one in criteria if one.help), buttons
    )


def _letters(criteria: Sequence[Criterion]) -> dict[str, str]:
    """For each, the first letter of its name that is free."""
    keys: dict[str, str] = {}
    for one in criteria:
        free = set(ascii_lowercase) - _TAKEN_KEYS - set(keys.values())
        keys[one.name] = next(key for key in one.name.lower() + ascii_lowercase if key in free)
    return keys
