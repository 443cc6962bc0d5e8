"""The bound of commonwhy.core.intervals for many studies at once, a row for each.

An interval holds a value unless one of two tail chances is below 2.5%, so its ends need not be
searched for. `Tails.check` ties these chances to the ends that commonwhy itself finds.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from commonwhy.core.intervals import ALPHA, Tally


class Tails(NamedTuple):
    """For each end, the statements' pulls and sizes, with the imagined statement last."""

    estimate: np.ndarray
    lower: tuple[np.ndarray, np.ndarray]
    upper: tuple[np.ndarray, np.ndarray]

    def coverage(self, truth):
        return float(np.mean(np.minimum(*self._chances(truth, truth)) >= ALPHA / 2))

    def check(self, intervals, least=0):
        """These are commonwhy's, for the first studies. An end at a limit was cut off there."""
        lows, highs = np.transpose(intervals)
        chances = self._chances(lows, highs, slice(len(lows)))
        for found, is_free in zip(chances, (lows > least + 1e-6, highs < 1 - 1e-6), strict=True):
            assert np.allclose(found[is_free], ALPHA / 2, atol=1e-4)

    def _chances(self, low, high, rows=slice(None)):
        def excess(limit, pulls, sizes):
            return pulls[rows] + sizes[rows] * (self.estimate[rows] - limit)[:, None]

        return _at_most_0(excess(low, *self.lower)), _at_most_0(-excess(high, *self.upper))


def rows_of(tallies, count):
    return [Tally(tallies.yes[row], tallies.asked[row]) for row in range(count)]


def rate_tails(tallies):
    return Tails(_rates(tallies), _pulls(tallies, 0), _pulls(tallies, 1))


def difference_tails(first, second):
    def end(imagined):
        ours, our_sizes = _pulls(first, imagined)
        theirs, their_sizes = _pulls(second, 1 - imagined)
        return ours - theirs, (our_sizes + their_sizes) / 2

    return Tails(_rates(first) - _rates(second), end(0), end(1))


def assisted_tails(known, guessed_there, guessed):
    truths = np.hstack([_pulls(known, 0)[0], _pulls(known, 1)[0][:, -1:]])
    guesses = np.hstack([_pulls(guessed_there, 1)[0], _pulls(guessed_there, 0)[0][:, -1:]])
    trust = ((truths * guesses).sum(axis=1) / (guesses**2).sum(axis=1)).clip(0, 1)[:, None]

    def end(imagined):
        pulls, sizes = _pulls(known, imagined)
        everywhere, all_sizes = _pulls(guessed, 1 - imagined)
        shift = everywhere - _pulls(guessed_there, 1 - imagined)[0]
        return pulls + trust * shift, (sizes + trust * all_sizes) / (1 + trust)

    estimate = _rates(known) + trust[:, 0] * (_rates(guessed) - _rates(guessed_there))
    return Tails(estimate, end(0), end(1))


def _rates(tallies):
    return tallies.yes.sum(axis=1) / tallies.asked.sum(axis=1)


def _pulls(tallies, imagined_rate):
    total = tallies.asked.sum(axis=1, keepdims=True)
    imagined = (tallies.asked**2).sum(axis=1, keepdims=True) / total
    yes = np.hstack([tallies.yes, imagined_rate * imagined])
    asked = np.hstack([tallies.asked, imagined])
    return (yes - _rates(tallies)[:, None] * asked) / total, asked / total


def _at_most_0(terms):
    """The chance that the terms' sum is, with exponential weights and each sign's sum a gamma."""
    below, above = (side.clip(0) + 1e-100 for side in (-terms, terms))
    (low_mean, low_variance), (high_mean, high_variance) = (
        (side.sum(axis=1), (side**2).sum(axis=1)) for side in (below, above)
    )
    low_scale, high_scale = low_variance / low_mean, high_variance / high_mean
    share = low_scale / (low_scale + high_scale)
    return betainc(high_mean / high_scale, low_mean / low_scale, share)
