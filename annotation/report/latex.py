"""The table of results and the methods paragraph, for LaTeX."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from commonwhy.annotation.analysis.frames import indexed, where
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.cells import figure_meanings, interval, sentences, system_labels
from commonwhy.annotation.report.latex_text import escaped, self_contained
from commonwhy.annotation.report.methods import methods_paragraph, sample, word_for_a_rater
from commonwhy.core.intervals import ALPHA
from commonwhy.core.text import counted

# Rough widths in points: a page's text, a letter, a figure with its interval, and a column's gap.
_PAGE, _LETTER, _FIGURE, _GAP = 455, 5, 76, 12
_TOO_FEW = (
    "Some systems were judged by different people, too few to tell a kind rater from a better "
    "system."
)

# By system and criterion, the systems that it is significantly higher than.
_Beaten = Mapping[tuple[str, str], Sequence[str]]


def latex_methods(report: Report) -> str:
    text = escaped(methods_paragraph(report))
    lines = textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)
    return self_contained(lines + "\n")


def latex_table(report: Report) -> str:
    beaten = _beaten(report)
    marks = _marks(report, beaten)
    tabulars = (
        "\n".join(_tabular(report, criteria, beaten, marks))
        for criteria in _as_many_as_fit(report, beaten)
    )
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table*}[t]",
        r"\centering",
        r"\small",
        "\n\\par\\medskip\n".join(tabulars),
        rf"\caption{{{_caption(report, beaten, marks)}}}",
        r"\end{table*}",
    ]
    return self_contained("\n".join(lines) + "\n")


def _beaten(report: Report) -> _Beaten:
    findings = where(report.analysis.differences, significant=True)
    return findings.groupby(["higher", "criterion"])["lower"].agg(list).to_dict()  # type: ignore[return-value]


def _marks(report: Report, beaten: _Beaten) -> dict[str, str]:
    """For each system that another is higher than: a letter, or a number if letters run out."""
    lower = {name for names in beaten.values() for name in names}
    names = [name for name in system_labels(report) if name in lower]
    few = len(names) <= len(ascii_lowercase)
    return {name: ascii_lowercase[at] if few else str(at + 1) for at, name in enumerate(names)}


def _as_many_as_fit(report: Report, beaten: _Beaten) -> list[list[str]]:
    """The criteria of each tabular."""
    systems = system_labels(report)
    room = _PAGE - _GAP - _LETTER * max(map(len, systems.values()))
    groups, left = list[list[str]](), 0
    for name, criterion in report.criteria.items():
        signs = 3 if criterion.scale.low < 0 else 0
        marks = max(len(beaten.get((one, name), ())) for one in systems)
        width = _GAP + max(_FIGURE + _LETTER * (signs + marks), _LETTER * len(name))
        if width > left:
            groups.append([])
            left = room
        groups[-1].append(name)
        left -= width
    return groups


def _tabular(
    report: Report, criteria: Sequence[str], beaten: _Beaten, marks: Mapping[str, str]
) -> Iterator[str]:
    yield rf"\begin{{tabular}}{{l{'l' * len(criteria)}}}"
    yield r"\toprule"
    yield " & ".join(["Model", *map(escaped, criteria)]) + r" \\"
    yield r"\midrule"
    figures = indexed(report.analysis.figures, "system", "criterion")
    for system, label in system_labels(report).items():
        cells = [escaped(label)]
        for name in criteria:
            lower = beaten.get((system, name), ())
            its = [mark for other, mark in marks.items() if other in lower]
            cells.append(_figure(figures.get((system, name))) + _superscript(its))
        yield " & ".join(cells) + r" \\"
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _figure(row: Any) -> str:
    if row is None:
        return "--"
    return rf"{row.figure:z.3f} {{\scriptsize {interval(row.low, row.high)}}}".replace("-", "$-$")


def _superscript(marks: Sequence[str]) -> str:
    if not marks:
        return ""
    text = ("" if marks[0].isalpha() else ",").join(marks)
    return rf"\textsuperscript{{{text}}}"


def _caption(report: Report, beaten: _Beaten, marks: Mapping[str, str]) -> str:
    raters = counted(report.counts.raters, word_for_a_rater(report))
    criteria = report.study.rubric.with_figures
    what = sentences(
        f"Judgments of {sample(report)} by {raters}, with 95% intervals over statements.",
        *(f"{names}: {meaning}." for names, meaning in figure_meanings(criteria).items()),
    )
    test, gaps = f"(Holm-corrected $p < {ALPHA}$, paired by statement)", report.analysis.differences
    untested = gaps["raters"].eq("too few").any() and _TOO_FEW
    if not marks:
        none = len(gaps) and f"No two systems differ significantly {test}."
        return sentences(escaped(what), untested or none)
    key = ", ".join(rf"\textsuperscript{{{mark}}}\,{escaped(name)}" for name, mark in marks.items())
    return sentences(
        escaped(what),
        f"A mark means significantly higher {test} than {key}.",
        any(report.criteria[name].scale.is_pair for _, name in beaten)
        and "For a preference, only the two systems' own pairs count.",
        untested,
    )
