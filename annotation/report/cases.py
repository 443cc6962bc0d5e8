"""Filter, sort and page a study's cases."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel

from commonwhy.annotation.analysis.cases import Cases
from commonwhy.annotation.rubrics.scales import Value
from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.metrics.concepts import concept_precision

CASES_A_PAGE = 40


class CaseQuery(BaseModel, frozen=True):
    """An empty field asks for nothing."""

    search: str = ""
    show: str = ""  # A column of the cases' `marks`.
    system: str = ""
    beat: str = ""  # The system that it beat,
    on: str = ""  # on this column of figures.
    hit: Literal["", "yes", "no"] = ""  # Whether one of its concepts is in a reference.
    used: Literal["", "yes", "no"] = ""  # Whether its explanation uses one of them.
    sort: str = ""
    ascending: bool = False
    page: int = 1


@dataclass(frozen=True)
class CasePage:
    # The rows of `outputs`, each with its `references`, the concepts that are `hits`, and its
    # `answers` by criterion and subject.
    rows: list[dict[Any, Any]]
    page: int
    pages: int
    outputs: int  # These two count all pages.
    statements: int


def matching_cases(cases: Cases, query: CaseQuery) -> pd.DataFrame:
    """With `beat`, the beaten system's output follows those that beat it."""
    outputs = cases.outputs
    rows = outputs[_matches(cases, query)]
    if query.sort:
        order = _column(rows, query.sort).sort_values(ascending=query.ascending, kind="stable")
        rows = rows.loc[order.index]
    if not query.beat:
        return rows
    beaten = outputs[(outputs["system"] == query.beat) & outputs["id"].isin(rows["id"])]
    statements = pd.Index(rows["id"].unique())
    return pd.concat([rows, beaten]).sort_values("id", key=statements.get_indexer, kind="stable")


def page_of_cases(cases: Cases, query: CaseQuery) -> CasePage:
    matching = matching_cases(cases, query)
    pages = max(math.ceil(len(matching) / CASES_A_PAGE), 1)
    page = min(max(query.page, 1), pages)
    shown = matching.iloc[(page - 1) * CASES_A_PAGE : page * CASES_A_PAGE]
    answers: dict[object, dict[tuple[str, str], list[Value]]] = {one: {} for one in shown.index}
    given = cases.answers[cases.answers["output"].isin(shown.index)]
    for output, criterion, about, value in given.itertuples(index=False):
        answers[output].setdefault((criterion, about), []).append(value)
    rows = []
    for output, row in shown.astype(object).where(shown.notna(), None).to_dict("index").items():
        statement = Statement(row["id"], row["statement"], tuple(cases.references[row["id"]]))
        hits = [concept for concept in row["concepts"] if _is_a_hit(concept, statement)]
        rows.append(
            {**row, "references": statement.references, "hits": hits, "answers": answers[output]}
        )
    return CasePage(rows, page, pages, len(matching), matching["id"].nunique())


def _is_a_hit(concept: str, statement: Statement) -> bool:
    return bool(statement.references and concept_precision([[concept]], [statement]).rows[0])


def _matches(cases: Cases, query: CaseQuery) -> "pd.Series[bool]":
    outputs = cases.outputs
    kept = pd.Series(True, outputs.index)
    if search := query.search.strip():
        concepts = outputs["concepts"].map("\n".join)
        texts = outputs["statement"] + "\n" + outputs["explanation"] + "\n" + concepts
        found = texts.str.casefold().str.contains(search.casefold(), regex=False)
        kept &= found | (outputs["id"] == search)
    if query.show:
        kept &= _column(cases.marks, query.show)
    if query.system:
        kept &= outputs["system"] == query.system
    if query.beat:
        kept &= _lead(cases, query.beat, query.on) > 0
    for wanted, score in ((query.hit, "concept_precision"), (query.used, "concept_use")):
        if wanted:
            shares = _column(outputs, score)
            kept &= shares > 0 if wanted == "yes" else shares == 0
    return kept


def _lead(cases: Cases, beaten: str, name: str) -> "pd.Series[float]":
    """How far each output is ahead of what that system wrote for the same statement."""
    outputs = cases.outputs
    if name not in cases.columns:
        raise _no_such(name)
    if name in cases.pairs:
        return cases.pairs[name].reindex(index=outputs.index, columns=[beaten])[beaten]
    theirs = outputs[outputs["system"] == beaten].set_index("id")[name]
    lead = outputs[name] - outputs["id"].map(theirs)
    return lead if cases.columns[name].higher_is_better else -lead


def _column(table: pd.DataFrame, name: str) -> "pd.Series[Any]":
    if name not in table:
        raise _no_such(name)
    return table[name]


def _no_such(name: str) -> UserError:
    return UserError(f"This study's cases have no “{name[:80]}”.")
