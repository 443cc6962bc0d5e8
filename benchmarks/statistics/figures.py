"""A figure's interval and the paired test, beside SciPy's plain paired t-test."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.stats import ttest_rel

from commonwhy.core.differences import paired_t_test
from commonwhy.core.intervals import ALPHA, Tally, rate_interval


class Outcome(NamedTuple):
    """Each is a share of the studies."""

    figure_covered: float
    difference_covered: float
    winners: float
    winners_by_t: float  # NaN where statements weigh differently, which that test can't take.


def simulate(design, statements, levels, trials, generator):
    difficulty = generator.standard_normal((trials, statements))

    def judged(level):
        return design.judge(level, *design.outputs(difficulty, generator), generator)

    first, truth = judged(levels[0]), design.truth(levels[0])
    if design.is_pair:
        second, other_truth = Tally(first.asked - first.yes, first.asked), 1 - truth
    else:
        second, other_truth = judged(levels[1]), design.truth(levels[1])
    return outcome(first, second, (truth, other_truth), design.step)


def outcome(first, second, truths, step):
    gap = paired_t_test(first, second, step)
    with warnings.catch_warnings(action="ignore"):  # SciPy warns of studies that never varied.
        plain = ttest_rel(first.yes, second.yes, axis=-1).pvalue
    return Outcome(
        covered(rate_interval(first), truths[0]),
        covered(gap.interval, truths[0] - truths[1]),
        np.mean(gap.p < ALPHA),
        np.mean(plain < ALPHA) if np.ptp([first.asked, second.asked]) == 0 else np.nan,
    )


def covered(interval, truth):
    return np.mean((interval[0] <= truth) & (truth <= interval[1]))
