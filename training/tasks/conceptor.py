"""Train the conceptor to predict the words that a reference adds to its statement."""

import sys
from collections import Counter
from collections.abc import Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from tqdm import tqdm

from commonwhy.core.statements import Statement
from commonwhy.core.words import new_content_words, new_tokens
from commonwhy.metrics.concepts import concept_precision
from commonwhy.pipeline.cards import Card, ConceptorSettings
from commonwhy.pipeline.protocols import Conceptor
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer
from commonwhy.pipeline.stages.conceptor import MaskedConceptor
from commonwhy.training.corpus import Corpus
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share

_FEWEST_TO_SHOW_COLLAPSE = 20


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
        figures = dev_precision(self._conceptor, self._dev)
        return figures["precision_at_3"], figures, self._conceptor.settings

    def _logits(self, batch: Sequence[Statement]) -> torch.Tensor:
        texts = [statement.text for statement in batch]
        return self._conceptor.logits(texts, self._conceptor.settings.template)

    def _labels(self, batch: Sequence[Statement]) -> torch.Tensor:
        """The share of references that add each word: the mean of their losses, in one pass."""
        adds = new_tokens if self._conceptor.settings.labels == "all" else new_content_words
        labels = torch.zeros(len(batch), len(self._column))
        for row, statement in enumerate(batch):
            for reference in statement.references:
                added = adds(reference, statement.text)
                columns = [self._column[word] for word in added if word in self._column]
                labels[row, columns] += 1 / len(statement.references)
        return labels

    @torch.no_grad()
    def _starting_shift(self, sample: Sequence[Statement]) -> float:
        """Logits made for a softmax would, unshifted, have a sigmoid say yes to thousands."""
        return round(-self._logits(sample).logsumexp(dim=1).mean().item(), 2)


def dev_precision(conceptor: Conceptor, dev: Sequence[Statement]) -> dict[str, float]:
    extractions = conceptor.extract([statement.text for statement in dev], k=3)
    ranked = [[concept.text for concept in found.concepts] for found in extractions]
    _warn_of_collapse(ranked)
    at = {k: concept_precision([top[:k] for top in ranked], dev).value for k in (1, 3)}
    return {f"precision_at_{k}": round(value, 2) for k, value in at.items()} | {
        "statements": len(dev)
    }


def _warn_of_collapse(ranked: Sequence[Sequence[str]]) -> None:
    """A collapsed model ignores the statement, and the generator's BLEU doesn't show it."""
    if len(ranked) < _FEWEST_TO_SHOW_COLLAPSE:
        return
    concepts, count = Counter(frozenset(top) for top in ranked).most_common(1)[0]
    if concepts and count > len(ranked) / 2:
        tqdm.write(
            f"Warning: {count} of {len(ranked)} dev statements get the same concepts "
            f"({', '.join(sorted(concepts))}). Training may have collapsed: "
            "try a lower --learning-rate.",
            file=sys.stderr,
        )


def train_conceptor(run: Run, corpus: Corpus) -> Card:
    settings = ConceptorSettings.model_validate(run.recipe.settings)
    examples = training_share(corpus.train, run.recipe, run.seed)
    dev = corpus.dev[: run.recipe.dev_size]
    return train(
        run,
        f"{corpus.name}: {len(examples):,} statements, with their references",
        lambda model, tokenizer: ConceptorTask(model, tokenizer, settings, examples, dev),
    )
