"""The validator: how likely it is that a statement is against common sense."""

from collections.abc import Sequence

import torch

from commonwhy.core.errors import UserError
from commonwhy.pipeline.cards import ValidatorSettings
from commonwhy.pipeline.models import Model
from commonwhy.pipeline.tokens import Tokenizer, as_plain_text, encode, map_by_length


def validator_input(statement: str) -> str:
    """One spelling for all, so that no verdict hangs on capitals or a full stop."""
    text = as_plain_text(statement).rstrip(".! ")
    if text.isupper():
        text = text.lower()
    return text[:1].upper() + text[1:]


class NliValidator:
    """An NLI classifier whose contradiction logit, less its entailment logit, is the score."""

    def __init__(self, model: Model, tokenizer: Tokenizer, settings: ValidatorSettings) -> None:
        labels = {name.lower(): index for index, name in model.config.id2label.items()}
        if not {"contradiction", "entailment"} <= labels.keys():
            raise UserError(
                "A validator's base must be an NLI model, with contradiction and entailment labels."
            )
        self._contradiction, self._entailment = labels["contradiction"], labels["entailment"]
        self._model, self._tokenizer, self._settings = model, tokenizer, settings

    def score(self, statements: Sequence[str]) -> torch.Tensor:
        """One batch of raw scores, with gradients for training."""
        batch = encode(self._tokenizer, [validator_input(text) for text in statements])
        logits: torch.Tensor = self._model(**batch.to(self._model.device)).logits.float()
        return logits[:, self._contradiction] - logits[:, self._entailment]

    @torch.no_grad()
    def scores(self, statements: Sequence[str]) -> torch.Tensor:
        scores = map_by_length(lambda batch: self.score(batch).tolist(), statements, len)
        return torch.tensor(scores, dtype=torch.float64)

    def nonsense_probabilities(self, statements: Sequence[str]) -> list[float]:
        calibrated = self.scores(statements) * self._settings.scale + self._settings.shift
        return calibrated.sigmoid().tolist()
