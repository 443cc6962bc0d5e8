"""People's figures, the automatic scores and the methods paragraph, for LaTeX."""

import textwrap
from typing import Any

import pandas as pd

from commonwhy.annotation.analysis.frames import indexed, where
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.analysis.scores import MEASURES
from commonwhy.annotation.report.cells import figure_meanings, interval, sentences, system_labels
from commonwhy.annotation.report.latex_tables import Cell, MarkedTable
from commonwhy.annotation.report.latex_text import escaped, self_contained
from commonwhy.annotation.report.methods import methods_paragraph, sample, word_for_a_rater
from commonwhy.annotation.report.methods_of_design import blindness, scored_sample
from commonwhy.annotation.report.score_sections import DIGITS, measures_of, score_rows, scores_note
from commonwhy.core.intervals import ALPHA
from commonwhy.core.text import counted

_TEST = f"(Holm-corrected $p < {ALPHA}$, paired by statement)"
_TOO_FEW = (
    "Some systems were judged by different people, too few to tell a kind rater from a better "
    "system."
)


def latex_methods(report: Report) -> str:
    text = escaped(methods_paragraph(report))
    lines = textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)
    return self_contained(lines + "\n")


def latex_table(report: Report) -> str:
    figures, gaps = (
        indexed(report.analysis.figures, "system", "criterion"),
        report.analysis.differences,
    )
    beaten = _beaten(gaps, "criterion")

    def cell(system: str, name: str) -> Cell | None:
        if (one := figures.get((system, name))) is None:
            return None
        return Cell(
            f"{one.figure:z.3f}", interval(one.low, one.high), beaten.get((system, name), ())
        )

    table = MarkedTable(
        list(report.criteria),
        [
            (system, label, [cell(system, name) for name in report.criteria])
            for system, label in system_labels(report).items()
        ],
    )
    raters = counted(report.counts.raters, word_for_a_rater(report))
    meanings = figure_meanings(report.study.rubric.with_figures).items()
    what = sentences(
        f"Judgments of {sample(report)} by {raters}, with 95% intervals over statements.",
        blindness(report),
        *(f"{names}: {meaning}." for names, meaning in meanings),
    )
    untested = gaps["raters"].eq("too few").any() and _TOO_FEW
    return table.latex(
        sentences(
            escaped(what),
            (table.marks or not untested) and _findings(report, table, gaps),
            any(report.criteria[name].scale.is_pair for _, name in beaten)
            and "For a preference, only the two systems' own pairs count.",
            untested,
        )
    )


def latex_scores(report: Report) -> str:
    measures, gaps = measures_of(report), report.scores.differences
    beaten = _beaten(gaps, "measure")

    def cell(system: str | None, one: Any) -> Cell:
        lower = beaten.get((system, one.measure), ())
        return Cell(f"{one.value:z.{DIGITS}f}", interval(one.low, one.high, DIGITS), lower)

    table = MarkedTable(
        [MEASURES[name] for name in measures],
        [
            (system, label, [one and cell(system, one) for one in row])
            for system, label, row in score_rows(report)
        ],
    )
    what = sentences(
        f"Automatic scores of {scored_sample(report)}.", blindness(report), scores_note(report)
    )
    return table.latex(sentences(escaped(what), _findings(report, table, gaps)))


def _beaten(gaps: pd.DataFrame, column: str) -> dict[Any, list[str]]:
    """By system and column, the systems that it is significantly higher than."""
    return where(gaps, significant=True).groupby(["higher", column])["lower"].agg(list).to_dict()


def _findings(report: Report, table: MarkedTable, gaps: pd.DataFrame) -> str:
    declared = counted(len(report.contrasts.pairs), "declared comparison")
    if table.marks:
        return sentences(
            f"A mark means significantly higher {_TEST} than {table.key}.",
            report.contrasts.declared and f"No test was made but the {declared}.",
        )
    if gaps.empty:
        return ""
    if report.contrasts.declared:
        return f"The {declared} showed no significant difference {_TEST}."
    return f"No two systems differ significantly {_TEST}."
