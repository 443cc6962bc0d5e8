"""The charts of Benchmarks. The style sheet colours their text and grid, for either theme."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go

from commonwhy.training.experiments.records import Figure
from commonwhy.training.experiments.tables import Filled

_COLOURS = ["#0d9488", "#e69f00", "#6366f1", "#cc79a7", "#56b4e9", "#d55e00", "#84cc16", "#94a3b8"]
_LAYOUT: dict[str, Any] = {
    "template": "none",
    "paper_bgcolor": "rgba(0,0,0,0)",
    "plot_bgcolor": "rgba(0,0,0,0)",
    "colorway": _COLOURS,
    "font": {"family": "IBM Plex Sans, sans-serif", "size": 14},
    # Left to itself, Plotly sets the axis titles against the chart's border.
    "margin": {"l": 70, "r": 10, "t": 10, "b": 60},
}
_LEGEND = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
_AXIS: dict[str, Any] = {"fixedrange": True, "automargin": True, "zeroline": False}


def benchmark_chart(filled: Filled) -> go.Figure:
    """The table's first column: ours with its intervals, beside the published figures."""
    if filled.table.rows[0].place:
        return _curves(filled)
    column = filled.columns[0]
    labels = [_label(found.row.label) for found in filled.shown_rows]
    ours = [found.ours.get(column.figure) for found in filled.shown_rows]
    points = {"mode": "markers", "y": labels, "xhoverformat": f".{column.places}f"}
    published = go.Scatter(
        name=filled.table.published_label.capitalize(),
        x=[found.row.published.get(column.figure) for found in filled.shown_rows],
        marker={"size": 11, "symbol": "diamond", "color": _COLOURS[1]},
        **points,
    )
    measured = go.Scatter(
        name="Ours, with 95% interval",
        x=[figure and figure.value for figure in ours],
        error_x=_error_bars(ours),
        marker={"size": 10, "color": _COLOURS[0]},
        **points,
    )
    # Long labels would leave a phone no room for the points.
    wrapped = ["<br>".join(textwrap.wrap(label, 22)) for label in labels]
    drawn = [trace for trace in (published, measured) if any(x is not None for x in trace.x)]
    return go.Figure(drawn, _LAYOUT).update_layout(
        height=120 + 42 * len(labels),
        showlegend=True,
        legend=_LEGEND,
        xaxis={**_AXIS, "title": column.label, "title_standoff": 8},
        yaxis={
            **_AXIS,
            "autorange": "reversed",
            "type": "category",
            "categoryarray": labels,
            "tickvals": labels,
            "ticktext": wrapped,
            "ticksuffix": "  ",
        },
    )


def _curves(filled: Filled) -> go.Figure:
    curves: dict[str, dict[int, Figure | None]] = defaultdict(dict)
    column, x_name = filled.columns[0], ""
    for found in filled.shown_rows:
        if found.row.place:
            curve, x_name, x = found.row.place
            curves[curve][x] = found.ours.get(column.figure)
    lines = [
        go.Scatter(
            name=name,
            x=list(points),
            y=[figure and figure.value for figure in points.values()],
            error_y=_error_bars(list(points.values())),
            mode="lines+markers",
        )
        for name, points in curves.items()
    ]
    return go.Figure(lines, _LAYOUT).update_layout(
        height=380,
        showlegend=True,
        legend=_LEGEND,
        xaxis={**_AXIS, "title": x_name, "title_standoff": 8, "dtick": 1},
        yaxis={**_AXIS, "title": f"{column.label}, 95% interval"},
    )


def _error_bars(figures: Sequence[Figure | None]) -> dict[str, Any]:
    spans = [
        (f.value - f.interval[0], f.interval[1] - f.value) if f and f.interval else (0, 0)
        for f in figures
    ]
    return {"arrayminus": [below for below, _ in spans], "array": [above for _, above in spans]}


def _label(text: str) -> str:
    # Plotly reads tags in labels.
    return escape(text, quote=False)
