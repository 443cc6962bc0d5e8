"""`commonwhy bench`."""

import json
from typing import Annotated, Any

import typer

from commonwhy.cli.options import Device, Graph, Json, SystemName
from commonwhy.cli.systems import Announcer

_RATIOS = {
    "generator_time_over_ctranslate2": "The generator's time over bare CTranslate2's",
    "time_over_light": "The whole time over that of light",
}


def bench(
    system: SystemName = "best",
    singles: Annotated[int, typer.Option(min=1, help="Calls with one statement.")] = 20,
    batches: Annotated[int, typer.Option(min=1, help="Calls with a batch of statements.")] = 2,
    batch_size: Annotated[int, typer.Option(min=2, max=20, help="Statements in a batch.")] = 20,
    as_json: Json = False,
    graph: Graph = None,
    device: Device = "auto",
) -> None:
    """Time the pipeline beside plain transformers, and beside light or bare CTranslate2."""
    from commonwhy.workflows.timing.comparison import compare_speed

    found = compare_speed(system, device, graph, singles, batches, batch_size, Announcer())
    print(json.dumps(found, indent=2) if as_json else _describe(found))


def _describe(found: dict[str, Any]) -> str:
    from tabulate import tabulate

    from commonwhy.workflows.timing.comparison import MODES, OURS, PLAIN

    seconds = found["seconds"]

    def row(mode: str, stage: str) -> list[str]:
        timed = {label: run[mode].get(stage) for label, run in seconds.items()}
        cells = ["{median:.3f} ({p95:.3f})".format(**one) if one else "" for one in timed.values()]
        speedup = timed[PLAIN]["median"] / max(timed[OURS]["median"], 1e-4)
        return [mode, stage, *cells, f"{speedup:.1f}"]

    rows = [row(mode, stage) for mode in MODES for stage in seconds[OURS][mode]]
    rows.append(["", "peak GB", *(f"{size:.2f}" for size in found["peak_memory_gb"].values())])
    lines = [
        f"{found['system']} on {found['hardware']}. Seconds a statement: median (95th percentile).",
        tabulate(rows, ["", "", *seconds, "speed-up"], disable_numparse=True),
    ]
    for key, label in _RATIOS.items():
        if ratios := found[key]:
            shown = "{single:.2f} for one statement, {batch:.2f} in batches".format(**ratios)
            lines.append(f"{label}: {shown}.")
    return "\n\n".join(lines)
