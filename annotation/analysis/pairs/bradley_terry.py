"""The Bradley-Terry model: a system beats another with odds exp(its strength less the other's)."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from commonwhy.core.intervals import Floats, Interval, Places, Tally, rate_interval

_MOST_STEPS = 500


class Contests(NamedTuple):
    """One entry for two systems at a statement. The systems are numbered from 0, with no gap."""

    statement: Places
    first: Places
    second: Places
    score: Floats  # The first's: 1 for a win and a half for a tie, averaged over raters.


class Fit(NamedTuple):
    strengths: Floats  # They add up to 0.
    # Each system's chance to beat another that is picked at random, and its interval.
    chances: Floats
    intervals: list[Interval]
    # Whether ties had to be imagined, because some systems never lost to the rest.
    tempered: bool


def fit_contests(contests: Contests) -> Fit | None:
    """None where the systems fall into groups that never met, which can't be ranked."""
    systems = int(max(contests.first.max(), contests.second.max())) + 1
    wins = np.zeros((systems, systems))
    np.add.at(wins, (contests.first, contests.second), contests.score)
    np.add.at(wins, (contests.second, contests.first), 1 - contests.score)
    if connected_components(wins > 0, connection="weak")[0] > 1:
        return None
    # Such a system's likeliest strength is infinite. Firth's correction would give a pair about
    # 2 / systems of a tie, which with two systems is the usual half a win each.
    tempered = bool(connected_components(wins > 0, connection="strong")[0] > 1)
    met = wins + wins.T
    strengths = _likeliest(wins + tempered * (met > 0) / systems)
    chances, intervals = zip(*_chances(contests, strengths, met), strict=True)
    return Fit(strengths, np.array(chances), list(intervals), tempered)


def _likeliest(wins: Floats) -> Floats:
    """Newton's method. SciPy's general solvers stray or warn on very lopsided records."""
    met, strengths = wins + wins.T, np.zeros(len(wins))
    for _ in range(_MOST_STEPS):
        surplus = (wins - met * expit(strengths[:, None] - strengths)).sum(axis=1)
        # Adding 1 throughout keeps the strengths' sum at 0.
        step = np.linalg.solve(_information(strengths, met) + 1, surplus)
        if (reach := np.ptp(step)) < 1e-8:
            break
        # Shortened by this much, a step always raises a logistic likelihood.
        strengths = strengths + step * np.log1p(reach) / reach
    return strengths.round(6) + 0.0


def _information(strengths: Floats, met: Floats) -> Floats:
    chances = expit(strengths[:, None] - strengths)
    variances = met * chances * (1 - chances)
    information: Floats = np.diag(variances.sum(axis=1)) - variances
    return information


def _chances(contests: Contests, strengths: Floats, met: Floats) -> list[tuple[float, Interval]]:
    """Near the fit, a chance is a mean of one value a statement, and gets a mean's interval.

    Where every pair was judged at every statement, that value is the share of its pairs won.
    """
    systems = len(strengths)
    beats = expit(strengths[:, None] - strengths)
    opponents = (1 - np.eye(systems)) / (systems - 1)
    # By row, how far a win more for each system would move this system's chance.
    moves = _information(strengths, opponents) @ np.linalg.inv(_information(strengths, met) + 1)
    _, places = np.unique(contests.statement, return_inverse=True)
    surprises = contests.score - beats[contests.first, contests.second]
    statements, pairs = int(places.max()) + 1, np.triu(met > 0)
    found = []
    for chance, move in zip((beats * opponents).sum(axis=1), moves * statements, strict=True):
        leverage = move[:, None] - move
        values = chance + np.bincount(places, leverage[contests.first, contests.second] * surprises)
        # The values' scale ends where a statement goes against the system, or for it, in each pair.
        outcomes = np.stack([leverage * (1 - beats), leverage * -beats])[:, pairs]
        worst, span = chance + outcomes.min(axis=0).sum(), np.ptp(outcomes, axis=0).sum()
        # The further a chance is extrapolated, the more one such statement joins each end.
        weights = np.append(np.ones(statements), max(1 - 1 / span, 0))
        shares = (values - worst) / span
        ends = np.array(
            [rate_interval(Tally(np.append(shares, end) * weights, weights))[end] for end in (0, 1)]
        )
        value, low, high = np.clip([values.mean(), *(worst + span * ends)], 0, 1)
        found.append((round(float(value), 9), (float(low), float(high))))
    return found
