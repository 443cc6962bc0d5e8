"""The validator and the reason scorer on an NLI model."""

from collections.abc import Sequence
from typing import Self

import torch

from commonwhy.core.errors import UserError
from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.protocols import Loadable, Scorer, Validator
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime.finite import require_finite
from commonwhy.pipeline.runtime.models import Model, load_trained
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.shared_base import SharedBase
from commonwhy.pipeline.runtime.tokens import (
    Tokenizer,
    encode,
    load_tokenizer,
    map_by_length,
    uniform_spelling,
)
from commonwhy.pipeline.stages.nli_settings import NliSettings


def load_nli_model(saved: SavedStage, runtime: Runtime) -> tuple[Model, Tokenizer]:
    """Stages on the same base model share one copy of it, and of its tokenizer."""
    base = runtime.fetch_base(saved.card)
    if runtime.plain:
        return runtime.placed(load_trained(saved.folder, saved.card, base)), load_tokenizer(base)

    def load() -> tuple[SharedBase, Tokenizer]:
        tokenizer = load_tokenizer(base)
        encode(tokenizer, ["a"])  # This sets its padding, which must not change during a call.
        return SharedBase(runtime.encoder("validator", base)), tokenizer

    shared, tokenizer = runtime.shared(base, load)
    return shared.with_adapter(saved.folder), tokenizer


class _NliStage(Loadable):
    def __init__(self, model: Model, tokenizer: Tokenizer, settings: NliSettings) -> None:
        labels = {name.lower(): index for index, name in model.config.id2label.items()}
        if not {"contradiction", "entailment"} <= labels.keys():
            raise UserError(
                f"A {settings.stage}'s base must be an NLI model, "
                "with contradiction and entailment labels."
            )
        self._contradiction, self._entailment = labels["contradiction"], labels["entailment"]
        self._model, self._tokenizer, self._settings = model, tokenizer, settings

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        return cls(*load_nli_model(saved, runtime), saved.settings(NliSettings))

    def _contradiction_margins(self, texts: Sequence[str | tuple[str, str]]) -> torch.Tensor:
        batch = encode(self._tokenizer, texts).to(self._model.device)
        logits: torch.Tensor = self._model(**batch).logits.float()
        return logits[:, self._contradiction] - logits[:, self._entailment]

    def _calibrated(self, scores: torch.Tensor) -> list[float]:
        require_finite(scores, self._settings.stage)
        return (scores * self._settings.scale + self._settings.shift).tolist()


class NliValidator(_NliStage, Validator):
    """The score is how far a statement, read alone, contradicts more than it entails."""

    def score(self, statements: Sequence[str]) -> torch.Tensor:
        """One batch of raw scores, with gradients for training."""
        return self._contradiction_margins([uniform_spelling(text) for text in statements])

    @torch.no_grad()
    def nonsense_logits(self, statements: Sequence[str]) -> list[float]:
        scores = map_by_length(lambda batch: self.score(batch).tolist(), statements, len)
        return self._calibrated(torch.tensor(scores, dtype=torch.float64))


class NliScorer(_NliStage, Scorer):
    """The score is how far "STATEMENT makes no sense" entails "because REASON"."""

    def score(self, reasons: Sequence[Reason]) -> torch.Tensor:
        """One batch of raw scores, with gradients for training."""
        return -self._contradiction_margins([_premise_and_hypothesis(item) for item in reasons])

    def length(self, reason: Reason) -> int:
        text = " ".join(_premise_and_hypothesis(reason))
        # `tokenize` would switch off the padding under another stage's call.
        return len(self._tokenizer.backend_tokenizer.encode(text, add_special_tokens=False))

    @torch.no_grad()
    def reason_logits(self, reasons: Sequence[Reason]) -> list[float]:
        scores = map_by_length(lambda batch: self.score(batch).tolist(), reasons, self.length)
        return self._calibrated(torch.tensor(scores, dtype=torch.float64))


def _premise_and_hypothesis(reason: Reason) -> tuple[str, str]:
    text = uniform_spelling(reason.text)
    return (
        f"{uniform_spelling(reason.statement)} makes no sense",
        f"because {text[:1].lower()}{text[1:]}",
    )
