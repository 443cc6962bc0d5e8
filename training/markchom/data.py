"""Subtasks A and B as the paper poses them: texts that are each right or wrong."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from commonwhy.core.words import repeats
from commonwhy.data.comve import Comve, Split

Subtask = Literal["a", "b"]
# A statement alone, or a statement and an option.
Parts = tuple[str, ...]


@dataclass(frozen=True)
class Problem:
    """Texts of which the task wants one: the nonsense in A, and the right reason in B."""

    id: str
    texts: tuple[Parts, ...]
    answer: int


def items(comve: Comve, subtask: Subtask, split: Split) -> list[Problem]:
    if subtask == "a":
        return [
            Problem(pair.id, tuple((text,) for text in pair.as_filed), pair.label)
            for pair in comve.pairs(split)
        ]
    return [
        Problem(item.id, tuple((item.statement, option) for option in item.options), item.answer)
        for item in comve.questions(split)
    ]


def texts_of(found: Sequence[Problem]) -> list[Parts]:
    return [parts for item in found for parts in item.texts]


def training_items(comve: Comve, subtask: Subtask, seed: int) -> list[list[tuple[Parts, bool]]]:
    """Train and dev together, as in the paper. True is a sensible statement or a right reason.

    In B, a reference of subtask C that differs from the right option evens out the labels.
    """
    chooser, labelled = random.Random(seed), []
    splits: tuple[Split, ...] = ("train", "dev")
    for split in splits:
        references = {statement.id: statement.references for statement in comve.statements(split)}
        for item in items(comve, subtask, split):
            examples = [
                (parts, (index == item.answer) == (subtask == "b"))
                for index, parts in enumerate(item.texts)
            ]
            if subtask == "b":
                statement, right = item.texts[item.answer]
                others = [text for text in references.get(item.id, ()) if not repeats(text, right)]
                if others:
                    examples.append(((statement, chooser.choice(others)), True))
            labelled.append(examples)
    return labelled
