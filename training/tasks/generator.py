"""Train the generator on statements, a conceptor's predictions and the references."""

import random
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import torch
from sacrebleu import sentence_bleu

from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.core.words import adds_nothing, new_content_words
from commonwhy.metrics.bleu import official_bleu
from commonwhy.pipeline.cards import Card
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.tokens import Tokenizer, as_plain_text, encode, map_by_length
from commonwhy.pipeline.stages.seq2seq.generator import BeamGenerator, TorchBeamSearch
from commonwhy.pipeline.stages.seq2seq.inputs import generator_input
from commonwhy.pipeline.stages.seq2seq.settings import GeneratorSettings
from commonwhy.training.corpus import Corpus
from commonwhy.training.recipes import PackedRecipe, Recipe
from commonwhy.training.run import Run, train
from commonwhy.training.sampling import training_share
from commonwhy.training.sources import Case, ConceptSource
from commonwhy.training.tasks.packing import IGNORED_LABEL, packed_loss

_SHARE_WITHOUT_CONCEPTS = 0.08
_SHARE_WITH_GOLD_CONCEPTS = 0.15
_LONGEST_PREFERRED_REFERENCE = 14
_FACTS_A_REFERENCE = 2
# Facts share few words with the predicted concepts, so following a user takes more examples.
_SHARE_WITH_GOLD_CONCEPTS_AMONG_FACTS = 0.3


@dataclass(frozen=True)
class Example:
    query: Query
    reference: str

    @property
    def references(self) -> tuple[str, ...]:
        return (self.reference,)


@dataclass(frozen=True)
class PackedExample(Example):
    further_references: tuple[str, ...]

    @property
    def references(self) -> tuple[str, ...]:
        return (self.reference, *self.further_references)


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
        self._select_by, self._packs = recipe.select_by, isinstance(recipe, PackedRecipe)

    def length(self, example: Example) -> int:
        if self._packs:
            return len(self._tokenizer.tokenize(" ".join(example.references)))
        # The decoder also runs backwards, so its padding costs double.
        return len(example.query.statement) + 2 * len(example.reference)

    def loss(self, batch: list[Example]) -> torch.Tensor:
        texts = [generator_input(example.query, self._settings) for example in batch]
        if self._packs:
            references = [example.references for example in batch]
            return packed_loss(self._model, self._tokenizer, texts, references)
        targets = encode(self._tokenizer, [as_plain_text(example.reference) for example in batch])
        labels = targets["input_ids"].masked_fill(targets["attention_mask"] == 0, IGNORED_LABEL)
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


def _merit(reference: str, statement: Statement) -> tuple[bool, bool]:
    # Never whether it holds a predicted concept: that teaches trust in guesses.
    short = len(reference.split()) <= _LONGEST_PREFERRED_REFERENCE
    return not adds_nothing(reference, statement.text), short


def typical_reference(statement: Statement) -> str:
    """Of the preferred references, the one worded most like the others and the statement."""

    def likeness(reference: str) -> float:
        others = [text for text in statement.references if text != reference]
        return sentence_bleu(reference, [statement.text, *others], tokenize="none").score

    return max(statement.references, key=lambda text: (*_merit(text, statement), likeness(text)))


def steerable_example(
    statement: Statement,
    query: Query,
    chooser: random.Random,
    gold_share: float = _SHARE_WITH_GOLD_CONCEPTS,
) -> Example:
    """One example that teaches the generator to use concepts that fit, and to do without them."""
    reference = max(
        statement.references, key=lambda text: (*_merit(text, statement), chooser.random())
    )
    draw = chooser.random()
    if draw < _SHARE_WITHOUT_CONCEPTS:
        return Example(Query(statement.text), reference)
    gold = new_content_words(reference, statement.text)
    if draw < _SHARE_WITHOUT_CONCEPTS + gold_share and gold and query.concepts:
        # As a user's: some that fit, and often some that don't.
        chosen = chooser.sample(gold, chooser.randint(1, min(len(gold), len(query.concepts))))
        others = [concept for concept in query.concepts if concept not in chosen]
        mixed = (chosen + others)[: chooser.randint(len(chosen), len(query.concepts))]
        query = Query(statement.text, tuple(mixed), given=True)
    return Example(query, reference)


