"""`commonwhy data`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from commonwhy.cli.options import Data, Device
from commonwhy.cli.systems import Announcer
from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.folders import comve_folder

app = typer.Typer(no_args_is_help=True, help="Download data and models ahead of time.")


@app.command()
def comve(
    data: Data = None,
    url: Annotated[str | None, typer.Option(help="A mirror of the task's repository.")] = None,
) -> None:
    """Download ComVE at its pinned commit and check the files' hashes."""
    from commonwhy.data.download import COMVE_URL, download_comve, pinned_hashes

    folder = comve_folder(data)
    download_comve(folder, url or COMVE_URL, pinned_hashes(), Announcer())
    print(folder)


@app.command()
def conceptnet(
    url: Annotated[str | None, typer.Option(help="A mirror of the dump.")] = None,
    graph: Annotated[
        Path | None, typer.Option(help="Index this file of edges, and download nothing.")
    ] = None,
) -> None:
    """Download ConceptNet 5.7 and index its English edges, for paper-kg."""
    from commonwhy.data.download import download_conceptnet
    from commonwhy.pipeline.stages.graph.index import default_index, write_index

    if graph:
        edges = write_index(graph, default_index())
    else:
        edges = download_conceptnet(url, default_index(), Announcer())
    print(f"Indexed {edges:,} edges in {default_index()}.")


@app.command()
def models(
    system: Annotated[
        list[str] | None, typer.Option(help="Only this system. Default: every named one.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Download the base models, convert them and read their prompts, so that starts are quick."""
    from commonwhy.pipeline.catalog import NAMED_SYSTEMS, find_system
    from commonwhy.pipeline.runtime.loading import StageLoader
    from commonwhy.pipeline.runtime.runtime import Runtime

    failed = False
    for spec in [find_system(name) for name in system or NAMED_SYSTEMS]:
        stages = StageLoader(spec, Runtime(device), Announcer())
        for stage, card in spec.cards.items():
            if card.settings.kind == "graph":
                print(f"{spec.name} {stage}: needs a graph, from `commonwhy data conceptnet`.")
                continue
            if stage == "judge" and card.weights == "none":
                continue
            try:
                stages.load(stage)
                print(f"{spec.name} {stage}: {card.base_model} is ready.")
            except ModelUnavailableError as error:
                print(f"Error: {error}", file=sys.stderr)
                failed = True
    if failed:
        raise typer.Exit(1)
