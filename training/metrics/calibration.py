"""How well probabilities match the share of times that they come true."""

import numpy as np
from numpy.typing import ArrayLike

BINS = 10


def expected_calibration_error(probabilities: ArrayLike, labels: ArrayLike) -> float:
    """The gap between probability and frequency in equal-width bins, weighted by their sizes."""
    predicted = np.asarray(probabilities, dtype=np.float64)
    bins = np.minimum((predicted * BINS).astype(int), BINS - 1)
    gaps = np.bincount(bins, weights=predicted - np.asarray(labels, dtype=np.float64))
    return float(np.abs(gaps).sum() / len(predicted))
