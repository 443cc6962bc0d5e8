"""Table 7: each system's share of yes for each criterion."""

import pandas as pd

from commonwhy.annotation.records import CORRECT, REASONABLE
from commonwhy.annotation.report.figures import Rate
from commonwhy.core.intervals import rate_interval


def average_raters(answers: pd.DataFrame) -> pd.DataFrame:
    """One row an explanation or concept and criterion, so that each weighs the same."""
    keys = ["system", "criterion", "statement", "concept"]
    return answers.groupby(keys)[["value"]].mean().reset_index()


def by_statement(averaged: pd.DataFrame) -> pd.DataFrame:
    return averaged.groupby("statement").agg(yes=("value", "sum"), asked=("value", "size"))


def rate_of(averaged: pd.DataFrame, seed: int) -> Rate | None:
    if averaged.empty:
        return None
    totals = by_statement(averaged)
    yes, asked = totals["yes"].to_numpy(float), totals["asked"].to_numpy(float)
    return Rate(
        round(float(yes.sum()), 9), len(averaged), len(totals), *rate_interval(yes, asked, seed)
    )


def reasonable_by_correctness(averaged: pd.DataFrame, seed: int) -> tuple[Rate | None, Rate | None]:
    """One system's Reasonable rate with and without a concept that most raters call Correct."""
    correct = averaged[averaged["criterion"] == CORRECT].groupby("statement")["value"].max() > 0.5
    reasonable = averaged[averaged["criterion"] == REASONABLE]
    with_one, without = (
        rate_of(reasonable[reasonable["statement"].isin(correct.index[chosen])], seed)
        for chosen in (correct, ~correct)
    )
    return with_one, without
