"""Sentence embeddings from a frozen sentence-transformers checkpoint."""

from collections.abc import Sequence
from typing import get_args

import torch

from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer, encode, map_by_length
from commonwhy.pipeline.stages.markchom.settings import Pooling

POOLINGS: tuple[Pooling, ...] = get_args(Pooling)


class Embedder:
    """It stands in for `SentenceTransformer.encode`, which cuts long text silently."""

    def __init__(self, model: Model, tokenizer: Tokenizer) -> None:
        self._model, self._tokenizer = model, tokenizer
        self.width: int = model.config.hidden_size

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        """Shaped (text, pooling, width): one pass gives all of `POOLINGS`."""
        return torch.stack(map_by_length(self._embed, texts, self.length))

    def length(self, text: str) -> int:
        return len(self._tokenizer.tokenize(text))

    def _embed(self, texts: list[str]) -> list[torch.Tensor]:
        batch = encode(self._tokenizer, texts).to(self._model.device)
        mask = batch["attention_mask"]
        tokens = self._model(batch["input_ids"], mask).last_hidden_state.float()
        return list(_pooled(tokens, mask.bool().unsqueeze(-1)).cpu())


def _pooled(tokens: torch.Tensor, is_text: torch.Tensor) -> torch.Tensor:
    pooled = {
        "mean": (tokens * is_text).sum(dim=1) / is_text.sum(dim=1),
        "max": tokens.masked_fill(~is_text, -torch.inf).amax(dim=1),
        "cls": tokens[range(len(tokens)), is_text.int().argmax(dim=1).flatten()],
    }
    return torch.stack([pooled[name] for name in POOLINGS], dim=1)
