"""A masked conceptor whose scores are averaged with a chat model's, which knows more."""

import json
from collections.abc import Sequence
from typing import Self

import torch

from commonwhy.core.progress import Notify
from commonwhy.pipeline.cards import SavedStage
from commonwhy.pipeline.runtime.models import Model, weights_of
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import Tokenizer, as_plain_text, load_tokenizer
from commonwhy.pipeline.stages.chat.loading import load_for_stage, prepare_for_stage
from commonwhy.pipeline.stages.chat.local import LocalModel
from commonwhy.pipeline.stages.chat.model import adviser_of, key_words_question
from commonwhy.pipeline.stages.chat.settings import ChatSettings
from commonwhy.pipeline.stages.conceptor import MaskedConceptor
from commonwhy.pipeline.stages.conceptor_settings import AdvisedSettings
from commonwhy.pipeline.templates import Template


class AdvisedConceptor(MaskedConceptor):
    """It offers only words that are one token to both models."""

    def __init__(
        self, model: Model, tokenizer: Tokenizer, settings: AdvisedSettings, adviser: LocalModel
    ) -> None:
        super().__init__(model, tokenizer, settings)
        self._adviser, self._weight = adviser, settings.second_weight
        spelt = adviser.spell(self.words)
        self._first_tokens = [pieces[0] for pieces in spelt]
        self._split = torch.tensor([len(pieces) > 1 for pieces in spelt])

    @classmethod
    def prepare(cls, saved: SavedStage, runtime: Runtime, notify: Notify) -> None:
        super().prepare(saved, runtime, notify)
        adviser = adviser_of(saved)
        prepare_for_stage(adviser.card, adviser.settings(ChatSettings).bits, runtime, notify)

    @classmethod
    def load(cls, saved: SavedStage, runtime: Runtime) -> Self:
        base, adviser = runtime.fetch_base(saved.card), adviser_of(saved)
        return cls(
            runtime.encoder("conceptor", *weights_of(saved.folder, saved.card, base)),
            load_tokenizer(base),
            saved.settings(AdvisedSettings),
            load_for_stage(adviser, adviser.settings(ChatSettings), runtime),
        )

    def provenance(self) -> str:
        adviser = self._adviser.provenance() | {"weight": self._weight}
        return f"advised by {json.dumps(adviser, ensure_ascii=False)}"

    def logits(self, statements: Sequence[str], template: Template) -> torch.Tensor:
        questions = [key_words_question(as_plain_text(statement)) for statement in statements]
        advice = torch.tensor(self._adviser.first_token_logits(questions, self._first_tokens))
        mean = super().logits(statements, template).cpu().lerp(advice, self._weight)
        # Finite, since an infinite score is taken for an overflow.
        return mean.masked_fill(self._split, torch.finfo(mean.dtype).min)
