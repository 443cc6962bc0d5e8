"""What is said of a statement, given its probability of nonsense."""

from collections.abc import Sequence
from typing import Literal

from commonwhy.core.language import NOT_ENGLISH, looks_foreign
from commonwhy.core.words import repeats

Verdict = Literal["nonsense", "unsure", "sensible", "not English"]

UNSURE_FROM, UNSURE_TO = 0.3, 0.7
WORDING: dict[Verdict, str] = {
    "nonsense": "Against common sense",
    "unsure": "Unsure",
    "sensible": "This seems to make sense",
    "not English": NOT_ENGLISH,
}


def verdict(statement: str, nonsense_probability: float) -> Verdict:
    # A validator is as confident about a language that it can't read.
    if looks_foreign(statement):
        return "not English"
    if nonsense_probability < UNSURE_FROM:
        return "sensible"
    return "nonsense" if nonsense_probability > UNSURE_TO else "unsure"


def percent(probability: float) -> str:
    """Never rounded to certainty."""
    if probability > 0.999:
        return "over 99.9%"
    return "under 0.1%" if probability < 0.001 else f"{probability:.1%}"


def doubt_about_pair(
    texts: Sequence[str], chances: Sequence[float], alone: Sequence[Verdict]
) -> str:
    """Why the choice between two statements is no finding, or nothing if it is one."""
    verdicts = set(alone)
    if "not English" in verdicts:
        return "Only statements in English can be compared."
    if repeats(*texts):
        return "The two statements are the same."
    if verdicts == {"sensible"}:
        return "Both statements seem to make sense."
    if verdicts == {"nonsense"}:
        return "Both statements seem to be against common sense."
    return "" if max(chances) > UNSURE_TO else "The two are too close to call."
