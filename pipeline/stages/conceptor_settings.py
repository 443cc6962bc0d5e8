"""What a card says of the stage in `conceptor.py`. Reading it needs no torch."""

from typing import Literal

from commonwhy.pipeline.cards import Settings

ProbabilityKind = Literal["sigmoid", "softmax"]
ConceptFilter = Literal["new", "content", "none"]


class ConceptorSettings(Settings):
    stage: Literal["conceptor"] = "conceptor"
    kind: str = "masked-lm"
    probability: ProbabilityKind
    template: int | str = 0
    # The words that it learns to score: content words, or all of them as in the paper.
    labels: Literal["content", "all"] = "content"
    # Which of them it may offer. See `conceptor.MaskedConceptor`.
    filter: ConceptFilter = "new"
    # Added to every logit, so that a sigmoid starts near the true share of words that are labels.
    shift: float = 0.0
