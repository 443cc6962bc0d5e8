"""Warn of statements that lack references, or that make sense and so have no right explanation."""

from collections.abc import Sequence

from scipy.special import expit

from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store.records import SystemOutputs
from commonwhy.core.errors import BadTextError, name_some
from commonwhy.core.progress import Notify
from commonwhy.core.statements import Statement
from commonwhy.core.text import counted
from commonwhy.core.warnings import warn
from commonwhy.pipeline.system import System
from commonwhy.pipeline.verdicts import verdict

# A study from files alone takes moments, and a warning must not make that minutes.
MOST_VALIDATED = 100
_STATEMENTS_AT_ONCE = 16


def warn_of_missing_references(rubric: Rubric, statements: Sequence[Statement]) -> None:
    needing = [one.name for one in rubric.criteria if one.needs_references]
    if needing and not any(statement.references for statement in statements):
        verb = "is" if len(needing) == 1 else "are"
        warn(f"The statements have no references, so {' and '.join(needing)} {verb} left out.")


def warn_of_sensible(
    statements: Sequence[Statement],
    outputs: Sequence[SystemOutputs],
    ran: Sequence[System],
    at_hand: System | None,
    progress: Notify,
) -> None:
    """By the verdicts in the files, or else by a validator that is in memory already."""
    checked, verdicts = statements, _recorded(statements, outputs)
    if not verdicts:
        if system := next((one for one in ran if one.stages.is_ready("validator")), None):
            verdicts = _validated(checked, system, progress)
        elif at_hand and at_hand.stages.is_ready("validator"):
            checked = statements[:MOST_VALIDATED]
            verdicts = _validated(checked, at_hand, progress)
    if sensible := [item for item, found in verdicts.items() if found == "sensible"]:
        among = f" of the first {len(checked):,}" if len(checked) < len(statements) else ""
        warn(
            f"A validator finds that {counted(len(sensible), 'statement')}{among} may make sense: "
            f"id {name_some(sensible)}. Read them, since a sensible statement has no right "
            "explanation."
        )
    if foreign := [item for item, found in verdicts.items() if found == "not English"]:
        warn(f"Some statements don't look like English: id {name_some(foreign)}.")


def _recorded(statements: Sequence[Statement], outputs: Sequence[SystemOutputs]) -> dict[str, str]:
    """`explain --output` and `validate --output` write this column."""
    return {
        statement.id: found
        for statement in statements
        for columns in (*(one.outputs[statement.id].provenance for one in outputs), statement.extra)
        if (found := columns.get("nonsense_verdict"))
    }


def _validated(statements: Sequence[Statement], system: System, progress: Notify) -> dict[str, str]:
    """As a judge asks it: with no second opinion, which could take minutes to load."""
    verdicts: dict[str, str] = {}
    for start in range(0, len(statements), _STATEMENTS_AT_ONCE):
        progress(f"Checking the statements: {start} of {len(statements)}")
        batch = statements[start : start + _STATEMENTS_AT_ONCE]
        try:
            with system.stages.using("validator") as validator:
                logits = validator.nonsense_logits([one.text for one in batch])
        except BadTextError:
            continue  # A statement that a model can't take can still be judged by people.
        for one, logit in zip(batch, logits, strict=True):
            verdicts[one.id] = verdict(one.text, expit(logit))
    return verdicts
