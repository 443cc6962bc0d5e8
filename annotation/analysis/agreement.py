"""How far raters agree."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commonwhy.annotation.analysis.questions import ASKED
from commonwhy.annotation.rubrics.scales import Scale
from commonwhy.core.intervals import Floats

Counts = NDArray[np.int64]  # A row a question, and a column for each answer, from the lowest up.


class Agreement(NamedTuple):
    """None reads "undefined"."""

    shared: int  # Questions with two raters or more.
    alpha: float | None
    ac1: float | None
    raw: float | None


def once_each(answers: pd.DataFrame) -> pd.DataFrame:
    """What two systems both wrote was asked once, and counts once."""
    return answers.drop_duplicates([*ASKED, "annotator"])


def agreement_of(answers: pd.DataFrame, scale: Scale) -> Agreement:
    questions, values = answers.groupby(["item", "concept"]), scale.values
    counts = np.zeros((questions.ngroups, len(values)), np.int64)
    np.add.at(counts, (questions.ngroup().to_numpy(), _places(answers["value"], values)), 1)
    return agreement_from_counts(counts, scale.is_pair)


def agreement_between(ours: "pd.Series[int]", theirs: "pd.Series[int]", scale: Scale) -> Agreement:
    """Each entry is a question with two raters."""
    values = scale.values
    one_vote = np.eye(len(values), dtype=np.int64)
    return agreement_from_counts(
        one_vote[_places(ours, values)] + one_vote[_places(theirs, values)], scale.is_pair
    )


def agreement_from_counts(counts: Counts, of_pairs: bool = False) -> Agreement:
    """A pair's order is arbitrary, so by chance a win is as likely as a loss."""
    shared = counts[counts.sum(axis=1) > 1]
    if not len(shared):
        return Agreement(0, None, None, None)
    raters = shared.sum(axis=1)
    raw = float(np.mean((shared * (shared - 1)).sum(axis=1) / (raters * (raters - 1))))
    totals = shared.sum(axis=0).astype(float)
    # For AC1, questions with one rater count toward how common each answer is.
    shares = (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)
    if of_pairs:
        totals, shares = (totals + totals[::-1]) / 2, (shares + shares[::-1]) / 2
    # With one answer throughout, alpha is 0 over 0.
    alpha = _krippendorffs_alpha(shared, totals) if np.count_nonzero(totals) > 1 else None
    return Agreement(len(shared), alpha, _gwets_ac1(shares, raw), raw)


def _places(answers: "pd.Series[int]", values: range) -> Counts:
    return np.asarray(answers - values.start, np.int64)


def _krippendorffs_alpha(counts: Counts, totals: Floats) -> float:
    """With the ordinal distance, which for two answers is the same as any other."""
    midranks = totals.cumsum() - totals / 2
    distances = (midranks[:, None] - midranks) ** 2
    coincidences = counts.T @ (counts / (counts.sum(axis=1, keepdims=True) - 1))
    by_chance = np.outer(totals, totals) / (totals.sum() - 1)
    return float(1 - (coincidences * distances).sum() / (by_chance * distances).sum())


def _gwets_ac1(shares: Floats, raw: float) -> float:
    """Gwet (2008), from the share of each answer."""
    chance = (shares * (1 - shares)).sum() / (len(shares) - 1)
    return float((raw - chance) / (1 - chance))


def agreement_with_the_rest(answers: pd.DataFrame) -> "pd.Series[float]":
    """By annotator: the share of included raters' answers to their questions that match theirs."""
    counts = (~answers["excluded"]).astype(int)
    question = answers.groupby(ASKED).ngroup()
    others = counts.groupby(question).transform("sum") - counts
    matching = counts.groupby([question, answers["value"]]).transform("sum") - counts
    compared = others.groupby(answers["annotator"]).sum()
    return (matching.groupby(answers["annotator"]).sum() / compared.where(compared > 0)).dropna()
