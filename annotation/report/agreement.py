"""How far raters agree."""

import numpy as np
import pandas as pd
from agreement.metrics import gwets_gamma, krippendorffs_alpha, observed_agreement
from numpy.typing import NDArray

from commonwhy.annotation.report.figures import Agreement

_QUESTION = ["item", "criterion", "concept"]


def once_each(answers: pd.DataFrame) -> pd.DataFrame:
    """What two systems both wrote was asked once, and counts once."""
    return answers.drop_duplicates([*_QUESTION, "annotator"])


def agreement_of(answers: pd.DataFrame) -> Agreement:
    votes = answers.groupby(_QUESTION)["value"].agg(["sum", "size"])
    return agreement_from_counts(np.column_stack([votes["size"] - votes["sum"], votes["sum"]]))


def agreement_from_counts(counts: NDArray[np.int64]) -> Agreement:
    """`counts` has a row a question and a column an answer."""
    shared = counts[counts.sum(axis=1) > 1]
    if not len(shared):
        return Agreement(0, None, None, None)
    raw = float(observed_agreement(shared))
    if np.count_nonzero(shared.sum(axis=0)) < 2:
        # With one answer throughout, there is no telling agreement from habit.
        return Agreement(len(shared), None, None, raw)
    return Agreement(
        len(shared), float(krippendorffs_alpha(shared)), float(gwets_gamma(counts)), raw
    )


def agreement_with_the_rest(answers: pd.DataFrame) -> "pd.Series[float]":
    """By annotator: the share of included raters' answers to their questions that match theirs."""
    counts = ~answers["excluded"]
    votes = answers.assign(yes=answers["value"] * counts, rated=counts.astype(int))
    totals = votes.groupby(_QUESTION)[["yes", "rated"]].transform("sum")
    others, others_yes = totals["rated"] - votes["rated"], totals["yes"] - votes["yes"]
    matching = others_yes.where(answers["value"] == 1, others - others_yes)
    compared = others.groupby(answers["annotator"]).sum()
    return (matching.groupby(answers["annotator"]).sum() / compared.where(compared > 0)).dropna()
