"""One training run, from the base model to a stage's folder with its card."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from commonwhy import __version__
from commonwhy.core.errors import UserError
from commonwhy.pipeline import hub
from commonwhy.pipeline.cards import CARD_FILE, Card, write_card
from commonwhy.pipeline.models import Model, load_base
from commonwhy.pipeline.tokens import Tokenizer, load_tokenizer
from commonwhy.training.adapters import add_adapters, save_adapters
from commonwhy.training.loop import Checkpoints, Task, fit
from commonwhy.training.recipes import Recipe


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    output: Path
    seed: int
    device: torch.device
    command: str
    checkpoint_seconds: float = 60


def train(run: Run, data: str, make_task: Callable[[Model, Tokenizer], Task[Any]]) -> Card:
    """Write the trained stage into its own folder under the output, beside any other stages."""
    stage = run.recipe.settings.stage
    folder = run.output / stage
    if (folder / CARD_FILE).exists():
        raise UserError(f"{folder} already holds a trained {stage}. Choose another --output.")
    folder.mkdir(parents=True, exist_ok=True)
    work = folder / "unfinished"
    try:
        with FileLock(work / "lock", timeout=0):
            card = _train_into(folder, work, run, data, make_task)
    except Timeout as error:
        raise UserError(f"Another run is training into {folder}.") from error
    shutil.rmtree(work)
    return card


def _train_into(
    folder: Path,
    work: Path,
    run: Run,
    data: str,
    make_task: Callable[[Model, Tokenizer], Task[Any]],
) -> Card:
    recipe = run.recipe
    base_folder = hub.fetch(recipe.base_model)
    torch.manual_seed(run.seed)
    model = load_base(recipe.settings.stage, base_folder)
    if recipe.lora:
        model = add_adapters(model, recipe.lora)
    task = make_task(model.to(run.device).eval(), load_tokenizer(base_folder))
    if not task.examples:
        raise UserError("There is nothing to train on. Check --data and --data-share.")
    fingerprint = hashlib.sha256(repr((recipe, run.seed, task.examples)).encode()).hexdigest()
    checkpoints = Checkpoints(work / "checkpoint.pt", fingerprint, run.checkpoint_seconds)
    progress = fit(model, task, recipe, run.seed, checkpoints)

    if recipe.lora:
        save_adapters(model, folder, recipe.base_model)
    else:
        model.save_pretrained(folder)
    on_the_card = ("name", "base_model", "settings")
    card = Card(
        base_model=recipe.base_model,
        base_revision=hub.revision_of(base_folder),
        weights="lora" if recipe.lora else "full",
        settings=type(recipe.settings).model_validate(progress.best_settings),
        data=data,
        recipe=recipe.name,
        hyperparameters={
            **{name: value for name, value in asdict(recipe).items() if name not in on_the_card},
            "steps": progress.step,
        },
        seed=run.seed,
        command=run.command,
        dev_score={**progress.best_figures, "step": progress.best_step},
        versions={
            "commonwhy": __version__,
            **{name: version(name) for name in ("torch", "transformers", "peft")},
        },
    )
    # Last, since a card is what marks the folder as whole.
    write_card(folder, card)
    return card
