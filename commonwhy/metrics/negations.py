"""How often an explanation only denies its statement."""

from collections.abc import Sequence

from commonwhy.core.words import is_bare_negation
from commonwhy.metrics.measures import Measure


def bare_negations(explanations: Sequence[str], statements: Sequence[str]) -> Measure:
    return Measure.mean(
        list(map(is_bare_negation, explanations, statements)),
        "no repeat, yet no new content word, number or swap of words",
    )
