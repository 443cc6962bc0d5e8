"""The systems' figures as the panels of a dot plot, and that as a PDF with its font embedded."""

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

from commonwhy.annotation.analysis.frames import indexed, where
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.cells import system_labels
from commonwhy.annotation.report.dot_plot import (
    DOT_RADIUS,
    FONT_SIZE,
    Dot,
    Drawing,
    Line,
    Panel,
    Point,
    Shape,
    Text,
    captioned,
    dot_plot,
    font,
    font_has,
)
from commonwhy.annotation.report.methods_of_design import NOT_BLIND

if TYPE_CHECKING:
    from reportlab.pdfgen.canvas import Canvas

_QUARTERS = (0, 0.25, 0.5, 0.75, 1)
_INK, _GRID, _MARK = "#1f2937", "#d1d5db", "#0f766e"
_COLOURS_AND_WIDTHS = {"grid": (_GRID, 0.4), "axis": (_INK, 0.5), "interval": (_MARK, 1.2)}


def figure_panels(report: Report, figures: pd.DataFrame) -> list[Panel]:
    """One for each judged criterion, over its whole range, with a row for each system."""
    panels = []
    for name, criterion in report.criteria.items():
        if by_system := indexed(where(figures, criterion=name), "system"):
            rows, scale = map(by_system.get, system_labels(report)), criterion.scale
            points = [row and Point(row.figure, row.low, row.high) for row in rows]
            ticks = scale.values if scale.is_numbered else _QUARTERS
            panels.append(Panel(name, scale.measure, ticks, points))
    return panels


def chart_pdf(report: Report) -> bytes:
    if not (panels := figure_panels(report, report.analysis.figures)):
        return _as_pdf(captioned(Drawing(), "Nothing is judged yet."))
    titles = dict(zip(report.criteria, _printable(report.criteria, "Criterion"), strict=True))
    chart = dot_plot(
        _printable(system_labels(report).values(), "System"),
        [panel._replace(title=titles[panel.title]) for panel in panels],
    )
    return _as_pdf(chart if report.study.is_blind else captioned(chart, NOT_BLIND))


def _printable(names: Iterable[str], noun: str) -> list[str]:
    """As "System 2" where the font lacks a letter."""
    return [name if font_has(name) else f"{noun} {number}" for number, name in enumerate(names, 1)]


def _as_pdf(drawing: Drawing) -> bytes:
    from reportlab.pdfbase.pdfmetrics import registerFont
    from reportlab.pdfgen.canvas import Canvas

    registerFont(font())
    file = io.BytesIO()
    # Being invariant, it has no date, so the same study gives the same bytes.
    canvas = Canvas(
        file,
        (drawing.width, drawing.height),
        invariant=True,
        initialFontName=font().fontName,  # type: ignore[arg-type]  # The stubs say a number.
        initialFontSize=FONT_SIZE,
    )
    canvas.translate(0, drawing.height)
    for shape in drawing.shapes:
        _draw(canvas, shape)
    canvas.save()
    return file.getvalue()


def _draw(canvas: "Canvas", shape: Shape) -> None:
    """A PDF's heights run upward."""
    match shape:
        case Line(role, x1, y1, x2, y2):
            colour, width = _COLOURS_AND_WIDTHS[role]
            canvas.setStrokeColor(colour)
            canvas.setLineWidth(width)
            canvas.line(x1, -y1, x2, -y2)
        case Dot(x, y):
            canvas.setFillColor(_MARK)
            canvas.circle(x, -y, DOT_RADIUS, stroke=0, fill=1)
        case Text(text, x, baseline, anchor):
            canvas.setFillColor(_INK)
            write = canvas.drawRightString if anchor == "end" else canvas.drawCentredString
            write(x, -baseline, text)
