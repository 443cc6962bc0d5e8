"""Concept precision and recall (Fang and Zhang, equations 6 and 7), and concept use."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean

from commonwhy.core.statements import Statement
from commonwhy.core.words import concepts_used, new_tokens, tokens
from commonwhy.metrics.measures import Measure

Concepts = Sequence[Sequence[str]]

_MATCHING = "exact words, case aside"


def concept_precision(
    concepts: Concepts, statements: Sequence[Statement], union: bool = False
) -> Measure:
    """The share of concepts that a reference has and its statement lacks."""
    values = [
        fmean(
            _hits(predicted, reference, statement.text) / max(len(predicted), 1)
            for reference in ([" ".join(statement.references)] if union else statement.references)
        )
        for predicted, statement in zip(concepts, statements, strict=True)
    ]
    references = "the union of the references" if union else "mean over references"
    return Measure.mean(values, f"equation 6, {_MATCHING}, {references}")


def concept_recall(concepts: Concepts, statements: Sequence[Statement]) -> Measure:
    """The same hits, as a share of all the reference's distinct words."""
    values = [
        fmean(
            _hits(predicted, reference, statement.text) / max(len(set(tokens(reference))), 1)
            for reference in statement.references
        )
        for predicted, statement in zip(concepts, statements, strict=True)
    ]
    return Measure.mean(values, f"equation 7, {_MATCHING}, mean over references")


def concept_use(concepts: Concepts, explanations: Sequence[str]) -> Measure:
    """The share of its concepts that an explanation has. One with no concepts is left out."""
    values = [
        len(concepts_used(given, text)) / len(given) if given else math.nan
        for given, text in zip(concepts, explanations, strict=True)
    ]
    return Measure.mean(values, "in any inflection, over the explanations that have concepts")


def _hits(concepts: Iterable[str], reference: str, statement: str) -> int:
    return len(_added(reference, statement).intersection(map(str.lower, concepts)))


@lru_cache(maxsize=128)
def _added(reference: str, statement: str) -> frozenset[str]:
    return frozenset(new_tokens(reference, statement))
