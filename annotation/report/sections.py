"""The systems' figures as titled tables of text, which the page and the command both show."""

from collections.abc import Iterator
from typing import Any

from commonwhy.annotation.analysis.frames import indexed, records, where
from commonwhy.annotation.analysis.people import Analysis
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.cells import (
    Section,
    coefficient,
    count,
    figure_cell,
    figure_meanings,
    figure_rows,
    folding,
    interval,
    listed,
    over_its_interval,
    p_cell,
    sentences,
    system_labels,
)
from commonwhy.annotation.report.methods import references_note
from commonwhy.annotation.report.methods_of_design import blindness
from commonwhy.annotation.report.methods_of_figures import held_back
from commonwhy.core.differences import POWER
from commonwhy.core.text import counted

_GAP_HEADER = ["Criterion", "Systems", "Difference", "p", "Holm p", "Finding"]


def analysis_sections(report: Report, analysis: Analysis) -> Iterator[Section]:
    """The first is the table of results."""
    yield _results(report, analysis)
    yield _differences(report, analysis)
    for name in analysis.distributions["criterion"].unique():
        yield _distribution(report, analysis, name)
    for name in analysis.pairs["criterion"].unique():
        yield _head_to_head(analysis, name)
        yield _ranking(analysis, name)
    if len(analysis.answers):
        yield _agreement(report, analysis)
    for name in analysis.by_concept["criterion"].unique():
        yield _by_concept(report, analysis, name)


def split_sections(report: Report, column: str) -> Iterator[Section]:
    split, rows = report.splits, []
    for (_, group), statements in split.groups.items():
        first, *others = figure_rows(report, where(split.figures, group=group), report.criteria)
        rows.append([f"{group or '(empty)'}\n{counted(len(statements), 'statement')}", *first])
        rows += (["", *row] for row in others)
    yield Section(
        f"By {column}",
        [column, "Model", *report.criteria],
        rows,
        sentences(
            "The figures of the first table, for each group of statements.",
            not split.is_compared(column)
            and "There are too many groups and systems to compare every pair.",
        ),
    )
    gaps = [[gap.group or "(empty)", *_gap_cells(gap)] for gap in records(split.differences)]
    shown, folded = folding(report, gaps, split.differences["significant"])
    yield Section(
        f"Paired differences, by {column}",
        [column, *_GAP_HEADER],
        shown,
        "Holm p allows for the number of pairs in all the groups, within the criterion.",
        folded,
    )


def _only_yes_no(report: Report) -> bool:
    return all(one.scale.is_yes_no for one in report.criteria.values())


def _results(report: Report, analysis: Analysis) -> Section:
    names, systems = list(report.criteria), list(system_labels(report))
    rows = figure_rows(report, analysis.figures, names)
    majority = analysis.majority[analysis.majority["criterion"].isin(analysis.beyond_the_mean)]
    for label, figures in (("majority", majority), ("ruled", analysis.ruled)):
        for one in records(figures):
            line = f"\n{label} {one.figure:z.3f} {interval(one.low, one.high)}"
            rows[systems.index(one.system)][1 + names.index(one.criterion)] += line
    meanings = figure_meanings(report.study.rubric.with_figures).items()
    note = sentences(
        blindness(report),
        "The share of yes, its count, and a 95% interval over statements."
        if _only_yes_no(report)
        else " ".join(f"{criteria}: {meaning}." for criteria, meaning in meanings)
        + " The 95% intervals are over statements.",
        *held_back(analysis),
        len(majority) and "Majority takes the raters' median in place of their mean.",
        len(analysis.ruled)
        and "Ruled takes your ruling where there is one, and else the majority.",
        references_note(report),
    )
    return Section(report.study.name, ["Model", *names], rows, note)


def _gap_cells(gap: Any) -> list[str]:
    return [
        gap.criterion,
        f"{gap.first} minus {gap.second}",
        f"{gap.difference:+z.3f}\n{interval(gap.low, gap.high)}",
        *map(p_cell, (gap.p, gap.p_holm)),
        gap.finding,
    ]


