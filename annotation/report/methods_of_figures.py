"""How a study's figures were worked out, in sentences for a paper."""

from collections.abc import Iterator, Sequence

from commonwhy.annotation.analysis.figures import Analysis, ModelRater, Report
from commonwhy.annotation.report.cells import coefficient, figure_meanings, listed
from commonwhy.core.text import counted


def of_people(report: Report) -> Iterator[str]:
    if names := judged_columns(report):
        yield from aggregation(report, names)
        yield from inference(report, names)
        yield from agreement(report, names)


def judged_columns(report: Report) -> list[str]:
    """Those of the table's columns that have a figure."""
    systems = report.analysis.systems if report.answers else ()
    return [name for name in report.criteria if any(system.rates[name] for system in systems)]


def aggregation(report: Report, names: Sequence[str]) -> Iterator[str]:
    """`names` are judged columns, here and below."""
    criteria = list(dict.fromkeys(report.criteria[name] for name in names))
    nouns = {"explanation": "explanation", "pair": "pair", "concepts": "concept"}
    judged = (noun for kind, noun in nouns.items() if kind in {one.item_kind for one in criteria})
    yield f"Raters were averaged within each {listed(judged)}."
    if _kinds(report, names) != {"yes-no"}:
        for listed_names, meaning in figure_meanings(criteria).items():
            yield f"For {listed_names}, we report {meaning}."
    if alike := sum(one.alike for one in report.analysis.matchups if one.criterion in names):
        yield (
            "Two explanations that read the same were not compared, and count as a tie "
            f"({counted(alike, 'time')})."
        )
    yield from held_back(report.analysis)
    if any(name in system.ruled for system in report.analysis.systems for name in names):
        yield (
            f"We ruled on {counted(report.rulings, 'question')} of the study on which raters "
            "differed. Rulings enter only the figures that are called ruled, which elsewhere take "
            "the raters' median, and never the agreement."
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
    gaps = [gap for gap in analysis.differences if gap.criterion in names]
    tested = _kinds(report, [gap.criterion for gap in gaps])
    if tested:
        yield (
            "Two systems were compared by a paired t-test over statements, with half a "
            "pseudo-observation (up to a whole one in small or unpaired samples) added at plus and "
            "at minus one step of the scale, after Agresti and Min (2005)."
        )
    if "pair" in tested:
        yield "For a preference, it tested the share of their own pairs won less the share lost."
    if any(gap.raters != "same" for gap in gaps):
        yield (
            "Where different people judged two systems, raters were a random effect: their "
            "variance (by Henderson's method I) was added, with Satterthwaite's degrees of freedom."
        )
    for name in names:
        if side := analysis.sides.get(name):
            yield f"For {name}, raters {side.finding}."
    if tested:
        yield "The p-values were Holm-corrected within each criterion."
    for name in names:
        if (ranking := analysis.rankings.get(name)) and ranking.standings:
            yield f"Systems were ranked on {name} by a Bradley-Terry model" + (
                ", with a fraction of a tie added to each two systems that met, because some "
                "never lost to the rest."
                if ranking.tempered
                else ", fitted by maximum likelihood."
            )


def agreement(report: Report, names: Sequence[str]) -> Iterator[str]:
    shared = {name: one for name in names if (one := report.analysis.agreement[name]).shared}
    if not shared:
        yield "No question had two raters, so agreement is undefined."
        return
    figures = (
        f"{coefficient(one.alpha)} ({coefficient(one.ac1)}) for {name}"
        for name, one in shared.items()
    )
    yield f"Krippendorff's alpha (Gwet's AC1) was {listed(figures)}."
    if ordinal := [name for name in shared if report.criteria[name].kind != "yes-no"]:
        yield f"For {listed(ordinal)}, alpha is ordinal, and AC1 counts only equal answers."
    if pairs := [name for name in shared if report.criteria[name].kind == "pair"]:
        yield f"For {listed(pairs)}, both take a win and a loss to be equally likely by chance."


def of_models(report: Report) -> Iterator[str]:
    models = [model for model in report.models if model.criteria]
    for model in models:
        yield from _model(model)
    if models:
        yield "No model's rating counts as a person's answer or enters the human figures."
    estimated = [one for model in models for one in model.criteria.values() if one.estimates]
    if estimated:
        yield (
            "Prediction-powered estimates (Angelopoulos et al., 2023) correct a model's ratings of "
            "all outputs by people's answers on a part, with a tuned weight for the model and 95% "
            "Korn-Graubard intervals over statements."
        )
        yield (
            "They assume that people judged a random part, which the study's record does not show."
            if any(one.doubts for one in estimated)
            else "People judged their part in a random order of the statements."
        )


def _model(model: ModelRater) -> Iterator[str]:
    replies = counted(model.usable + model.unusable, "rating")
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
    yield f"{start}; {model.unusable:,} could not be used."
    for name, one in model.criteria.items():
        if one.side:
            yield f"For {name}, it {one.side.finding}."
    if alphas := [
        f"{coefficient(one.with_people.alpha)} ({coefficient(one.among_people.alpha)}) for {name}"
        for name, one in model.criteria.items()
        if one.with_people.shared
    ]:
        yield f"Its alpha with people (theirs with each other) was {listed(alphas)}."


def _kinds(report: Report, names: Sequence[str]) -> set[str]:
    return {report.criteria[name].kind for name in names}
