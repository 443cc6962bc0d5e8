"""A model rater's part of the report, as tables of text."""

from commonwhy.annotation.analysis.figures import Agreement, ModelRater, Report
from commonwhy.annotation.report.cells import (
    NOTHING,
    Section,
    coefficient,
    interval,
    listed,
    rate_cell,
    sentences,
    system_label,
    with_interval,
)
from commonwhy.core.intervals import ALPHA
from commonwhy.core.text import counted


def model_sections(report: Report, model: ModelRater) -> list[Section]:
    if not model.criteria:
        return []
    return [_own_figures(report, model), _agreement(model), _estimates(report, model)]


def _own_figures(report: Report, model: ModelRater) -> Section:
    unfinished = any(one.usable + one.unusable < one.questions for one in model.criteria.values())
    withheld = [
        f"{name} ({', '.join(one.withheld)})"
        for name, one in model.criteria.items()
        if one.withheld
    ]
    return Section(
        f"Model rater {model.name}: its own figures",
        ["Model", *model.criteria],
        [
            [
                system_label(report, system),
                *(
                    rate_cell(found.rates[system.name], report.criteria[name])
                    for name, found in model.criteria.items()
                ),
            ]
            for system in report.analysis.systems
        ],
        sentences(
            "These are a model's answers, and enter none of the people's figures. The intervals "
            "don't allow for its mistakes. Unusable replies are left out.",
            *(
                f"On {name} it {one.side.finding}, so these shares say little about the systems."
                for name, one in model.criteria.items()
                if one.side and one.side.p < ALPHA
            ),
            unfinished and "A prediction-powered estimate needs its reply to every question.",
            withheld
            and f"There is no prediction-powered estimate for {listed(withheld)}: with the answers "
            "kept from an earlier round, the people's part is not a random one.",
        ),
    )


def _agreement(model: ModelRater) -> Section:
    def cell(found: Agreement) -> str:
        if found.raw is None:
            return NOTHING
        shared = counted(found.shared, "question")
        return f"{coefficient(found.alpha)}\nraw {found.raw:.3f}, on {shared}"

    return Section(
        f"Model rater {model.name}: replies and agreement",
        ["Criterion", "Replies", "Unusable", "Alpha with people", "Alpha among people"],
        [
            [
                name,
                f"{found.usable + found.unusable:,} of {found.questions:,}",
                f"{found.unusable:,}",
                cell(found.with_people),
                cell(found.among_people),
            ]
            for name, found in model.criteria.items()
        ],
        "Krippendorff's alpha and raw agreement: of the model's answer with each person's, and "
        "of people with each other on those of the same questions that had two raters.",
    )


def _estimates(report: Report, model: ModelRater) -> Section:
    rows = [
        [
            name,
            system_label(report, system),
            f"{estimate.value:z.3f}\n{interval(estimate.low, estimate.high)}",
            with_interval(alone).replace(" ", "\n", 1),
            f"{estimate.trust:.2f}",
        ]
        for name, found in model.criteria.items()
        for system in report.analysis.systems
        if (estimate := found.estimates.get(system.name)) and (alone := system.rates[name])
    ]
    doubts = dict.fromkeys(doubt for found in model.criteria.values() for doubt in found.doubts)
    return Section(
        f"Model rater {model.name}: prediction-powered estimates",
        ["Criterion", "Model", "Estimate", "People alone", "Weight of the model rater"],
        rows,
        sentences(
            "What people would give if they judged everything, with a 95% interval. It holds "
            "however poor the model is, provided that people judged a random part.",
            *doubts or ["They did: the form hands out statements in a random order."],
        ),
    )
