"""Intervals and tests for a score such as BLEU, which comes from summed counts and is no mean.

The rows are sorted and the seed is fixed, so a result doesn't depend on the items' order.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from commonwhy.core.differences import Difference
from commonwhy.core.intervals import ALPHA, Floats, Interval

DRAWS = 10_000
# With many items an interval is narrow, so fewer draws place its ends as closely.
_MANY_ITEMS, _DRAWS_FOR_MANY = 1000, 2000
_DRAWS_AT_ONCE = 500
_ROWS_AT_ONCE = 32  # So that their coins stay in the processor's cache.

# From a generator, how often each distinct row occurs, and a shape, to the rows' weights.
_Draw = Callable[[np.random.Generator, NDArray[np.intp], tuple[int, int]], NDArray[np.number]]


@dataclass(frozen=True)
class Corpus:
    """How a metric comes from its items' counts."""

    score: Callable[[Floats], Floats]  # From rows of summed counts to their scores, 0 to 100.
    # From the rows, the counts of an item of ordinary length with nothing right, and with all.
    worst_and_best: Callable[[Floats], tuple[Floats, Floats]]


def bayesian_bootstrap(rows: Floats, corpus: Corpus) -> Interval:
    """Rubin's (1981), with one more item for what a small sample may not have met.

    That is the worst item for the lower end, and the best for the upper.
    """
    draws = DRAWS if len(rows) <= _MANY_ITEMS else _DRAWS_FOR_MANY
    sums = drawn_sums(rows, lambda generator, n, size: generator.standard_gamma(n, size), draws)
    weight = np.random.default_rng(1).standard_exponential((draws, 1))
    worst, best = corpus.worst_and_best(rows)
    low = np.quantile(corpus.score(sums + weight * worst), ALPHA / 2)
    high = np.quantile(corpus.score(sums + weight * best), 1 - ALPHA / 2)
    return float(low), float(high)


def approximate_randomization(ours: Floats, theirs: Floats, corpus: Corpus) -> Difference:
    """Riezler and Maxwell's (2005) paired test: the two systems swap outputs at random.

    sacreBLEU has it too, but only for its own BLEU and without an interval.
    """

    def gaps(moved: Floats) -> Floats:
        return corpus.score(ours.sum(axis=0) - moved) - corpus.score(theirs.sum(axis=0) + moved)

    gap = float(gaps(np.zeros_like(ours[:1]))[0])
    by_chance = np.sort(np.abs(gaps(_sums_of_random_halves(ours - theirs)))) + 1e-9
    p = (int(np.count_nonzero(by_chance >= abs(gap))) + 1) / (DRAWS + 1)
    reach = float(by_chance[-round(DRAWS * ALPHA)])
    if p >= ALPHA:
        # Equal outputs have nothing to swap, yet the next item could go either way.
        reach = max(reach, 100 / len(ours))
    return Difference(gap, (max(gap - reach, -100.0), min(gap + reach, 100.0)), p)


def drawn_sums(rows: Floats, draw: _Draw, draws: int = DRAWS) -> Floats:
    """The rows' weighted sum, for each draw of the weights."""
    distinct, counts = np.unique(rows, axis=0, return_counts=True)
    generator = np.random.default_rng(0)
    batches = range(draws // _DRAWS_AT_ONCE)
    size = (_DRAWS_AT_ONCE, len(counts))
    sums: Floats = np.concatenate([draw(generator, counts, size) @ distinct for _ in batches])
    return sums


def _sums_of_random_halves(rows: Floats) -> Floats:
    """For each of DRAWS draws, the sum of the rows whose coin shows heads. They hold counts."""
    rows = rows[rows.any(axis=1)]
    rows = rows[np.lexsort(rows.T)].astype(np.float32)
    generator, sums = np.random.default_rng(0), np.zeros((rows.shape[1], DRAWS))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        coins = np.unpackbits(np.frombuffer(generator.bytes(len(some) * DRAWS // 8), np.uint8))
        sums += some.T @ coins.reshape(len(some), DRAWS).astype(np.float32)
    return sums.T
