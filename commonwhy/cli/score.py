"""`commonwhy score`."""

import json
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from commonwhy.cli.options import Json
from commonwhy.core.errors import UserError, name_some


class Subtask(StrEnum):
    A = "a"
    B = "b"
    C = "c"


def score(
    subtask: Annotated[Subtask, typer.Argument(case_sensitive=False)],
    predictions: Annotated[Path, typer.Option(help="A submission file, or our own output.")],
    gold: Annotated[Path, typer.Option(help="The gold answers.")],
    statements: Annotated[
        Path | None, typer.Option(help="For c: also report the copy baseline and the repeats.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score predictions: accuracy for subtasks a and b, the official BLEU for c."""
    from commonwhy.files import statements as files

    if subtask is Subtask.C:
        from commonwhy.training.metrics.explanations import score_explanations

        references = files.read_references(gold)
        written = _aligned(files.read_explanations(predictions), references, predictions, gold)
        texts = None
        if statements:
            by_id = {item.id: item.text for item in files.read_statements(statements)}
            files.require_ids(references, by_id, statements.name)
            texts = [by_id[item] for item in references]
        scores = score_explanations(written, list(references.values()), texts)
    else:
        from commonwhy.training.metrics.accuracy import score_labels

        allowed = ("0", "1") if subtask is Subtask.A else ("A", "B", "C")
        answers = files.read_labels(gold, allowed)
        labels = _aligned(files.read_labels(predictions, allowed), answers, predictions, gold)
        scores = score_labels(labels, list(answers.values()))
    print(json.dumps(scores, indent=2) if as_json else _describe(scores))


def _aligned(
    predicted: Mapping[str, str], answers: Mapping[str, object], predictions: Path, gold: Path
) -> list[str]:
    from commonwhy.files.statements import require_ids

    require_ids(answers, predicted, predictions.name)
    if unknown := [item for item in predicted if item not in answers]:
        raise UserError(f"{predictions.name} has ids that {gold.name} lacks: {name_some(unknown)}.")
    return [predicted[item] for item in answers]


def _describe(scores: Mapping[str, object]) -> str:
    def shown(value: object) -> str:
        if isinstance(value, tuple):
            return f"{value[0]:.2f} to {value[1]:.2f} (95%)"
        return f"{value:.2f}" if isinstance(value, float) else str(value)

    return "\n".join(f"{name:<19}{shown(value)}" for name, value in scores.items())
