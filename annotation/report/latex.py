"""The table of results and the methods paragraph, for LaTeX."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase

from commonwhy.annotation.analysis.figures import Rate, Report
from commonwhy.annotation.report.cells import figure_meanings, sentences, system_label
from commonwhy.annotation.report.latex_text import escaped, self_contained
from commonwhy.annotation.report.methods import methods_paragraph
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
    beaten = defaultdict(list)
    for gap in report.analysis.differences:
        if gap.p_holm < ALPHA:
            higher, lower = (gap.first, gap.second)[:: 1 if gap.difference > 0 else -1]
            beaten[higher, gap.criterion].append(lower)
    return dict(beaten)


def _marks(report: Report, beaten: _Beaten) -> dict[str, str]:
    """For each system that another is higher than: a letter, or a number if letters run out."""
    lower = {name for names in beaten.values() for name in names}
    names = [system.name for system in report.analysis.systems if system.name in lower]
    few = len(names) <= len(ascii_lowercase)
    return {name: ascii_lowercase[at] if few else str(at + 1) for at, name in enumerate(names)}


def _as_many_as_fit(report: Report, beaten: _Beaten) -> list[list[str]]:
    """The criteria of each tabular."""
    systems = report.analysis.systems
    room = _PAGE - _GAP - _LETTER * max(len(system_label(report, one)) for one in systems)
    groups, left = list[list[str]](), 0
    for name, criterion in report.criteria.items():
        signs = 3 if criterion.scale.low < 0 else 0
        marks = max(len(beaten.get((one.name, name), ())) for one in systems)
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
    for system in report.analysis.systems:
        cells = [escaped(system_label(report, system))]
        for name in criteria:
            lower = beaten.get((system.name, name), ())
            its = [mark for other, mark in marks.items() if other in lower]
            cells.append(_figure(system.rates[name]) + _superscript(its))
        yield " & ".join(cells) + r" \\"
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _figure(rate: Rate | None) -> str:
    if rate is None:
        return "--"
    return rf"{rate.value:z.3f} {{\scriptsize [{rate.low:z.3f}, {rate.high:z.3f}]}}".replace(
        "-", "$-$"
    )


def _superscript(marks: Sequence[str]) -> str:
    if not marks:
        return ""
    text = ("" if marks[0].isalpha() else ",").join(marks)
    return rf"\textsuperscript{{{text}}}"


def _caption(report: Report, beaten: _Beaten, marks: Mapping[str, str]) -> str:
    raters = counted(report.raters, "human rater" if report.models else "rater")
    criteria = report.study.rubric.with_figures
    what = sentences(
        f"Judgments of {report.sample} by {raters}, with 95% intervals over statements.",
        *(f"{names}: {meaning}." for names, meaning in figure_meanings(criteria).items()),
    )
    test = f"(Holm-corrected $p < {ALPHA}$, paired by statement)"
    untested = any(gap.raters == "too few" for gap in report.analysis.differences) and _TOO_FEW
    if not marks:
        none = report.analysis.differences and f"No two systems differ significantly {test}."
        return sentences(escaped(what), untested or none)
    key = ", ".join(rf"\textsuperscript{{{mark}}}\,{escaped(name)}" for name, mark in marks.items())
    return sentences(
        escaped(what),
        f"A mark means significantly higher {test} than {key}.",
        any(report.criteria[name].kind == "pair" for _, name in beaten)
        and "For a preference, only the two systems' own pairs count.",
        untested,
    )
