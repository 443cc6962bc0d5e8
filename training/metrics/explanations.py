"""Everything that `commonwhy score c` reports."""

from collections.abc import Sequence

import numpy as np

from commonwhy.core.intervals import bootstrap_interval
from commonwhy.core.words import repeats
from commonwhy.training.metrics import bleu


def score_explanations(
    predictions: Sequence[str],
    references: Sequence[Sequence[str]],
    statements: Sequence[str] | None,
) -> dict[str, object]:
    """All from 0 to 100."""
    counts = bleu.bleu_counts(predictions, references)
    interval = bootstrap_interval(
        counts, lambda sums: np.array([bleu.bleu_from_counts(row) for row in sums]), seed=0
    )
    scores: dict[str, object] = {
        "bleu": bleu.bleu_from_counts(counts.sum(axis=0)),
        "bleu_interval": interval,
    }
    if statements is not None:
        # BLEU rewards copying on this task, so the copy's score stands beside it.
        scores["copy_bleu"] = bleu.official_bleu(statements, references)
        scores["repeats"] = 100 * sum(map(repeats, predictions, statements)) / len(predictions)
    return {**scores, "items": len(predictions), "bleu_settings": bleu.SETTINGS}
