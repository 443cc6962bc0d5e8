"""The tables of what people answered. A column that only some rubrics need comes last."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.report.sheets.sheet import Sheet, moment, of_columns
from commonwhy.annotation.report.sheets.subjects import subjects_by_item, word_for_a_tie
from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.annotation.rubrics.scales import LOST, TIE, WON, Value


def judgments_sheet(snapshot: Snapshot) -> Sheet:
    answers, names = snapshot.scored, snapshot.systems["name"]
    system, value = answers["system"].map(names), answers["value"]
    of_pairs: dict[str, Any] = {}
    if "text" in answers:
        value = value.astype(object).where(value.notna(), answers["text"])
    if snapshot.study.rubric.asked_of("pair"):
        other, side = answers["other_system"].map(names), answers["shown_first"]
        winner = system.where(value == WON, other).mask(value == TIE, word_for_a_tie(names))
        value = value.mask(other.notna(), winner)
        first = system.where(side.eq(True), other).where(side.notna())
        of_pairs = {"other_system": other, "shown_first": first}
    return of_columns(
        {
            "id": answers["statement"].map(snapshot.statements["id"]),
            "system": system,
            "annotator": answers["annotator"].map(snapshot.annotators["name"]),
            "criterion": answers["criterion"],
            "concept": answers["concept"],
            "value": value,
            "seconds": answers["seconds"],
            "comment": answers["comment"],
            "changed_after_reveal": answers["changed_after_reveal"].astype(int),
            "hints": answers["hints"].map({True: "1", False: "0"}),
            "excluded": answers["excluded"].astype(int),
            "round": answers["round"],
            "source": answers["source"],
            "answered_at": _moments(answers["answered_at"]),
            **of_pairs,
        }
    )


def texts_sheet(snapshot: Snapshot) -> Sheet:
    """Each free text beside what it is about."""
    answers = snapshot.scored[snapshot.scored["value"].isna()].reindex(
        columns=["statement", "system", "item", "annotator", "criterion", "text", "excluded"]
    )
    return of_columns(
        {
            "id": answers["statement"].map(snapshot.statements["id"]),
            "system": answers["system"].map(snapshot.systems["name"]),
            "statement": answers["statement"].map(snapshot.statements["text"]),
            "explanation": answers["item"].map(snapshot.items["explanation"]),
            "annotator": answers["annotator"].map(snapshot.annotators["name"]),
            "criterion": answers["criterion"],
            "text": answers["text"],
            "excluded": answers["excluded"].astype(int),
        }
    )


def checks_sheet(snapshot: Snapshot) -> Sheet:
    checks, rubric = snapshot.checks, snapshot.study.rubric
    criteria = list(map(rubric.by_name.__getitem__, checks["criterion"]))
    columns = {
        "annotator": checks["annotator"].map(snapshot.annotators["name"]),
        "statement": checks["statement"].map(snapshot.statements["text"]),
        "explanation": checks["item"].map(snapshot.items["explanation"]),
        "expected": np.array([*map(_written, criteria, checks["expected"])], object),
        "value": np.array([*map(_written, criteria, checks["value"])], object),
        "comment": checks["comment"],
    }
    checked = {answer[0] for answers in snapshot.items["expected"].dropna() for answer in answers}
    if checked - {rubric.primary.name}:
        columns |= {"criterion": checks["criterion"], "concept": checks["concept"]}
    if rubric.asked_of("pair"):
        columns["other_explanation"] = checks["item"].map(snapshot.items["other_explanation"])
    return of_columns(columns)


def history_sheet(snapshot: Snapshot) -> Sheet:
    """Every save and skip, with the answers that were later changed."""
    rubric, items = snapshot.study.rubric, snapshot.items
    criteria, names = rubric.by_name, snapshot.annotators["name"].to_dict()
    ids = items["statement"].map(snapshot.statements["id"]).to_dict()
    explanations = items["explanation"].to_dict()
    more = {"other_explanation": items["other_explanation"].to_dict()}
    more = more if rubric.asked_of("pair") else {}

    def row(save: Any) -> list[object]:
        answers = "|".join(
            f"{name}{f'({concept})' if concept else ''}={_written(criteria[name], value)}"
            for name, concept, value in json.loads(save.answers)
        )
        return [
            *(ids[save.item], explanations[save.item], names[save.annotator], save.revision),
            *(answers, save.skip_reason, save.comment, save.source),
            round(save.seconds, 3),
            moment(save.saved_at),
            *[cells[save.item] for cells in more.values()],
        ]

    what_and_who = ["id", "explanation", "annotator", "revision"]
    return Sheet(
        [
            *what_and_who,
            "answers",
            "skip_reason",
            "comment",
            "source",
            "seconds",
            "saved_at",
            *more,
        ],
        map(row, snapshot.history.itertuples()),
    )


def rulings_sheet(snapshot: Snapshot) -> Sheet:
    def rows() -> Iterator[list[object]]:
        subjects, tie = subjects_by_item(snapshot), word_for_a_tie(snapshot.systems["name"])
        for ruling in snapshot.rulings.to_dict("records"):
            for subject in subjects[ruling["item"]]:
                yield [
                    *(subject.id, subject.system, subject.other_system),
                    *(ruling["criterion"], ruling["concept"], subject.value(ruling["value"], tie)),
                    *(ruling["note"], moment(ruling["ruled_at"])),
                ]

    return Sheet(
        ["id", "system", "other_system", "criterion", "concept", "value", "note", "ruled_at"],
        rows() if len(snapshot.rulings) else [],
    )


def _written(criterion: Criterion, value: Value) -> Value:
    """For a table that shows an item's texts, and not whose they are."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if criterion.kind == "pair":
        return {WON: "first", TIE: "tie", LOST: "second"}[value]
    return int(value)


def _moments(seconds: "pd.Series[float]") -> Any:
    return np.datetime_as_string(seconds.to_numpy("int64").astype("datetime64[s]"), timezone="UTC")