def _differences(report: Report, analysis: Analysis) -> Section:
    scales, gaps = [one.scale for one in report.criteria.values()], analysis.differences
    of_range = " of the scale's range" if any(scale.is_numbered for scale in scales) else ""
    rows = [[*_gap_cells(gap), f"{gap.statements_needed:,}"] for gap in records(gaps)]
    shown, folded = folding(report, rows, gaps["significant"])
    left_out = report.contrasts.left_out
    return Section(
        "Paired differences",
        [*_GAP_HEADER, "Needed"],
        shown,
        sentences(
            report.contrasts.declared and "These are the study's declared comparisons.",
            left_out
            and f"None of them has {listed(left_out)}: for that, use `study report --all-pairs`.",
            not all(scale.is_pair for scale in scales)
            and "The difference of the two systems' figures, paired by statement.",
            any(scale.is_pair for scale in scales)
            and "For a preference, the share of their own pairs that the first system won, less "
            "the share that it lost.",
            "Its 95% interval leaves out 0 exactly when p is below 0.05. The finding follows Holm "
            "p, which allows for the number of pairs within the criterion. Needed: about how many "
            f"statements would show a difference of {analysis.target:g}{of_range} with "
            f"{POWER:.0%} power.",
            gaps["raters"].ne("same").any()
            and "Some raters are kinder than others, so the test allows for them where different "
            "people judged two systems. More statements don't help with that: have the same people "
            "judge both, as in a round that is judged afresh.",
        ),
        folded,
    )


def _distribution(report: Report, analysis: Analysis, name: str) -> Section:
    scale, shares = report.criteria[name].scale, where(analysis.distributions, criterion=name)
    headings = (
        label if label.startswith(str(value)) else f"{value}: {label}"
        for value, label in zip(scale.values, scale.labels, strict=True)
    )
    return Section(
        f"{name}: the share of each answer",
        ["Model", *headings],
        [
            [label, *(over_its_interval(one.figure, one.low, one.high) for one in own)]
            for system, label in system_labels(report).items()
            if (own := records(where(shares, system=system)))
        ],
        "Whatever was judged weighs the same, however many raters it had.",
    )


def _head_to_head(analysis: Analysis, name: str) -> Section:
    pairs = where(analysis.pairs, criterion=name)
    alike = pairs["identical"].sum()
    return Section(
        f"{name}: head to head",
        ["Systems", "Won", "Tied", "Lost", "Share won"],
        [
            [
                f"{one.first} against {one.second}",
                *map(count, (one.wins, one.ties, one.losses)),
                figure_cell(one),
            ]
            for one in records(pairs)
        ],
        sentences(
            "The first system's pairs, with raters averaged.",
            alike and f"In {counted(alike, 'tie')}, both texts read the same and nobody was asked.",
            where(analysis.ranking, criterion=name).empty
            and "There is no ranking, because some systems have not met the rest, even by way of "
            "others.",
        ),
    )


def _ranking(analysis: Analysis, name: str) -> Section:
    ranking = where(analysis.ranking, criterion=name)
    return Section(
        f"{name}: Bradley-Terry ranking",
        ["Rank", "Model", "Strength", "Chance to be preferred"],
        [
            [
                *(str(one.rank), one.system, f"{one.strength:+z.3f}"),
                over_its_interval(one.chance, one.low, one.high),
            ]
            for one in records(ranking)
        ],
        sentences(
            "The gap between two strengths is the log-odds of a win. The chance is that against "
            "another of these systems, picked at random. Paired differences says which gaps are "
            "more than noise.",
            ranking["tempered"].any()
            and "Some systems never lost to the rest, so a fraction of a tie was added to each "
            "pair to keep the strengths finite.",
        ),
    )


def _agreement(report: Report, analysis: Analysis) -> Section:
    return Section(
        "Agreement",
        ["Criterion", "Shared questions", "Krippendorff's alpha", "Gwet's AC1", "Raw"],
        [
            [one.criterion, f"{one.shared:,}", *map(coefficient, (one.alpha, one.ac1, one.raw))]
            for one in records(analysis.agreement)
        ],
        sentences(
            "Undefined where no question has two raters; alpha also where all answers are alike.",
            not _only_yes_no(report)
            and "Alpha is ordinal, so a near miss counts less against it. The others count only "
            "equal answers.",
            report.counts.rulings and "Rulings change none of these.",
        ),
    )


def _by_concept(report: Report, analysis: Analysis, name: str) -> Section:
    primary, found = report.study.rubric.primary, indexed(analysis.by_concept, "system", "has_one")
    return Section(
        f"{primary.name}, by whether a concept was {name}",
        ["Model", f"With a {name} concept", "Without"],
        [
            [label, *(figure_cell(one, primary.scale.is_numbered) for one in both)]
            for system, label in system_labels(report).items()
            if any(both := [found.get((system, has_one)) for has_one in (True, False)])
        ],
        f"A concept counts as {name} when more than half of its raters say so.",
    )
