"""A plan as a table of text, with what it rests on in words."""

from collections.abc import Iterator

from commonwhy.annotation.analysis.frames import records
from commonwhy.annotation.analysis.pilots import FEWEST_STATEMENTS
from commonwhy.annotation.analysis.plans import Plan
from commonwhy.annotation.report.cells import Section, listed, sentences
from commonwhy.core.differences import POWER
from commonwhy.core.intervals import ALPHA
from commonwhy.core.text import counted

_ROUGH_BELOW = 30  # A pilot's statements.


def plan_section(plan: Plan) -> Section:
    least, most = plan.scale.figure_range
    size = f"{plan.difference:g}"
    if plan.scale.is_numbered:
        size += f" of the scale's range ({plan.difference * (most - least):.3g} points)"
    return Section(
        f"To show a difference of {size}{plan.criterion and f' in {plan.criterion}'}",
        ["Raters for each output", "Statements", "Hours of judging"],
        [
            [str(one.raters), f"{one.statements:,}", f"{one.hours:,.1f}"]
            for one in records(plan.sizes)
        ],
        sentences(*_basis(plan)),
    )


def _basis(plan: Plan) -> Iterator[str]:
    yield (
        f"Each row gives the report's paired test {POWER:.0%} power at a level of {ALPHA}"
        + (f", corrected for {plan.comparisons:,} comparisons" if plan.comparisons > 1 else "")
        + ", if the same people judge both systems."
    )
    if pilot := plan.pilot:
        yield (
            f"The variance is that of the pilot's {counted(pilot.statements, 'judged statement')}"
            + (", for the two systems that need the most" if len(pilot.variances) > 1 else "")
            + ". Those count, and `study add` adds the rest."
        )
        if pilot.statements < _ROUGH_BELOW:
            yield "So few give only a rough size."
        if not pilot.shows_noise:
            yield "Too few of them had two raters to show what another rater brings."
    elif plan.criterion:
        yield f"No two systems share {FEWEST_STATEMENTS} judged statements, so this is no pilot."
    yield (
        f"The hours are for all raters together and {plan.systems} systems, at {plan.seconds:.3g} "
        f"seconds an output{'' if plan.assumed.seconds else ', as in the pilot'}."
    )
    assumed = plan.assumed
    words = {
        "a rate of yes of {:g}": assumed.rate,
        "an sd of {:.3g}": assumed.sd,
        "an agreement of {:g} between two raters": assumed.agreement,
        "a correlation of {:g} between two systems' answers": assumed.correlation,
        "those {:g} seconds": assumed.seconds,
    }
    if stated := [text.format(value) for text, value in words.items() if value is not None]:
        yield f"It assumes {listed(stated)}."
