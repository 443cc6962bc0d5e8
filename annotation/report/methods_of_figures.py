"""How a study's figures were worked out, in sentences for a paper."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from commonwhy.annotation.analysis.frames import indexed, records, where
from commonwhy.annotation.analysis.people import Analysis
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.cells import coefficient, figure_meanings, listed
from commonwhy.core.text import counted


def of_people(report: Report) -> Iterator[str]:
    if names := judged_columns(report):
        yield from aggregation(report, names)
        yield from inference(report, names)
        yield from agreement(report, names)


def judged_columns(report: Report) -> list[str]:
    """Those of the table's columns that have a figure."""
    return list(report.analysis.figures["criterion"].unique()) if report.counts.answers else []


def aggregation(report: Report, names: Sequence[str]) -> Iterator[str]:
    """`names` are judged columns, here and below."""
    criteria = list(dict.fromkeys(report.criteria[name] for name in names))
    nouns = {"explanation": "explanation", "pair": "pair", "concepts": "concept"}
    judged = (noun for kind, noun in nouns.items() if kind in {one.item_kind for one in criteria})
    yield f"Raters were averaged within each {listed(judged)}."
    if not all(one.scale.is_yes_no for one in criteria):
        for listed_names, meaning in figure_meanings(criteria).items():
            yield f"For {listed_names}, we report {meaning}."
    if alike := _of(report.analysis.pairs, names)["identical"].sum():
        yield (
            "Two explanations that read the same were not compared, and count as a tie "
            f"({counted(alike, 'time')})."
        )
    yield from held_back(report.analysis)
    if len(_of(report.analysis.ruled, names)):
        yield (
            f"We ruled on {counted(report.counts.rulings, 'question')} of the study on which "
            "raters differed. Rulings enter only the figures that are called ruled, which "
            "elsewhere take the raters' median, and never the agreement."
        )


def held_back(analysis: Analysis) -> Iterator[str]:
    if analysis.held_back:
        yield (
            "An output that a system shares with another counts only as far as its other outputs "
            f"are judged, which leaves {counted(analysis.held_back, 'answer')} out of its figure."
        )


def inference(report: Report, names: Sequence[str]) -> Iterator[str]:
    analysis = report.analysis
    yield (
        "Intervals are 95% Clopper-Pearson intervals at the effective sample size, with statements "
        "as clusters (Korn and Graubard, 1998)."
    )
    gaps = _of(analysis.differences, names)
    if len(gaps):
        yield (
            "Two systems were compared by a paired t-test over statements, with half a "
            "pseudo-observation (up to a whole one in small or unpaired samples) added at plus and "
            "at minus one step of the scale, after Agresti and Min (2005)."
        )
    if any(report.criteria[name].scale.is_pair for name in gaps["criterion"]):
        yield "For a preference, it tested the share of their own pairs won less the share lost."
    if gaps["raters"].ne("same").any():
        yield (
            "Where different people judged two systems, raters were a random effect: their "
            "variance (by Henderson's method I) was added, with Satterthwaite's degrees of freedom."
        )
    for side in records(_of(analysis.sides, names)):
        yield f"For {side.criterion}, raters {side_chosen(side)}."
    if len(gaps):
        over = ", over the declared comparisons" if report.contrasts.declared else ""
        yield f"The p-values were Holm-corrected within each criterion{over}."
    for ranking in records(_of(analysis.ranking, names).drop_duplicates("criterion")):
        yield f"Systems were ranked on {ranking.criterion} by a Bradley-Terry model" + (
            ", with a fraction of a tie added to each two systems that met, because some "
            "never lost to the rest."
            if ranking.tempered
            else ", fitted by maximum likelihood."
        )


def side_chosen(sides: Any) -> str:
    """`sides` has the columns of `Sides`."""
    side, count = (
        ("first", sides.first) if sides.first >= sides.second else ("second", sides.second)
    )
    pairs = counted(sides.first + sides.tied + sides.second, "pair")
    return f"chose the side shown {side} in {count:,} of {pairs}"


def agreement(report: Report, names: Sequence[str]) -> Iterator[str]:
    shared = indexed(_of(report.analysis.agreement, names).query("shared > 0"), "criterion")
    if not shared:
        yield "No question had two raters, so agreement is undefined."
        return
    figures = (
        f"{coefficient(one.alpha)} ({coefficient(one.ac1)}) for {name}"
        for name, one in shared.items()
    )
    yield f"Krippendorff's alpha (Gwet's AC1) was {listed(figures)}."
    if ordinal := [name for name in shared if not report.criteria[name].scale.is_yes_no]:
        yield f"For {listed(ordinal)}, alpha is ordinal, and AC1 counts only equal answers."
    if pairs := [name for name in shared if report.criteria[name].scale.is_pair]:
        yield f"For {listed(pairs)}, both take a win and a loss to be equally likely by chance."


def of_models(report: Report) -> Iterator[str]:
    replied = report.models.agreement["model_rater"]
    for model in records(report.snapshot.model_raters):
        if replied.eq(model.name).any():
            yield from _model(report, model)
    if len(replied):
        yield "No model's rating counts as a person's answer or enters the human figures."
    estimated = report.models.estimates.dropna()
    if len(estimated):
        yield (
            "Prediction-powered estimates (Angelopoulos et al., 2023) correct a model's ratings of "
            "all outputs by people's answers on a part, with a tuned weight for the model and 95% "
            "Korn-Graubard intervals over statements."
        )
        yield (
            "They assume that people judged a random part, which the study's record does not show."
            if any(estimated["doubts"])
            else "People judged their part in a random order of the statements."
        )


def _model(report: Report, model: Any) -> Iterator[str]:
    agreement = where(report.models.agreement, model_rater=model.name)
    unusable = agreement["unusable"].sum()
    replies = counted(agreement["usable"].sum() + unusable, "rating")
    if model.source == "import":
        start = (
            f"We imported {replies} by a model, {model.name}, whose prompt and settings were not "
            "recorded"
        )
    else:
        given = {"revision": model.revision, **model.decoding}
        settings = ", ".join(
            f"{name.replace('_', ' ')} {value}"
            for name, value in given.items()
            if value not in (None, "")
        )
        start = (
            f"A language model, {model.model or model.name}{settings and f' ({settings})'}, was "
            f"shown what a person sees, as text, and gave {replies}"
        )
    yield f"{start}; {unusable:,} could not be used."
    for side in records(where(report.models.sides, model_rater=model.name)):
        yield f"For {side.criterion}, it {side_chosen(side)}."
    if alphas := [
        f"{coefficient(one.alpha)} ({coefficient(one.people_alpha)}) for {one.criterion}"
        for one in records(agreement)
        if one.shared
    ]:
        yield f"Its alpha with people (theirs with each other) was {listed(alphas)}."


def _of(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    return table[table["criterion"].isin(names)]
