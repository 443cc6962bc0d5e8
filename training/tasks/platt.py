"""Platt scaling: turn scores into the logits of calibrated probabilities."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression


def fit_platt(scores: Sequence[float], labels: Sequence[int]) -> tuple[float, float]:
    """The scale and the shift."""
    fitted = LogisticRegression().fit(np.array(scores)[:, np.newaxis], labels)
    return fitted.coef_.item(), fitted.intercept_.item()
