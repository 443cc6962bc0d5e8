"""Paired differences between systems."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import NormalDist

import numpy as np

from commonwhy.annotation.analysis.figures import POWER, Comparison
from commonwhy.core.intervals import ALPHA, Floats, Tally, difference_variance, rate_difference

# For two systems by name, their tallies over the same statements.
Paired = Mapping[tuple[str, str], tuple[Tally, Tally]]


def every_two(tallies: Mapping[str, Tally]) -> Paired:
    """Every pair of the systems that have a rate. Each tally has the same statements in order."""
    judged = [name for name, tally in tallies.items() if tally.asked.any()]
    return {(one, other): (tallies[one], tallies[other]) for one, other in combinations(judged, 2)}


def compare_systems(
    criterion: str, paired: Paired, target: float, span: float = 1, step: float = 1
) -> list[Comparison]:
    """The tallies and the target are shares of a scale whose ends lie `span` apart.

    So is `step`, the smallest gap that one statement can show.
    """
    found = []
    for names, tallies in paired.items():
        either = (tallies[0].asked > 0) | (tallies[1].asked > 0)
        both = [Tally(tally.yes[either], tally.asked[either]) for tally in tallies]
        statements = int(either.sum())
        variance = difference_variance(*both) if statements > 1 else 1.0
        gap = rate_difference(*both)
        value, low, high = (span * share for share in (gap.value, *gap.interval))
        needed = statements_needed(variance, target, len(paired), step)
        found.append(
            Comparison(criterion, *names, statements, value, low, high, gap.p, gap.p, needed)
        )
    return corrected_together(found)


def corrected_together(family: Sequence[Comparison]) -> list[Comparison]:
    corrected = holm([gap.p for gap in family]).tolist()
    return [replace(gap, p_holm=p) for gap, p in zip(family, corrected, strict=True)]


def holm(p_values: Sequence[float]) -> Floats:
    """Holm's correction: of m p-values the smallest counts m times, the next m - 1, and so on."""
    order = np.argsort(p_values)
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    corrected: Floats = np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)]
    return corrected


def statements_needed(variance: float, target: float, comparisons: int, step: float = 1) -> int:
    """The usual normal approximation for a paired test, at Holm's strictest level."""
    # Gaps in such steps with this mean vary at least so much, however alike the systems were.
    variance = max(variance, target % step * (step - target % step))
    level = ALPHA / comparisons
    z = NormalDist().inv_cdf(1 - level / 2) + NormalDist().inv_cdf(POWER)
    by_variance = z**2 * variance / target**2
    # With fewer, even a clean sweep has a p-value above the level.
    fewest = math.log2(2 / level)
    if step < 1:
        # Small gaps must outweigh the test's imagined statement, even if each is the target.
        # The two thirds were fitted by simulation, to keep the power near POWER.
        fewest = math.log(2 / level, 1 + target) + 2 / 3 * by_variance
    # The continuity correction, 2 / target, pays for the test's imagined statement.
    return math.ceil(max(by_variance + 2 / target, fewest))
