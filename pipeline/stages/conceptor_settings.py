"""What a card says of a masked conceptor. Reading it needs no torch."""

from typing import Literal

from pydantic import Field

from commonwhy.pipeline.cards import Settings
from commonwhy.pipeline.stages.chat.settings import Bits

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


class AdvisedSettings(ConceptorSettings):
    """The card's base model and the folder's weights are the masked model's."""

    kind: str = "masked-lm-and-chat"
    second_model: str
    second_revision: str | None = None
    # Its share in the mean of the two models' logits.
    second_weight: float = Field(gt=0, lt=1)
    instruction: str
    # Statements, each with its key words.
    examples: tuple[tuple[str, str], ...]
    bits: Bits = 8
