"""ROUGE, from Google's rouge-score."""

from collections.abc import Sequence
from importlib.metadata import version
from statistics import fmean
from types import SimpleNamespace

from rouge_score.rouge_scorer import RougeScorer

from commonwhy.metrics.measures import Measure
from commonwhy.metrics.tokenizing import words

_KINDS = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL", "rouge_lsum": "rougeLsum"}


def rouge(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, Measure]:
    # Its own tokenizer finds the same words in a to z, and drops all other letters.
    scorer = RougeScorer(list(_KINDS.values()), tokenizer=SimpleNamespace(tokenize=words))
    scores = [
        [scorer.score(text, prediction) for text in texts]
        for prediction, texts in zip(predictions, references, strict=True)
    ]
    settings = (
        f"rouge-score {version('rouge-score')}, F1, any script, no stemming, mean over references"
    )
    return {
        name: Measure.mean(
            [fmean(pair[kind].fmeasure for pair in item) for item in scores], settings
        )
        for name, kind in _KINDS.items()
    }
