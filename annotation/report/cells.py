"""A titled table of text, and how figures are written in its cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from commonwhy.annotation.analysis.figures import Estimate, Rate, Report, SystemRow
from commonwhy.annotation.rubrics.criteria import Criterion

NOTHING = "-"


@dataclass(frozen=True)
class Section:
    title: str
    header: Sequence[str]
    # A cell's first line is its figure; any further lines are its details.
    rows: Sequence[Sequence[str]]
    note: str = ""


def system_label(report: Report, system: SystemRow) -> str:
    return f"{system.name} (round {system.round})" if report.study.round > 1 else system.name


def coefficient(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def interval(low: float, high: float) -> str:
    return f"[{low:z.3f}, {high:z.3f}]"


def with_interval(figure: Rate | Estimate) -> str:
    return f"{figure.value:z.3f} {interval(figure.low, figure.high)}"


def count(number: float) -> str:
    """It is a fraction where raters were averaged."""
    return f"{number:,.2f}".rstrip("0").rstrip(".")


def rate_cell(rate: Rate | None, criterion: Criterion | None = None) -> str:
    if rate is None:
        return NOTHING
    part = "mean" if criterion and criterion.kind == "scale" else count(rate.yes)
    return f"{rate.value:z.3f}\n{part} of {rate.asked:,} {interval(rate.low, rate.high)}"


def p_cell(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def figure_meanings(criteria: Iterable[Criterion]) -> dict[str, str]:
    """What the figures mean, by the listed names of the criteria whose figures mean the same."""
    alike: dict[str, list[str]] = {}
    for one in criteria:
        meaning = {
            "yes-no": "the share of yes",
            "scale": f"the mean on a scale from {one.scale.low} to {one.scale.high}",
            "pair": "the share of pairs won, with a tie as half a win",
        }[one.kind]
        alike.setdefault(meaning, []).append(one.name)
    return {listed(names): meaning for meaning, names in alike.items()}


def sentences(*parts: object) -> str:
    """Those of the parts that are text, in a row."""
    return " ".join(part for part in parts if part and isinstance(part, str))
