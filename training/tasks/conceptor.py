"""Train the conceptor to predict the words that an explanation adds to its statement."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from tqdm import tqdm

from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.core.words import find_concept, new_content_words, new_tokens
from commonwhy.metrics.concepts import concept_precision
from commonwhy.pipeline.cards import Card
from commonwhy.pipeline.protocols import Conceptor
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer
from commonwhy.pipeline.stages.conceptor import MaskedConceptor
from commonwhy.pipeline.stages.conceptor_settings import ConceptorSettings
from commonwhy.training.corpus import Corpus
from commonwhy.training.recipes import KeyConceptRecipe
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share

_FEWEST_TO_SHOW_COLLAPSE = 20
_WEIGHTS_BY_RANK = (3, 2, 1)


@dataclass(frozen=True)
class Labelled:
    statement: str
    weights: Mapping[str, float]


def by_references(statement: Statement, settings: ConceptorSettings) -> Labelled:
    """The share of references that add each word: the mean of their losses, in one pass."""
    adds = new_tokens if settings.labels == "all" else new_content_words
    counts = Counter(word for text in statement.references for word in adds(text, statement.text))
    shares = {word: count / len(statement.references) for word, count in counts.items()}
    return Labelled(statement.text, shares)


def by_key_concepts(statement: Statement, concepts: Sequence[str], fact: str = "") -> Labelled:
    """What the reason turns on: its key concepts, and the words on which explanations agree."""
    explanations = (*statement.references, fact)

    def uses(word: str) -> int:
        return sum(bool(find_concept(word, text)) for text in explanations)

    added = new_content_words(" ".join(explanations), statement.text)
    agreed = {word: count for word in added if (count := uses(word)) > 1}
    ranked = zip(
        new_content_words(" ".join(concepts), statement.text), _WEIGHTS_BY_RANK, strict=False
    )
    return Labelled(
        statement.text, agreed | {word: weight * (1 + uses(word)) for word, weight in ranked}
    )


class ConceptorTask:
    def __init__(
        self,
        model: Model,
        tokenizer: Tokenizer,
        settings: ConceptorSettings,
        examples: Sequence[Labelled],
        dev: Sequence[Statement],
    ) -> None:
        self.examples = examples
        self._dev = dev
        self._conceptor = MaskedConceptor(model, tokenizer, settings)
        self._column = {word: index for index, word in enumerate(self._conceptor.words)}
        if settings.probability == "sigmoid" and examples:
            shift = self._starting_shift(examples[:32])
            self._conceptor.settings = settings.model_copy(update={"shift": shift})

    def length(self, example: Labelled) -> int:
        return len(example.statement)

    def loss(self, batch: list[Labelled]) -> torch.Tensor:
        logits = self._logits(batch)
        labels = self._labels(batch).to(logits.device)
        if self._conceptor.settings.probability == "sigmoid":
            return binary_cross_entropy_with_logits(logits, labels, reduction="sum") / len(batch)
        return cross_entropy(logits, labels / labels.sum(dim=1, keepdim=True).clamp(min=1e-6))

    def evaluate(self) -> tuple[float, dict[str, float], ConceptorSettings]:
        figures = dev_precision(self._conceptor, self._dev)
        return figures["precision_at_3"], figures, self._conceptor.settings

    def _logits(self, batch: Sequence[Labelled]) -> torch.Tensor:
        texts = [example.statement for example in batch]
        return self._conceptor.logits(texts, self._conceptor.settings.template)

    def _labels(self, batch: Sequence[Labelled]) -> torch.Tensor:
        labels = torch.zeros(len(batch), len(self._column))
        for row, example in enumerate(batch):
            for word in example.weights.keys() & self._column.keys():
                labels[row, self._column[word]] = example.weights[word]
        return labels

    @torch.no_grad()
    def _starting_shift(self, sample: Sequence[Labelled]) -> float:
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
    if isinstance(run.recipe, KeyConceptRecipe):
        if not corpus.key_concepts:
            raise UserError(
                f"The recipe {run.recipe.name} learns from labels for ComVE. "
                "For your own statements, choose the recipe best."
            )
        labelled = [
            by_key_concepts(one, words, corpus.facts.get(one.id, ""))
            for one, words in corpus.key_concepts.items()
        ]
        data = "statements, some of them model-written, with model-written key concepts"
    else:
        labelled = [by_references(statement, settings) for statement in corpus.train]
        data = "statements, with their references"
    examples = training_share(labelled, run.recipe, run.seed)
    dev = corpus.dev[: run.recipe.dev_size]
    return train(
        run,
        f"{corpus.name}: {len(examples):,} {data}",
        lambda model, tokenizer: ConceptorTask(model, tokenizer, settings, examples, dev),
    )
