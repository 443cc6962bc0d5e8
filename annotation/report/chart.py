"""The figures and their intervals as a PDF, as wide as a page's text, with its font embedded."""

import io
import math
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

from commonwhy.annotation.analysis.frames import where
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.cells import system_labels
from commonwhy.core.text import on_one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH, _LINE = 6.32, 0.15  # In inches.
_LETTERS_ACROSS, _LETTERS_OF_A_LABEL = 96, 26
_MOST_PANELS_ACROSS, _MOST_TICKS = 4, 7
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.grid": True,
    "axes.grid.axis": "x",
    "axes.spines.top": False,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "grid.color": "#e5e7eb",
    "ytick.left": False,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "text.parse_math": False,
}


def plotted(report: Report) -> pd.DataFrame:
    """The figures, each with its axis: its `measure`, from `least` to `most`.

    `system` has the labels, and every system is one of its categories.
    """
    figures, labels = report.analysis.figures, system_labels(report)
    scales = [report.criteria[name].scale for name in figures["criterion"]]
    return figures.assign(
        system=pd.Categorical(figures["system"].map(labels), list(labels.values())),
        measure=[scale.measure for scale in scales],
        least=[scale.figure_range[0] for scale in scales],
        most=[scale.figure_range[1] for scale in scales],
    )


def chart_pdf(report: Report) -> bytes:
    from matplotlib import style

    file = io.BytesIO()
    with style.context(["default", _STYLE]):
        # With no date, the same study gives the same bytes.
        dot_plot(report).savefig(file, format="pdf", metadata={"CreationDate": None})
    return file.getvalue()


def dot_plot(report: Report) -> "Figure":
    """A panel for each judged criterion, and in it a row for each system."""
    from matplotlib.figure import Figure

    points = plotted(report)
    chart, names = Figure((_WIDTH, 3 * _LINE), layout="constrained"), points["criterion"].unique()
    if points.empty:
        chart.text(0.5, 0.5, "Nothing is judged yet.", ha="center", va="center")
        return chart
    bands = math.ceil(len(names) / _MOST_PANELS_ACROSS)
    across = math.ceil(len(names) / bands)
    labels = _printable(points["system"].cat.categories, "System", _LETTERS_OF_A_LABEL)
    room = (_LETTERS_ACROSS - _LETTERS_OF_A_LABEL) // across
    titles = dict(zip(report.criteria, _printable(report.criteria, "Criterion", room), strict=True))
    lines = len(labels) * (_most_lines(labels) + 0.4) + _most_lines(titles.values()) + 3.5
    chart.set_figheight(bands * lines * _LINE)
    for place, name in enumerate(names):
        own, scale = where(points, criterion=name), report.criteria[name].scale
        panel = chart.add_subplot(bands, across, place + 1)
        reach = [own["figure"] - own["low"], own["high"] - own["figure"]]
        panel.errorbar(
            *(own["figure"], own["system"].cat.codes),
            xerr=[one.clip(lower=0) for one in reach],
            fmt="o",
            color="#0f766e",
            markersize=4,
            capsize=2,
            clip_on=False,
        )
        panel.set(title=titles[name], xlabel=scale.measure, xlim=scale.figure_range)
        every = math.ceil(len(scale.values) / _MOST_TICKS)
        panel.set_xticks(scale.values[::every] if scale.is_numbered else [0, 0.5, 1])
        panel.set_yticks(range(len(labels)), labels if place % across == 0 else [""] * len(labels))
        panel.set_ylim(len(labels) - 0.5, -0.5)
    return chart


def _printable(names: Iterable[str], noun: str, letters: int) -> list[str]:
    """Wrapped, or as "System 2" where the font lacks a letter."""
    from matplotlib.font_manager import findfont, get_font

    known = set(map(chr, get_font(findfont("DejaVu Sans")).get_charmap()))
    return [
        textwrap.fill(name, letters) if known.issuperset(name) else f"{noun} {number}"
        for number, name in enumerate(map(on_one_line, names), 1)
    ]


def _most_lines(texts: Iterable[str]) -> int:
    return max(text.count("\n") + 1 for text in texts)
