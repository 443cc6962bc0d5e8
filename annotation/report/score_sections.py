"""The automatic scores as tables of text, and how far they and model raters follow people."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from commonwhy.annotation.analysis.frames import indexed, records
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.analysis.scores import LOWER_IS_BETTER, MEASURES, MOST_SYSTEMS_COMPARED
from commonwhy.annotation.report.cells import (
    NOTHING,
    Section,
    coefficient,
    folding,
    interval,
    listed,
    p_cell,
    sentences,
    system_labels,
)
from commonwhy.annotation.report.methods_of_design import gold_caveat
from commonwhy.core.text import counted

COPYING = "Copying the statement"
DIGITS = 1  # Of a score from 0 to 100.

_MEANINGS = {
    "concept_precision": "Concept precision is the share of concepts that a reference adds to the "
    "statement.",
    "concept_use": "Concept use is the share of its concepts that an explanation has.",
    "bare_negations": "A bare negation adds nothing to the statement, so fewer is better.",
    "judge_score": "The judge also picked the explanation, which favours a system with more "
    "candidates.",
    "fallbacks": "A fallback was written without its concepts.",
}


def measures_of(report: Report) -> list[str]:
    return [name for name in MEASURES if report.scores.figures["measure"].eq(name).any()]


def score_rows(report: Report) -> Iterator[tuple[str | None, str, list[Any]]]:
    """Each system's name, its label, and its figure or None for each measure. Copying is last."""
    measures, found = measures_of(report), indexed(report.scores.figures, "system", "measure")
    for system, label in system_labels(report).items():
        yield system, label, [found.get((system, name)) for name in measures]
    if copying := indexed(report.scores.copying, "measure"):
        yield None, COPYING, [copying.get(name) for name in measures]


def scores_note(report: Report) -> str:
    scores, counts = report.scores, report.counts
    judges = {scores.judges[system] for system in scores.judges} - {None}
    return sentences(
        "Computed from the texts, and not judged by people: from 0 to 100, with 95% intervals "
        "over statements.",
        0 < counts.with_references < counts.statements
        and f"They cover the {counted(counts.with_references, 'statement')} with references.",
        not counts.with_references and "BLEU, ROUGE-L and concept precision need references.",
        *(_MEANINGS.get(name) for name in measures_of(report)),
        len(judges) > 1 and "Different judges' scores are not on one scale, and are not compared.",
        gold_caveat(report),
        not scores.are_compared
        and f"With more than {MOST_SYSTEMS_COMPARED} systems, only declared comparisons are "
        "tested.",
    )


def scores_table(report: Report) -> Section:
    most = report.scores.figures["n"].max()

    def cell(one: Any) -> str:
        if one is None:
            return NOTHING
        fewer = f"of {one.n:,} " if one.n < most else ""
        return f"{one.value:z.{DIGITS}f}\n{fewer}{interval(one.low, one.high, DIGITS)}"

    measures = measures_of(report)
    return Section(
        "Automatic scores",
        ["Model", *(MEASURES[name] for name in measures)],
        [[label, *map(cell, row)] for _, label, row in score_rows(report) if measures],
        scores_note(report),
    )


def score_differences(report: Report) -> Section:
    gaps = report.scores.differences
    found, measures = indexed(gaps, "first", "second", "measure"), gaps["measure"].unique()

    def cell(gap: Any) -> str:
        if gap is None:
            return NOTHING
        finding = (" higher" if gap.difference > 0 else " lower") if gap.significant else ""
        return (
            f"{gap.difference:+z.{DIGITS}f}{finding}\n{interval(gap.low, gap.high, DIGITS)}\n"
            f"Holm p {p_cell(gap.p_holm)}"
        )

    by_pair = {
        pair: own
        for pair in report.contrasts.pairs
        if any(own := [found.get((*pair, name)) for name in measures])
    }
    rows, folded = folding(
        report,
        [[" minus ".join(pair), *map(cell, own)] for pair, own in by_pair.items()],
        [any(gap and gap.significant for gap in own) for own in by_pair.values()],
    )
    return Section(
        "Automatic scores: paired differences",
        ["Systems", *(MEASURES[name] for name in measures)],
        rows,
        "Paired by statement, with a 95% interval. A difference is called higher or lower when "
        "Holm p is below 0.05, which allows for the number of rows within the score.",
        folded,
    )


def rank_agreement(report: Report) -> Section:
    table = report.rank_agreement
    found = indexed(table, "kind", "name", "criterion")
    criteria = [name for name in report.criteria if table["criterion"].eq(name).any()]

    def cell(one: Any) -> str:
        if one is None:
            return NOTHING
        noun = "pair" if report.criteria[one.criterion].scale.is_pair else "output"
        lines = [
            coefficient(one.rho),
            not pd.isna(one.low) and interval(one.low, one.high),
            f"on {counted(one.outputs, noun)}",
            not pd.isna(one.tau) and f"systems: {one.pairs_alike:,} of {one.pairs:,}",
        ]
        return "\n".join(line for line in lines if line)

    raters = records(table[["kind", "name"]].drop_duplicates())
    inverse = [
        MEASURES[name].lower()
        for kind, name in raters
        if kind == "score" and name in LOWER_IS_BETTER
    ]
    return Section(
        "Who ranks as people do",
        ["Model rater or score", *criteria],
        [
            [
                MEASURES[name] if kind == "score" else f"Model rater {name}",
                *(cell(found.get((kind, name, criterion))) for criterion in criteria),
            ]
            for kind, name in raters
        ],
        sentences(
            "Spearman's rank correlation with people's mean for each output, with a 95% interval "
            "over statements: 1 is the same order, and 0 is chance. Systems: of the pairs of "
            "systems that people's figures put in an order, those that it puts in the same one.",
            inverse and f"Expect the opposite order for {listed(inverse)}.",
        ),
    )
