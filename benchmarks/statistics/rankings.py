"""Each system's chance to be preferred, in a Bradley-Terry ranking of four."""

from itertools import combinations

import numpy as np
from scipy.special import expit

from commonwhy.annotation.analysis.pairs.bradley_terry import Contests, fit_contests

_PAIRS = np.array(list(combinations(range(4), 2)))
# Which pairs are judged, from random numbers with a row a statement and a column a pair.
SCHEDULES = {
    "Every pair": lambda draws: draws >= 0,
    "One pair a statement, at random": lambda draws: draws == draws.max(axis=1, keepdims=True),
    "Each against one baseline": lambda draws: (draws >= 0) & (_PAIRS[:, 0] == 0),
}
STRENGTHS = ((0, 0, 0, 0), (-1.5, -0.5, 0.5, 1.5), (0, 0, 0.5, 5), (-3, 0, 0, 1))


def simulate(schedule, statements, strengths, trials, generator):
    """The coverage of the system that is covered least."""
    truths = (expit(np.subtract.outer(strengths, strengths)).sum(axis=1) - 0.5) / 3
    first, second = _PAIRS.T
    covered = []
    for _ in range(trials):
        # With Gumbel noise on each output, wins follow the model and go together in a statement.
        quality = strengths + generator.gumbel(size=(statements, 4))
        gaps = quality[:, first] - quality[:, second]
        chances = expit(np.subtract.outer(strengths, strengths))[first, second]
        # A third of the upsets become ties, and so do as many of the wins, which keeps the mean.
        won = gaps > 0
        tie_chance = np.minimum(chances, 1 - chances) / np.where(won, chances, 1 - chances) / 3
        scores = np.where(generator.random(gaps.shape) < tie_chance, 0.5, won)
        rows, pairs = np.nonzero(schedule(generator.random(gaps.shape)))
        fit = fit_contests(Contests(rows, first[pairs], second[pairs], scores[rows, pairs]))
        # A study in which some system met no other shows no interval for it.
        if fit and len(fit.intervals) == 4:
            lows, highs = np.transpose(fit.intervals)
            covered.append((lows <= truths) & (truths <= highs))
    return np.mean(covered, axis=0).min()
