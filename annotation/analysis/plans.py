"""How many statements and raters a study needs, from a pilot or from stated assumptions."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from commonwhy.annotation.analysis.differences import check_target, step_of_a_difference
from commonwhy.annotation.analysis.frames import frame_of
from commonwhy.annotation.analysis.pilots import Pilot, read_pilot, seconds_for_an_output
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.rubrics.kinds.yes_no import YesNo
from commonwhy.annotation.rubrics.scales import Scale
from commonwhy.annotation.studies.creation import MAX_SYSTEMS
from commonwhy.core.differences import VarianceParts, statements_needed
from commonwhy.core.errors import UserError

RATERS = range(1, 6)
USUAL_RATE, USUAL_SECONDS = 0.5, 30
USUAL_SPREAD = 0.3  # A standard deviation, as a share of the scale's range.
USUAL_AGREEMENT, USUAL_CORRELATION = 0.5, 0.2
_MOST_POINTS = 101


@dataclass(frozen=True)
class Assumptions:
    """What is None comes from the study, or else has its usual value."""

    points: int | None = None  # Of the scale. Yes or no has 2.
    rate: float | None = None  # Of yes, midway between the two systems.
    sd: float | None = None  # Of one system's answers, in points of the scale.
    agreement: float | None = None  # The correlation of two raters' answers about an output.
    correlation: float | None = None  # That of two systems' answers at a statement.
    systems: int | None = None
    comparisons: int | None = None
    seconds: float | None = None  # For all of one rater's answers about an output.


@dataclass(frozen=True)
class Plan:
    sizes: pd.DataFrame  # raters, statements and hours.
    difference: float  # As a share of the figure's range.
    scale: Scale
    systems: int
    comparisons: int
    seconds: float
    assumed: Assumptions  # With all that the plan rests on and no pilot showed, and no more.
    criterion: str = ""
    pilot: Pilot | None = None


def plan_afresh(difference: float, given: Assumptions) -> Plan:
    check_target(difference)
    _check(given)
    points, systems = given.points or 2, given.systems or 2
    scale = YesNo() if points == 2 else Scale(tuple(map(str, range(points))))
    return _plan(difference, scale, systems, math.comb(systems, 2), given)


def plan_from(report: Report, criterion: str | None, given: Assumptions) -> Plan:
    """The study gives its design, and its variance too once it has enough answers."""
    study, systems = report.study, len(report.snapshot.systems)
    _check(given)
    _refuse(given, ["points", "systems"], f"{study.name} has its own")
    if not study.is_blind or systems < 2:
        why = "has only one system" if study.is_blind else "has only outputs that its rater chose"
        raise UserError(f"{study.name} {why}, so it is no pilot. Plan without a study's name.")
    asked = study.rubric.find(criterion) if criterion else study.rubric.primary
    if not asked.has_figure:
        raise UserError(f"{asked.name} is free text, and has no figure to compare.")
    pilot = read_pilot(report.analysis, asked.name)
    # Systems without concepts are never compared on them.
    comparisons = len(pilot.variances if pilot and asked.each_concept else report.contrasts.pairs)
    plan = _plan(
        *(report.analysis.target, asked.scale, systems, comparisons, given, pilot),
        timed=seconds_for_an_output(report.analysis),
        raters=study.raters,
    )
    return replace(plan, criterion=asked.name)


def _plan(
    difference: float,
    scale: Scale,
    systems: int,
    comparisons: int,
    given: Assumptions,
    pilot: Pilot | None = None,
    timed: float | None = None,
    raters: int = 1,
) -> Plan:
    assumed = _completed(given, scale, pilot)
    if not (given.seconds or timed):
        assumed = replace(assumed, seconds=USUAL_SECONDS)
    seconds, comparisons = assumed.seconds or timed or 0, given.comparisons or comparisons
    variances = _variances(difference, scale, assumed, pilot)
    rows = []
    for count in sorted({*RATERS, raters}):
        variance = max(one.with_raters(count) for one in variances)
        step = step_of_a_difference(scale, count)
        needed = statements_needed(variance, difference, comparisons, step)
        rows.append((count, needed, round(needed * systems * count * seconds / 3600, 1)))
    sizes = frame_of(rows, "raters", "statements", "hours")
    return Plan(sizes, difference, scale, systems, comparisons, seconds, assumed, pilot=pilot)


def _completed(given: Assumptions, scale: Scale, pilot: Pilot | None) -> Assumptions:
    """An assumption that would change nothing is refused, so that nobody relies on it."""
    if pilot:
        _refuse(given, ["rate", "sd"], "the pilot shows how the answers vary")
        if pilot.shows_noise:
            _refuse(given, ["agreement", "correlation"], "the pilot shows how its raters differ")
            return given
    elif scale.is_yes_no:
        _refuse(given, ["sd"], "it is for a scale, and this is yes or no")
        given = replace(given, rate=USUAL_RATE if given.rate is None else given.rate)
    elif scale.is_pair:
        _refuse(given, ["rate", "sd"], "a preference is planned for as if it had no ties")
    else:
        _refuse(given, ["rate"], "it is for yes or no, and this is a scale")
        given = replace(given, sd=given.sd or USUAL_SPREAD * (scale.high - scale.low))
    agreement = USUAL_AGREEMENT if given.agreement is None else given.agreement
    if scale.is_pair:
        _refuse(given, ["correlation"], "a preference is one answer about both systems")
        return replace(given, agreement=agreement)
    if given.correlation is None:
        return replace(given, agreement=agreement, correlation=min(USUAL_CORRELATION, agreement))
    if given.correlation > agreement:
        raise UserError(
            f"The correlation of two systems can't be above the agreement of two raters about one "
            f"output, which is {agreement:g}."
        )
    return replace(given, agreement=agreement)


def _variances(
    difference: float, scale: Scale, assumed: Assumptions, pilot: Pilot | None
) -> list[VarianceParts]:
    """One for each comparison of a pilot, or one for all."""
    if pilot and pilot.shows_noise:
        return pilot.parts()
    agreement, correlation = assumed.agreement or 0, assumed.correlation or 0
    # What two systems' answers share cancels in their difference.
    noisy = (1 - agreement) / (1 - correlation)
    if pilot:
        return pilot.parts(noisy)
    if scale.is_pair:
        whole = 1 - difference**2
    else:
        whole = 2 * (1 - correlation) * _of_one_answer(difference, scale, assumed)
    return [VarianceParts(whole * (1 - noisy), whole * noisy)]


def _of_one_answer(difference: float, scale: Scale, assumed: Assumptions) -> float:
    if assumed.sd:
        if assumed.sd > (most := (scale.high - scale.low) / 2):
            raise UserError(f"On this scale, sd can be at most {most:g} points.")
        return (assumed.sd / (2 * most)) ** 2
    rate = assumed.rate or 0
    if min(rate, 1 - rate) < difference / 2 - 1e-9:
        raise UserError(f"Two shares of yes can't lie {difference:g} apart around {rate:g}.")
    return rate * (1 - rate) - difference**2 / 4


def _check(given: Assumptions) -> None:
    limits = {
        "points": (2, _MOST_POINTS),
        "rate": (0, 1),
        "sd": (0.001, _MOST_POINTS),
        "agreement": (0, 1),
        "correlation": (0, 0.99),
        "systems": (2, MAX_SYSTEMS),
        "comparisons": (1, math.comb(MAX_SYSTEMS, 2)),
        "seconds": (0.1, 3600),
    }
    for name, (least, most) in limits.items():
        if (value := getattr(given, name)) is not None and not least <= value <= most:
            raise UserError(f"Give {name} from {least:,} to {most:,}, not {value}.")


def _refuse(given: Assumptions, names: list[str], why: str) -> None:
    for name in names:
        if getattr(given, name) is not None:
            raise UserError(f"Leave out {name}: {why}.")
