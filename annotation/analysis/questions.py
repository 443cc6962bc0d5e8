"""The questions that a report's figures rest on, each with one value for all its raters.

A frame of questions has a row for each output, concept or pair and criterion. Its columns are
KEYS, PLACES and `value`, which for a pair is that for `system`.
"""

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.snapshot import Snapshot, turned
from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.rubrics.scales import TIE

KEYS = ["output", "other_output", "criterion", "concept"]
PLACES = ["statement", "system", "other_system", "item", "flipped"]
ASKED = ["item", "criterion", "concept"]  # Outputs that read the same share these.
NO_ITEM = -1  # That of a pair whose texts read the same.

_MATCH = ["system", "other_system"]


def changed_by_references(rubric: Rubric) -> list[Criterion]:
    """Without references, these also take in what would have gone to the criterion they exclude."""
    return [
        one
        for one in rubric.criteria
        if one.excludes and rubric.by_name[one.excludes].needs_references > one.needs_references
    ]


def name_without_references(criterion: Criterion) -> str:
    return f"{criterion.name} without references"


def reported_criteria(snapshot: Snapshot) -> dict[str, Criterion]:
    """The criteria with a figure, by the names of their columns."""
    named = {one.name: one for one in snapshot.study.rubric.with_figures}
    return named | {name_without_references(one): one for one in _asked_two_ways(snapshot)}


