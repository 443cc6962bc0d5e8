"""A LaTeX table of figures with their intervals, and a mark for each significant difference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import NamedTuple

from commonwhy.annotation.report.latex_text import escaped, self_contained

# Rough widths in points: a page's text, a letter, a sign of a cell, and a column's gap.
_PAGE, _LETTER, _SIGN, _GAP = 455, 5, 4, 12


class Cell(NamedTuple):
    figure: str
    interval: str
    higher_than: Sequence[str]  # Systems' names.


@dataclass(frozen=True)
class MarkedTable:
    headings: Sequence[str]
    # Each system's name, its label and its cells. A baseline has no name.
    rows: Sequence[tuple[str | None, str, Sequence[Cell | None]]]

    @cached_property
    def marks(self) -> dict[str, str]:
        """For each system that another is higher than: a letter, or a number if letters run out."""
        cells = (cell for *_, row in self.rows for cell in row if cell)
        lower = {name for cell in cells for name in cell.higher_than}
        names = [name for name, *_ in self.rows if name in lower]
        few = len(names) <= len(ascii_lowercase)
        return {name: ascii_lowercase[at] if few else str(at + 1) for at, name in enumerate(names)}

    @property
    def key(self) -> str:
        marks = self.marks.items()
        return ", ".join(rf"\textsuperscript{{{mark}}}\,{escaped(name)}" for name, mark in marks)

    def latex(self, caption: str) -> str:
        tabulars = ("\n".join(self._tabular(columns)) for columns in self._as_many_as_fit())
        lines = [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table*}[t]",
            r"\centering",
            r"\small",
            "\n\\par\\medskip\n".join(tabulars),
            rf"\caption{{{caption}}}",
            r"\end{table*}",
        ]
        return self_contained("\n".join(lines) + "\n")

    def _as_many_as_fit(self) -> list[list[int]]:
        """The columns of each tabular."""
        room = _PAGE - _GAP - _LETTER * max((len(label) for _, label, _ in self.rows), default=0)
        groups, left = list[list[int]](), 0
        for column, heading in enumerate(self.headings):
            cells = [_width(cell) for *_, row in self.rows if (cell := row[column])]
            width = _GAP + max([*cells, _LETTER * len(heading)])
            if width > left:
                groups.append([])
                left = room
            groups[-1].append(column)
            left -= width
        return groups

    def _tabular(self, columns: Sequence[int]) -> Iterator[str]:
        yield rf"\begin{{tabular}}{{l{'l' * len(columns)}}}"
        yield r"\toprule"
        yield " & ".join(["Model", *(escaped(self.headings[at]) for at in columns)]) + r" \\"
        yield r"\midrule"
        for name, label, row in self.rows:
            cells = [row[at] for at in columns]
            if name is None and not any(cells):
                continue
            if name is None:
                yield r"\midrule"
            yield " & ".join([escaped(label), *map(self._cell, cells)]) + r" \\"
        yield r"\bottomrule"
        yield r"\end{tabular}"

    def _cell(self, cell: Cell | None) -> str:
        if cell is None:
            return "--"
        text = rf"{cell.figure} {{\scriptsize {cell.interval}}}".replace("-", "$-$")
        if marks := [mark for name, mark in self.marks.items() if name in cell.higher_than]:
            text += rf"\textsuperscript{{{('' if marks[0].isalpha() else ',').join(marks)}}}"
        return text


def _width(cell: Cell) -> int:
    return _SIGN * len(cell.figure + cell.interval) + _LETTER * len(cell.higher_than)
