"""What a card says of the paper's classifier."""

from typing import Literal

from commonwhy.pipeline.cards import Settings

Pooling = Literal["mean", "max", "cls"]


class HeadSettings(Settings):
    """A validator or a scorer on frozen sentence embeddings (Markchom et al.)."""

    stage: Literal["validator", "scorer"]
    kind: str = "markchom"
    pooling: Pooling
    name_model: str
    name_model_revision: str | None = None
