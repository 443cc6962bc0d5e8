"""ROUGE, as in Google's rouge-score."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version
from statistics import fmean
from types import SimpleNamespace

from commonwhy.metrics.measures import Measure
from commonwhy.metrics.tokenizing import words

_SETTINGS = "F1, any script, no stemming, mean over references"


def rouge(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, Measure]:
    # It imports NLTK, which takes a second.
    from rouge_score.rouge_scorer import RougeScorer

    def of_the_library(kind: str) -> Measure:
        # Its own tokenizer finds the same words in a to z, and drops all other letters.
        scorer = RougeScorer([kind], tokenizer=SimpleNamespace(tokenize=words))
        scores = [
            fmean(scorer.score(text, prediction)[kind].fmeasure for text in texts)
            for prediction, texts in zip(predictions, references, strict=True)
        ]
        return Measure.mean(scores, f"rouge-score {version('rouge-score')}, {_SETTINGS}")

    return {
        "rouge_1": of_the_library("rouge1"),
        "rouge_2": of_the_library("rouge2"),
        "rouge_l": rouge_l(predictions, references),
        "rouge_lsum": of_the_library("rougeLsum"),
    }


def rouge_l(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> Measure:
    """The library's figures in a fraction of its time, since every study's report has them."""
    scores = [
        fmean([_common_share(said, text) for text in texts])
        for said, texts in zip(map(words, predictions), references, strict=True)
    ]
    return Measure.mean(scores, f"as in rouge-score, {_SETTINGS}")


def _common_share(said: Sequence[str], reference: str) -> float:
    """The F1 of the longest common subsequence, by Hyyrö's (2004) method: a bit for each word."""
    places, length = _places(reference)
    unmatched = everywhere = (1 << length) - 1
    for word in said:
        if word in places:
            matches = unmatched & places[word]
            unmatched = ((unmatched + matches) | (unmatched - matches)) & everywhere
    common = length - unmatched.bit_count()
    return common and 2 * common / (length + len(said))


@lru_cache(maxsize=128)
def _places(reference: str) -> tuple[dict[str, int], int]:
    """Where each word stands, as bits, and the number of words."""
    found, places = words(reference), defaultdict[str, int](int)
    for place, word in enumerate(found):
        places[word] |= 1 << place
    return places, len(found)
