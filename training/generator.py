"""Train the generator on statements, a conceptor's predictions and the references."""

import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from commonwhy.core.statements import Statement
from commonwhy.core.words import find_concept, new_content_words
from commonwhy.pipeline.cards import Card, GeneratorSettings
from commonwhy.pipeline.generator import BeamGenerator, TorchBeamSearch, generator_input
from commonwhy.pipeline.models import Model
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.stages import Conceptor
from commonwhy.pipeline.tokens import Tokenizer, as_plain_text, encode, map_by_length
from commonwhy.training.comve import Comve
from commonwhy.training.metrics.bleu import official_bleu
from commonwhy.training.recipes import Recipe
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share

_IGNORED_LABEL = -100
_SHARE_WITHOUT_CONCEPTS = 0.08
_SHARE_WITH_GOLD_CONCEPTS = 0.25
_LONGEST_PREFERRED_REFERENCE = 14


@dataclass(frozen=True)
class Example:
    query: Query
    reference: str


class GeneratorTask:
    def __init__(
        self,
        model: Model,
        tokenizer: Tokenizer,
        recipe: Recipe,
        examples: Sequence[Example],
        dev: Sequence[tuple[Query, tuple[str, ...]]],
    ) -> None:
        self.examples = examples
        self._model, self._tokenizer, self._dev = model, tokenizer, dev
        self._settings = GeneratorSettings.model_validate(recipe.settings)
        self._select_by = recipe.select_by

    def length(self, example: Example) -> int:
        # The decoder also runs backwards, so its padding costs double.
        return len(example.query.statement) + 2 * len(example.reference)

    def loss(self, batch: list[Example]) -> torch.Tensor:
        texts = [generator_input(example.query, self._settings) for example in batch]
        targets = encode(self._tokenizer, [as_plain_text(example.reference) for example in batch])
        labels = targets["input_ids"].masked_fill(targets["attention_mask"] == 0, _IGNORED_LABEL)
        device = self._model.device
        inputs = encode(self._tokenizer, texts).to(device)
        loss: torch.Tensor = self._model(**inputs, labels=labels.to(device), use_cache=False).loss
        return loss

    def evaluate(self) -> tuple[float, dict[str, float], GeneratorSettings]:
        counted = {"statements": len(self._dev)}
        if self._select_by == "loss":
            examples = [Example(query, references[0]) for query, references in self._dev]
            losses = map_by_length(
                lambda batch: [self.loss(batch).item()] * len(batch), examples, self.length
            )
            loss = sum(losses) / len(losses)
            return -loss, {"loss": round(loss, 4), **counted}, self._settings
        search = TorchBeamSearch(self._model, self._tokenizer, self._settings)
        written = BeamGenerator(search, self._settings).generate([query for query, _ in self._dev])
        bleu = official_bleu(
            [generation.explanation for generation in written],
            [references for _, references in self._dev],
        ).value
        return bleu, {"bleu": round(bleu, 2), **counted}, self._settings


def steerable_example(statement: Statement, query: Query, chooser: random.Random) -> Example:
    """One example that teaches the generator to use concepts that fit, and to do without them."""

    def merit(reference: str) -> tuple[bool, bool, bool, float]:
        return (
            bool(new_content_words(reference, statement.text)),
            len(reference.split()) <= _LONGEST_PREFERRED_REFERENCE,
            any(find_concept(concept, reference) for concept in query.concepts),
            chooser.random(),
        )

    reference = max(statement.references, key=merit)
    gold = new_content_words(reference, statement.text)
    concepts = list(query.concepts)
    draw = chooser.random()
    if draw < _SHARE_WITHOUT_CONCEPTS:
        concepts = []
    elif draw < _SHARE_WITHOUT_CONCEPTS + _SHARE_WITH_GOLD_CONCEPTS and gold and concepts:
        chosen = chooser.sample(gold, chooser.randint(1, min(len(gold), len(concepts))))
        others = [concept for concept in concepts if concept not in chosen]
        concepts = (chosen + others)[: chooser.randint(len(chosen), len(concepts))]
    return Example(Query(statement.text, tuple(concepts)), reference)


def train_generator(run: Run, comve: Comve, conceptor: Conceptor | None) -> Card:
    recipe = run.recipe
    statements = training_share(comve.statements("train"), recipe, run.seed)
    if recipe.max_steps:
        # A short run sees few examples, so each is another statement. They come from the end of
        # the order, which a conceptor trained on a share with the same seed has not seen.
        statements = statements[-recipe.max_steps * recipe.batch_size :]
    dev = comve.statements("dev")[: recipe.dev_size]
    queries = _queries([*statements, *dev], conceptor, recipe.concept_count)
    chooser = random.Random(run.seed)
    examples = []
    for statement, query in zip(statements, queries, strict=False):
        if recipe.steerable:
            examples.append(steerable_example(statement, query, chooser))
        elif recipe.max_steps:
            examples.append(Example(query, chooser.choice(statement.references)))
        else:
            examples += [Example(query, reference) for reference in statement.references]
    dev_queries = [
        (query, statement.references)
        for query, statement in zip(queries[len(statements) :], dev, strict=True)
    ]
    concepts = "the predictions of the conceptor beside it" if conceptor else "no concepts"
    return train(
        run,
        f"ComVE train: {len(examples):,} pairs of statement and reference, with {concepts}",
        lambda model, tokenizer: GeneratorTask(model, tokenizer, recipe, examples, dev_queries),
    )


def _queries(statements: Sequence[Statement], conceptor: Conceptor | None, k: int) -> list[Query]:
    texts = [statement.text for statement in statements]
    if conceptor is None:
        return [Query(text) for text in texts]
    print(f"Predicting concepts for {len(texts):,} statements.", file=sys.stderr)
    return [
        Query(text, tuple(concept.text for concept in found.concepts))
        for text, found in zip(texts, conceptor.extract(texts, k), strict=True)
    ]
