"""Fit one of the paper's classifiers, and write the MLP as a stage of a system."""

from collections.abc import Callable
from itertools import islice

import torch
from safetensors.torch import save_file
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm

from commonwhy.data.comve import Comve
from commonwhy.pipeline.cards import Card
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.stages.markchom.heads import mlp
from commonwhy.pipeline.stages.markchom.settings import HeadSettings
from commonwhy.pipeline.stages.markchom.stage import HEAD_FILE
from commonwhy.training.markchom.data import Subtask, training_items
from commonwhy.training.markchom.features import embeddings, preprocessed
from commonwhy.training.recipes import Recipe
from commonwhy.training.run import Outcome, Run, claimed_folder, finish, require_examples
from commonwhy.training.sampling import training_share


def fit_classifier(
    build: Callable[[], torch.nn.Module],
    vectors: torch.Tensor,
    labels: list[bool],
    recipe: Recipe,
    seed: int,
) -> tuple[torch.nn.Module, int]:
    """Adam and binary cross-entropy for a fixed number of epochs. Also returns the step count."""
    torch.manual_seed(seed)
    head, targets = build(), torch.tensor(labels, dtype=torch.float32)
    optimizer = torch.optim.Adam(head.parameters(), recipe.learning_rate, fused=True)
    planned = (
        batch
        for _ in range(recipe.epochs)
        for batch in torch.randperm(len(vectors)).split(recipe.batch_size)
    )
    batches = list(islice(planned, recipe.max_steps))
    for batch in tqdm(batches, unit="step", delay=5):
        optimizer.zero_grad()
        binary_cross_entropy_with_logits(head(vectors[batch]), targets[batch]).backward()
        optimizer.step()
    return head.eval(), len(batches)


def train_head(run: Run, comve: Comve) -> Card:
    recipe, settings = run.recipe, HeadSettings.model_validate(run.recipe.settings)
    subtask: Subtask = "a" if settings.stage == "validator" else "b"
    chosen = training_share(training_items(comve, subtask, run.seed), recipe, run.seed)
    examples = [example for item in chosen for example in item]
    require_examples(examples)
    with claimed_folder(run) as folder:
        name_model, encoder = hub.fetch(settings.name_model), hub.fetch(recipe.base_model)
        texts = preprocessed([parts for parts, _ in examples], name_model, run.device)
        vectors = embeddings(texts, encoder, settings.pooling, run.device)
        labels = [label for _, label in examples]
        head, steps = fit_classifier(
            lambda: mlp(vectors.shape[1]), vectors, labels, recipe, run.seed
        )
        halved = {name: weight.half() for name, weight in head.state_dict().items()}
        if run.processes.rank == 0:
            save_file(halved, folder / HEAD_FILE)
        outcome = Outcome(
            weights="head",
            settings=settings.model_copy(
                update={"name_model_revision": hub.revision_of(name_model)}
            ),
            data=f"ComVE train and dev: {len(examples):,} texts of subtask {subtask.upper()}",
            steps=steps,
            dev_score={"score": "none, since the paper trains on dev too"},
        )
        return finish(run, folder, hub.revision_of(encoder), outcome)
