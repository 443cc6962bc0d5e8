"""What a probability of nonsense is called."""

from typing import Literal

Verdict = Literal["nonsense", "unsure", "sensible"]

UNSURE_FROM, UNSURE_TO = 0.3, 0.7
WORDING: dict[Verdict, str] = {
    "nonsense": "Against common sense",
    "unsure": "Unsure",
    "sensible": "This seems to make sense",
}


def verdict(nonsense_probability: float) -> Verdict:
    if nonsense_probability < UNSURE_FROM:
        return "sensible"
    return "nonsense" if nonsense_probability > UNSURE_TO else "unsure"
