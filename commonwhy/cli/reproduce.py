"""`commonwhy reproduce`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from commonwhy.cli.options import Data, Device, comve_folder
from commonwhy.cli.systems import Announcer
from commonwhy.core.text import counted


class Budget(StrEnum):
    CPU = "cpu"
    PAPER = "paper"


def reproduce(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="TABLE...",
            help="markchom-1 to markchom-4, systems-a, systems-b; or markchom, systems, all.",
        ),
    ],
    recipe: Annotated[
        Budget, typer.Option(help="Markchom et al.'s own settings serve as both.")
    ] = Budget.CPU,
    output: Annotated[Path, typer.Option(help="The folder of result files.")] = Path("results"),
    plan: Annotated[bool, typer.Option("--plan", help="Print the plan and stop.")] = False,
    data: Data = None,
    device: Device = "auto",
) -> None:
    """Run the papers' experiments and print their tables. After a kill, it goes on."""
    from commonwhy.training.experiments.catalog import find_tables

    tables = find_tables(names)

    from commonwhy.pipeline.devices import choose_device
    from commonwhy.training.comve import Comve
    from commonwhy.training.experiments.lab import Lab
    from commonwhy.training.experiments.records import Results
    from commonwhy.training.experiments.running import pending, run_step
    from commonwhy.training.experiments.steps import minutes
    from commonwhy.training.experiments.tables import fill

    lab = Lab(Comve(comve_folder(data)), Results(output), choose_device(device), Announcer())
    due = pending([step for table in tables for step in table.steps()], lab)
    print(
        f"Plan: {counted(len(due), 'step')} to run, into {output}. On two CPU cores, with nothing "
        f"cached, about {counted(round(minutes(due)), 'minute')}.",
        *(f"  {step.name}" for step in due),
        sep="\n",
        file=sys.stdout if plan else sys.stderr,
    )
    if plan:
        return
    for number, step in enumerate(due, start=1):
        print(f"Step {number} of {len(due)}: {step.name}", file=sys.stderr)
        run_step(step, lab)
    print(*(fill(table, lab.results).markdown() for table in tables), sep="\n\n")
