"""Run the steps of Fang and Zhang's experiments. Models are cached, so tables share them."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from joblib import Memory

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.folders import cache_folder
from commonwhy.core.words import tokens
from commonwhy.metrics.concepts import concept_precision
from commonwhy.metrics.explanations import measure_explanations
from commonwhy.pipeline.cards import CARD_FILE, read_card
from commonwhy.pipeline.protocols import Conceptor
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.models import load_base, load_trained
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import load_tokenizer
from commonwhy.pipeline.stages.conceptor import MaskedConceptor
from commonwhy.pipeline.stages.conceptor_settings import ConceptFilter, ConceptorSettings
from commonwhy.pipeline.stages.graph.conceptor import GraphConceptor, Selector
from commonwhy.pipeline.stages.graph.neighbours import Neighbours
from commonwhy.pipeline.stages.graph.settings import GraphSettings
from commonwhy.training.corpus import comve_corpus
from commonwhy.training.experiments.context import Context, figures_of, paired_lead
from commonwhy.training.experiments.fang_steps import (
    RANKS,
    Copy,
    Generation,
    Lead,
    Lm,
    Point,
    Precision,
)
from commonwhy.training.experiments.records import Figure, Measurement
from commonwhy.training.recipes import Recipe, find_recipe
from commonwhy.training.run import Run
from commonwhy.training.sources import (
    Case,
    ConceptSource,
    NoConcepts,
    Noisy,
    Predicted,
    Sweep,
    UpperBound,
)
from commonwhy.training.tasks.conceptor import train_conceptor
from commonwhy.training.tasks.generator import train_generator
from commonwhy.training.tasks.selector import train_selector

Rank = Callable[[list[str]], list[list[str]]]


def run_copy(_step: Copy, context: Context) -> Measurement:
    texts = [statement.text for statement in context.comve.statements("test")]
    return Measurement(figures=context.on_test(texts, None))


def run_lead(step: Lead, context: Context) -> Measurement:
    test = context.comve.statements("test")
    references, measured = [one.references for one in test], []
    for needed in step.needs():
        record = context.results.get(needed)
        if not (record and record.figures and record.data == context.data):
            return Measurement(note="Not run: one of its two rows has no result.")
        copied = isinstance(needed, Copy)
        written = [one.text for one in test] if copied else record.answers["test"]
        measured.append(measure_explanations(written, references))
    first, second = measured
    return Measurement(figures={name: paired_lead(first[name], second[name]) for name in first})


def run_precision(step: Precision, context: Context) -> Measurement:
    test = context.comve.statements("test")
    texts = [statement.text for statement in test]
    filtered = _ranking(step.lm, step.recipe, 0, context, "content")(texts)
    unfiltered = _ranking(step.lm, step.recipe, 0, context, "none")(texts)
    kinds = {"filtered": filtered, "unfiltered": unfiltered, "union": filtered}
    measures = {
        f"{kind}:{k}": concept_precision([top[:k] for top in ranked], test, union=kind == "union")
        for kind, ranked in kinds.items()
        for k in RANKS
    }
    return Measurement(figures=figures_of(measures))


def run_generation(step: Generation, context: Context) -> Measurement:
    if step.uses_graph and context.graph is None:
        return Measurement(note="Not run: it needs a graph, from `commonwhy data conceptnet`.")
    sources = {point: _source(point, step, context) for point in step.points}
    described = "concepts from " + ", ".join(map(str, sources))
    graph = step.uses_graph and context.graph and context.graph.fingerprint()
    folder = _trained(
        step.generator,
        step.seed,
        context,
        lambda run: train_generator(
            run, comve_corpus(context.comve), Sweep(list(sources.values())), described
        ),
        (step.settings(), graph),
    )
    system = open_system(str(folder.parent), Runtime(str(context.device)), context.notify)
    cases = [Case(one.text, one.references[0]) for one in context.comve.statements("test")]
    figures: dict[str, Figure] = {}
    for point, source in sources.items():
        concepts = source.concepts(cases)
        explained = system.explain([case.statement for case in cases], predicted=concepts)
        written = [found.explanation or "" for found in explained]
        figures |= context.on_test(written, concepts, f"{point}:")
    note = (
        f"A graph of {len(context.graph.heads):,} edges."
        if step.uses_graph and context.graph
        else ""
    )
    return Measurement(figures=figures, note=note, answers={} if step.sweep else {"test": written})


def _source(point: Point, step: Generation, context: Context) -> ConceptSource:
    match point.source:
        case "none":
            return NoConcepts()
        case "upper-bound":
            return UpperBound(step.seed)
        case "graph":
            return Predicted.by(_graph_conceptor(step.seed, context), point.k)
        case Lm() as lm:
            return Predicted(_ranking(lm, step.recipe, step.seed, context, "content"), point.k)
        case correct:
            train = context.comve.statements("train")
            words = sorted({word for one in train for word in tokens(" ".join(one.references))})
            return Noisy(words, point.k, correct if isinstance(correct, int) else 0, step.seed)


def _graph_conceptor(seed: int, context: Context) -> Conceptor:
    graph = context.graph
    if graph is None:
        raise ModelUnavailableError("There is no graph.")
    train = partial(train_selector, corpus=comve_corpus(context.comve), graph=graph)
    folder = _trained(find_recipe("conceptor", "graph"), seed, context, train, graph.fingerprint())
    settings = GraphSettings.model_validate(read_card(folder).settings)
    return GraphConceptor(Neighbours(graph, settings), Selector.load(folder))


def _ranking(lm: Lm, recipe_name: str, seed: int, context: Context, kind: ConceptFilter) -> Rank:
    """The conceptor's top words. It is trained and loaded only if they aren't cached."""
    recipe = lm.recipe(recipe_name)

    def conceptor() -> Conceptor:
        base, settings = hub.fetch(lm.model, notify=context.notify), recipe.settings
        if lm.share:
            folder = _trained(
                recipe, seed, context, partial(train_conceptor, corpus=comve_corpus(context.comve))
            )
            card = read_card(folder)
            model, settings = load_trained(folder, card, base), card.settings
        else:
            model = load_base("conceptor", base)
        chosen = ConceptorSettings.model_validate(settings).model_copy(update={"filter": kind})
        return MaskedConceptor(
            Runtime(str(context.device)).placed(model), load_tokenizer(base), chosen
        )

    remembered = Memory(cache_folder() / "experiments", verbose=0).cache(
        _top_words, ignore=["load"]
    )
    return lambda texts: remembered(repr((recipe, seed, context.data, kind)), texts, conceptor)


def _top_words(_key: str, texts: list[str], load: Callable[[], Conceptor]) -> list[list[str]]:
    return [[one.text for one in found.concepts] for found in load().extract(texts, max(RANKS))]


def _trained(
    recipe: Recipe,
    seed: int,
    context: Context,
    train: Callable[[Run], object],
    inputs: object = None,
) -> Path:
    """The stage's folder in the cache. A run that was killed resumes there."""
    key = hashlib.sha256(repr((recipe, seed, context.data, inputs)).encode()).hexdigest()[:24]
    output = cache_folder() / "experiments" / key
    folder = output / recipe.settings.stage
    if not (folder / CARD_FILE).is_file():
        command = (
            f"commonwhy reproduce fang --recipe {'paper' if recipe.name == 'paper' else 'cpu'}"
        )
        train(Run(recipe, output, seed, context.device, command, processes=context.processes))
    return folder
