"""BLEU: the task's official one, and sacreBLEU's."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import sacrebleu

from commonwhy.core.intervals import Floats
from commonwhy.metrics.measures import Measure
from commonwhy.metrics.resampling import Corpus

References = Sequence[Sequence[str]]

_ORDER = 4


def official_bleu(predictions: Sequence[str], references: References) -> Measure:
    """Libraries take the closest reference's length, and so score differently."""
    rows = np.zeros((len(predictions), 2 * _ORDER + 1))
    for row, prediction, texts in zip(rows, predictions, references, strict=True):
        row[:] = _counts(prediction.split(), texts)
    settings = "corpus BLEU-4, case-sensitive, white-space tokens, unsmoothed, shortest reference"
    return Measure(rows, settings, _CORPUS)


def sentence_bleu(rows: Floats) -> Floats:
    """Each item's own score. Lin and Och (2004) add one to the longer n-grams, or most were 0."""
    added = np.arange(_ORDER) > 0
    return _from_counts(rows + np.hstack([added, added, 0]))


def sacre_bleu(predictions: Sequence[str], references: References, order: int) -> Measure:
    metric = sacrebleu.BLEU(max_ngram_order=order, effective_order=True)
    scores = map(metric.sentence_score, predictions, references)
    rows = [[*score.counts, *score.totals, score.ref_len] for score in scores]
    settings = (
        f"sacreBLEU {sacrebleu.__version__}, corpus BLEU-{order}, case-sensitive, 13a tokens, "
        "unsmoothed, all references"
    )
    return Measure(np.array(rows, dtype=np.float64), settings, _CORPUS)


def _counts(said: Sequence[str], references: Sequence[str]) -> list[int]:
    """An n-gram matches at most as often as one reference has it."""
    lines, shortest = _as_lines(tuple(references))
    matches, seen = [0] * _ORDER, dict[str, int]()
    for start in range(len(said)):
        gram = " "
        for order, word in enumerate(said[start : start + _ORDER]):
            gram += f"{word} "
            if gram not in lines:
                break
            seen[gram] = times = seen.get(gram, 0) + 1
            matches[order] += times == 1 or times <= _most_in_a_line(gram, lines)
    return [*matches, *(max(len(said) - order, 0) for order in range(_ORDER)), shortest]


@lru_cache(maxsize=1)
def _as_lines(references: tuple[str, ...]) -> tuple[str, int]:
    """With a space on each side of every word, an n-gram is quickly found as a piece of text."""
    split = [text.split() for text in references]
    return "\n".join(f" {' '.join(words)} " for words in split), min(map(len, split))


@lru_cache(maxsize=128)
def _most_in_a_line(gram: str, lines: str) -> int:
    def times(line: str) -> int:
        # Unlike `str.count`, this finds those that overlap.
        found, start = 0, -1
        while (start := line.find(gram, start + 1)) >= 0:
            found += 1
        return found

    return max(map(times, lines.split("\n")))


def _worst_and_best(rows: Floats) -> tuple[Floats, Floats]:
    usual = rows.mean(axis=0)
    totals = np.maximum(np.split(usual[:-1], 2)[1], 1)
    return np.hstack([0 * totals, totals, usual[-1]]), np.hstack([totals, totals, usual[-1]])


def _from_counts(sums: Floats) -> Floats:
    """A row holds the matches of each order, its n-grams, then the references' length."""
    matches, totals = np.split(sums[:, :-1], 2, axis=1)
    totals = np.maximum(totals, 1e-9)
    brevity = np.exp(np.minimum(0, 1 - sums[:, -1] / totals[:, 0]))
    scores: Floats = 100 * brevity * (matches / totals).prod(axis=1) ** (1 / matches.shape[1])
    return scores


_CORPUS = Corpus(_from_counts, _worst_and_best)
