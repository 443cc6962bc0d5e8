"""The words within two hops of a statement, with what a selector can know of each."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.words import is_concept_word, is_content_word, lemmas, tokens, words
from commonwhy.pipeline.stages.graph.edges import RELATIONS
from commonwhy.pipeline.stages.graph.index import Graph
from commonwhy.pipeline.stages.graph.settings import GraphSettings

MOST_CANDIDATES = 200
_LEAST_SPREAD = 0.1

Indexes = NDArray[np.int64]


@dataclass(frozen=True)
class Candidates:
    words: list[str]
    features: NDArray[np.float32]


class Neighbours:
    """Edges are followed both ways. A term of several words offers each of its content words."""

    def __init__(self, graph: Graph, settings: GraphSettings) -> None:
        graph = graph.keeping(~graph.of_relations(settings.left_out))
        if not graph.terms:
            raise ModelUnavailableError(
                "The graph has no relation that this conceptor knows, such as IsA or UsedFor. "
                "`commonwhy train conceptor --recipe graph` makes one that knows yours."
            )
        self._standardised = settings.standardised
        self._graph, size = graph, len(graph.terms)
        self._term_number = {term: number for number, term in enumerate(graph.terms)}
        starts = np.concatenate([graph.heads, graph.tails])
        # Arc i is edge i forwards, and arc i + the number of edges is that edge backwards.
        self._arcs = np.argsort(starts, kind="stable")
        self._first_arc = np.searchsorted(starts[self._arcs], np.arange(size + 1))
        self._ends = np.concatenate([graph.tails, graph.heads])
        self._weights = np.tile(graph.weights, 2)
        known = np.array(
            [RELATIONS.index(n) if n in RELATIONS else len(RELATIONS) for n in graph.relation_names]
        )
        self._kinds = np.concatenate([2 * known[graph.relations], 2 * known[graph.relations] + 1])
        self._strength = np.bincount(starts, self._weights, size)
        self._steps = csr_array(
            (self._weights / self._strength[starts], (starts, self._ends)), (size, size)
        )
        self._word_number: dict[str, int] = {}
        usable, terms, columns = cache(is_concept_word), [], []
        for number, term in enumerate(graph.terms):
            for word in filter(usable, dict.fromkeys(term.split())):
                terms.append(number)
                columns.append(self._word_number.setdefault(word, len(self._word_number)))
        self._words = list(self._word_number)
        self._offers = csr_array((np.ones(len(terms)), (terms, columns)), (size, len(self._words)))
        self._word_strength = self._strength @ self._offers

    def counts(self, by_word: Mapping[str, float]) -> NDArray[np.float64]:
        return np.array([by_word.get(word, 0.0) for word in self._words])

    def number_of(self, word: str) -> int | None:
        return self._word_number.get(word)

    def candidates(self, statement: str, label_counts: NDArray[np.float64]) -> Candidates:
        """`label_counts`, from `counts`, say how often each word was a label in training."""
        seeds = self._linked(statement)
        first = self._steps[seeds]
        near, far = first @ self._offers, (first @ self._steps) @ self._offers
        near_sum, far_sum = near.sum(axis=0), far.sum(axis=0)
        promise = (near_sum + far_sum) * np.sqrt(1 + label_counts)
        promise[[n for n in map(self.number_of, tokens(statement)) if n is not None]] = 0
        reached = np.flatnonzero(promise)
        kept = reached[np.argsort(-promise[reached], kind="stable")[:MOST_CANDIDATES]]
        arcs = self._arcs_from(seeds)
        shape = (2 * len(RELATIONS) + 2, len(self._graph.terms))
        by_kind = csr_array((self._weights[arcs], (self._kinds[arcs], self._ends[arcs])), shape)
        forms = {form for word in words(statement) for form in lemmas(word)}
        related: Any = by_kind @ self._offers
        reach = np.column_stack(
            [
                np.log1p(1000 * near_sum[kept]),
                np.log1p(1000 * far_sum[kept]),
                (near[:, kept] > 0).sum(axis=0),
                (far[:, kept] > 0).sum(axis=0) / max(len(seeds), 1),
                np.log1p(self._word_strength[kept]),
            ]
        )
        if self._standardised and len(kept):
            # More edges shift these for all of a statement's words alike.
            reach = (reach - reach.mean(axis=0)) / (reach.std(axis=0) + _LEAST_SPREAD)
        columns: list[Any] = [
            reach,
            np.log1p(label_counts[kept]),
            [self._words[number] in forms for number in kept],
            np.log1p(related[:, kept].toarray().T),
        ]
        features = np.column_stack(columns).astype(np.float32)
        return Candidates([self._words[number] for number in kept], features)

    def path(self, statement: str, word: str) -> str:
        """The likeliest of the shortest walks from the statement to a term that holds the word."""
        holds = self._offers[:, [self._word_number[word]]].toarray().ravel() > 0
        arcs = self._arcs_from(self._linked(statement))
        chances = self._weights[arcs] / self._strength[self._starts(arcs)]
        if (direct := chances * holds[self._ends[arcs]]).any():
            return self._written([arcs[direct.argmax()]])
        middle = arcs[(chances * (self._steps[self._ends[arcs]] @ holds)).argmax()]
        onward = self._arcs_from(np.array([self._ends[middle]]))
        last = onward[(self._weights[onward] * holds[self._ends[onward]]).argmax()]
        return self._written([middle, last])

    def _linked(self, statement: str) -> Indexes:
        """The terms that match one of the statement's content words, or two in a row."""
        forms = [lemmas(word) for word in words(statement) if is_content_word(word)]
        phrases = [" ".join(pair) for two in pairwise(forms) for pair in product(*two)]
        terms = {*phrases, *(form for found in forms for form in found)} & self._term_number.keys()
        return np.array(sorted(self._term_number[term] for term in terms), dtype=np.int64)

    def _arcs_from(self, terms: Indexes) -> Indexes:
        spans = [self._arcs[self._first_arc[term] : self._first_arc[term + 1]] for term in terms]
        return np.concatenate([np.empty(0, dtype=np.int64), *spans])

    def _starts(self, arcs: Any) -> Any:
        return self._ends[(arcs + len(self._graph.heads)) % len(self._ends)]

    def _written(self, arcs: list[int]) -> str:
        graph, edges = self._graph, len(self._graph.heads)
        text: str = graph.terms[self._starts(arcs[0])]
        for arc in arcs:
            relation = graph.relation_names[graph.relations[arc % edges]]
            arrow = f"–{relation}→" if arc < edges else f"←{relation}–"
            text += f" {arrow} {graph.terms[self._ends[arc]]}"
        return text
