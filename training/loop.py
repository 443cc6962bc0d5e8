"""The training loop of every stage: seeded, resumable, and keeping what does best on dev."""

import math
import random
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

import torch
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from commonwhy.core.atomic import replacing
from commonwhy.core.errors import NotFiniteError, UserError
from commonwhy.pipeline.cards import Settings
from commonwhy.pipeline.runtime.models import Model
from commonwhy.pipeline.runtime.processes import ProcessGroup
from commonwhy.training.precision import (
    fastest_attention,
    fuse_activations,
    mixed_precision,
    narrow_frozen_weights,
)
from commonwhy.training.recipes import Recipe

Example = TypeVar("Example")

_WARMUP_SHARE = 0.06
_BATCHES_SORTED_TOGETHER = 20
_DIVERGED = "Training diverged. Start again with a lower --learning-rate."


class Task(Protocol[Example]):
    """What a stage learns from, and how it is judged."""

    @property
    def examples(self) -> Sequence[Example]: ...

    def length(self, example: Example) -> int: ...

    def loss(self, batch: list[Example]) -> torch.Tensor: ...

    def evaluate(self) -> tuple[float, dict[str, float], Settings]:
        """The dev score (higher is better), the card's figures, and the settings to run with."""


@dataclass(frozen=True)
class Checkpoints:
    path: Path
    # Names the run, so that a checkpoint of other settings or data is never resumed.
    fingerprint: str
    every_seconds: float = 60


@dataclass
class Progress:
    step: int = 0
    best_step: int = 0
    best_score: float = -math.inf
    best_figures: dict[str, float] = field(default_factory=dict)
    best_settings: dict[str, Any] = field(default_factory=dict)
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)


def plan_batches(
    examples: Sequence[Example], length: Callable[[Example], int], recipe: Recipe, seed: int
) -> list[list[Example]]:
    """Every batch of the run, in order. Examples of like length go together, to save padding."""
    shuffler = random.Random(seed)
    size = recipe.batch_size
    pool_size = size * _BATCHES_SORTED_TOGETHER
    planned: list[list[Example]] = []
    for _ in range(recipe.epochs):
        shuffled = shuffler.sample(list(examples), len(examples))
        for start in range(0, len(shuffled), pool_size):
            pool = sorted(shuffled[start : start + pool_size], key=length)
            batches = [pool[first : first + size] for first in range(0, len(pool), size)]
            planned += shuffler.sample(batches, len(batches))
    return planned[: recipe.max_steps]


def fit(
    model: Model,
    task: Task[Example],
    recipe: Recipe,
    seed: int,
    checkpoints: Checkpoints,
    processes: ProcessGroup,
) -> Progress:
    """Train, and leave the model with the weights that scored best on dev.

    The processes split each batch, so the recipe means the same on any number of them.
    """
    batches = plan_batches(task.examples, task.length, recipe, seed)
    trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), lr=recipe.learning_rate)
    schedule = get_linear_schedule_with_warmup(
        optimizer, int(_WARMUP_SHARE * len(batches)), len(batches)
    )
    progress = Progress()
    if checkpoints.path.exists():
        saved = _read_checkpoint(checkpoints)
        model.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
        progress = Progress(**saved["progress"])
        print(f"Resuming at step {progress.step} of {len(batches)}.", file=sys.stderr)

    evaluate_at = {
        math.ceil(len(batches) * part / recipe.evaluations)
        for part in range(1, recipe.evaluations + 1)
    }
    fuse_activations(model)
    if recipe.lora:
        narrow_frozen_weights(model, model.device)
    saved_at = time.monotonic()
    left = batches[progress.step :]
    bar = tqdm(
        left, initial=progress.step, total=len(batches), unit="step", disable=processes.rank > 0
    )
    for batch in bar:
        # Seeding each step gives a resumed run the dropout of an unbroken one.
        torch.manual_seed(seed + progress.step * processes.size + processes.rank)
        model.train(recipe.lora is None)
        if share := batch[processes.rank :: processes.size]:
            with mixed_precision(model.device), fastest_attention(model.device):
                loss = task.loss(share)
            (loss * (len(share) / len(batch))).backward()
            bar.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        if processes.size > 1:
            _add_up_gradients(list(trained.values()), processes)
        if not torch.nn.utils.clip_grad_norm_(trained.values(), 1.0).isfinite():
            raise UserError(_DIVERGED)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress.step += 1

        evaluating = progress.step in evaluate_at
        if evaluating:
            model.eval()
            with torch.no_grad(), mixed_precision(model.device):
                _keep_if_best(progress, task, trained)
        due = evaluating or time.monotonic() - saved_at >= checkpoints.every_seconds
        if due and processes.rank == 0:
            state = {
                "fingerprint": checkpoints.fingerprint,
                "weights": _copy(trained),
                "optimizer": optimizer.state_dict(),
                "schedule": schedule.state_dict(),
                "progress": vars(progress),
            }
            with replacing(checkpoints.path, only_writer=True) as partial:
                torch.save(state, partial)
            saved_at = time.monotonic()
    model.load_state_dict(progress.best_weights, strict=False)
    return progress


def _add_up_gradients(weights: Sequence[torch.Tensor], processes: ProcessGroup) -> None:
    """DistributedDataParallel expects one forward pass a step, and some tasks make several."""
    gradients = [torch.zeros_like(w) if w.grad is None else w.grad for w in weights]
    summed = processes.add_up(torch.cat([gradient.flatten() for gradient in gradients]))
    for weight, gradient in zip(weights, summed.split([w.numel() for w in weights]), strict=True):
        weight.grad = gradient.view_as(weight)


def _keep_if_best(
    progress: Progress, task: Task[Example], trained: dict[str, torch.Tensor]
) -> None:
    try:
        score, figures, settings = task.evaluate()
    except NotFiniteError:
        raise UserError(_DIVERGED) from None
    shown = ", ".join(f"{name} {value:g}" for name, value in figures.items())
    tqdm.write(f"Dev at step {progress.step}: {shown}", file=sys.stderr)
    if not math.isfinite(score):
        raise UserError(_DIVERGED)
    if score >= progress.best_score:
        progress.best_step, progress.best_score = progress.step, score
        progress.best_figures, progress.best_settings = figures, settings.model_dump()
        progress.best_weights = _copy(trained)


def _copy(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {name: weight.detach().cpu().clone() for name, weight in weights.items()}


def _read_checkpoint(checkpoints: Checkpoints) -> dict[str, Any]:
    saved: dict[str, Any] = torch.load(checkpoints.path, map_location="cpu", weights_only=True)
    if saved["fingerprint"] != checkpoints.fingerprint:
        raise UserError(
            f"{checkpoints.path} is from a run with other settings or data. "
            "Repeat that run's command to resume it, or delete the file to start afresh."
        )
    return saved
