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

Table = Callable[[Report], pd.DataFrame]

# By the names of their files.
ALWAYS: dict[str, Table] = {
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
OPTIONAL: dict[str, Table] = {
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
