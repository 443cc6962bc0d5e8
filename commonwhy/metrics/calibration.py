"""How well probabilities match the share of times that they come true."""

import numpy as np
from numpy.typing import ArrayLike

from commonwhy.core.intervals import ALPHA, Floats
from commonwhy.metrics.resampling import drawn_sums

BINS = 10


def expected_calibration_error(probabilities: ArrayLike, labels: ArrayLike) -> float:
    """The gap between probability and frequency in equal-width bins, weighted by their sizes."""
    return float(np.abs(_gaps(probabilities, labels).sum(axis=0)).sum() / np.size(probabilities))


def calibration_interval(probabilities: ArrayLike, labels: ArrayLike) -> tuple[float, float]:
    """A percentile bootstrap of whole rows. Resampling adds to the error, so it leans high."""
    rows = _gaps(probabilities, labels).sum(axis=1)
    sums = drawn_sums(
        rows.round(12),
        lambda generator, counts, size: generator.multinomial(
            len(rows), counts / len(rows), size[0]
        ),
    )
    errors = np.abs(sums).sum(axis=1) / np.size(probabilities)
    low, high = np.quantile(errors, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def _gaps(probabilities: ArrayLike, labels: ArrayLike) -> Floats:
    """Each prediction's miss, in its bin's place on a new last axis."""
    predicted = np.asarray(probabilities, dtype=np.float64)
    bins = np.minimum((predicted * BINS).astype(int), BINS - 1)
    misses = predicted - np.asarray(labels, dtype=np.float64)
    gaps: Floats = np.eye(BINS)[bins] * misses[..., np.newaxis]
    return gaps
