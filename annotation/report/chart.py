"""The figures and their intervals as a PDF, as wide as a page's text, with its font embedded."""

import io
import math
from collections.abc import Sequence

from commonwhy.annotation.analysis.figures import MEASURES, Rate, Report, figure_range
from commonwhy.annotation.report.cells import system_label
from commonwhy.annotation.report.methods_of_figures import judged_columns
from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.core.text import on_one_line

# Lengths are in points.
_WIDTH, _MOST_LABEL_WIDTH, _GAP, _ROW, _LINE, _AXIS = 455, 130, 18, 14, 10, 28
_FONT, _SIZE = "IBMPlexSans", 8
_MOST_PANELS_ACROSS = 4
_INK, _GRID, _MARK = "#1f2937", "#d1d5db", "#0f766e"


def chart_pdf(report: Report) -> bytes:
    """A panel for each criterion, and in it a row for each system."""
    chart, systems = _Chart(), report.analysis.systems
    labels = [
        chart.lines(system_label(report, system), _MOST_LABEL_WIDTH, f"System {number}")
        for number, system in enumerate(systems, 1)
    ]
    names = judged_columns(report)
    if not names:
        chart.start(2 * _ROW)
        chart.write(["Nothing is judged yet."], _WIDTH / 2, _ROW)
        return chart.finish()
    bands = math.ceil(len(names) / _MOST_PANELS_ACROSS)
    across = math.ceil(len(names) / bands)
    left = max(chart.width(line) for lines in labels for line in lines) + 2
    # Half a gap is left at the right, where the last tick's number stands out.
    width = (_WIDTH - left - _GAP / 2) / across - _GAP
    titles = {
        name: chart.lines(name, width, f"Criterion {number}")
        for number, name in enumerate(report.criteria, 1)
        if name in names
    }
    head = _LINE * max(map(len, titles.values())) + 4
    row = _ROW + _LINE * (max(map(len, labels)) - 1)
    band_height = head + row * len(systems) + _AXIS
    chart.start(bands * band_height)
    for place, (name, title) in enumerate(titles.items()):
        band, column = divmod(place, across)
        x, top = left + _GAP + column * (width + _GAP), band * band_height + head
        if column == 0:
            for number, label in enumerate(labels):
                chart.write(label, left, top + row * (number + 0.5), align=1)
        chart.write(title, x + width / 2, top - 3 - _LINE * len(title) / 2)
        rates = [system.rates[name] for system in systems]
        chart.panel(report.criteria[name], rates, (x, top), width, row)
    return chart.finish()


class _Chart:
    """A page. Its methods take heights from the top down."""

    def __init__(self) -> None:
        import fontpkg
        from reportlab.pdfbase.pdfmetrics import registerFont
        from reportlab.pdfbase.ttfonts import TTFont
        from reportlab.pdfgen.canvas import Canvas

        font = TTFont(_FONT, str(fontpkg.path("IBM Plex Sans")))
        registerFont(font)
        self._letters = set(map(chr, font.face.charToGlyph))
        self._file = io.BytesIO()
        # Being invariant, it has no date, so the same study gives the same bytes.
        self._canvas = Canvas(
            self._file,
            invariant=True,
            initialFontName=_FONT,  # type: ignore[arg-type]  # The stubs take it for a number.
            initialFontSize=_SIZE,
        )

    def start(self, height: float) -> None:
        self._canvas.setPageSize((_WIDTH, height))
        self._canvas.translate(0, height)

    def width(self, text: str) -> float:
        return self._canvas.stringWidth(text, _FONT, _SIZE)

    def lines(self, text: str, width: float, stand_in: str) -> list[str]:
        """The stand-in is for a text that the font lacks letters for."""
        text = on_one_line(text)
        lines = [""]
        for letter in text if self._letters.issuperset(text) else stand_in:
            # ReportLab's own wrapping lets a long word, such as a model's name, run over.
            if self.width(lines[-1] + letter.strip()) > width:
                head, space, tail = lines[-1].rpartition(" ")
                lines[-1:] = [head, tail] if space else [tail, ""]
            lines[-1] += letter
        return [line.strip() for line in lines]

    def write(self, lines: Sequence[str], x: float, middle: float, align: float = 0.5) -> None:
        """`align` is the share of each line that lies left of x."""
        self._canvas.setFillColor(_INK)
        for place, line in enumerate(lines):
            baseline = middle + _LINE * (place - (len(lines) - 1) / 2) + _SIZE / 3
            self._canvas.drawString(x - align * self.width(line), -baseline, line)

    def panel(
        self,
        criterion: Criterion,
        rates: Sequence[Rate | None],
        corner: tuple[float, float],
        width: float,
        row: float,
    ) -> None:
        (left, top), (least, most) = corner, figure_range(criterion)
        canvas, bottom = self._canvas, top + row * len(rates)

        def x(value: float) -> float:
            return left + width * (value - least) / (most - least)

        quarters = [0, 0.25, 0.5, 0.75, 1]
        ticks: Sequence[float] = criterion.scale.values if criterion.kind == "scale" else quarters
        room = max(self.width(f"{tick:g}") for tick in ticks) + 4
        every = math.ceil(room * (len(ticks) - 1) / width)
        canvas.setStrokeColor(_GRID)
        canvas.setLineWidth(0.4)
        for place, tick in enumerate(ticks):
            canvas.line(x(tick), -top, x(tick), -bottom)
            if place % every == 0:
                self.write([f"{tick:g}"], x(tick), bottom + 7)
        self.write([MEASURES[criterion.kind]], left + width / 2, bottom + 8 + _LINE)
        canvas.setStrokeColor(_MARK)
        canvas.setFillColor(_MARK)
        canvas.setLineWidth(1)
        for place, rate in enumerate(rates):
            if rate:
                y = -(top + row * (place + 0.5))
                canvas.line(x(rate.low), y, x(rate.high), y)
                for end in (rate.low, rate.high):
                    canvas.line(x(end), y - 2, x(end), y + 2)
                canvas.circle(x(rate.value), y, 2.3, stroke=0, fill=1)
        canvas.setStrokeColor(_INK)
        canvas.setLineWidth(0.5)
        canvas.line(left, -bottom, left + width, -bottom)

    def finish(self) -> bytes:
        self._canvas.save()
        return self._file.getvalue()
