"""The task's official BLEU."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

ORDER = 4
SETTINGS = "corpus BLEU-4, case-sensitive, white-space tokens, unsmoothed, shortest reference"


def official_bleu(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """From 0 to 100. Libraries take the closest reference's length, and so score differently."""
    return bleu_from_counts(bleu_counts(predictions, references).sum(axis=0))


def bleu_counts(
    predictions: Sequence[str], references: Sequence[Sequence[str]]
) -> NDArray[np.float64]:
    """A row an item: matches and n-grams for each order, then the shortest reference's length."""
    rows = []
    for prediction, texts in zip(predictions, references, strict=True):
        matches, totals = [], []
        for order in range(1, ORDER + 1):
            allowed: Counter[tuple[str, ...]] = Counter()
            for text in texts:
                allowed |= _ngrams(text, order)
            predicted = _ngrams(prediction, order)
            matches.append((predicted & allowed).total())
            totals.append(predicted.total())
        rows.append([*matches, *totals, min(len(text.split()) for text in texts)])
    return np.array(rows, dtype=np.float64)


def bleu_from_counts(counts: NDArray[np.float64]) -> float:
    matches, totals, reference_length = counts[:ORDER], counts[ORDER:-1], counts[-1]
    if not matches.all():
        return 0.0
    brevity = min(0.0, 1 - reference_length / totals[0])
    return 100 * math.exp(np.log(matches / totals).mean() + brevity)


def _ngrams(text: str, order: int) -> Counter[tuple[str, ...]]:
    tokens = text.split()
    return Counter(tuple(tokens[start : start + order]) for start in range(len(tokens) - order + 1))
