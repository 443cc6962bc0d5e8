"""95% intervals for a share of yes or a mean on a scale, both as a rate from 0 to 1.

Each is Korn and Graubard's (1998): the Clopper-Pearson interval at the effective sample size,
which is the number of single yes-or-no answers that would be as precise. With one yes or no an
item it is Clopper and Pearson's own, and on a scale it is close to Student's t interval.

Items lie along an array's last axis. Any axes before it hold separate studies.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri, stdtrit

ALPHA = 0.05
# The weight of a pseudo-item at each end of the scale. They keep a sample that never varied, such
# as one at the ceiling, from passing for certain.
_AT_EACH_END = 0.1

Floats = NDArray[np.float64]
Places = NDArray[np.intp]
PerStudy: TypeAlias = Any  # A float, or for many studies an array of them.
Interval = tuple[PerStudy, PerStudy]


class Tally(NamedTuple):
    """One entry an independent item, such as a statement with all its concepts."""

    yes: Floats  # From 0 to `asked`. It may be a fraction, such as a mean over raters.
    asked: Floats

    @classmethod
    def of(cls, values: Floats) -> "Tally":
        """From one value an item."""
        return cls(values, np.ones_like(values))

    @property
    def rate(self) -> PerStudy:
        return plain(self.yes.sum(axis=-1) / self.asked.sum(axis=-1))

    @property
    def items(self) -> PerStudy:
        """Kish's effective number of them, which is lower where their sizes differ."""
        return self.asked.sum(axis=-1) ** 2 / sum_of_squares(self.asked)

    @property
    def influence(self) -> Floats:
        """How far each item moves the rate. The squares add up to the rate's variance."""
        total = self.asked.sum(axis=-1, keepdims=True)
        moves: Floats = (self.yes - np.expand_dims(self.rate, -1) * self.asked) / total
        return moves


class Assisted(NamedTuple):
    value: PerStudy
    interval: Interval
    trust: PerStudy  # From 0, where the model is ignored, to 1.


def rate_interval(tally: Tally) -> Interval:
    return _clopper_pearson(tally.rate, _effective_size(tally), tally.items)


def assisted_rate(known: Tally, guessed_there: Tally, guessed: Tally, step: float = 1) -> Assisted:
    """The prediction-powered rate of Angelopoulos et al. (2023), with the tuning of PPI++.

    `guessed` has a model's answers to every question, `known` the true answers to a random part
    of them, and `guessed_there` the model's answers to that part. The known rate is moved by how
    far the model finds the part unlike the whole, so a model's bias cancels.

    Half a pseudo-item that the model misses by `step` keeps a few lucky guesses from earning trust.
    """
    truths, guesses = known.influence, guessed_there.influence
    missed = (step / known.items) ** 2 / 2
    # The slope of the truth on the guesses makes the estimate vary least.
    slope = (truths * guesses).sum(axis=-1) / (sum_of_squares(guesses) + missed)
    trust = np.clip(slope, 0, 1).round(6) + 0.0
    value = np.clip(known.rate + trust * (guessed.rate - guessed_there.rate), 0, 1)
    influence = truths + np.expand_dims(trust, -1) * (guessed.influence - guesses)
    alone, assisted = sum_of_squares(truths), sum_of_squares(influence) + trust**2 * missed
    size = _effective_size(known) * np.where(trust > 0, alone / np.maximum(assisted, 1e-30), 1)
    return Assisted(plain(value), _clopper_pearson(value, size, known.items), plain(trust))


def _effective_size(tally: Tally) -> PerStudy:
    rate, items, variance = tally.rate, tally.items, sum_of_squares(tally.influence)
    padded_items = items + 2 * _AT_EACH_END
    padded_rate = (items * rate + _AT_EACH_END) / padded_items
    padded_square = (items * (items * variance + rate**2) + _AT_EACH_END) / padded_items
    return items * padded_rate * (1 - padded_rate) / (padded_square - padded_rate**2)


def _clopper_pearson(rate: PerStudy, size: PerStudy, items: PerStudy) -> Interval:
    """At an effective size that was estimated from this many items."""
    # Estimating it costs degrees of freedom, but no item varies more than a yes or no.
    cost = (ndtri(ALPHA / 2) / stdtrit(np.maximum(items - 1, 1), ALPHA / 2)) ** 2
    size = np.maximum(size * cost, np.minimum(size, items))
    yes, no = rate * size, (1 - rate) * size
    low = np.where(yes > 1e-9, betaincinv(yes, no + 1, ALPHA / 2), 0)
    high = np.where(no > 1e-9, betaincinv(yes + 1, no, 1 - ALPHA / 2), 1)
    # A stray answer must not make the interval shorter than a unanimous sample's.
    unanimous = (ALPHA / 2) ** (1 / items)
    return plain(np.minimum(low, unanimous)), plain(np.maximum(high, 1 - unanimous))


def sum_of_squares(values: NDArray[np.number]) -> PerStudy:
    return np.square(values).sum(axis=-1)


def plain(figure: PerStudy) -> PerStudy:
    """One study's figure becomes a Python float."""
    return figure if np.ndim(figure) else float(figure)
