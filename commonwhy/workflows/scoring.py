"""Score predictions, from files or from lists, against gold answers."""

import math
import os
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any, Generic, TypeVar

from commonwhy.core.cells import listed_texts, without_point
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.stripping import without_thinking
from commonwhy.core.text import counted
from commonwhy.core.warnings import warn
from commonwhy.data.comve import OPTION_LABELS
from commonwhy.files import statements as files
from commonwhy.files.rows import TableSource
from commonwhy.files.verdicts import NO_ANSWER, Answer, as_answer, likelier, read_answers
from commonwhy.metrics.accuracy import accuracy
from commonwhy.metrics.measures import Measure, compare
from commonwhy.pipeline.results import Choice, Explanation, Reason
from commonwhy.pipeline.system import System

Value = TypeVar("Value")

_OF_VERDICTS = "the share of right verdicts; 1, or a probability over 0.5, is against common sense"


@dataclass(frozen=True)
class _ById(Generic[Value]):
    name: str
    values: Mapping[str, Value]

    def in_order_of(self, gold: "_ById[Any]", spare: Container[str] = ()) -> list[Value]:
        """An id that the gold answers lack is refused, unless it is `spare`."""
        files.require_ids(gold.values, self.values, self.name)
        others = (item for item in self.values if item not in gold.values)
        if unknown := [item for item in others if item not in spare]:
            raise UserError(f"{self.name} has ids that {gold.name} lacks: {name_some(unknown)}.")
        return [self.values[item] for item in gold.values]


# A file; values by id; or values in order, whose ids are then 1, 2, 3 and so on.
Source = str | os.PathLike[str] | TableSource | Mapping[Any, Any] | Sequence[Any]
_Given = Source | _ById[Any]


def each_system(predictions: TableSource) -> dict[str, _ById[Any]]:
    """A file's explanations, by the name of their system if it holds several."""
    return {
        system: _ById(predictions.name + (system and f" ({system})"), explanations)
        for system, explanations in files.read_systems_explanations(predictions).items()
    }


def score_predictions(
    subtask: str,
    predictions: _Given,
    gold: Source,
    statements: Source | None = None,
    against: Source | None = None,
    picker: System | None = None,
) -> dict[str, Any]:
    sides = {"predictions": predictions} | ({} if against is None else {"against": against})
    if subtask.lower() == "c":
        ours, *theirs = _measure_explanations(sides, gold, statements, picker)
    elif subtask.lower() not in ("a", "b"):
        raise UserError(f"There is no subtask {subtask!r}. Choose a, b or c.")
    elif picker:
        raise UserError("The picking score is for subtask c.")
    else:
        ours, *theirs = _measure_labels(
            sides, gold, tuple("01" if subtask.lower() == "a" else OPTION_LABELS)
        )
    scores: dict[str, Any] = {"items": len(next(iter(ours.values())).rows)}
    for name, measure in ours.items():
        scores[name], scores[f"{name}_interval"] = measure.value, measure.interval
        scores[f"{name}_settings"] = measure.settings
        other = theirs[0].get(name) if theirs and not name.startswith("copy_") else None
        if other and (measure.scored & other.scored).any():
            gap = compare(measure, other)
            scores[f"{name}_against"] = other.value
            scores[f"{name}_difference"], scores[f"{name}_p"] = gap.value, gap.p
            scores[f"{name}_difference_interval"] = gap.interval
    if "bleu" in ours and "meteor" not in ours:
        from commonwhy.metrics.meteor import NO_WORDNET

        scores |= {"meteor": None, "meteor_interval": None, "meteor_settings": NO_WORDNET}
    return scores


def _measure_labels(
    sides: Mapping[str, _Given], gold: Source, allowed: tuple[str, ...]
) -> list[dict[str, Measure]]:
    def read(name: str, source: _Given, is_gold: bool = False) -> _ById[Answer]:
        return _read(
            name,
            source,
            lambda path: read_answers(path, allowed, is_gold),
            lambda value: _answer(value, allowed, is_gold),
        )

    right, measured = read("gold", gold, is_gold=True), []
    for side in sides.items():
        given = read(*side)
        answers = given.in_order_of(right)
        if blank := [item for item, one in given.values.items() if one.label == NO_ANSWER]:
            warn(f"{given.name} has no answer for id {name_some(blank)}, which counts as wrong.")
        measure = accuracy(
            *([one.label for one in each] for each in (answers, right.values.values()))
        )
        if any(one.is_verdict for one in answers):
            measure = replace(measure, settings=_OF_VERDICTS)
        measured.append({"accuracy": measure})
    return measured


