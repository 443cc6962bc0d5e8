"""Sentence embeddings from a frozen sentence-transformers checkpoint."""

from collections.abc import Sequence
from typing import get_args

import torch
from sentence_transformers.sentence_transformer.modules import Pooling as PoolingModule

from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer, encode, map_by_length
from commonwhy.pipeline.stages.markchom.settings import Pooling

POOLINGS: tuple[Pooling, ...] = get_args(Pooling)


class Embedder:
    """Tokenizes for itself, since `SentenceTransformer.encode` cuts long text silently."""

    def __init__(self, model: Model, tokenizer: Tokenizer) -> None:
        self._model, self._tokenizer = model, tokenizer
        self.width: int = model.config.hidden_size
        self._pooling = PoolingModule(self.width, POOLINGS)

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
        pooled = self._pooling({"token_embeddings": tokens, "attention_mask": mask})
        return list(pooled["sentence_embedding"].cpu().view(len(texts), len(POOLINGS), -1))
