"""What all metrics share: a score from 0 to 100, its interval, and a paired test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from commonwhy.core.differences import Difference, paired_t_test
from commonwhy.core.intervals import Floats, Interval, Tally, rate_interval
from commonwhy.metrics.resampling import Corpus, approximate_randomization, bayesian_bootstrap

# About what one word of an explanation moves a score such as ROUGE.
ONE_WORD = 0.1


@dataclass(frozen=True)
class Measure:
    """One metric on one system's predictions."""

    # For each item its value from 0 to 1 or, with `corpus`, its row of counts. NaN leaves it out.
    rows: Floats
    settings: str
    corpus: Corpus | None = None

    @classmethod
    def mean(cls, values: Sequence[float], settings: str) -> "Measure":
        """Of values from 0 to 1."""
        return cls(np.array(values, dtype=np.float64), settings)

    @property
    def scored(self) -> NDArray[np.bool]:
        """For each item, whether it counts."""
        return ~np.isnan(self.rows[:, 0] if self.corpus else self.rows)

    def among(self, chosen: NDArray[np.bool]) -> Self:
        return replace(self, rows=self.rows[chosen])

    @property
    def value(self) -> float:
        rows = self.rows[self.scored]
        if self.corpus:
            return float(self.corpus.score(rows.sum(axis=0, keepdims=True))[0])
        return float(100 * rows.sum() / len(rows))

    @property
    def interval(self) -> Interval:
        rows = self.rows[self.scored]
        if not self.corpus:
            return _in_percent(rate_interval(Tally.of(rows)))
        low, high = bayesian_bootstrap(rows, self.corpus)
        return min(low, self.value), max(high, self.value)


def compare(ours: Measure, theirs: Measure) -> Difference:
    """Ours less theirs, paired by item. Some item must count for both."""
    both = ours.scored & theirs.scored
    ours, theirs = ours.among(both), theirs.among(both)
    if ours.corpus:
        return approximate_randomization(ours.rows, theirs.rows, ours.corpus)
    step = 1 if np.isin([ours.rows, theirs.rows], (0, 1)).all() else ONE_WORD
    found = paired_t_test(Tally.of(ours.rows), Tally.of(theirs.rows), step)
    return Difference(ours.value - theirs.value, _in_percent(found.interval), found.p)


def _in_percent(interval: Interval) -> Interval:
    return 100 * interval[0], 100 * interval[1]