def as_asked(snapshot: Snapshot, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, each under the name of the question that it answered."""
    statements, names = snapshot.real_statements, rows["criterion"]
    for criterion in _asked_two_ways(snapshot):
        without = rows["statement"].isin(statements.index[~statements["has_references"]])
        names = names.mask(without & (names == criterion.name), name_without_references(criterion))
    return rows.assign(criterion=names)


def numeric_answers(snapshot: Snapshot) -> pd.DataFrame:
    answers = snapshot.scored
    if len(snapshot.study.rubric.with_figures) < len(snapshot.study.rubric.criteria):
        answers = answers[answers["value"].notna()].astype({"value": int})
    # They are grouped by these again and again, which is slow with strings.
    return as_asked(snapshot, answers).astype({"criterion": "category", "concept": "category"})


def average_raters(snapshot: Snapshot, answers: pd.DataFrame) -> pd.DataFrame:
    """The answered questions, so that each weighs the same however many raters it had.

    Beside the mean, `value`, each has its `majority`, its `ruled` value, the share `tied`, and
    whether its raters `differ`.
    """
    raters = answers.assign(tied=answers["value"] == TIE).groupby(KEYS)
    questions = (
        raters[PLACES]
        .first()
        .join(
            raters.agg(
                value=("value", "mean"),
                majority=("value", "median"),
                tied=("tied", "mean"),
                raters=("value", "size"),
                differ=("value", "var"),
            )
        )
    )
    questions = questions.reset_index().astype({"criterion": str, "concept": str})
    if len(snapshot.rulings):
        ruling = by_item(snapshot, snapshot.rulings, questions)["value"]
    else:
        ruling = pd.Series(np.nan, questions.index)
    questions = questions.assign(
        differ=questions["differ"] > 0,
        is_ruled=ruling.notna(),
        ruled=ruling.fillna(questions["majority"]),
    )
    return with_ties(snapshot, questions)


def by_item(snapshot: Snapshot, kept: pd.DataFrame, questions: pd.DataFrame) -> pd.DataFrame:
    """For each question: whether rulings or a model's ratings have it, and with what value."""
    kept = as_asked(snapshot, kept.assign(statement=kept["item"].map(snapshot.items["statement"])))
    values = kept[[*ASKED, "value"]].astype({"criterion": str, "concept": str, "value": float})
    found = questions[[*ASKED, "flipped"]].merge(values, "left", ASKED, indicator=True)
    return pd.DataFrame(
        {"value": turned(found["value"], found["flipped"]), "found": found["_merge"] == "both"}
    ).set_axis(questions.index)


def with_ties(snapshot: Snapshot, questions: pd.DataFrame) -> pd.DataFrame:
    """Add the pairs that tie because both texts read the same.

    These are known from the start, and would pull an unfinished study's figures toward a half.
    So they count only as far as the other pairs are answered.
    """
    parts = [questions]
    for criterion in snapshot.study.rubric.asked_of("pair"):
        pairs = _asked_of(snapshot, criterion)
        # The statements that have any answer come first, and then the study's random order.
        order = pairs["statement"].map(snapshot.items.groupby("statement")["shuffle"].first())
        order -= pairs["statement"].isin(questions["statement"])
        answered = questions[questions["criterion"] == criterion.name]
        ties = _ties_due(_reached(pairs.loc[order.sort_values().index], answered), answered)
        values = dict.fromkeys(["value", "majority", "ruled"], float(TIE))
        parts.append(ties.assign(**values, tied=1.0, raters=0, differ=False, is_ruled=False))
    return pd.concat(parts, ignore_index=True)[questions.columns] if len(parts) > 1 else questions


def _reached(pairs: pd.DataFrame, answered: pd.DataFrame) -> pd.DataFrame:
    """The pairs of the answered statements, and of the same share of those with only ties."""
    statements = pairs["statement"]
    shown = statements[pairs["item"] != NO_ITEM].drop_duplicates()
    only_ties = statements[~statements.isin(shown)].drop_duplicates()
    share = answered["statement"].nunique() / len(shown) if len(shown) else 1
    due = only_ties.head(int(share * len(only_ties) + 0.5))
    return pairs[statements.isin(answered["statement"]) | statements.isin(due)]


def _ties_due(pairs: pd.DataFrame, answered: pd.DataFrame) -> pd.DataFrame:
    """Two systems whose other pairs lag, as a new round's do, get the same share of their ties."""
    shown = pairs[pairs["item"] != NO_ITEM].groupby(_MATCH).size()
    done = answered.groupby(_MATCH).size().reindex(shown.index, fill_value=0)
    # One that is skipped, or on a screen just now, is no lag.
    shares = (done / shown).where(shown - done > 1).rename("share")
    alike = pairs[pairs["item"] == NO_ITEM]
    matches = alike.groupby(_MATCH)["item"]
    due = alike.join(shares, on=_MATCH)["share"].fillna(1) * matches.transform("size")
    return alike[matches.cumcount() + 0.5 <= due]


def every_question(snapshot: Snapshot) -> pd.DataFrame:
    """All that the study asks, answered or not, with no values."""
    asked = [_asked_of(snapshot, criterion) for criterion in snapshot.study.rubric.with_figures]
    questions = pd.concat(asked, ignore_index=True)
    return as_asked(snapshot, questions[questions["item"] != NO_ITEM])


def _asked_of(snapshot: Snapshot, criterion: Criterion) -> pd.DataFrame:
    statements, outputs = snapshot.real_statements, snapshot.outputs
    chosen = statements.index[statements["has_references"] | (not criterion.needs_references)]
    rows = outputs[outputs["statement"].isin(chosen)].reset_index(names="output")
    rows = rows.assign(criterion=criterion.name, concept="")
    if criterion.item_kind == "pair":
        rows = rows.merge(snapshot.pairs.fillna({"item": NO_ITEM}), on="output")
    elif criterion.each_concept:
        rows = rows.dropna(subset="concepts_item").assign(other_output=0, flipped=False)
        concepts = rows["concepts_item"].map(snapshot.items["concepts"])
        rows = rows.assign(item=rows["concepts_item"], concept=concepts).explode("concept")
    else:
        rows = rows.assign(item=rows["explanation_item"], other_output=0, flipped=False)
    rows = rows.assign(other_system=rows["other_output"].map(outputs["system"]))
    return rows[KEYS + PLACES].astype({"system": int, "item": int, "concept": str})


def _asked_two_ways(snapshot: Snapshot) -> list[Criterion]:
    mixed = snapshot.real_statements["has_references"].nunique() > 1
    return changed_by_references(snapshot.study.rubric) if mixed else []
