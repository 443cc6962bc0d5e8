"""BLEU: the task's official one, and sacreBLEU's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import sacrebleu

from commonwhy.core.intervals import Floats
from commonwhy.metrics.measures import Measure
from commonwhy.metrics.resampling import Corpus

References = Sequence[Sequence[str]]


def official_bleu(predictions: Sequence[str], references: References) -> Measure:
    """Libraries take the closest reference's length, and so score differently."""
    rows = []
    for prediction, texts in zip(predictions, references, strict=True):
        matches, totals = [], []
        for order in range(1, 5):
            allowed: Counter[tuple[str, ...]] = Counter()
            for text in texts:
                allowed |= _ngrams(text, order)
            predicted = _ngrams(prediction, order)
            matches.append((predicted & allowed).total())
            totals.append(predicted.total())
        rows.append([*matches, *totals, min(len(text.split()) for text in texts)])
    settings = "corpus BLEU-4, case-sensitive, white-space tokens, unsmoothed, shortest reference"
    return _measure(np.array(rows, dtype=np.float64), settings)


def sacre_bleu(predictions: Sequence[str], references: References, order: int) -> Measure:
    metric = sacrebleu.BLEU(max_ngram_order=order, effective_order=True)
    scores = map(metric.sentence_score, predictions, references)
    rows = [[*score.counts, *score.totals, score.ref_len] for score in scores]
    settings = (
        f"sacreBLEU {sacrebleu.__version__}, corpus BLEU-{order}, case-sensitive, 13a tokens, "
        "unsmoothed, all references"
    )
    return _measure(np.array(rows, dtype=np.float64), settings)


def _measure(rows: Floats, settings: str) -> Measure:
    usual = rows.mean(axis=0)
    totals = np.maximum(np.split(usual[:-1], 2)[1], 1)
    worst, best = (np.hstack([matches, totals, usual[-1]]) for matches in (0 * totals, totals))
    return Measure(rows, settings, Corpus(_from_counts, worst, best))


def _from_counts(sums: Floats) -> Floats:
    """A row holds the matches of each order, its n-grams, then the references' length."""
    matches, totals = np.split(sums[:, :-1], 2, axis=1)
    totals = np.maximum(totals, 1e-9)
    brevity = np.exp(np.minimum(0, 1 - sums[:, -1] / totals[:, 0]))
    scores: Floats = 100 * brevity * (matches / totals).prod(axis=1) ** (1 / matches.shape[1])
    return scores


def _ngrams(text: str, order: int) -> Counter[tuple[str, ...]]:
    tokens = text.split()
    return Counter(tuple(tokens[start : start + order]) for start in range(len(tokens) - order + 1))
