"""What every runner works with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from commonwhy.core.intervals import rate_interval
from commonwhy.pipeline.hub import Report
from commonwhy.training.comve import Comve
from commonwhy.training.experiments.records import Figure, Results


@dataclass(frozen=True)
class Lab:
    comve: Comve
    results: Results
    device: torch.device
    report: Report


def percent(yes: Sequence[float], of: Sequence[float] | None = None) -> Figure:
    """A rate with its bootstrap interval. Each entry is one independent item."""
    hits = np.array(yes, dtype=np.float64)
    asked = np.ones_like(hits) if of is None else np.array(of, dtype=np.float64)
    low, high = rate_interval(hits, asked, seed=0)
    return Figure(
        value=round(100 * float(hits.sum() / asked.sum()), 2),
        interval=(round(100 * low, 2), round(100 * high, 2)),
    )
