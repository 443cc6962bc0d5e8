"""What only a pair criterion has: each two systems' record, and a ranking."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.figures import figure_of
from commonwhy.annotation.analysis.judged import Judged
from commonwhy.annotation.analysis.pairs.bradley_terry import Contests, fit_contests
from commonwhy.annotation.analysis.questions import NO_ITEM
from commonwhy.core.intervals import Tally


class Record(NamedTuple):
    """The first system's pairs against the second. Raters who differ make a count a fraction."""

    first: str
    second: str
    wins: float
    ties: float
    losses: float
    identical: int  # The ties that nobody was asked about, because both read the same.


class Standing(NamedTuple):
    rank: int  # Equal strengths share one.
    system: str
    strength: float  # In log-odds. The strengths add up to 0.
    # The model's chance that it is preferred to another of the systems, picked at random.
    chance: float
    low: float
    high: float
    tempered: bool  # Whether ties were imagined, because some systems never lost to the rest.


def meetings(judged: Judged) -> Iterator[tuple[tuple[str, str], Tally, pd.DataFrame]]:
    """For each two systems: their names, the first's tally, and their pairs."""
    for _, rows in judged.questions.groupby(["system", "other_system"]):
        first, second = (judged.systems[int(rows[s].iloc[0])] for s in ("system", "other_system"))
        yield (first, second), Tally.of(judged.shares(rows["value"])), rows


def head_to_head(judged: Judged) -> Iterator[tuple[object, ...]]:
    """Each `Record`, and the first's share won as a `Figure`."""
    for systems, tally, rows in meetings(judged):
        if won := figure_of(tally):
            ties, identical = float(rows["tied"].sum()), int((rows["item"] == NO_ITEM).sum())
            wins = won.total - ties / 2
            wins, ties, losses = (abs(round(n, 6)) for n in (wins, ties, won.n - wins - ties))
            yield *Record(*systems, wins, ties, losses, identical), *won


def ranking(judged: Judged) -> list[Standing]:
    """By Bradley and Terry, strongest first. It is empty if groups of systems never met."""
    pairs = judged.questions
    sides = pairs[["system", "other_system"]].to_numpy(int)
    numbers = np.unique(sides)
    first, second = numbers.searchsorted(sides).T
    scores = judged.shares(pairs["value"])
    contests = Contests(pairs["statement"].to_numpy(int), first, second, scores)
    if pairs.empty or (fit := fit_contests(contests)) is None:
        return []
    ranks = 1 + (fit.strengths > fit.strengths[:, None] + 1e-5).sum(axis=1)
    standings = []
    for at in np.argsort(ranks, kind="stable"):
        system, (low, high) = judged.systems[numbers[at]], fit.intervals[at]
        strength, chance = fit.strengths[at], fit.chances[at]
        standings.append(Standing(ranks[at], system, strength, chance, low, high, fit.tempered))
    return standings
