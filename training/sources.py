"""Where a generator's concepts come from, in training and in the paper's experiments.

They are found and drawn as a study's are, but by the paper's rules: of any token, and for one
reference at a time.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from commonwhy.core.words import new_tokens
from commonwhy.data.concept_sources import Concepts, added_words, random_words
from commonwhy.pipeline.protocols import Conceptor


class Case(NamedTuple):
    """Only the upper bound and the noise experiment may look at the reference."""

    statement: str
    reference: str


class ConceptSource(Protocol):
    def concepts(self, cases: Sequence[Case]) -> list[Concepts]: ...


class NoConcepts:
    def concepts(self, cases: Sequence[Case]) -> list[Concepts]:
        return [()] * len(cases)


@dataclass(frozen=True)
class Predicted:
    """The top k of a masked language model or of the graph."""

    rank: Callable[[list[str]], Sequence[Sequence[str]]]
    k: int

    @classmethod
    def by(cls, conceptor: Conceptor, k: int) -> "Predicted":
        def rank(texts: list[str]) -> list[list[str]]:
            return [[one.text for one in found.concepts] for found in conceptor.extract(texts, k)]

        return cls(rank, k)

    def concepts(self, cases: Sequence[Case]) -> list[Concepts]:
        texts = list(dict.fromkeys(case.statement for case in cases))
        ranked = dict(zip(texts, self.rank(texts), strict=True))
        return [tuple(ranked[case.statement][: self.k]) for case in cases]


@dataclass(frozen=True)
class AllButOne:
    """Another source's concepts in their order, less one at random."""

    source: ConceptSource
    seed: int

    def concepts(self, cases: Sequence[Case]) -> list[Concepts]:
        chooser, drawn = random.Random(self.seed), []
        for found in self.source.concepts(cases):
            dropped = chooser.choice(found) if len(found) > 1 else None
            drawn.append(tuple(concept for concept in found if concept != dropped))
        return drawn


@dataclass(frozen=True)
class UpperBound:
    """Every token that the reference adds, shuffled so that their order gives nothing away."""

    seed: int

    def concepts(self, cases: Sequence[Case]) -> list[Concepts]:
        chooser = random.Random(self.seed)
        added = (added_words(case.statement, [case.reference], new_tokens) for case in cases)
        return [tuple(chooser.sample(found, len(found))) for found in added]


@dataclass(frozen=True)
class Noisy:
    """Up to `correct` tokens of the reference, among random words to make k. With 0, all random."""

    vocabulary: Sequence[str]
    k: int
    correct: int
    seed: int

    def concepts(self, cases: Sequence[Case]) -> list[Concepts]:
        chooser, drawn = random.Random(self.seed), []
        for gold in UpperBound(self.seed).concepts(cases):
            chosen = list(gold[: self.correct])
            chosen += random_words(chooser, self.vocabulary, self.k, gold)[: self.k - len(chosen)]
            drawn.append(tuple(chooser.sample(chosen, len(chosen))))
        return drawn


@dataclass(frozen=True)
class Sweep:
    """The sources in turn, so that one generator can serve every point of a curve."""

    sources: Sequence[ConceptSource]

    def concepts(self, cases: Sequence[Case]) -> list[Concepts]:
        drawn: list[Concepts] = [()] * len(cases)
        for number, source in enumerate(self.sources):
            turn = slice(number, None, len(self.sources))
            drawn[turn] = source.concepts(cases[turn])
        return drawn