def _reference_examples(
    statements: Sequence[Statement], recipe: Recipe, source: ConceptSource, chooser: random.Random
) -> list[Example]:
    budget = recipe.max_steps and recipe.max_steps * recipe.batch_size
    if budget:
        # The end of the order is what a conceptor trained on a share with this seed hasn't seen.
        statements = statements[-budget:]
    if recipe.steerable or budget == len(statements):
        # A short run sees few examples, so each is another statement.
        cases = [Case(one.text, chooser.choice(one.references)) for one in statements]
    else:
        cases = [Case(one.text, reference) for one in statements for reference in one.references]
    queries = _queries(cases, source)
    if recipe.steerable:
        pairs = zip(statements, queries, strict=True)
        return [steerable_example(statement, query, chooser) for statement, query in pairs]
    return [Example(query, case.reference) for query, case in zip(queries, cases, strict=True)]


def _packed_examples(statements: Sequence[Statement], source: ConceptSource) -> list[Example]:
    queries = _queries([Case(one.text, one.references[0]) for one in statements], source)
    return [
        PackedExample(query, one.references[0], one.references[1:])
        for query, one in zip(queries, statements, strict=True)
    ]


def _fact_examples(
    statements: Sequence[Statement],
    facts: Mapping[str, str],
    source: ConceptSource,
    chooser: random.Random,
) -> list[Example]:
    known = [statement for statement in statements if statement.id in facts]
    if not known:
        raise UserError("The recipe facts needs ComVE's train, whose facts it has.")
    queries = _queries([Case(one.text, facts[one.id]) for one in known], source)
    examples = []
    for number, (statement, query) in enumerate(zip(known, queries, strict=True)):
        written = replace(statement, references=(facts[statement.id],))
        fact = steerable_example(written, query, chooser, _SHARE_WITH_GOLD_CONCEPTS_AMONG_FACTS)
        examples.append(replace(fact, query=replace(fact.query, as_fact=True)))
        # References stay in the mix, or the other instruction would be forgotten.
        if number % _FACTS_A_REFERENCE == 0:
            typical = replace(statement, references=(typical_reference(statement),))
            examples.append(steerable_example(typical, query, chooser))
    return examples


def train_generator(run: Run, corpus: Corpus, source: ConceptSource, described: str) -> Card:
    """`described` names the source on the card."""
    recipe, chooser = run.recipe, random.Random(run.seed)
    statements = training_share(corpus.train, recipe, run.seed)
    if GeneratorSettings.model_validate(recipe.settings).fact_instruction:
        examples = _fact_examples(statements, corpus.facts, source, chooser)
    elif isinstance(recipe, PackedRecipe):
        examples = _packed_examples(statements, source)
    else:
        examples = _reference_examples(statements, recipe, source, chooser)
    facts = sum(example.query.as_fact for example in examples)
    if facts:
        described = f"{described}; and {facts:,} model-written facts, likewise"
    dev = corpus.dev[: recipe.dev_size]
    dev_queries = _queries([Case(one.text, one.references[0]) for one in dev], source)
    judged = [(query, one.references) for query, one in zip(dev_queries, dev, strict=True)]
    pairs = sum(len(example.references) for example in examples) - facts
    return train(
        run,
        f"{corpus.name}: {pairs:,} pairs of statement and reference, with {described}",
        lambda model, tokenizer: GeneratorTask(model, tokenizer, recipe, examples, judged),
    )


def _queries(cases: Sequence[Case], source: ConceptSource) -> list[Query]:
    print(f"Finding the concepts of {len(cases):,} examples.", file=sys.stderr)
    return list(map(Query, (case.statement for case in cases), source.concepts(cases)))
