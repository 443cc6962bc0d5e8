"""Train the knowledge graph's selector to rank the words near a statement."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.core.words import new_tokens
from commonwhy.pipeline.cards import Card
from commonwhy.pipeline.stages.graph.conceptor import GraphConceptor, Selector
from commonwhy.pipeline.stages.graph.edges import LEXICAL_RELATIONS
from commonwhy.pipeline.stages.graph.index import Graph
from commonwhy.pipeline.stages.graph.neighbours import Neighbours
from commonwhy.pipeline.stages.graph.settings import GraphSettings
from commonwhy.training.corpus import Corpus
from commonwhy.training.run import Outcome, Run, claimed_folder, finish, require_examples
from commonwhy.training.sampling import training_share
from commonwhy.training.tasks.conceptor import dev_precision

_HIDDEN_UNITS = 32
_LEAST_SHARE_TO_LEARN_A_RELATION = 0.001


def train_selector(run: Run, corpus: Corpus, graph: Graph) -> Card:
    statements = training_share(corpus.train, run.recipe, run.seed)
    require_examples(statements)
    with claimed_folder(run) as folder:
        settings = _settings_for(graph, GraphSettings.model_validate(run.recipe.settings))
        neighbours = Neighbours(graph, settings)
        selector, steps = _fit(neighbours, statements, run)
        if run.processes.rank == 0:
            selector.save(folder)
        dev = corpus.dev[: run.recipe.dev_size]
        outcome = Outcome(
            weights="head",
            settings=settings,
            data=f"{corpus.name}: {len(statements):,} statements, with their references",
            steps=steps,
            dev_score=dev_precision(GraphConceptor(neighbours, selector), dev),
        )
        return finish(run, folder, graph.fingerprint(), outcome)


def _settings_for(graph: Graph, planned: GraphSettings) -> GraphSettings:
    unseen = tuple(
        name
        for name in LEXICAL_RELATIONS
        if graph.of_relations([name]).mean() < _LEAST_SHARE_TO_LEARN_A_RELATION
    )
    return planned.model_copy(update={"graph_edges": len(graph.heads), "left_out": unseen})


def _fit(neighbours: Neighbours, statements: Sequence[Statement], run: Run) -> tuple[Selector, int]:
    wanted = [new_tokens(" ".join(one.references), one.text) for one in statements]
    by_word = Counter(w for found in wanted for w in found if neighbours.number_of(w) is not None)
    counts, features, labels = neighbours.counts(by_word), [], []
    for statement, words in zip(tqdm(statements, unit="statement", delay=5), wanted, strict=True):
        # A statement's own labels must not count toward how common they are.
        own = [number for number in map(neighbours.number_of, words) if number is not None]
        counts[own] -= 1
        found = neighbours.candidates(statement.text, counts)
        counts[own] += 1
        features.append(found.features)
        labels += [word in words for word in found.words]
    if len(set(labels)) < 2:
        raise UserError("The graph leads from no statement to a word of its references.")
    recipe, batch_size = run.recipe, min(run.recipe.batch_size, len(labels))
    network = MLPClassifier(
        (_HIDDEN_UNITS,),
        batch_size=batch_size,
        learning_rate_init=recipe.learning_rate,
        max_iter=recipe.epochs,
        random_state=run.seed,
    )
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        network.fit(np.concatenate(features), labels)
    layers = [
        part for pair in zip(network.coefs_, network.intercepts_, strict=True) for part in pair
    ]
    return Selector(layers, dict(sorted(by_word.items()))), network.t_ // batch_size
