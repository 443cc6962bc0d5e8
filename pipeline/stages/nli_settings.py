"""What a card says of the stages in `nli.py`. Reading it needs no torch."""

from typing import Literal

from commonwhy.pipeline.cards import Settings


class NliSettings(Settings):
    """A validator or a scorer on an NLI model."""

    stage: Literal["validator", "scorer"]
    kind: str = "nli"
    # Platt scaling of the model's score, fitted on dev.
    scale: float = 1.0
    shift: float = 0.0
