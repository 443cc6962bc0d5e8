"""Lay out a dot plot as lines, dots and texts. The export draws them as a PDF, a page as SVG.

Lengths are in points, from the top left corner.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from commonwhy.core.text import on_one_line

if TYPE_CHECKING:
    from reportlab.pdfbase.ttfonts import TTFont

PAGE_WIDTH = 455
FONT_SIZE, DOT_RADIUS = 8, 2.3
_LINE_HEIGHT, _ROW_PADDING, _AXIS_HEIGHT, _GAP = 10, 3, 26, 16
_LEAST_PANEL_WIDTH, _MOST_SHARE_OF_LABELS = 40, 0.35


class Point(NamedTuple):
    value: float
    low: float
    high: float


class Panel(NamedTuple):
    title: str
    measure: str  # It stands under the axis.
    ticks: Sequence[float]  # The first and the last are the ends of the axis.
    points: Sequence[Point | None]  # One for each row.


@dataclass(frozen=True)
class Line:
    role: Literal["grid", "axis", "interval"]
    x1: float
    y1: float
    x2: float
    y2: float


@dataclass(frozen=True)
class Dot:
    x: float
    y: float


@dataclass(frozen=True)
class Text:
    text: str
    x: float
    baseline: float
    anchor: Literal["middle", "end"]


Shape = Line | Dot | Text


@dataclass(frozen=True)
class Drawing:
    width: float = PAGE_WIDTH
    height: float = 0
    shapes: Sequence[Shape] = ()


@cache
def font() -> "TTFont":
    """The pages' font too, so that a text is as wide there as in the PDF."""
    import fontpkg
    from reportlab.pdfbase.ttfonts import TTFont

    return TTFont("IBMPlexSans", str(fontpkg.path("IBM Plex Sans")))


def font_has(text: str) -> bool:
    return all(ord(letter) in font().face.charToGlyph for letter in on_one_line(text))


def dot_plot(labels: Sequence[str], panels: Sequence[Panel], width: float = PAGE_WIDTH) -> Drawing:
    """Each panel has a row for each label. Panels that don't fit side by side start a new band."""
    names = [_wrapped(label, _MOST_SHARE_OF_LABELS * width) for label in labels]
    left = max(_width(line) for lines in names for line in lines) + 2
    # Half a gap stays free at the right, where the last tick's number stands out.
    room = width - left - _GAP / 2
    needed = max(_LEAST_PANEL_WIDTH, *(_width(panel.measure) for panel in panels)) + _GAP
    bands = math.ceil(len(panels) / max(room // needed, 1))
    across = math.ceil(len(panels) / bands)
    panel_width = room / across - _GAP
    titles = [_wrapped(panel.title, panel_width + _GAP / 2) for panel in panels]
    head = _LINE_HEIGHT * max(map(len, titles)) + 3
    row = _LINE_HEIGHT * max(map(len, names)) + _ROW_PADDING
    band_height = head + row * len(labels) + _AXIS_HEIGHT
    shapes: list[Shape] = []
    for place, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        band, column = divmod(place, across)
        x, top = left + _GAP + column * (panel_width + _GAP), band * band_height + head
        if column == 0:
            for number, name in enumerate(names):
                shapes += _texts(name, left, top + row * (number + 0.5), "end")
        shapes += _texts(title, x + panel_width / 2, top - 3 - _LINE_HEIGHT * len(title) / 2)
        shapes += _panel(panel, x, top, panel_width, row)
    return Drawing(width, bands * band_height, shapes)


def captioned(drawing: Drawing, caption: str) -> Drawing:
    lines = _wrapped(caption, drawing.width)
    height = _LINE_HEIGHT * (len(lines) + 1)
    texts = _texts(lines, drawing.width / 2, drawing.height + height / 2)
    return Drawing(drawing.width, drawing.height + height, [*drawing.shapes, *texts])


def _panel(panel: Panel, left: float, top: float, width: float, row: float) -> Iterator[Shape]:
    least, most, bottom = panel.ticks[0], panel.ticks[-1], top + row * len(panel.points)

    def x(value: float) -> float:
        return left + width * (value - least) / (most - least)

    numbers = [f"{tick:g}" for tick in panel.ticks]
    every = math.ceil((max(map(_width, numbers)) + 6) * (len(numbers) - 1) / width)
    for place, (tick, number) in enumerate(zip(panel.ticks, numbers, strict=True)):
        yield Line("grid", x(tick), top, x(tick), bottom)
        if place % every == 0:
            yield from _texts([number], x(tick), bottom + 6)
    yield Line("axis", left, bottom, left + width, bottom)
    yield from _texts([panel.measure], left + width / 2, bottom + 6 + _LINE_HEIGHT)
    for place, point in enumerate(panel.points):
        y = top + row * (place + 0.5)
        # It leads the eye from a label to its dots.
        yield Line("grid", left, y, left + width, y)
        if point:
            yield Line("interval", x(point.low), y, x(point.high), y)
            yield Dot(x(point.value), y)


def _texts(
    lines: Sequence[str], x: float, middle: float, anchor: Literal["middle", "end"] = "middle"
) -> Iterator[Text]:
    for place, line in enumerate(lines):
        y = middle + _LINE_HEIGHT * (place - (len(lines) - 1) / 2)
        yield Text(line, x, y + FONT_SIZE / 3, anchor)


def _wrapped(text: str, width: float) -> list[str]:
    """ReportLab's own wrapping lets a long word, such as a model's name, run over."""
    lines = [""]
    for letter in on_one_line(text):
        if _width(lines[-1] + letter.strip()) > width:
            head, space, tail = lines[-1].rpartition(" ")
            lines[-1:] = [head, tail] if space else [tail, ""]
        lines[-1] += letter
    return [line.strip() for line in lines]


def _width(text: str) -> float:
    """A browser takes a missing letter from another font, where it is at most a square."""
    thousandths = font().face.charWidths
    return FONT_SIZE * sum(thousandths.get(ord(letter), 1000) for letter in text) / 1000
