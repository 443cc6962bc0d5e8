"""The report as titled tables of text, which the page and the command both show."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from commonwhy.annotation.analysis.figures import (
    MOST_REMARKS,
    MOST_TEXTS,
    Analysis,
    Comparison,
    Group,
    Report,
    Split,
    SystemRow,
)
from commonwhy.annotation.analysis.questions import changed_by_references, name_without_references
from commonwhy.annotation.report.cells import (
    NOTHING,
    Section,
    coefficient,
    count,
    figure_meanings,
    interval,
    listed,
    p_cell,
    rate_cell,
    sentences,
    system_label,
    with_interval,
)
from commonwhy.annotation.report.methods_of_figures import held_back
from commonwhy.annotation.report.model_sections import model_sections
from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.core.differences import POWER
from commonwhy.core.text import counted

_GAP_HEADER = ["Criterion", "Systems", "Difference", "p", "Holm p", "Finding"]


def report_sections(report: Report) -> list[Section]:
    """The first is the table of results."""
    table, *details = _analysis_sections(report, report.analysis)
    sections = [table, *(_split_sections(report, report.split) if report.split else []), *details]
    if report.with_excluded:
        sections += (
            replace(section, title=f"{section.title}, with excluded annotators")
            for section in _analysis_sections(report, report.with_excluded)
        )
    sections.append(_sides(report))
    for model in report.models:
        sections += model_sections(report, model)
    versions = [[system_label(report, row), row.version] for row in report.analysis.systems]
    sections.append(Section("Systems", ["Model", "Version"], versions))
    sections += (_texts(report, one) for one in report.study.rubric.criteria if not one.has_figure)
    return [section for section in sections if section.rows]


def annotator_sections(report: Report) -> list[Section]:
    remarks = Section(
        "Skips and comments",
        ["Id", "Explanation", "Annotator", "Skipped because", "Comment"],
        [
            [row.id or "check", row.explanation, row.annotator, row.skip_reason, row.comment]
            for row in report.remarks
        ],
        f"The latest {MOST_REMARKS} at most; a private export's history.csv has them all.",
    )
    return [section for section in (_annotators(report), remarks) if section.rows]


def references_note(report: Report) -> str:
    """What the criteria mean in this study, which can depend on its references. It may be empty."""
    rubric, having = report.study.rubric, report.statements_with_references
    needing = [one for one in rubric.criteria if one.needs_references]
    changed = changed_by_references(rubric)
    if needing and not having:
        return sentences(
            f"There were no references, so raters were not asked about {_names(needing)}.",
            *(f"{one.name} asked only “{one.question}”" for one in changed),
        )
    caveat = rubric.preset == "paper" and (
        "Fang and Zhang word their criteria more loosely than this study does"
        + (
            f", and {_names(needing)} here looks at all of a statement's references, so it may "
            "run above theirs."
            if needing
            else "."
        )
    )
    if not needing or having == report.statements:
        return sentences(caveat)
    covering = needing + changed
    return sentences(
        f"{_names(covering)} {'cover' if len(covering) > 1 else 'covers'} the "
        f"{counted(having, 'statement')} with references.",
        *(
            f"For the other {report.statements - having:,}, raters were asked only "
            f"“{one.question}”, which is reported as {name_without_references(one)}."
            for one in changed
        ),
        caveat,
    )


def _names(criteria: Iterable[Criterion]) -> str:
    return listed(criterion.name for criterion in criteria)


def _has(report: Report, *kinds: str) -> bool:
    return any(criterion.kind in kinds for criterion in report.criteria.values())


def _analysis_sections(report: Report, analysis: Analysis) -> list[Section]:
    scales = (one for one in report.criteria.values() if one.kind == "scale")
    return [
        _results(report, analysis),
        _differences(report, analysis.differences),
        *(_distribution(report, analysis, criterion) for criterion in scales),
        *(section for name in analysis.rankings for section in _pairs(analysis, name)),
        _agreement(report, analysis),
        *_condition(report, analysis),
    ]


def _results(report: Report, analysis: Analysis) -> Section:
    ruled = {name for system in analysis.systems for name in system.ruled}
    # With one or two raters, the majority is the mean.
    with_majority = ruled | {
        name
        for system in analysis.systems
        for name, rate in system.rates.items()
        if rate != system.majority[name]
    }

    def cell(system: SystemRow, name: str) -> str:
        others = {
            "majority": system.majority[name] if name in with_majority else None,
            "ruled": system.ruled.get(name),
        }
        lines = [f"{label} {with_interval(rate)}" for label, rate in others.items() if rate]
        return "\n".join([rate_cell(system.rates[name], report.criteria[name]), *lines])

    return Section(
        report.study.name,
        ["Model", *analysis.criteria],
        [
            [system_label(report, system), *(cell(system, name) for name in analysis.criteria)]
            for system in analysis.systems
        ],
        sentences(
            *_meanings(report),
            *held_back(analysis),
            with_majority and "Majority takes the raters' median in place of their mean.",
            ruled and "Ruled takes your ruling where there is one, and else the majority.",
            references_note(report),
        ),
    )


def _meanings(report: Report) -> list[str]:
    if not _has(report, "scale", "pair"):
        return ["The share of yes, its count, and a 95% interval over statements."]
    found = figure_meanings(report.study.rubric.with_figures)
    meanings = [f"{names}: {meaning}." for names, meaning in found.items()]
    return [*meanings, "The 95% intervals are over statements."]


def _gap_cells(gap: Comparison) -> list[str]:
    return [
        gap.criterion,
        f"{gap.first} minus {gap.second}",
        f"{gap.difference:+z.3f}\n{interval(gap.low, gap.high)}",
        *map(p_cell, (gap.p, gap.p_holm)),
        gap.verdict,
    ]


def _differences(report: Report, differences: Sequence[Comparison]) -> Section:
    size = f"{report.target:g}" + (" of the scale's range" if _has(report, "scale") else "")
    return Section(
        "Paired differences",
        [*_GAP_HEADER, "Needed"],
        [[*_gap_cells(gap), f"{gap.statements_needed:,}"] for gap in differences],
        sentences(
            _has(report, "yes-no", "scale")
            and "The difference of the two systems' figures, paired by statement.",
            _has(report, "pair")
            and "For a preference, the share of their own pairs that the first system won, less "
            "the share that it lost.",
            "Its 95% interval leaves out 0 exactly when p is below 0.05. The finding follows Holm "
            "p, which allows for the number of pairs within the criterion. Needed: about how many "
            f"statements would show a difference of {size} with {POWER:.0%} power.",
            any(gap.raters != "same" for gap in differences)
            and "Some raters are kinder than others, so the test allows for them where different "
            "people judged two systems. More statements don't help with that: have the same people "
            "judge both, as in a round that is judged afresh.",
        ),
    )


def _distribution(report: Report, analysis: Analysis, criterion: Criterion) -> Section:
    scale = criterion.scale
    labels = (
        label if label.startswith(str(value)) else f"{value}: {label}"
        for value, label in zip(scale.values, scale.labels, strict=True)
    )
    return Section(
        f"{criterion.name}: the share of each answer",
        ["Model", *labels],
        [
            [
                system_label(report, system),
                *(f"{share.value:.3f}\n{interval(share.low, share.high)}" for share in shares),
            ]
            for system in analysis.systems
            if (shares := system.distributions.get(criterion.name))
        ],
        "Whatever was judged weighs the same, however many raters it had.",
    )


def _pairs(analysis: Analysis, name: str) -> list[Section]:
    ranking = analysis.rankings[name]
    matchups = [one for one in analysis.matchups if one.criterion == name]
    alike = sum(one.alike for one in matchups)
    records = Section(
        f"{name}: head to head",
        ["Systems", "Won", "Tied", "Lost", "Share won"],
        [
            [
                f"{one.first} against {one.second}",
                *map(count, (one.wins, one.ties, one.losses)),
                rate_cell(one.rate),
            ]
            for one in matchups
        ],
        sentences(
            "The first system's pairs, with raters averaged.",
            alike and f"In {counted(alike, 'tie')}, both texts read the same and nobody was asked.",
            not ranking.standings
            and "There is no ranking, because some systems have not met the rest, even by way of "
            "others.",
        ),
    )
    ranks = Section(
        f"{name}: Bradley-Terry ranking",
        ["Rank", "Model", "Strength", "Chance to be preferred"],
        [
            [
                str(one.rank),
                one.system,
                f"{one.strength:+z.3f}",
                f"{one.chance:.3f}\n{interval(one.low, one.high)}",
            ]
            for one in ranking.standings
        ],
        sentences(
            "The gap between two strengths is the log-odds of a win. The chance is that against "
            "another of these systems, picked at random. Paired differences says which gaps are "
            "more than noise.",
            ranking.tempered
            and "Some systems never lost to the rest, so a fraction of a tie was added to each "
            "pair to keep the strengths finite.",
        ),
    )
    return [records, ranks]


def _sides(report: Report) -> Section:
    whose = [(f"People, on {name}", side) for name, side in report.analysis.sides.items()]
    whose += report.sides_by_annotator.items() if len(report.sides_by_annotator) > 1 else ()
    whose += [
        (f"{model.name}, on {name}", found.side)
        for model in report.models
        for name, found in model.criteria.items()
        if found.side
    ]
    return Section(
        "The side chosen",
        ["Rater", "Shown first", "Tie", "Shown second", "p"],
        [
            [name, *map(count, (side.first, side.tied, side.second)), p_cell(side.p)]
            for name, side in whose
        ],
        "A small p, by the sign test, means a favourite side. That pulls the shares won toward a "
        "half, and can hide a real difference.",
    )


def _agreement(report: Report, analysis: Analysis) -> Section:
    return Section(
        "Agreement",
        ["Criterion", "Shared questions", "Krippendorff's alpha", "Gwet's AC1", "Raw"],
        [
            [name, f"{found.shared:,}", *map(coefficient, (found.alpha, found.ac1, found.raw))]
            for name, found in analysis.agreement.items()
        ],
        sentences(
            "Undefined where no question has two raters; alpha also where all answers are alike.",
            _has(report, "scale", "pair")
            and "Alpha is ordinal, so a near miss counts less against it. The others count only "
            "equal answers.",
            report.rulings and "Rulings change none of these.",
        ),
    )


def _condition(report: Report, analysis: Analysis) -> list[Section]:
    if not (condition := analysis.condition):
        return []
    criterion, asked = report.criteria[condition.criterion], condition.concept_criterion
    return [
        Section(
            f"{criterion.name}, by whether a concept was {asked}",
            ["Model", f"With a {asked} concept", "Without"],
            [
                [system_label(report, system), *(rate_cell(rate, criterion) for rate in rates)]
                for system in analysis.systems
                if any(rates := condition.systems[system.name])
            ],
            f"A concept counts as {asked} when more than half of its raters say so.",
        )
    ]


def _split_sections(report: Report, split: Split) -> list[Section]:
    def label(group: Group) -> str:
        return group.value or "(empty)"

    figures = Section(
        f"By {split.column}",
        [split.column, "Model", *report.criteria],
        [
            [
                "" if place else f"{label(group)}\n{counted(group.statements, 'statement')}",
                system_label(report, system),
                *(
                    rate_cell(group.rates[system.name][name], criterion)
                    for name, criterion in report.criteria.items()
                ),
            ]
            for group in split.groups
            for place, system in enumerate(report.analysis.systems)
        ],
        sentences(
            "The figures of the first table, for each group of statements.",
            not split.compared and "There are too many groups and systems to compare every pair.",
        ),
    )
    differences = Section(
        f"Paired differences, by {split.column}",
        [split.column, *_GAP_HEADER],
        [[label(group), *_gap_cells(gap)] for group in split.groups for gap in group.differences],
        "Holm p allows for the number of pairs in all the groups, within the criterion.",
    )
    return [figures, differences]


def _texts(report: Report, criterion: Criterion) -> Section:
    return Section(
        f"{criterion.name}: what raters wrote",
        ["Id", "Model", "Explanation", "Annotator", criterion.name],
        [
            [
                " ".join(cell.split())
                for cell in (
                    one.id,
                    ", ".join(one.systems),
                    one.explanation,
                    one.annotator,
                    one.text,
                )
            ]
            for one in report.texts
            if one.criterion == criterion.name
        ],
        f"The latest {MOST_TEXTS} at most; the export's judgments.csv has them all.",
    )


def _annotators(report: Report) -> Section:
    return Section(
        "Annotators",
        ["Name", "Items", "Skipped", "Median seconds", "Checks passed", "Agreement", "Excluded"],
        [
            [
                row.name,
                f"{row.items:,}",
                f"{row.skipped:,}",
                NOTHING if row.median_seconds is None else f"{row.median_seconds:.1f}",
                f"{row.checks_passed} of {row.checks_answered}" if row.checks_answered else NOTHING,
                coefficient(row.agreement),
                row.exclusion_reason or NOTHING,
            ]
            for row in report.annotators
        ],
        "Agreement: how often the included others gave the same answer to the same question.",
    )
