"""What Results opens on: people's figures and, apart from them, models' and automatic scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from commonwhy.annotation.analysis.frames import where
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.analysis.scores import MEASURES
from commonwhy.annotation.report.cells import figure_meanings, sentences, system_labels
from commonwhy.annotation.report.chart import figure_panels
from commonwhy.annotation.report.dot_plot import Panel, Point
from commonwhy.annotation.report.findings import findings
from commonwhy.annotation.report.methods import sample, word_for_a_rater
from commonwhy.annotation.report.methods_of_figures import held_back
from commonwhy.annotation.report.score_sections import DIGITS, measures_of, score_rows, scores_note
from commonwhy.core.text import counted

_DIGITS_OF_A_FIGURE = 3


@dataclass(frozen=True)
class Board:
    """Its table and its dot plot are two views of `panels`."""

    kind: Literal["people", "model", "scores"]
    title: str
    labels: Sequence[str]
    panels: Sequence[Panel]
    digits: int  # After the point.
    findings: Sequence[tuple[str, Sequence[str]]]
    note: str


def boards(report: Report) -> list[Board]:
    models = report.models.figures["model_rater"].unique()
    found = [_people(report), *(_model(report, name) for name in models), _scores(report)]
    return [board for board in found if board]


def _people(report: Report) -> Board | None:
    if not (panels := figure_panels(report, report.analysis.figures)):
        return None
    judged = {panel.title: report.criteria[panel.title] for panel in panels}
    gaps = {name: where(report.analysis.differences, criterion=name) for name in judged}
    preferences = [name for name, criterion in judged.items() if criterion.scale.is_pair]
    raters = counted(report.counts.raters, word_for_a_rater(report))
    meanings = figure_meanings(dict.fromkeys(judged.values()))
    return Board(
        "people",
        f"Judgments of {sample(report)} by {raters}",
        list(system_labels(report).values()),
        panels,
        _DIGITS_OF_A_FIGURE,
        findings(gaps, _DIGITS_OF_A_FIGURE, report.contrasts.declared, preferences),
        sentences(
            *(f"{names}: {meaning}." for names, meaning in meanings.items()),
            "The 95% intervals are over statements.",
            *held_back(report.analysis),
        ),
    )


def _model(report: Report, name: str) -> Board:
    return Board(
        "model",
        f"Model rater {name}",
        list(system_labels(report).values()),
        figure_panels(report, where(report.models.figures, model_rater=name)),
        _DIGITS_OF_A_FIGURE,
        [],
        "These are a model's answers, and not people's, so they give no finding. The 95% intervals "
        "don't allow for its mistakes. Statistics says how far it agrees with people.",
    )


def _scores(report: Report) -> Board | None:
    if not (measures := measures_of(report)):
        return None
    _, labels, rows = zip(*score_rows(report), strict=True)
    columns = zip(measures, zip(*rows, strict=True), strict=True)
    gaps = {MEASURES[name]: where(report.scores.differences, measure=name) for name in measures}
    return Board(
        "scores",
        "Automatic scores",
        labels,
        [_score_panel(MEASURES[name], column) for name, column in columns],
        DIGITS,
        findings(gaps, DIGITS, report.contrasts.declared),
        scores_note(report),
    )


def _score_panel(title: str, rows: Sequence[Any]) -> Panel:
    """The axis ends soon after the highest interval, since BLEU seldom passes 30."""
    points = [row and Point(row.value, row.low, row.high) for row in rows]
    most = 20 * max(math.ceil(max(point.high for point in points if point) / 20), 1)
    return Panel(title, "", (0, most / 2, most), points)
