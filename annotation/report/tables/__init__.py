"""The tables of a study, which its export writes as files and the Python API gives as they are."""

from collections.abc import Callable

import pandas as pd

from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.tables import (
    answers,
    cases,
    figures,
    material,
    models,
    scores,
    sides,
)
from commonwhy.annotation.report.tables.columns import marked_if_not_blind

Table = Callable[[Report], pd.DataFrame]

# These can start a blind study, which would keep the mark as a column of the user's.
_MATERIAL = (material.outputs, material.statements)


def _marked(table: Table) -> Table:
    if table in _MATERIAL:
        return table
    return lambda report: marked_if_not_blind(report.study, table(report))


# By the names of their files.
_ALWAYS: dict[str, Table] = {
    "summary": figures.summary,
    "summary_with_excluded": figures.summary_with_excluded,
    "differences": figures.differences,
    "scores": scores.scores,
    "agreement": lambda report: report.analysis.agreement,
    "annotators": answers.annotators,
    "judgments": answers.judgments,
    "cases": cases.every_case,
    "outputs": material.outputs,
    "statements": material.statements,
    "checks": answers.checks,
    "history": answers.history,
}
# These are written only where they have rows, and have the same columns in every study.
_OPTIONAL: dict[str, Table] = {
    "score_differences": scores.differences,
    "rank_agreement": scores.rank_agreement,
    "distributions": figures.distributions,
    "pairs": figures.pairs,
    "ranking": figures.ranking,
    "sides": sides.sides,
    "texts": answers.texts,
    "majority": figures.majority,
    "rulings": answers.rulings,
    "splits": figures.splits,
    "split_differences": figures.split_differences,
    "model_raters": models.raters,
    "model_summary": models.summary,
    "model_agreement": lambda report: report.models.agreement,
    "model_ratings": models.ratings,
}
ALWAYS = {name: _marked(table) for name, table in _ALWAYS.items()}
OPTIONAL = {name: _marked(table) for name, table in _OPTIONAL.items()}
