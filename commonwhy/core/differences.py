"""Whether two systems differ: a paired t-test, Holm's correction, and the sample that is needed.

The test is Student's, on each item's difference. As Agresti and Min (2005) do for paired yes and
no, half a pseudo-item is added at plus and at minus one step of the scale. That costs little
power, and keeps the test honest where few items differ: twenty ties don't prove two systems equal.

Items lie along an array's last axis. Any axes before it hold separate studies.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from commonwhy.core.intervals import ALPHA, Floats, Interval, PerStudy, Tally, plain, sum_of_squares

POWER = 0.8
_MOST_ITEMS = 10**9
_SMALL_SAMPLE = 30  # Below this, the pseudo-items grow to a whole one on each side.
_FEW_GAPS = 8
_FEWEST_DEGREES = 0.05  # Student's quantiles overflow below this.


@dataclass(frozen=True)
class Difference:
    """The interval leaves out 0 exactly when the two-sided `p` is below ALPHA."""

    value: PerStudy
    interval: Interval
    p: PerStudy


class RaterVariance(NamedTuple):
    """What it adds to a difference's variance that different people judged the two systems."""

    estimate: PerStudy
    plausible: PerStudy  # At least the estimate, which a few raters can put far too low.
    degrees: PerStudy  # Of freedom.


SAME_RATERS = RaterVariance(0, 0, 1)


class VarianceParts(NamedTuple):
    """Those of one statement's difference."""

    lasting: float  # What no number of raters removes.
    noise: float  # What a single rater adds.

    @classmethod
    def of(cls, whole: float, noise: float, per_rater: float) -> "VarianceParts":
        """`whole` was found with several raters, and `per_rater` is 1 over their number."""
        noise = min(noise, whole / per_rater)
        return cls(whole - noise * per_rater, noise)

    def with_raters(self, raters: int) -> float:
        return self.lasting + self.noise / raters


def paired_t_test(
    first: Tally, second: Tally, step: PerStudy = 1, raters: RaterVariance = SAME_RATERS
) -> Difference:
    """The first rate less the second. Either may have `asked` at 0 for some items.

    `step` is the share of the scale from one answer to the next, over the root of the number of
    raters that an item's value averages.
    """
    value = np.round(first.rate - second.rate, 12) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
    items = np.minimum(first.items, second.items)
    squares = items**2 * sum_of_squares(first.influence - second.influence)
    step = _step_seen(first, second, step)
    # Two separate samples get a whole pseudo-item on each side, as in Agresti and Caffo (2000).
    # So do wins and losses without a tie, whose sum moves in twos.
    ours, theirs = first.asked > 0, second.asked > 0
    unpaired = (ours ^ theirs).sum(axis=-1) / (ours | theirs).sum(axis=-1)
    more = np.maximum(unpaired, np.isclose(squares + items * value**2, items))
    centre, variance = _with_pseudo_items(value, squares, items, step, more)
    degrees = _satterthwaite((variance, items), (raters.plausible, raters.degrees))
    error = np.sqrt(variance + raters.estimate)
    reach = stdtrit(degrees, 1 - ALPHA / 2) * error
    low, high = np.clip([centre - reach, centre + reach], -1, 1)
    low, high = np.minimum(low, value), np.maximum(high, value)
    p = 2 * stdtr(degrees, -np.abs(centre) / error)
    return Difference(plain(value), (plain(low), plain(high)), plain(p))


def difference_variance(first: Tally, second: Tally) -> float:
    """For one item, so that n items give a difference with an nth of it."""
    items = float(min(first.items, second.items))
    squares = float(items**2 * sum_of_squares(first.influence - second.influence))
    return squares / (items - 1) if items > 1 else 1.0


def statements_needed(variance: float, target: float, comparisons: int = 1, step: float = 1) -> int:
    """The fewest with which `paired_t_test` finds a difference of `target` with POWER.

    `variance` is that of one statement's difference, and the level is Holm's strictest.
    """
    # However alike two systems were so far, they can't differ by part of a step at every statement.
    variance = max(variance, target * (step - target))

    def power(statements: int) -> float:
        squares = (statements - 1) * variance
        centre, squared_error = _with_pseudo_items(target, squares, statements, step)
        critical = stdtrit(statements, 1 - ALPHA / comparisons / 2)
        return float(stdtr(statements, centre / np.sqrt(squared_error) - critical))

    return bisect_left(range(_MOST_ITEMS), POWER, lo=2, key=power)


def holm(p_values: Sequence[float]) -> Floats:
    """Holm's correction: of m p-values the smallest counts m times, the next m - 1, and so on."""
    order = np.argsort(p_values)
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    corrected: Floats = np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)]
    return corrected


def _step_seen(first: Tally, second: Tally, step: PerStudy) -> PerStudy:
    """The mean gap where items differ, but while only a few do, at least the scale's step."""
    ours, theirs = (one.yes / np.where(one.asked > 0, one.asked, np.nan) for one in (first, second))
    gaps = np.nan_to_num(np.abs(ours - theirs)).round(12)
    differing = np.maximum(np.count_nonzero(gaps, axis=-1), 1)
    return np.maximum(gaps.sum(axis=-1) / differing, step * np.minimum(_FEW_GAPS / differing, 1))


def _with_pseudo_items(
    mean: PerStudy, squares: PerStudy, items: PerStudy, step: PerStudy, more: PerStudy = 0
) -> tuple[PerStudy, PerStudy]:
    """The mean and its variance, from the items' mean and their sum of squares about it."""
    added = np.clip(_SMALL_SAMPLE / items, 1 + more, 2)
    total = items + added
    centre = mean * items / total
    squares = squares + items * (mean - centre) ** 2 + added * (step**2 + centre**2)
    return centre, squares / (total - 1) / total


def _satterthwaite(*parts: tuple[PerStudy, PerStudy]) -> PerStudy:
    """The degrees of freedom of a sum of variances, from each one and its own."""
    total = sum(variance for variance, _ in parts)
    noise = sum(variance**2 / np.maximum(degrees, _FEWEST_DEGREES) for variance, degrees in parts)
    return total**2 / noise