def _answer(value: object, allowed: tuple[str, ...], is_gold: bool) -> Answer:
    if isinstance(value, Choice) and value.index < len(allowed):
        return Answer(allowed[value.index])
    if "1" in allowed and not is_gold:
        value = value.nonsense_probability if isinstance(value, Explanation) else value
        if isinstance(value, Real) and 0 < float(value) < 1:
            return likelier(str(value))
        if isinstance(value, Real) and math.isnan(value):
            return Answer(NO_ANSWER, is_verdict=True)
    return as_answer("" if value is None else str(value), allowed, is_gold)


def _measure_explanations(
    sides: Mapping[str, _Given], gold: Source, statements: Source | None, picker: System | None
) -> list[dict[str, Measure]]:
    # NLTK takes a second to import.
    from commonwhy.metrics.explanations import measure_explanations

    all_gold = _read("gold", gold, files.read_references, _references)
    references = _with_references(all_gold)
    texts = None
    if statements is not None:
        found = _read("statements", statements, _statement_texts, str)
        texts = found.in_order_of(references, spare=found.values)
    elif picker:
        raise UserError("The picking score needs the statements too.")
    measured = []
    for name, source in sides.items():
        given = _read(name, source, files.read_explanations, _prediction)
        said, concepts = zip(*given.in_order_of(references, spare=all_gold.values), strict=True)
        written = _without_thinking(said, given.name)
        measures = measure_explanations(written, list(references.values.values()), texts, concepts)
        if picker and texts:
            rated = picker.rate(list(map(Reason, texts, written)))
            measures["picking"] = Measure.mean(
                rated, f"the mean picking score of {picker.spec.name}"
            )
        measured.append(measures)
    return measured


def _without_thinking(texts: Sequence[str], name: str) -> list[str]:
    answers = list(map(without_thinking, texts))
    if changed := sum(answer != text.strip() for answer, text in zip(answers, texts, strict=True)):
        warn(
            f"{name} has a model's thinking in {counted(changed, 'row')}. Only answers are scored."
        )
    return answers


def _with_references(gold: _ById[tuple[str, ...]]) -> _ById[tuple[str, ...]]:
    kept = {item: texts for item, texts in gold.values.items() if texts}
    if not kept:
        raise UserError(f"{gold.name} has no references.")
    if lacking := [item for item in gold.values if item not in kept]:
        warn(
            f"{gold.name} has no reference for id {name_some(lacking)}, "
            f"so the scores are of the other {len(kept):,}."
        )
    return _ById(gold.name, kept)


def _read(
    name: str,
    source: _Given,
    from_file: Callable[[TableSource], Mapping[str, Value]],
    from_value: Callable[[Any], Value],
) -> _ById[Value]:
    if isinstance(source, _ById):
        return source
    if isinstance(source, str | os.PathLike | TableSource):
        file = source if isinstance(source, TableSource) else Path(source)
        return _ById(file.name, from_file(file))
    if hasattr(source, "columns"):
        raise UserError(f"`{name}` is a whole table. Give one column, or a list of lists.")
    pairs = source.items() if isinstance(source, Mapping) else enumerate(source, start=1)
    if values := {_id(item): from_value(value) for item, value in pairs}:
        return _ById(f"`{name}`", values)
    raise UserError(f"`{name}` is empty.")


def _id(key: object) -> str:
    return without_point(str(key)) if isinstance(key, float) else str(key)


def _statement_texts(path: TableSource) -> dict[str, str]:
    return {statement.id: statement.text for statement in files.read_statements(path)}


def _references(value: object) -> tuple[str, ...]:
    texts = value if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    # pandas reads a saved list back as its printed text, and a missing one as a float.
    return tuple(one for text in texts if isinstance(text, str) for one in listed_texts(text))


def _prediction(value: object) -> tuple[str, tuple[str, ...]]:
    if isinstance(value, Explanation):
        return value.explanation or "", tuple(concept.text for concept in value.concepts or ())
    if isinstance(value, str):
        return value, ()
    raise UserError(f"A prediction must be text or an Explanation, not {value!r}.")
