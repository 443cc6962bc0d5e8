"""Score predictions."""

from typing import Any, Literal

from commonwhy.workflows.scoring import Source, score_predictions


def score(
    subtask: Literal["a", "b", "c"],
    predictions: Source,
    gold: Source,
    *,
    statements: Source | None = None,
    against: Source | None = None,
) -> dict[str, Any]:
    """Score predictions against gold answers.

    Give each argument but the first as a file, a dict by id, or a list, whose ids are 1, 2, 3
    and so on.

    Args:
        subtask: `a` (which statement), `b` (which reason) or `c` (an explanation).
        predictions: Labels for `a` and `b`, explanations for `c`, or a system's own results.
            For single statements, `a` also takes `validate`'s probabilities or its file.
        gold: The right labels, or for `c` each statement's reference explanations. A single
            statement's label is 1 if it is against common sense.
        statements: For `c`. Adds the copy baseline, repeats, bare negations and concept scores.
        against: Another system's predictions, for a paired test.

    Returns:
        What `commonwhy score --json` prints.
    """
    return score_predictions(subtask, predictions, gold, statements, against)
