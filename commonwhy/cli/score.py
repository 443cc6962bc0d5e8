"""`commonwhy score`."""

import json
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from commonwhy.cli.options import Columns, Device, Json, SystemName
from commonwhy.cli.systems import open_system


class Subtask(StrEnum):
    A = "a"
    B = "b"
    C = "c"


def score(
    subtask: Annotated[Subtask, typer.Argument(case_sensitive=False)],
    predictions: Annotated[
        list[Path],
        typer.Option(
            help="A submission file, our own output, or a study's outputs.csv. "
            "Repeat it for more systems."
        ),
    ],
    gold: Annotated[Path, typer.Option(help="The gold answers.")],
    statements: Annotated[
        Path | None,
        typer.Option(help="For c: adds the copy baseline, repeats, bare negations and concepts."),
    ] = None,
    against: Annotated[
        Path | None, typer.Option(help="Another system's predictions, for a paired test.")
    ] = None,
    picking: Annotated[
        bool, typer.Option("--picking", help="For c: add the mean picking score of --system.")
    ] = False,
    system: SystemName = "best",
    column: Columns = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Score predictions: accuracy for subtasks a and b; BLEU, ROUGE and METEOR for c."""
    from commonwhy.files.column_names import ColumnNames
    from commonwhy.workflows.scoring import each_system, score_predictions

    names = ColumnNames(column, *predictions, gold, statements, against)
    texts, other = (names.on(path) if path else None for path in (statements, against))
    picker = open_system(system, device) if picking else None
    by_file = {}
    for path in predictions:
        file = names.on(path)
        for name, given in (each_system(file) if subtask is Subtask.C else {"": file}).items():
            by_file[f"{path}:{name}" if name else str(path)] = score_predictions(
                subtask.value, given, names.on(gold), texts, other, picker
            )
    if len(by_file) == 1:
        (scores,) = by_file.values()
        print(json.dumps(scores, indent=2) if as_json else _describe(scores))
    elif as_json:
        print(json.dumps(by_file, indent=2))
    else:
        print("\n\n".join(f"{path}\n{_describe(scores)}" for path, scores in by_file.items()))


def _describe(scores: Mapping[str, Any]) -> str:
    from tabulate import tabulate

    def shown(key: str) -> str:
        if scores.get(key) is None:
            return ""
        interval = scores.get(f"{key}_interval")
        return f"{scores[key]:.2f}" + (" ({:.2f} to {:.2f})".format(*interval) if interval else "")

    names = [key.removesuffix("_settings") for key in scores if key.endswith("_settings")]
    columns = {
        f"{scores['items']:,} items": names,
        "Score (95% interval)": [shown(name) for name in names],
        "Against": [shown(f"{name}_against") for name in names],
        "Difference": [shown(f"{name}_difference") for name in names],
        "p": [f"{scores[f'{name}_p']:.4f}" if f"{name}_p" in scores else "" for name in names],
        "Settings": [scores[f"{name}_settings"] for name in names],
    }
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    return tabulate(filled, "keys", disable_numparse=True)
