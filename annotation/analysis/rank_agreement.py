"""How far a model rater or an automatic score ranks outputs and systems as people do."""

from collections.abc import Iterator, Sequence

import pandas as pd

from commonwhy.annotation.analysis.frames import frame_of, where
from commonwhy.annotation.analysis.judged import Judged
from commonwhy.annotation.analysis.models import ModelRaters
from commonwhy.annotation.analysis.people import Analysis
from commonwhy.annotation.analysis.questions import KEYS
from commonwhy.annotation.analysis.scores import Scores
from commonwhy.annotation.rubrics.scales import TIE
from commonwhy.core.correlations import Concordance, kendalls_tau, spearmans_rho

_COLUMNS = ("kind", "name", "criterion", "outputs", "rho", "low", "high", "systems")
_UNIT = ["statement", "output", "other_output"]


def rank_agreement(people: Analysis, models: ModelRaters, scores: Scores) -> pd.DataFrame:
    """A row for each of them and each criterion that people answered for the same outputs."""
    rows = [*_of_models(people, models), *_of_scores(people, scores)]
    table = frame_of(rows, *_COLUMNS, *Concordance._fields)
    return table[table["outputs"] > 0].reset_index(drop=True)


def _of_models(people: Analysis, models: ModelRaters) -> Iterator[Sequence[object]]:
    for (model, name), replies in models.questions.groupby(
        ["model_rater", "criterion"], sort=False
    ):
        judged = people.judged[str(name)]
        both = _answered(judged).merge(replies[KEYS].assign(rated=replies["value"]), on=KEYS)
        units = both.groupby(_UNIT, as_index=False)[["value", "rated"]].mean()
        if judged.scale.is_pair:
            units["rated"] -= TIE
        figures = where(models.figures, model_rater=model, criterion=name)
        of_systems = _over_systems(people, judged.name, figures.set_index("system")["figure"])
        yield "model rater", model, name, *_over_outputs(judged, units), *of_systems


def _of_scores(people: Analysis, scores: Scores) -> Iterator[Sequence[object]]:
    answered = {
        name: _answered(judged).groupby(_UNIT, as_index=False)[["value"]].mean()
        for name, judged in people.judged.items()
        if len(judged.answers)
    }
    for measure in scores.by_output if answered else ():
        scored = scores.by_output[measure]
        figures = where(scores.figures, measure=measure).set_index("system")["value"]
        for name, units in answered.items():
            judged, rated = people.judged[name], units["output"].map(scored)
            if judged.scale.is_pair:
                rated -= units["other_output"].map(scored)
            of_outputs = _over_outputs(judged, units.assign(rated=rated).dropna())
            yield "score", measure, name, *of_outputs, *_over_systems(people, name, figures)


def _answered(judged: Judged) -> pd.DataFrame:
    return judged.questions.loc[judged.questions["raters"] > 0, [*KEYS, "statement", "value"]]


def _over_outputs(judged: Judged, units: pd.DataFrame) -> tuple[int, float, float, float]:
    """`units` has people's `value` beside the `rated` one, which for a pair is 0 at a tie."""
    count = len(units)
    if judged.scale.is_pair:
        # Which of its two outputs comes first is arbitrary, so a pair enters both ways round.
        turned = units.assign(value=2 * TIE - units["value"], rated=-units["rated"])
        units = pd.concat([units, turned])
    values, rated = (units[column].to_numpy(float) for column in ("value", "rated"))
    rho, interval = spearmans_rho(values, rated, units["statement"].to_numpy(int))
    return count, rho, *interval


def _over_systems(
    people: Analysis, criterion: str, figures: "pd.Series[float]"
) -> tuple[object, ...]:
    theirs = where(people.figures, criterion=criterion).set_index("system")["figure"]
    theirs, ours = theirs.align(figures, "inner")
    return len(ours), *kendalls_tau(theirs.to_numpy(float), ours.to_numpy(float))
