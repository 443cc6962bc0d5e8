"""Accuracy, the measure of subtasks A and B."""

from collections.abc import Sequence

import numpy as np

from commonwhy.core.intervals import rate_interval


def score_labels(predictions: Sequence[str], gold: Sequence[str]) -> dict[str, object]:
    """From 0 to 100."""
    right = np.array([a == b for a, b in zip(predictions, gold, strict=True)], dtype=np.float64)
    low, high = rate_interval(right, np.ones_like(right), seed=0)
    return {
        "accuracy": 100 * float(right.sum()) / len(right),
        "accuracy_interval": (100 * low, 100 * high),
        "items": len(right),
    }
