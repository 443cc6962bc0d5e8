"""A validator or a reason scorer made of the paper's parts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.protocols import Scorer, Validator
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime.finite import require_finite
from commonwhy.pipeline.runtime.models import load_base, ready_on
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import load_tokenizer
from commonwhy.pipeline.stages.markchom.embedding import POOLINGS, Embedder
from commonwhy.pipeline.stages.markchom.heads import mlp
from commonwhy.pipeline.stages.markchom.preprocessing import Preprocessor
from commonwhy.pipeline.stages.markchom.settings import HeadSettings, Pooling

HEAD_FILE = "head.safetensors"


def joined(statement: str, option: str) -> str:
    """The classifier's input for subtask B, from preprocessed parts."""
    return f"{statement} {option}"


class HeadStage(Validator, Scorer):
    """As in the paper, the head says yes to a statement that makes sense, or to a right reason."""

    def __init__(
        self, folder: Path, pooling: Pooling, preprocess: Preprocessor, embed: Embedder
    ) -> None:
        self._preprocess, self._embed, self._pooling = preprocess, embed, POOLINGS.index(pooling)
        self._head = mlp(embed.width).eval()
        try:
            self._head.load_state_dict(load_file(folder / HEAD_FILE))
        except (OSError, RuntimeError, SafetensorError) as error:
            raise ModelUnavailableError(
                f"Could not load the weights in {folder}: {first_line(error)}."
            ) from error

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: Runtime, notify: Notify) -> None:
        settings = saved.settings(HeadSettings)
        runtime.fetch_base(saved.card, notify)
        runtime.fetch(settings.name_model, settings.name_model_revision, notify)

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        settings, base = saved.settings(HeadSettings), runtime.fetch_base(saved.card)
        name_model = runtime.fetch(settings.name_model, settings.name_model_revision)

        def load_models() -> tuple[Preprocessor, Embedder]:
            names = ready_on(load_base("named-entity model", name_model), runtime.device)
            encoder = ready_on(load_base("sentence encoder", base), runtime.device)
            return (
                Preprocessor(names, load_tokenizer(name_model)),
                Embedder(encoder, load_tokenizer(base)),
            )

        return cls(saved.folder, settings.pooling, *runtime.shared((name_model, base), load_models))

    def nonsense_logits(self, statements: Sequence[str]) -> list[float]:
        return [-logit for logit in self._logits(self._preprocess(statements))]

    def reason_logits(self, reasons: Sequence[Reason]) -> list[float]:
        statements = self._preprocess([reason.statement for reason in reasons])
        options = self._preprocess([reason.text for reason in reasons])
        return self._logits(list(map(joined, statements, options)))

    @torch.no_grad()
    def _logits(self, texts: Sequence[str]) -> list[float]:
        logits = self._head(self._embed(texts)[:, self._pooling]).tolist() if texts else []
        require_finite(logits, "classifier")
        return logits
