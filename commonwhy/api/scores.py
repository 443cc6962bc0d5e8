"""Score predictions."""

from typing import Any, Literal

from commonwhy.scoring import Source, score_predictions


def score(
    subtask: Literal["a", "b", "c"],
    predictions: Source,
    gold: Source,
    *,
    statements: Source | None = None,
    against: Source | None = None,
) -> dict[str, Any]:
    """What `commonwhy score --json` prints. Give each as a file, a list, or a dict by id."""
    return score_predictions(subtask, predictions, gold, statements, against)
