"""Statements with every system's output and its judgments, like Fang and Zhang's Table 8."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import pandas as pd

from commonwhy.annotation.analysis.snapshot import Snapshot, take_snapshot
from commonwhy.annotation.rubrics.rubric import Question, Rubric
from commonwhy.annotation.rubrics.scales import TIE, Value, for_the_other
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.studies.pending import reading_study

CASES_A_PAGE = 10


class Verdicts(NamedTuple):
    """A statement's answers to the rubric's primary criterion."""

    good: list[bool]  # For each judged output, whether its mean is above the scale's middle.
    raters_differ: bool


FILTERS: dict[str, Callable[[Verdicts], bool]] = {
    "All statements": lambda found: True,
    "Systems differ": lambda found: len(set(found.good)) > 1,
    "Raters differ": lambda found: found.raters_differ,
    "Every explanation is good": lambda found: set(found.good) == {True},
    "No explanation is good": lambda found: set(found.good) == {False},
}


@dataclass(frozen=True)
class JudgedOutput:
    system: str
    explanation: str
    concepts: Sequence[str]
    # The included raters'. A pair has the other system's name in place of a concept.
    answers: Mapping[Question, Sequence[Value]]


@dataclass(frozen=True)
class Case:
    id: str
    statement: str
    references: Sequence[str]
    outputs: Sequence[JudgedOutput]


@dataclass(frozen=True)
class CasePage:
    rubric: Rubric
    cases: Sequence[Case]
    page: int
    pages: int
    matching: int


def find_cases(database: Database, name: str, chosen: str, search: str, page: int) -> CasePage:
    with reading_study(database, name) as connection:
        snapshot = take_snapshot(connection, name)
    answers = snapshot.scored[~snapshot.scored["excluded"]]
    verdicts, statements = _verdicts(answers, snapshot.study.rubric), snapshot.real_statements
    matching = [
        row
        for row in statements.reset_index().to_dict("records")
        if FILTERS[chosen](verdicts.get(row["number"], Verdicts([], False)))
        and (search.strip().casefold() in row["text"].casefold() or search.strip() == row["id"])
    ]
    pages = max(math.ceil(len(matching) / CASES_A_PAGE), 1)
    page = min(max(page, 1), pages)
    cases = [
        Case(row["id"], row["text"], row["references"], _outputs(snapshot, answers, row["number"]))
        for row in matching[(page - 1) * CASES_A_PAGE : page * CASES_A_PAGE]
    ]
    return CasePage(snapshot.study.rubric, cases, page, pages, len(matching))


def _verdicts(answers: pd.DataFrame, rubric: Rubric) -> dict[int, Verdicts]:
    primary = rubric.primary
    given = answers[answers["criterion"] == primary.name].astype({"value": float})
    asked = given.groupby(["statement", "output", "other_output"])["value"]
    middle = (primary.scale.low + primary.scale.high) / 2
    means: dict[int, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    disputed = set()
    figures = asked.agg(["mean", "nunique"]).reset_index()
    for statement, output, other, mean, values in figures.itertuples(index=False):
        means[statement][output].append(mean)
        if other:
            means[statement][other].append(2 * TIE - mean)
        if values > 1:
            disputed.add(statement)
    return {
        statement: Verdicts([fmean(its) > middle for its in found.values()], statement in disputed)
        for statement, found in means.items()
    }


def _outputs(snapshot: Snapshot, answers: pd.DataFrame, statement: int) -> list[JudgedOutput]:
    outputs = snapshot.outputs[snapshot.outputs["statement"] == statement]
    names = outputs["system"].map(snapshot.system_names).to_dict()
    given: dict[Any, dict[Question, list[Value]]] = {output: {} for output in names}
    for row in answers[answers["statement"] == statement].to_dict("records"):
        output, other, value = row["output"], row["other_output"], row["value"]
        question = Question(row["criterion"], names.get(other, row["concept"]))
        given[output].setdefault(question, []).append(row["text"] if value is None else value)
        if other:
            mirrored = Question(row["criterion"], names[output])
            given[other].setdefault(mirrored, []).append(for_the_other(value))
    items = snapshot.items.loc[outputs["concepts_item"].fillna(outputs["explanation_item"])]
    texts = zip(names, items["explanation"], items["concepts"], strict=True)
    return [JudgedOutput(names[one], text, concepts, given[one]) for one, text, concepts in texts]
