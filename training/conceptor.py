"""Train the conceptor to predict the words that a reference adds to its statement."""

from collections.abc import Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from commonwhy.core.statements import Statement
from commonwhy.core.words import new_content_words
from commonwhy.pipeline.cards import Card, ConceptorSettings
from commonwhy.pipeline.conceptor import MaskedConceptor
from commonwhy.pipeline.models import Model
from commonwhy.pipeline.tokens import Tokenizer
from commonwhy.training.comve import Comve
from commonwhy.training.metrics.concepts import concept_precision
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share


class ConceptorTask:
    def __init__(
        self,
        model: Model,
        tokenizer: Tokenizer,
        settings: ConceptorSettings,
        examples: Sequence[Statement],
        dev: Sequence[Statement],
    ) -> None:
        self.examples = examples
        self._dev = dev
        self._conceptor = MaskedConceptor(model, tokenizer, settings)
        self._column = {word: index for index, word in enumerate(self._conceptor.words)}
        if settings.probability == "sigmoid" and examples:
            shift = self._starting_shift(examples[:32])
            self._conceptor.settings = settings.model_copy(update={"shift": shift})

    def length(self, example: Statement) -> int:
        return len(example.text)

    def loss(self, batch: list[Statement]) -> torch.Tensor:
        logits = self._logits(batch)
        labels = self._labels(batch).to(logits.device)
        if self._conceptor.settings.probability == "sigmoid":
            return binary_cross_entropy_with_logits(logits, labels, reduction="sum") / len(batch)
        return cross_entropy(logits, labels / labels.sum(dim=1, keepdim=True).clamp(min=1e-6))

    def evaluate(self) -> tuple[float, dict[str, float], ConceptorSettings]:
        extractions = self._conceptor.extract([statement.text for statement in self._dev], k=3)
        ranked = [[concept.text for concept in found.concepts] for found in extractions]
        at_1, at_3 = (
            concept_precision([top[:k] for top in ranked], self._dev).value for k in (1, 3)
        )
        figures = {
            "precision_at_1": round(at_1, 2),
            "precision_at_3": round(at_3, 2),
            "statements": len(self._dev),
        }
        return at_3, figures, self._conceptor.settings

    def _logits(self, batch: Sequence[Statement]) -> torch.Tensor:
        texts = [statement.text for statement in batch]
        return self._conceptor.logits(texts, self._conceptor.settings.template)

    def _labels(self, batch: Sequence[Statement]) -> torch.Tensor:
        """The share of references that add each word: the mean of their losses, in one pass."""
        labels = torch.zeros(len(batch), len(self._column))
        for row, statement in enumerate(batch):
            for reference in statement.references:
                added = new_content_words(reference, statement.text)
                columns = [self._column[word] for word in added if word in self._column]
                labels[row, columns] += 1 / len(statement.references)
        return labels

    @torch.no_grad()
    def _starting_shift(self, sample: Sequence[Statement]) -> float:
        """Logits made for a softmax would, unshifted, have a sigmoid say yes to thousands."""
        return round(-self._logits(sample).logsumexp(dim=1).mean().item(), 2)


def train_conceptor(run: Run, comve: Comve) -> Card:
    settings = ConceptorSettings.model_validate(run.recipe.settings)
    examples = training_share(comve.statements("train"), run.recipe, run.seed)
    dev = comve.statements("dev")[: run.recipe.dev_size]
    return train(
        run,
        f"ComVE train: {len(examples):,} statements of subtask C, with their references",
        lambda model, tokenizer: ConceptorTask(model, tokenizer, settings, examples, dev),
    )
