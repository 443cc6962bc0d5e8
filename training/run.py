"""One training run, from the base model to a stage's folder with its card."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from commonwhy.core.errors import UserError
from commonwhy.pipeline.cards import (
    CARD_FILE,
    Card,
    SavedStage,
    Settings,
    Weights,
    weights_hash,
    write_card,
)
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.runtime.deberta import trim_relative_positions
from commonwhy.pipeline.runtime.models import Model, load_base, put_adapter
from commonwhy.pipeline.runtime.out_of_memory import is_out_of_memory
from commonwhy.pipeline.runtime.processes import ProcessGroup
from commonwhy.pipeline.runtime.provenance import versions
from commonwhy.pipeline.runtime.tokens import Tokenizer, load_tokenizer
from commonwhy.training.adapters import add_adapters, save_adapters
from commonwhy.training.loop import Checkpoints, Task, fit
from commonwhy.training.recipes import Lora, Recipe

_WORK = "unfinished"


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    output: Path
    seed: int
    device: torch.device
    command: str
    checkpoint_seconds: float = 60
    processes: ProcessGroup = field(default_factory=ProcessGroup)
    # An adapter that is trained further. It keeps its own shape.
    start: SavedStage | None = None


@dataclass(frozen=True)
class Outcome:
    weights: Weights
    settings: Settings
    data: str
    steps: int
    dev_score: dict[str, Any]


def train(run: Run, data: str, make_task: Callable[[Model, Tokenizer], Task[Any]]) -> Card:
    """Write the trained stage into its own folder under the output, beside any other stages."""
    if run.start:
        data = f"{run.start.card.data}. Then {data}"
        shape = TypeAdapter(Lora).validate_python(run.start.card.hyperparameters["lora"])
        run = replace(run, recipe=replace(run.recipe, lora=shape))
    recipe, stage = run.recipe, run.recipe.settings.stage
    with claimed_folder(run) as folder:
        base_folder = hub.fetch(
            recipe.base_model, run.start.card.base_revision if run.start else None
        )
        torch.manual_seed(run.seed)
        model = load_base(stage, base_folder)
        trim_relative_positions(model)
        if recipe.lora:
            model = add_adapters(model, recipe.lora)
        if run.start:
            model = put_adapter(model, run.start.folder)
        task = make_task(model.to(run.device).eval(), load_tokenizer(base_folder))
        require_examples(task.examples)
        inputs = (recipe, run.seed, task.examples, run.start and weights_hash(run.start.folder))
        fingerprint = hashlib.sha256(repr(inputs).encode()).hexdigest()
        checkpoint = folder / _WORK / "checkpoint.pt"
        progress = fit(
            model,
            task,
            recipe,
            run.seed,
            Checkpoints(checkpoint, fingerprint, run.checkpoint_seconds),
            run.processes,
        )
        if run.processes.rank == 0 and recipe.lora:
            save_adapters(model, folder, recipe.base_model)
        elif run.processes.rank == 0:
            model.save_pretrained(folder)
        outcome = Outcome(
            weights="lora" if recipe.lora else "full",
            settings=type(recipe.settings).model_validate(progress.best_settings),
            data=data,
            steps=progress.step,
            dev_score={**progress.best_figures, "step": progress.best_step},
        )
        return finish(run, folder, hub.revision_of(base_folder), outcome)


def require_examples(examples: Sized) -> None:
    if not len(examples):
        raise UserError("There is nothing to train on. Check --data and --data-share.")


@contextmanager
def claimed_folder(run: Run) -> Iterator[Path]:
    """The stage's folder, for this run alone. A run that stops early leaves its work there."""
    stage = run.recipe.settings.stage
    folder = run.output / stage
    if (folder / CARD_FILE).exists():
        raise UserError(f"{folder} already holds a trained {stage}. Choose another --output.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / _WORK / f"{run.processes.rank}.lock", timeout=0):
            run.processes.wait()
            yield folder
    except Timeout as error:
        raise UserError(f"Another run is training into {folder}.") from error
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise UserError(
            f"Training ran out of memory on {run.device}, with batches of {run.recipe.batch_size}. "
            "Choose a smaller --batch-size or --base-model."
        ) from error
    run.processes.wait()
    if run.processes.rank == 0:
        shutil.rmtree(folder / _WORK)


def finish(run: Run, folder: Path, base_revision: str | None, outcome: Outcome) -> Card:
    """Write the card, which marks the folder as whole."""
    recipe, on_the_card = run.recipe, ("name", "base_model", "settings")
    card = Card(
        base_model=recipe.base_model,
        base_revision=base_revision,
        weights=outcome.weights,
        settings=outcome.settings,
        data=outcome.data,
        recipe=recipe.name,
        hyperparameters={
            **{name: value for name, value in asdict(recipe).items() if name not in on_the_card},
            "steps": outcome.steps,
        },
        seed=run.seed,
        command=run.command,
        dev_score=outcome.dev_score,
        versions=versions("torch", "transformers", "peft"),
    )
    if run.processes.rank == 0:
        write_card(folder, card)
    return card
