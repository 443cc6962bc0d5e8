"""Send a run to the training that its recipe calls for."""

from dataclasses import replace
from pathlib import Path

from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.data.comve import Comve
from commonwhy.pipeline.cards import CARD_FILE, Card, SavedStage, Stage
from commonwhy.pipeline.catalog import SystemSpec
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.graph.index import load_graph
from commonwhy.pipeline.stages.graph.settings import GraphSettings
from commonwhy.pipeline.stages.markchom.settings import HeadSettings
from commonwhy.training.corpus import Corpus, comve_corpus
from commonwhy.training.markchom.classifier import train_head
from commonwhy.training.recipes import Recipe
from commonwhy.training.run import Run
from commonwhy.training.sources import AllButOne, NoConcepts, Predicted
from commonwhy.training.tasks.conceptor import train_conceptor
from commonwhy.training.tasks.generator import train_generator
from commonwhy.training.tasks.judge import train_judge
from commonwhy.training.tasks.scorer import train_scorer
from commonwhy.training.tasks.selector import train_selector
from commonwhy.training.tasks.validator import train_validator


def starting_point(system: SystemSpec, stage: Stage, recipe: Recipe) -> SavedStage:
    """The system's adapter for that stage. Where it has no scorer, its validator stands in."""
    if not recipe.lora:
        raise UserError("--start-from needs a recipe with adapters.")
    source = "validator" if stage == "scorer" and stage not in system.cards else stage
    card = system.cards.get(source)
    if not (card and card.base_model == recipe.base_model and card.hyperparameters.get("lora")):
        hint = " The Flan-T5 generator is in light." * (
            stage == "generator" and system.name == "best"
        )
        raise UserError(
            f"{system.name} has no {stage} with this recipe's base model and an adapter.{hint}"
        )
    return system.saved(source)


def _train_judge_beside(run: Run, comve: Comve, notify: Notify) -> Card:
    if not all((run.output / stage / CARD_FILE).is_file() for stage in ("validator", "scorer")):
        raise UserError(
            f"A judge starts from a scorer and asks a validator. Put both in {run.output} first."
        )
    beside = open_system(str(run.output.resolve()), Runtime(str(run.device)), notify)
    start = run.start or starting_point(beside.spec, "scorer", run.recipe)
    with beside.stages.using("validator") as validator:
        return train_judge(replace(run, start=start), comve, validator)


def train_stage(
    run: Run,
    comve: Comve,
    own: Corpus | None,
    graph: Path | None,
    with_concepts: bool,
    notify: Notify,
) -> Card:
    settings = run.recipe.settings
    if settings.stage == "judge":
        if own:
            raise UserError("A judge learns from labels for ComVE: give a ComVE folder as --data.")
        return _train_judge_beside(run, comve, notify)
    if settings.stage in ("validator", "scorer"):
        if own:
            raise UserError(
                f"A {settings.stage} needs pairs or options: give a ComVE folder as --data."
            )
        if isinstance(settings, HeadSettings):
            return train_head(run, comve)
        return (train_validator if settings.stage == "validator" else train_scorer)(run, comve)
    corpus = own or comve_corpus(comve)
    if isinstance(settings, GraphSettings):
        return train_selector(run, corpus, load_graph(graph))
    if settings.stage == "conceptor":
        return train_conceptor(run, corpus)
    has_conceptor = (run.output / "conceptor" / CARD_FILE).is_file()
    if not with_concepts:
        if has_conceptor:
            raise UserError(
                f"{run.output} has a conceptor, whose concepts this generator would then be "
                "given. Choose another --output."
            )
        return train_generator(run, corpus, NoConcepts(), "no concepts")
    if not has_conceptor:
        raise UserError(
            f"A generator learns from a conceptor's predictions, and {run.output} has no "
            "conceptor. Train one into it first, or pass --no-concepts."
        )
    beside = open_system(str(run.output.resolve()), Runtime(str(run.device), graph), notify)
    count = run.recipe.concept_count
    with beside.stages.using("conceptor") as conceptor:
        source = Predicted.by(conceptor, count + run.recipe.steerable)
    if run.recipe.steerable:
        # A conceptor is too good on its own training statements. This noise makes up for that.
        noisy = AllButOne(source, run.seed)
        described = f"{count} of the top {count + 1} predictions of the conceptor beside it"
        return train_generator(run, corpus, noisy, described)
    return train_generator(run, corpus, source, "the predictions of the conceptor beside it")
