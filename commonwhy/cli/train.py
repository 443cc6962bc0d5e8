"""`commonwhy train`."""

import shlex
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from commonwhy.cli.options import Data, Device, comve_folder
from commonwhy.cli.systems import open_system
from commonwhy.core.errors import UserError


class TrainedStage(StrEnum):
    CONCEPTOR = "conceptor"
    GENERATOR = "generator"
    VALIDATOR = "validator"
    SCORER = "scorer"


def train(
    stage: TrainedStage,
    output: Annotated[
        Path, typer.Option(help="The system's folder. Each stage gets a folder in it.")
    ],
    recipe: Annotated[str, typer.Option(help="best, cpu or paper.")] = "best",
    base_model: Annotated[
        str | None, typer.Option(help="A hub name or a folder, in place of the recipe's.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    epochs: Annotated[int | None, typer.Option(min=1)] = None,
    max_steps: Annotated[int | None, typer.Option(min=1)] = None,
    batch_size: Annotated[int | None, typer.Option(min=1)] = None,
    learning_rate: Annotated[float | None, typer.Option(min=0)] = None,
    data_share: Annotated[
        float | None, typer.Option(min=0, max=1, help="The share of train to use, 0 to 1.")
    ] = None,
    dev_size: Annotated[
        int | None, typer.Option(min=1, help="How many dev items to select on.")
    ] = None,
    name_model: Annotated[
        str | None, typer.Option(help="Finds persons' names, for a classifier on embeddings.")
    ] = None,
    no_concepts: Annotated[
        bool, typer.Option("--no-concepts", help="Train a generator on statements alone.")
    ] = False,
    checkpoint_seconds: Annotated[float, typer.Option(min=0)] = 60,
    data: Data = None,
    device: Device = "auto",
) -> None:
    """Train one stage on ComVE. After a kill, the same command resumes."""
    from commonwhy.pipeline.cards import HeadSettings
    from commonwhy.pipeline.devices import choose_device
    from commonwhy.training.comve import Comve
    from commonwhy.training.conceptor import train_conceptor
    from commonwhy.training.generator import train_generator
    from commonwhy.training.recipes import find_recipe
    from commonwhy.training.run import Run
    from commonwhy.training.scorer import train_scorer
    from commonwhy.training.validator import train_validator

    given: dict[str, Any] = {
        "base_model": _located(base_model),
        "epochs": epochs,
        "max_steps": max_steps,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "data_share": data_share,
        "dev_size": dev_size,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    # The card's command leaves out where things lay, so that it holds on any machine.
    command = ["commonwhy", "train", stage.value, "--recipe", recipe, "--seed", str(seed)]
    for name, value in changes.items():
        command += [f"--{name.replace('_', '-')}", str(value)]
    chosen = replace(find_recipe(stage.value, recipe), **changes)
    if located := _located(name_model):
        if not isinstance(chosen.settings, HeadSettings):
            raise UserError("--name-model is for a validator or scorer with --recipe cpu or paper.")
        settings = chosen.settings.model_copy(update={"name_model": located})
        chosen = replace(chosen, settings=settings)
        command += ["--name-model", located]
    command += ["--no-concepts"] * no_concepts + ["--output", "DIR"]
    run = Run(
        chosen,
        output,
        seed,
        choose_device(device),
        shlex.join(command),
        checkpoint_seconds,
    )
    comve = Comve(comve_folder(data))
    if isinstance(chosen.settings, HeadSettings):
        from commonwhy.training.markchom.classifier import train_head

        card = train_head(run, comve)
    elif stage is TrainedStage.VALIDATOR:
        card = train_validator(run, comve)
    elif stage is TrainedStage.SCORER:
        card = train_scorer(run, comve)
    elif stage is TrainedStage.CONCEPTOR:
        card = train_conceptor(run, comve)
    elif no_concepts:
        card = train_generator(run, comve, None)
    elif (output / "conceptor").is_dir():
        card = train_generator(run, comve, open_system(str(output.resolve()), device))
    else:
        raise UserError(
            f"A generator learns from a conceptor's predictions, and {output} has no conceptor. "
            "Train one into it first, or pass --no-concepts."
        )
    figures = ", ".join(f"{name} {value}" for name, value in card.dev_score.items())
    print(f"Wrote {output / stage.value}. On dev: {figures}.")


def _located(model: str | None) -> str | None:
    """A hub name as it is, and a folder by a path that holds from anywhere."""
    return str(Path(model).resolve()) if model and Path(model).is_dir() else model
