"""Statements with every system's output and its judgments, like Fang and Zhang's Table 8."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from commonwhy.annotation.rubrics.rubric import Question, Rubric
from commonwhy.annotation.rubrics.scales import TIE, Value, for_the_other
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.schema import (
    annotators,
    items,
    judgments,
    outputs,
    statements,
    systems,
)
from commonwhy.annotation.store.studies import find_study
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
        study = find_study(connection, name)
        verdicts = _verdicts(connection, study)
        query = select(statements).filter_by(study=study.id).where(statements.c.id.is_not(None))
        matching = [
            row
            for row in connection.execute(query.order_by(statements.c.number))
            if FILTERS[chosen](verdicts.get(row.number, Verdicts([], False)))
            and (search.strip().casefold() in row.text.casefold() or search.strip() == row.id)
        ]
        pages = max(math.ceil(len(matching) / CASES_A_PAGE), 1)
        page = min(max(page, 1), pages)
        cases = [
            Case(row.id, row.text, row.references, _outputs(connection, study.id, row.number))
            for row in matching[(page - 1) * CASES_A_PAGE : page * CASES_A_PAGE]
        ]
        return CasePage(study.rubric, cases, page, pages, len(matching))


def _included(study: int, *columns: Any) -> Any:
    return (
        select(*columns)
        .select_from(outputs.join(judgments).join(annotators))
        .where(outputs.c.study == study, annotators.c.exclusion_reason.is_(None))
    )


def _verdicts(connection: Connection, study: Study) -> dict[int, Verdicts]:
    primary, value = study.rubric.primary, judgments.c.value
    asked = (outputs.c.statement, judgments.c.output, judgments.c.other_output)
    query = _included(study.id, *asked, func.avg(value), func.min(value) < func.max(value))
    query = query.where(judgments.c.criterion == primary.name).group_by(*asked)
    middle = (primary.scale.low + primary.scale.high) / 2
    means: dict[int, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    disputed = set()
    for statement, output, other, mean, raters_differ in connection.execute(query):
        means[statement][output].append(float(mean))
        if other:
            means[statement][other].append(2 * TIE - float(mean))
        if raters_differ:
            disputed.add(statement)
    return {
        statement: Verdicts([fmean(its) > middle for its in found.values()], statement in disputed)
        for statement, found in means.items()
    }


def _outputs(connection: Connection, study: int, statement: int) -> list[JudgedOutput]:
    fullest_item = func.coalesce(outputs.c.concepts_item, outputs.c.explanation_item)
    rows = connection.execute(
        select(outputs.c.number, systems.c.name, items.c.explanation, items.c.concepts)
        .select_from(outputs.join(systems))
        .join(items, (items.c.study == study) & (items.c.number == fullest_item))
        .where(outputs.c.study == study, outputs.c.statement == statement)
        .order_by(systems.c.number)
    ).all()
    names = {row.number: row.name for row in rows}
    answers: dict[int, dict[Question, list[Value]]] = {row.number: {} for row in rows}
    given = _included(study, judgments).where(outputs.c.statement == statement)
    for row in connection.execute(given.order_by(*judgments.primary_key)):
        about = names.get(row.other_output, row.concept)
        own = answers[row.output].setdefault(Question(row.criterion, about), [])
        own.append(row.text if row.value is None else row.value)
        if row.other_output:
            mirrored = Question(row.criterion, names[row.output])
            answers[row.other_output].setdefault(mirrored, []).append(for_the_other(row.value))
    return [
        JudgedOutput(name, text, concepts, answers[output]) for output, name, text, concepts in rows
    ]
