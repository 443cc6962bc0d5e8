"""`commonwhy train`."""

import shlex
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from commonwhy.cli.options import Columns, Data, Device, Graph, TemplateOption
from commonwhy.cli.systems import Announcer
from commonwhy.core.errors import UserError
from commonwhy.core.folders import comve_folder
from commonwhy.pipeline.templates import check_template


class TrainedStage(StrEnum):
    CONCEPTOR = "conceptor"
    GENERATOR = "generator"
    VALIDATOR = "validator"
    SCORER = "scorer"
    JUDGE = "judge"


class Loss(StrEnum):
    SIGMOID = "sigmoid"
    SOFTMAX = "softmax"


def train(
    stage: TrainedStage,
    output: Annotated[
        Path, typer.Option(help="The system's folder. Each stage gets a folder in it.")
    ],
    recipe: Annotated[
        str,
        typer.Option(
            help="best, cpu or paper. A validator also has longer, a conceptor key-concepts and "
            "graph, and a generator facts, adapters and all-weights."
        ),
    ] = "best",
    base_model: Annotated[
        str | None, typer.Option(help="A hub name or a folder, in place of the recipe's.")
    ] = None,
    start_from: Annotated[
        str | None,
        typer.Option(
            help="A system whose adapter for this stage is trained further. "
            "A scorer can also start from a validator."
        ),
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
    template: TemplateOption = None,
    loss: Annotated[
        Loss | None, typer.Option(help="A conceptor's, in place of the recipe's.")
    ] = None,
    no_concepts: Annotated[
        bool, typer.Option("--no-concepts", help="Train a generator on statements alone.")
    ] = False,
    statements: Annotated[
        Path | None, typer.Option(help="Your own statements and explanations, in place of ComVE.")
    ] = None,
    references: Annotated[Path | None, typer.Option(help="The explanations, if apart.")] = None,
    column: Columns = None,
    checkpoint_seconds: Annotated[float, typer.Option(min=0)] = 60,
    data: Data = None,
    graph: Graph = None,
    device: Device = "auto",
) -> None:
    """Train one stage. After a kill, the same command resumes."""
    from commonwhy.data.comve import Comve
    from commonwhy.files.column_names import ColumnNames
    from commonwhy.files.training_examples import read_training_statements
    from commonwhy.pipeline.catalog import find_system
    from commonwhy.pipeline.runtime.devices import choose_device
    from commonwhy.pipeline.runtime.processes import join_process_group
    from commonwhy.training.corpus import own_corpus
    from commonwhy.training.rates import default_rate
    from commonwhy.training.recipes import find_recipe
    from commonwhy.training.run import Run
    from commonwhy.training.stages import starting_point, train_stage

    if references and not statements:
        raise UserError("--references goes with --statements.")
    budget = _given(
        base_model=_located(base_model),
        epochs=epochs,
        max_steps=max_steps,
        batch_size=batch_size,
        learning_rate=learning_rate,
        data_share=1.0 if statements and data_share is None else data_share,
        dev_size=dev_size,
    )
    settings = _given(
        name_model=_located(name_model),
        template=None if template is None else check_template(template),
        probability=loss and loss.value,
    )
    chosen = find_recipe(stage.value, recipe)
    if unfit := [name for name in settings if not hasattr(chosen.settings, name)]:
        raise UserError(f"The {stage.value}'s recipe {recipe} takes no {_flag(unfit[0])}.")
    chosen = replace(chosen, **budget, settings=chosen.settings.model_copy(update=settings))
    start = find_system(start_from) if start_from else None
    adapter = starting_point(start, stage.value, chosen) if start else None
    if base_model and learning_rate is None:
        revision = adapter.card.base_revision if adapter else None
        rate = default_rate(find_recipe(stage.value, recipe), chosen.base_model, revision)
        chosen = replace(chosen, learning_rate=rate)
    if epochs and not max_steps:
        chosen = replace(chosen, max_steps=None)
    # The card's command leaves out where things lay, so that it holds on any machine.
    files = _given(
        statements=statements and statements.name,
        references=references and references.name,
        start_from=start and start.name,
    )
    command = ["commonwhy", "train", stage.value, "--recipe", recipe, "--seed", str(seed)]
    for name, value in (budget | settings | files).items():
        command += [_flag(name), str(value)]
    command += [part for text in column or () for part in ("--column", text)]
    command += ["--no-concepts"] * no_concepts + ["--output", "DIR"]

    own, names = None, ColumnNames(column, statements, references)
    if statements:
        rows = read_training_statements(names.on(statements), references and names.on(references))
        own = own_corpus(statements.name, rows, seed)
    processes = join_process_group(device)
    run = Run(
        chosen,
        output,
        seed,
        choose_device(processes.device),
        shlex.join(command),
        checkpoint_seconds,
        processes,
        adapter,
    )
    card = train_stage(run, Comve(comve_folder(data)), own, graph, not no_concepts, Announcer())
    if processes.rank == 0:
        figures = ", ".join(f"{name} {value}" for name, value in card.dev_score.items())
        print(f"Wrote {output / stage.value}. On dev: {figures}.")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _flag(name: str) -> str:
    return "--loss" if name == "probability" else f"--{name.replace('_', '-')}"


def _located(model: str | None) -> str | None:
    """A hub name as it is, and a folder by a path that holds from anywhere."""
    return str(Path(model).resolve()) if model and Path(model).is_dir() else model
