"""The tables of the figures that people's answers give."""

from collections.abc import Sequence
from dataclasses import astuple, fields

from commonwhy.annotation.analysis.figures import (
    Analysis,
    AnnotatorRow,
    Comparison,
    Rate,
    Report,
    Split,
)
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.report.sheets.sheet import (
    Sheet,
    moment,
    rounded,
    whole_if_it_is,
    with_ends,
)

_TOTALS = {"yes-no": "yes", "scale": "sum", "pair": "won"}
_GAP_FIGURES = ["difference", "low", "high", "p", "p_holm"]
_GAP = ["criterion", "first", "second", *_GAP_FIGURES, "statements", "statements_needed", "finding"]


def summary_sheet(report: Report, analysis: Analysis) -> Sheet:
    def details(rate: Rate | None) -> Sequence[float | None]:
        if rate is None:
            return [None] * 4
        return [whole_if_it_is(rate.yes), rate.asked, *rounded(rate.low, rate.high)]

    criteria = report.criteria
    detailed = (
        f"{name}_{part}"
        for name, criterion in criteria.items()
        for part in (_TOTALS[criterion.kind], "n", "low", "high")
    )
    return Sheet(
        ["Model", *criteria, *detailed, "round"],
        [
            [
                system.name,
                *(rate and round(rate.value, 6) for rate in map(system.rates.get, criteria)),
                *(figure for name in criteria for figure in details(system.rates[name])),
                system.round,
            ]
            for system in analysis.systems
        ],
    )


def differences_sheet(analysis: Analysis) -> Sheet:
    return Sheet(_GAP, map(_gap_cells, analysis.differences))


def agreement_sheet(analysis: Analysis) -> Sheet:
    return Sheet(
        ["criterion", "shared", "alpha", "ac1", "raw"],
        [[name, *astuple(found)] for name, found in analysis.agreement.items()],
    )


def annotators_sheet(report: Report, snapshot: Snapshot) -> Sheet:
    people, more = snapshot.annotators.set_index("name"), dict[str, dict[object, object]]()
    if report.study.consent:
        more["consented_at"] = dict(people["consented_at"].dropna().map(moment).items())
    if report.study.pass_mark is not None:
        more["practice_attempt"] = dict(people["practice_attempt"].items())
        more["practice_passed"] = dict(people["practice_passed"].dropna().map(int).items())
    if "pseudonym" in people:
        more["pseudonym"] = dict(people["pseudonym"].items())
        more["finished"] = dict(people["finished_at"].notna().astype(int).items())
    return Sheet(
        [*(column.name for column in fields(AnnotatorRow)), *more],
        [
            [*astuple(row), *(cells.get(row.name) for cells in more.values())]
            for row in report.annotators
        ],
    )


def majority_sheet(analysis: Analysis) -> Sheet:
    """It has no rows where it would only repeat the summary."""
    systems, ways = analysis.systems, ("mean", "majority", "ruled")
    adds_something = any(system.ruled or system.majority != system.rates for system in systems)
    return Sheet(
        ["criterion", "system", *(way + end for way in ways for end in ("", "_low", "_high")), "n"],
        [
            [
                *(name, system.name, *with_ends(mean), *with_ends(system.majority[name])),
                *(*with_ends(system.ruled.get(name)), mean.asked),
            ]
            for name in analysis.criteria
            for system in systems
            if adds_something and (mean := system.rates[name])
        ],
    )


def distributions_sheet(report: Report) -> Sheet:
    return Sheet(
        ["criterion", "system", "value", "label", "share", "low", "high", "n"],
        [
            [name, system.name, value, criterion.scale.label(value), *with_ends(share), share.asked]
            for name, criterion in report.criteria.items()
            for system in report.analysis.systems
            for value, share in enumerate(system.distributions.get(name, ()), criterion.scale.low)
        ],
    )


def pairs_sheet(analysis: Analysis) -> Sheet:
    counts = ["wins", "ties", "losses", "identical"]
    return Sheet(
        ["criterion", "first", "second", *counts, "share_won", "low", "high", "n"],
        [
            [
                *(one.criterion, one.first, one.second),
                *map(whole_if_it_is, (one.wins, one.ties, one.losses, one.alike)),
                *(*with_ends(one.rate), one.rate.asked),
            ]
            for one in analysis.matchups
        ],
    )


def ranking_sheet(analysis: Analysis) -> Sheet:
    return Sheet(
        ["criterion", "rank", "system", "strength", "chance", "low", "high", "tempered"],
        [
            [
                *(name, one.rank, one.system),
                *rounded(one.strength, one.chance, one.low, one.high),
                int(ranking.tempered),
            ]
            for name, ranking in analysis.rankings.items()
            for one in ranking.standings
        ],
    )


def splits_sheet(splits: Sequence[Split]) -> Sheet:
    return Sheet(
        ["column", "group", "statements", "criterion", "system", "figure", "low", "high", "n"],
        [
            [
                split.column,
                group.value,
                group.statements,
                name,
                system,
                *with_ends(rate),
                rate.asked,
            ]
            for split in splits
            for group in split.groups
            for system, rates in group.rates.items()
            for name, rate in rates.items()
            if rate
        ],
    )


def split_differences_sheet(splits: Sequence[Split]) -> Sheet:
    return Sheet(
        ["column", "group", *_GAP],
        [
            [split.column, group.value, *_gap_cells(gap)]
            for split in splits
            for group in split.groups
            for gap in group.differences
        ],
    )


def _gap_cells(gap: Comparison) -> list[object]:
    return [
        *(gap.criterion, gap.first, gap.second),
        *(float(f"{getattr(gap, name):.6g}") for name in _GAP_FIGURES),
        *(gap.statements, gap.statements_needed, gap.verdict),
    ]
