"""A table of a paper, and the same filled in with our results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tabulate import tabulate

from commonwhy.training.experiments.records import Figure, Results
from commonwhy.training.experiments.steps import Step


@dataclass(frozen=True)
class Column:
    label: str
    figure: str
    places: int = 1
    # Shown, with this note, only where a result has it.
    optional: str = ""


@dataclass(frozen=True)
class Row:
    label: str
    step: Step | None = None
    published: Mapping[str, float] = field(default_factory=dict)
    # Picks among the figures of a step that serves several rows.
    prefix: str = ""
    # For a point of a figure: its curve's name, the name of x, and x.
    place: tuple[str, str, int] | None = None


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    published_label: str = "paper"
    rows_label: str = "Model"


@dataclass(frozen=True)
class FilledRow:
    row: Row
    ours: Mapping[str, Figure]
    note: str


@dataclass(frozen=True)
class Filled:
    table: Table
    columns: Sequence[Column]
    rows: Sequence[FilledRow]

    @property
    def caption(self) -> str:
        return " ".join([self.table.caption, *(c.optional for c in self.columns if c.optional)])

    def grid(self, interval_on_own_line: bool = False) -> tuple[list[str], list[list[str]]]:
        """The header and the rows as text, without columns that would be empty."""
        gap = "\n" if interval_on_own_line else " "
        columns = {self.table.rows_label: [found.row.label for found in self.rows]}
        for column in self.columns:
            published = [found.row.published.get(column.figure) for found in self.rows]
            cells = ["" if value is None else f"{value:.{column.places}f}" for value in published]
            compared = any(cells)
            columns[f"{column.label}, {self.table.published_label}"] = cells
            columns[f"{column.label}, ours" if compared else column.label] = [
                _shown(found.ours.get(column.figure), column.places, gap) for found in self.rows
            ]
        columns["Note"] = [found.note for found in self.rows]
        kept = {heading: cells for heading, cells in columns.items() if any(cells)}
        return list(kept), [list(cells) for cells in zip(*kept.values(), strict=True)]

    def markdown(self) -> str:
        header, rows = self.grid()
        body = tabulate(rows, header, tablefmt="github", disable_numparse=True)
        return f"**{self.table.title}.** {self.caption}\n\n{body}"


def fill(table: Table, results: Results) -> Filled:
    rows = []
    for row in table.rows:
        record = results.get(row.step) if row.step else None
        figures = record.figures if record else {}
        ours = {
            name.removeprefix(row.prefix): figure
            for name, figure in figures.items()
            if name.startswith(row.prefix)
        }
        rows.append(FilledRow(row, ours, record.note if record else "Not run." * bool(row.step)))
    columns = [
        column
        for column in table.columns
        if not column.optional or any(column.figure in found.ours for found in rows)
    ]
    return Filled(table, columns, rows)


def _shown(figure: Figure | None, places: int, gap: str) -> str:
    if figure is None:
        return ""
    value = f"{figure.value:.{places}f}"
    if figure.interval is None:
        return value
    return f"{value}{gap}({figure.interval[0]:.{places}f}–{figure.interval[1]:.{places}f})"
