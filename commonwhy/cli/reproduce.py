"""`commonwhy reproduce`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from commonwhy.cli.options import Data, Device, Graph
from commonwhy.cli.systems import Announcer
from commonwhy.core.folders import comve_folder
from commonwhy.core.text import counted


class Budget(StrEnum):
    CPU = "cpu"
    PAPER = "paper"


def reproduce(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="TABLE...",
            help="fang-main, fang-differences, fang-2 to fang-7, fang-figure-2, fang-figure-3, "
            "markchom-1 to markchom-4, systems-a to systems-c; "
            "or a group: fang, markchom, systems, all.",
        ),
    ],
    recipe: Annotated[
        Budget, typer.Option(help="paper has Fang and Zhang's settings, for a GPU.")
    ] = Budget.CPU,
    output: Annotated[Path, typer.Option(help="The folder of result files.")] = Path("results"),
    row: Annotated[
        list[str] | None, typer.Option(help="Run only the rows with this label. Repeatable.")
    ] = None,
    plan: Annotated[bool, typer.Option("--plan", help="Print the plan and stop.")] = False,
    data: Data = None,
    graph: Graph = None,
    device: Device = "auto",
) -> None:
    """Run the papers' experiments and print their tables. After a kill, it goes on."""
    from commonwhy.training.experiments.catalog import find_tables, steps_of

    tables = find_tables(names, recipe.value)
    steps = steps_of(tables, row or ())

    from commonwhy.data.comve import Comve
    from commonwhy.metrics.meteor import NO_WORDNET, has_wordnet
    from commonwhy.pipeline.runtime.devices import choose_device
    from commonwhy.pipeline.runtime.processes import join_process_group
    from commonwhy.training.experiments.context import Context
    from commonwhy.training.experiments.records import Results
    from commonwhy.training.experiments.running import pending, run_step
    from commonwhy.training.experiments.steps import minutes
    from commonwhy.training.experiments.tables import as_markdown, fill

    processes = join_process_group(device)
    comve, chosen = Comve(comve_folder(data)), choose_device(processes.device)
    context = Context(comve, Results(output), chosen, processes, graph, Announcer())
    due = pending(steps, context)
    print(
        f"Plan: {counted(len(due), 'step')} to run, into {output}. On two CPU cores, with nothing "
        f"cached, about {counted(round(minutes(due)), 'minute')}.",
        *(f"  {step.name}" for step in due),
        sep="\n",
        file=sys.stdout if plan else sys.stderr,
    )
    if plan:
        return
    if not has_wordnet():
        print(NO_WORDNET, "The next run then adds that column.", file=sys.stderr)
    for number, step in enumerate(due, start=1):
        print(f"Step {number} of {len(due)}: {step.name}", file=sys.stderr)
        run_step(step, context)
    if processes.rank == 0:
        filled = [fill(table, context.results) for table in tables]
        for table in filled:
            table.write_csv(output / "tables")
        print(as_markdown(filled, output / "tables"))
