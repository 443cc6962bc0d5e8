"""Each annotator's record, and what they wrote in their own words."""

import pandas as pd

from commonwhy.annotation.analysis.agreement import agreement_with_the_rest, once_each
from commonwhy.annotation.analysis.frames import frame_of, where
from commonwhy.annotation.analysis.pairs.sides import Sides, sides_chosen
from commonwhy.annotation.analysis.snapshot import Snapshot

MOST_LISTED = 200


def annotator_records(snapshot: Snapshot, asked_once: pd.DataFrame) -> pd.DataFrame:
    """By number, in the order of their names."""
    people = snapshot.annotators.sort_values("name")
    judged = snapshot.scored.drop_duplicates(["annotator", "item"]).groupby("annotator")["seconds"]
    checks = snapshot.check_results.groupby("annotator")["passed"]

    def each(counts: "pd.Series[int]") -> "pd.Series[int]":
        return counts.reindex(people.index, fill_value=0)

    columns = {
        "name": people["name"],
        "items": each(judged.size()),
        "skipped": each(where(snapshot.tasks, state="skipped")["annotator"].value_counts()),
        "median_seconds": judged.median(),
        "checks_passed": each(checks.sum()),
        "checks_answered": each(checks.size()),
        "agreement": agreement_with_the_rest(asked_once),
        "exclusion_reason": people["exclusion_reason"],
    }
    return pd.DataFrame(columns, people.index)


def annotators_sides(snapshot: Snapshot, asked_once: pd.DataFrame) -> pd.DataFrame:
    """Over all the pair criteria."""
    pairs = asked_once.dropna(subset="value_as_shown")
    by_name = pairs.groupby(pairs["annotator"].map(snapshot.annotators["name"]))
    rows = ((name, *row) for name, own in by_name for row in sides_chosen(own))
    return frame_of(rows, "annotator", *Sides._fields)


def latest_remarks(snapshot: Snapshot) -> pd.DataFrame:
    """Skips and comments. One about an attention check has no `id`."""
    history = snapshot.history
    spoken = history[(history["comment"] != "") | (history["skip_reason"] != "")]
    latest = spoken.drop_duplicates(["annotator", "item"], keep="last")
    latest = latest.sort_values("saved_at", ascending=False, kind="stable").head(MOST_LISTED)
    return latest[["skip_reason", "comment"]].assign(
        id=latest["item"].map(snapshot.items["statement"]).map(snapshot.statements["id"]),
        explanation=_as_shown(snapshot, latest),
        annotator=latest["annotator"].map(snapshot.annotators["name"]),
    )


def latest_texts(snapshot: Snapshot) -> pd.DataFrame:
    """The included annotators' free texts. One has several `systems` if they wrote the same."""
    texts = once_each(where(snapshot.texts, excluded=False))
    latest = texts.sort_values("answered_at", ascending=False, kind="stable")
    listed = latest.groupby("criterion").head(MOST_LISTED)
    outputs = snapshot.outputs[snapshot.outputs["explanation_item"].isin(listed["item"])]
    systems = outputs["system"].map(snapshot.system_names).groupby(outputs["explanation_item"])
    return listed[["criterion", "text"]].assign(
        id=listed["statement"].map(snapshot.statements["id"]),
        systems=listed["item"].map(systems.agg(", ".join)),
        explanation=listed["item"].map(snapshot.items["explanation"]),
        annotator=listed["annotator"].map(snapshot.annotators["name"]),
    )


def _as_shown(snapshot: Snapshot, saves: pd.DataFrame) -> list[str]:
    """Each save's explanation, or its pair in the order that "the first" in a comment means."""
    shown = saves[["annotator", "item"]].merge(snapshot.tasks, "left", ["annotator", "item"])
    texts: list[str] = []
    for one, other, swapped, on_the_form in zip(
        shown["item"].map(snapshot.items["explanation"]),
        shown["item"].map(snapshot.items["other_explanation"]),
        shown["swapped"].eq(True),
        shown["sequence"].notna(),
        strict=True,
    ):
        if pd.isna(other):
            texts.append(one)
        elif on_the_form:
            first, second = (other, one) if swapped else (one, other)
            texts.append(f"Shown first: “{first}” Second: “{second}”")
        else:
            texts.append(f"Judged elsewhere, perhaps in the other order: “{one}” and “{other}”")
    return texts
