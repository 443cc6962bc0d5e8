"""Files of answers to subtasks A and B, among them `validate`'s verdicts on single statements."""

from collections.abc import Collection
from typing import NamedTuple

from commonwhy.core.cells import as_number
from commonwhy.core.errors import UserError, name_some
from commonwhy.files.layouts import Layout
from commonwhy.files.rows import TableSource
from commonwhy.files.tables import read_table

NO_ANSWER = ""
_PROBABILITY, _VERDICT = "nonsenseprobability", "nonsenseverdict"
_VERDICTS = {"sensible": "0", "nonsense": "1", "unsure": NO_ANSWER, "not english": NO_ANSWER}
_ANSWERS = Layout(
    [["id", "label"], ["statement", "label"], ["sent0", "label"], [_PROBABILITY], [_VERDICT]],
    {"answer": "label"},
    lambda _: ["id", "label"],
)


class Answer(NamedTuple):
    label: str
    is_verdict: bool = False  # On a single statement, where 1 is against common sense.


def read_answers(
    path: TableSource, allowed: Collection[str], gold: bool = False
) -> dict[str, Answer]:
    """`validate` keeps its input's columns, so a label beside its verdict is the gold one."""
    table = read_table(path, _ANSWERS)
    has_verdicts = "1" in allowed and (table.has(_PROBABILITY) or table.has(_VERDICT))
    of_verdicts = has_verdicts and not (gold and table.has("label"))
    answers = []
    # A pair that is in doubt has no label, but one of its statements is still the likelier.
    chosen = "likelier" if table.has("likelier") and not gold else "label"
    columns = map(table.column, (chosen, _PROBABILITY, _VERDICT))
    for row, label, probability, verdict in zip(table.rows, *columns, strict=True):
        with table.at(row):
            if not of_verdicts:
                answers.append(as_answer(label, allowed, gold))
            elif probability and verdict.casefold() != "not english":
                answers.append(likelier(probability))
            else:
                answers.append(Answer(as_answer(verdict, allowed, gold).label, is_verdict=True))
    return dict(zip(table.ids(), answers, strict=True))


def as_answer(text: str, allowed: Collection[str], gold: bool = False) -> Answer:
    """Only a prediction may be no answer."""
    is_verdict = "1" in allowed and text.casefold() in _VERDICTS
    label = _VERDICTS[text.casefold()] if is_verdict else text
    if gold or label != NO_ANSWER:
        label = _check_label(label or text, allowed)
    return Answer(label, is_verdict)


def likelier(nonsense_probability: str) -> Answer:
    number = as_number(nonsense_probability)
    if number is None or not 0 <= number <= 1:
        raise UserError(f"{nonsense_probability[:40]!r} is no probability from 0 to 1.")
    return Answer("1" if number > 0.5 else "0", is_verdict=True)


def _check_label(text: str, allowed: Collection[str]) -> str:
    # A spreadsheet or pandas may have saved 1 as 1.0.
    label = f"{number:.0f}" if (number := as_number(text)) in (0, 1) else text.upper()
    if label not in allowed:
        raise UserError(f"{text[:40]!r} is not one of {name_some(allowed)}.")
    return label
