"""Which shared outputs to leave out, so that a system's judged part stands for all its outputs."""

import numpy as np
from numpy.typing import NDArray

from commonwhy.core.intervals import Floats

# One answer, or this share of them, is no lag: they may be skipped, or on a screen just now.
_SLACK = 0.05


def held_back(items: Floats, judged: NDArray[np.bool]) -> NDArray[np.bool]:
    """A system that has come half as far as another, where they differ, keeps half of the rest.

    The arrays have a row a statement, in a random order, and a column a system. Outputs that read
    the same have the same number in `items`.
    """
    ahead = np.zeros(items.shape, bool)
    for system in range(items.shape[1]):
        alike = items == items[:, [system]]
        differing = ~alike & ~np.isnan(items + items[:, [system]])
        ours, theirs = ((differing & done).sum(axis=0) for done in (judged[:, [system]], judged))
        lags = theirs - ours > np.maximum(1, _SLACK * theirs)
        progress = np.where(lags, ours / np.maximum(theirs, 1), 1)
        due = np.where(alike & judged, progress, 1).min(axis=1)
        for share in np.unique(due[due < 1]):
            statements = np.flatnonzero(judged[:, system] & (due == share))
            ahead[statements[round(share * len(statements)) :], system] = True
    return ahead
