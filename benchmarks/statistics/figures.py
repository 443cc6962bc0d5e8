"""Rates, means, shares of an answer and win rates, and their paired differences."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from benchmarks.statistics.batches import difference_tails, rate_tails, rows_of
from commonwhy.core.intervals import (
    ALPHA,
    Tally,
    difference_variance,
    rate_difference,
    rate_interval,
)


class Outcome(NamedTuple):
    rate_covered: float
    difference_covered: float
    width_over_t: float  # Of the difference's interval, over that of Student's t.


def simulate(design, statements, levels, trials, checked, generator):
    """The first `checked` studies also go through commonwhy's own functions."""
    difficulty = generator.standard_normal((trials, statements))

    def judged(level):
        return design.judge(level, *design.outputs(difficulty, generator), generator)

    first, truth = judged(levels[0]), design.truth(levels[0])
    if design.is_pair:
        second, other_truth = Tally(first.asked - first.yes, first.asked), 1 - truth
    else:
        second, other_truth = judged(levels[1]), design.truth(levels[1])
    rates, differences = rate_tails(first), difference_tails(first, second)
    some = list(zip(rows_of(first, checked), rows_of(second, checked), strict=True))
    gaps = [rate_difference(*both) for both in some]
    rates.check([rate_interval(one) for one, _ in some])
    differences.check([gap.interval for gap in gaps], least=-1)
    assert all((gap.p < ALPHA) != (gap.interval[0] <= 0 <= gap.interval[1]) for gap in gaps)
    error = np.mean([np.sqrt(difference_variance(*both) / statements) for both in some])
    t_width = 2 * stdtrit(statements - 1, 1 - ALPHA / 2) * error
    width = np.mean([np.ptp(gap.interval) for gap in gaps])
    return Outcome(
        rates.coverage(truth),
        differences.coverage(truth - other_truth),
        width / t_width if t_width else np.inf,
    )
