"""Concept precision (Fang and Zhang, equation 6)."""

from collections.abc import Sequence
from statistics import fmean

from commonwhy.core.statements import Statement
from commonwhy.core.words import lemmas, lemmas_in, new_content_words


def concept_precision(concepts: Sequence[Sequence[str]], statements: Sequence[Statement]) -> float:
    """From 0 to 100, taken for each pair of statement and reference, then averaged."""
    precisions = []
    for predicted, statement in zip(concepts, statements, strict=True):
        for reference in statement.references:
            wanted = lemmas_in(new_content_words(reference, statement.text))
            hits = sum(bool(lemmas(concept) & wanted) for concept in predicted)
            precisions.append(hits / max(len(predicted), 1))
    return 100 * fmean(precisions)
