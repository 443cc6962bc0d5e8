"""Each output with its figures and scores, like Fang and Zhang's Table 8."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from commonwhy.annotation.analysis.frames import where
from commonwhy.annotation.analysis.models import ModelRaters
from commonwhy.annotation.analysis.people import Analysis
from commonwhy.annotation.analysis.questions import KEYS
from commonwhy.annotation.analysis.scores import LOWER_IS_BETTER, MEASURES, Scores
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.rubrics.scales import TIE, WON, Scale
from commonwhy.annotation.store.records import Study

# A criterion may have one of these names too.
_TAKEN = frozenset([*MEASURES, "concepts", "blind", "hits", "answers"])


class Column(NamedTuple):
    """A figure that outputs have."""

    whose: str
    label: str
    title: str  # Its label where `whose` does not stand above it.
    places: int  # The decimals that are worth showing.
    higher_is_better: bool = True


@dataclass(frozen=True)
class Cases:
    """It holds nothing about a rater, and can change process. Its frames are by output."""

    study: Study
    systems: list[str]
    references: Mapping[str, list[str]]  # By the statement's id.
    columns: Mapping[str, Column]
    # id, system, statement, concepts, explanation, then `columns`.
    outputs: pd.DataFrame
    # For those of `columns` that are preferences: each output's lead over each other system.
    pairs: Mapping[str, pd.DataFrame]
    # Whether an output is of a kind that is worth a look, under words for that kind.
    marks: pd.DataFrame
    # The included raters': output, criterion, about (a concept, or a pair's other system), value.
    answers: pd.DataFrame


class _Rated(NamedTuple):
    """What people or one model said on one criterion."""

    model: str | None
    criterion: str
    scale: Scale
    questions: pd.DataFrame  # A pair has a row for each of its outputs.

    @property
    def name(self) -> str:
        if self.model is not None:
            return f"{self.criterion} (model rater {self.model})"
        return f"{self.criterion} (people)" if self.criterion in _TAKEN else self.criterion

    @property
    def column(self) -> Column:
        whose = "People" if self.model is None else f"Model rater {self.model}"
        return Column(whose, self.criterion, self.name, places=2)

    @property
    def figures(self) -> "pd.Series[float]":
        means = self.questions.groupby("output")["value"].mean()
        return means / WON if self.scale.is_pair else means

    def leanings(self) -> "pd.Series[float]":
        """By question: above 0 on the good side of the scale's middle, and below on the bad."""
        return self.questions.set_index(KEYS)["value"] - (self.scale.low + self.scale.high) / 2


def cases_of(people: Analysis, models: ModelRaters, scores: Scores) -> Cases:
    snapshot, rated = people.snapshot, list(_rated(people, models))
    stored = snapshot.outputs.dropna(subset="system").sort_values(["statement", "system"])
    outputs = _texts(snapshot, stored).assign(**{one.name: one.figures for one in rated})
    outputs = outputs.join(scores.by_output)
    columns = {one.name: one.column for one in rated} | {
        name: Column("Automatic scores", label, label, 0, name not in LOWER_IS_BETTER)
        for name, label in MEASURES.items()
        if name in scores.by_output
    }
    marks = dict(_marks(snapshot.study.rubric, rated, stored))
    return Cases(
        snapshot.study,
        list(snapshot.system_names.values()),
        dict(snapshot.real_statements[["id", "references"]].itertuples(index=False)),
        columns,
        outputs,
        {one.name: _leads(one.questions, outputs) for one in rated if one.scale.is_pair},
        pd.DataFrame(marks, outputs.index).eq(True),
        _answers(snapshot, outputs),
    )


def _rated(people: Analysis, models: ModelRaters) -> Iterator[_Rated]:
    by_model = {
        model: where(models.questions, model_rater=model)
        for model in people.snapshot.model_raters["name"]
    }
    for model, questions in {None: people.questions, **by_model}.items():
        for name, judged in people.judged.items():
            if len(own := where(questions, criterion=name)):
                yield _Rated(model, name, judged.scale, _for_both_sides(own))


def _texts(snapshot: Snapshot, stored: pd.DataFrame) -> pd.DataFrame:
    fullest_item = stored["concepts_item"].fillna(stored["explanation_item"])
    return pd.DataFrame(
        {
            "id": stored["statement"].map(snapshot.statements["id"]),
            "system": stored["system"].map(snapshot.system_names),
            "statement": stored["statement"].map(snapshot.statements["text"]),
            "concepts": fullest_item.map(snapshot.items["concepts"]),
            "explanation": fullest_item.map(snapshot.items["explanation"]),
        }
    )


def _leads(questions: pd.DataFrame, outputs: pd.DataFrame) -> pd.DataFrame:
    against = questions.assign(against=questions["other_output"].map(outputs["system"]))
    return against.pivot(index="output", columns="against", values="value") - TIE


def _marks(
    rubric: Rubric, rated: list[_Rated], stored: pd.DataFrame
) -> Iterator[tuple[str, "pd.Series[bool]"]]:
    """Nobody disagrees with people whose mean is the scale's very middle."""
    by_people = {one.criterion: one for one in rated if one.model is None}
    if primary := by_people.get(name := rubric.primary.name):
        leaning = primary.leanings().groupby("output").mean().reindex(stored.index)
        has_good = (leaning > 0).groupby(stored["statement"]).transform("any")
        has_bad = (leaning <= 0).groupby(stored["statement"]).transform("any")
        yield f"{name}: some systems do well, some don't", has_good & has_bad
        yield f"{name}: every system does well", has_good & ~has_bad
        yield f"{name}: no system does well", has_bad & ~has_good
        convincing = stored["details"].dropna().map(lambda details: details.get("convincing"))
        if convincing.notna().any():
            opposed = leaning * convincing.map({True: 1, False: -1}) < 0
            yield f"{name}: the system's judge and people disagree", opposed
    for name, people in by_people.items():
        if people.questions["raters"].gt(1).any():
            yield f"{name}: raters differ", people.questions.groupby("output")["differ"].any()
        for one in rated:
            if one.model is not None and one.criterion == name:
                opposed = (one.leanings() * people.leanings() < 0).groupby("output").any()
                yield f"{name}: {one.model} and people disagree", opposed


def _answers(snapshot: Snapshot, outputs: pd.DataFrame) -> pd.DataFrame:
    given = _for_both_sides(where(snapshot.scored, excluded=False))
    answers = given[["output", "criterion"]].assign(
        about=given["other_output"].map(outputs["system"]).astype(object).fillna(given["concept"]),
        value=given["value"].where(given["value"].notna(), given["text"]),
    )
    return answers.astype({"criterion": "category", "about": "category"})


def _for_both_sides(rows: pd.DataFrame) -> pd.DataFrame:
    """Each pair's row again, as its other output sees it."""
    pairs = rows[rows["other_output"] > 0]
    mirrored = pairs.assign(
        output=pairs["other_output"], other_output=pairs["output"], value=WON - pairs["value"]
    )
    return pd.concat([rows, mirrored], ignore_index=True)
