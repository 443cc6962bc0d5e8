"""The pairs of systems that a study sets out to compare, each with when that was declared."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonwhy.core.errors import UserError, name_some
from commonwhy.core.warnings import warn
from commonwhy.data.concept_sources import NONE
from commonwhy.workflows.study.conditions import Arm
from commonwhy.workflows.study.inputs import as_list

Contrast = Mapping[str, Any]
Pair = tuple[str, str]


def declare_contrasts(
    given: object,
    names: Sequence[str],
    arms: Sequence[Arm],
    earlier: Sequence[Contrast],
    now: float,
) -> list[Contrast]:
    """As a study stores them. With none, every pair is compared.

    `names` are all its systems, and `arms` those that are about to run. An `earlier` round's
    contrasts keep their times.
    """
    named = [_pair(one, names) for one in as_list(given)]
    contrasts = {frozenset([one["system"], one["against"]]): one for one in earlier}
    for system, against in named or _against_none(arms, names):
        new = {"system": system, "against": against, "declared_at": now, "default": not named}
        contrasts.setdefault(frozenset([system, against]), new)
    left_out = [name for name in names if not any(name in pair for pair in contrasts)]
    if contrasts and left_out and not named:
        warn(f"No declared contrast has {name_some(left_out)}. The option compare declares them.")
    return list(contrasts.values())


def _against_none(arms: Sequence[Arm], names: Sequence[str]) -> list[Pair]:
    pairs = ((arm.name, Arm(arm.system, NONE).name) for arm in arms if arm.condition)
    return [(name, control) for name, control in pairs if name != control and control in names]


def _pair(given: object, names: Sequence[str]) -> Pair:
    match given:
        case str(text):
            # A name may hold a colon itself, as hf:NAME does.
            colons = (at for at, character in enumerate(text) if character == ":")
            readings = [(text[:at].strip(), text[at + 1 :].strip()) for at in colons]
        case (str(system), str(against)):
            readings = [(system, against)]
        case _:
            readings = []
    pairs = [pair for pair in readings if set(pair) <= set(names)]
    if len(pairs) != 1 or pairs[0][0] == pairs[0][1]:
        raise UserError(
            f"A contrast is two of the study's systems, as X:Y, and {given!r:.200} is not. "
            f"The systems are {name_some(names, len(names))}."
        )
    return pairs[0]
