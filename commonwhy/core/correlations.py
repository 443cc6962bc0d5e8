"""How far two sets of values put things in the same order. What is undefined is NaN.

SciPy has both coefficients, but takes a second to import them, and has no interval for clusters.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from commonwhy.core.intervals import ALPHA, Floats, Interval, Places, sum_of_squares

_DIGITS = 9  # Values that differ only beyond these are tied.
_FEWEST_CLUSTERS = 4


class Concordance(NamedTuple):
    tau: float
    pairs_alike: int  # Those of the `pairs` that the second values put in the same order.
    pairs: int  # Those that the first values don't tie.


def spearmans_rho(first: Floats, second: Floats, clusters: Places) -> tuple[float, Interval]:
    """With a 95% interval on Fisher's scale, from a variance that is robust to the clusters."""
    ours, theirs = _centred_ranks(first), _centred_ranks(second)
    if not (ours.any() and theirs.any()):
        return np.nan, (np.nan, np.nan)
    ours, theirs = (one / np.sqrt(sum_of_squares(one)) for one in (ours, theirs))
    rho = float(np.clip(ours @ theirs, -1, 1).round(_DIGITS)) + 0.0
    count = len(np.unique(clusters))
    if count < _FEWEST_CLUSTERS:
        return rho, (np.nan, np.nan)
    influence = np.bincount(clusters, ours * theirs - rho / 2 * (ours**2 + theirs**2))
    # A sample that agrees throughout is taken to have been one cluster away from less.
    centre = np.clip(rho, 1 / count - 1, 1 - 1 / count)
    variance = sum_of_squares(influence) * count / (count - 3) / (1 - centre**2) ** 2
    error = np.sqrt(max(variance, 1 / (len(first) - 3)))
    reach = stdtrit(count - 1, 1 - ALPHA / 2) * error
    low, high = np.tanh(np.arctanh(centre) + np.array([-reach, reach])).tolist()
    return rho, (min(low, rho), max(high, rho))


def kendalls_tau(first: Floats, second: Floats) -> Concordance:
    """Tau-b. It looks at every pair, so it is for a few values."""
    above = np.triu_indices(len(first), 1)
    ours, theirs = (
        np.sign(np.subtract.outer(one, one)[above].round(_DIGITS)) for one in (first, second)
    )
    untied = sum_of_squares(ours) * sum_of_squares(theirs)
    tau = float(ours @ theirs / np.sqrt(untied)) if untied else np.nan
    return Concordance(tau, int((ours * theirs > 0).sum()), int(np.count_nonzero(ours)))


def _centred_ranks(values: Floats) -> Floats:
    _, places, counts = np.unique(values.round(_DIGITS), return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - counts / 2)[places] - len(values) / 2
    return ranks
