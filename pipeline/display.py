"""How results look in a notebook's cell. The notebook's own style sheet colours them."""

from collections.abc import Iterable, Sequence

from markupsafe import Markup

from commonwhy.pipeline.results import Choice, Explanation
from commonwhy.pipeline.verdicts import WORDING, percent

_ROWS_SHOWN = 50
# The classes keep a notebook from reading "$5 and $6" as a formula.
_TABLE = Markup('<table class="tex2jax_ignore mathjax_ignore">{}</table>')
_CELL = Markup(
    '<{0} style="text-align: left; vertical-align: top; white-space: pre-wrap">{1}</{0}>'
)


def explanation_html(found: Explanation) -> str:
    shown = {"System": found.system, **_fields(found)}
    if found.candidates and len(found.candidates) > 1:
        shown["Candidates"] = "\n".join(
            f"{one.score:.2f}  {one.text}" + f"  ({_source(one.concepts)})" * bool(found.concepts)
            for one in found.candidates
        )
    return _table(
        _CELL.format("th", name) + _CELL.format("td", text) for name, text in shown.items() if text
    )


def explanations_html(found: Sequence[Explanation]) -> str:
    rows = [_fields(one) for one in found[:_ROWS_SHOWN]]
    names = list(dict.fromkeys(name for row in rows for name, text in row.items() if text))
    lines = [
        _row("td", [number, *(row.get(name, "") for name in names)])
        for number, row in enumerate(rows)
    ]
    rest = f"<p>{len(found) - len(rows):,} more are not shown.</p>" * (len(found) > len(rows))
    return _table([_row("th", ["", *names]), *lines]) + rest


def choice_html(choice: Choice) -> str:
    if choice.doubt:
        return _table([_row("td", [choice.doubt])])
    lines = [
        _row("td", [index, percent(probability), "chosen" * (index == choice.index)])
        for index, probability in enumerate(choice.probabilities)
    ]
    return _table([_row("th", ["Index", "Probability", ""]), *lines])


def _fields(found: Explanation) -> dict[str, str]:
    return {
        "Statement": found.statement,
        "Verdict": _verdict_in_words(found),
        "Concepts": ", ".join(concept.text for concept in found.concepts or ()),
        "Explanation": found.explanation or "",
        **about_the_explanation(found),
    }


def about_the_explanation(found: Explanation) -> dict[str, str]:
    """What it was written from, and whether it convinces, as far as the system can say."""
    about = {}
    if found.concepts and found.written_from is not None:
        about["Written"] = _source(found.written_from)
    if found.convincing is not None:
        about["Convincing"] = "yes" if found.convincing else "no, though it is the best candidate"
    return about


def _source(concepts: Sequence[str]) -> str:
    return f"from {', '.join(concepts)}" if concepts else "without the concepts"


def _verdict_in_words(found: Explanation) -> str:
    said, nonsense = found.nonsense_verdict, found.nonsense_probability
    if said is None:
        return "None: this system gives no verdict"
    figure = "" if nonsense is None else f" (probability of nonsense: {percent(nonsense)})"
    return WORDING[said] + figure


def _row(tag: str, cells: Iterable[object]) -> Markup:
    return Markup().join(_CELL.format(tag, cell) for cell in cells)


def _table(rows: Iterable[Markup]) -> str:
    return str(_TABLE.format(Markup().join(Markup("<tr>{}</tr>").format(row) for row in rows)))
