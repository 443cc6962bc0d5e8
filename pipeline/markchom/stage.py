"""A validator or a reason scorer made of the paper's parts."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from commonwhy.core.errors import ModelUnavailableError, first_line
from commonwhy.pipeline.cards import Pooling
from commonwhy.pipeline.markchom.embedding import POOLINGS, Embedder
from commonwhy.pipeline.markchom.heads import mlp
from commonwhy.pipeline.markchom.preprocessing import Preprocessor
from commonwhy.pipeline.results import Reason

HEAD_FILE = "head.safetensors"


def joined(statement: str, option: str) -> str:
    """The classifier's input for subtask B, from preprocessed parts."""
    return f"{statement} {option}"


class HeadStage:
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

    def nonsense_logits(self, statements: Sequence[str]) -> list[float]:
        return [-logit for logit in self._logits(self._preprocess(statements))]

    def reason_logits(self, reasons: Sequence[Reason]) -> list[float]:
        statements = self._preprocess([reason.statement for reason in reasons])
        options = self._preprocess([reason.text for reason in reasons])
        return self._logits(list(map(joined, statements, options)))

    @torch.no_grad()
    def _logits(self, texts: Sequence[str]) -> list[float]:
        return self._head(self._embed(texts)[:, self._pooling]).tolist() if texts else []
