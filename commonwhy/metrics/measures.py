"""What all metrics share: a score from 0 to 100, its interval, and a paired test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from commonwhy.core.differences import Difference, paired_t_test
from commonwhy.core.intervals import Floats, Interval, Tally, rate_interval
from commonwhy.metrics.resampling import Corpus, approximate_randomization, bayesian_bootstrap

# About what one word of an explanation moves a score such as ROUGE.
ONE_WORD = 0.1


@dataclass(frozen=True)
class Measure:
    """One metric on one system's predictions."""

    rows: Floats  # For each item its value from 0 to 1 or, with `corpus`, its row of counts.
    settings: str
    corpus: Corpus | None = None

    @classmethod
    def mean(cls, values: Sequence[float], settings: str) -> "Measure":
        """Of values from 0 to 1."""
        return cls(np.array(values, dtype=np.float64), settings)

    @property
    def value(self) -> float:
        if self.corpus:
            return float(self.corpus.score(self.rows.sum(axis=0, keepdims=True))[0])
        return float(100 * self.rows.sum() / len(self.rows))

    @property
    def interval(self) -> Interval:
        if not self.corpus:
            return _in_percent(rate_interval(Tally.of(self.rows)))
        low, high = bayesian_bootstrap(self.rows, self.corpus)
        return min(low, self.value), max(high, self.value)


def compare(ours: Measure, theirs: Measure) -> Difference:
    """Ours less theirs, paired by item."""
    if ours.corpus:
        return approximate_randomization(ours.rows, theirs.rows, ours.corpus)
    step = 1 if np.isin([ours.rows, theirs.rows], (0, 1)).all() else ONE_WORD
    found = paired_t_test(Tally.of(ours.rows), Tally.of(theirs.rows), step)
    return Difference(ours.value - theirs.value, _in_percent(found.interval), found.p)


def _in_percent(interval: Interval) -> Interval:
    return 100 * interval[0], 100 * interval[1]
