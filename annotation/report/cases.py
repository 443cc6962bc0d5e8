"""A page of a study's cases, filtered and searched."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from commonwhy.annotation.analysis.cases import Cases
from commonwhy.annotation.analysis.frames import where
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.rubrics.scales import Value

CASES_A_PAGE = 10

# By statement: whether any output is `good`, whether any is `bad`, and whether raters `differ`.
FILTERS: dict[str, Callable[[pd.DataFrame], "pd.Series[bool] | bool"]] = {
    "All statements": lambda has: True,
    "Systems differ": lambda has: has["good"] & has["bad"],
    "Raters differ": lambda has: has["differ"],
    "Every explanation is good": lambda has: has["good"] & ~has["bad"],
    "No explanation is good": lambda has: has["bad"] & ~has["good"],
}


@dataclass(frozen=True)
class CasePage:
    rubric: Rubric
    # The statements, each with its `outputs`, which have their `answers` by criterion and subject.
    cases: list[dict[Any, Any]]
    page: int
    pages: int
    matching: int


def page_of_cases(cases: Cases, chosen: str, search: str, page: int) -> CasePage:
    statements, outputs, scale = cases.statements, cases.outputs, cases.rubric.primary.scale
    values, middle, search = outputs["value"], (scale.low + scale.high) / 2, search.strip()
    verdicts = {"good": values > middle, "bad": values <= middle, "differ": outputs["differ"].eq(1)}
    has = pd.DataFrame(verdicts).groupby(outputs["statement"]).any()
    in_text = statements["text"].str.casefold().str.contains(search.casefold(), regex=False)
    matching = statements[(in_text | (statements["id"] == search)) & FILTERS[chosen](has)]
    pages = max(math.ceil(len(matching) / CASES_A_PAGE), 1)
    page = min(max(page, 1), pages)
    shown = matching.iloc[(page - 1) * CASES_A_PAGE : page * CASES_A_PAGE]
    found = [
        {**statement, "outputs": _outputs(cases, number)}
        for number, statement in shown.to_dict("index").items()
    ]
    return CasePage(cases.rubric, found, page, pages, len(matching))


def _outputs(cases: Cases, statement: object) -> list[dict[Any, Any]]:
    outputs = where(cases.outputs, statement=statement)
    answers: dict[object, dict[tuple[str, str], list[Value]]] = defaultdict(dict)
    given = cases.answers[cases.answers["output"].isin(outputs.index)]
    for output, criterion, about, value in given.itertuples(index=False):
        answers[output].setdefault((criterion, about), []).append(value)
    return [{**one, "answers": answers[n]} for n, one in outputs.to_dict("index").items()]
