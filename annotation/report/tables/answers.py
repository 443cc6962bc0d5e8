"""The tables of what people answered. A column that only some studies need comes last."""

import json
from functools import lru_cache

import pandas as pd

from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.tables.columns import counts, moments, named

_ANSWER = ["id", "system", "annotator", "criterion", "concept", "value"]


def annotators(report: Report) -> pd.DataFrame:
    table, people = report.annotators.copy(), report.snapshot.annotators
    if report.study.consent:
        table["consented_at"] = moments(people["consented_at"].astype(float))
    if report.study.pass_mark is not None:
        table["practice_attempt"] = people["practice_attempt"]
        table["practice_passed"] = counts(people["practice_passed"].dropna())
    if "pseudonym" in people:
        table["pseudonym"] = people["pseudonym"]
        table["finished"] = people["finished_at"].notna().astype(int)
    return table.loc[report.annotators.index]


def judgments(report: Report) -> pd.DataFrame:
    snapshot = report.snapshot
    rows = named(snapshot, snapshot.scored)
    if len(snapshot.texts):
        rows["value"] = rows["value"].astype(object).where(rows["value"].notna(), rows["text"])
    rows = rows.astype({"changed_after_reveal": int, "excluded": int}).assign(
        annotator=rows["annotator"].map(snapshot.annotators["name"]),
        hints=rows["hints"].map({True: "1", False: "0"}),
        answered_at=moments(rows["answered_at"]),
    )
    how = ["seconds", "comment", "changed_after_reveal", "hints", "excluded", "round", "source"]
    of_pairs = ["other_system", "shown_first"] if report.study.rubric.asked_of("pair") else []
    return rows[[*_ANSWER, *how, "answered_at", *of_pairs]]


def texts(report: Report) -> pd.DataFrame:
    """Each free text beside what it is about."""
    snapshot = report.snapshot
    rows = _beside_their_texts(report, named(snapshot, snapshot.texts)).astype({"excluded": int})
    about = ["id", "system", "statement", "explanation"]
    return rows[[*about, "annotator", "criterion", "text", "excluded"]]


def checks(report: Report) -> pd.DataFrame:
    rubric, rows = report.study.rubric, _beside_their_texts(report, report.snapshot.checks)
    for column in ("expected", "value"):
        answers = zip(rows["criterion"], rows[column], strict=True)
        written = [rubric.by_name[name].scale.written(value) for name, value in answers]
        rows[column] = pd.Series(written, rows.index, object)
    columns = ["annotator", "statement", "explanation", "expected", "value", "comment"]
    expected = report.snapshot.items["expected"].dropna()
    if {answer[0] for answers in expected for answer in answers} - {rubric.primary.name}:
        columns += ["criterion", "concept"]
    return rows[columns + _other_explanation(report)]


def history(report: Report) -> pd.DataFrame:
    """Every save and skip, with the answers that were later changed."""
    criteria = report.study.rubric.by_name

    @lru_cache(4096)
    def written(answers: str) -> str:
        return "|".join(
            f"{name}{f'({concept})' if concept else ''}={criteria[name].scale.written(value)}"
            for name, concept, value in json.loads(answers)
        )

    rows = _beside_their_texts(report, report.snapshot.history)
    rows = rows.assign(
        answers=rows["answers"].map(written),
        seconds=rows["seconds"].map(lambda seconds: round(seconds, 3)),
        saved_at=moments(rows["saved_at"]),
    )
    what = ["id", "explanation", "annotator", "revision", "answers", "skip_reason", "comment"]
    return rows[[*what, "source", "seconds", "saved_at", *_other_explanation(report)]]


def rulings(report: Report) -> pd.DataFrame:
    snapshot = report.snapshot
    rows = named(snapshot, snapshot.by_output(snapshot.rulings).dropna(subset="system"))
    return rows.assign(ruled_at=moments(rows["ruled_at"]))[
        ["id", "system", "other_system", "criterion", "concept", "value", "note", "ruled_at"]
    ]


def _beside_their_texts(report: Report, rows: pd.DataFrame) -> pd.DataFrame:
    """With their annotator's name, and their item's id, statement and explanations."""
    snapshot = report.snapshot
    statements = rows["item"].map(snapshot.items["statement"])
    return rows.join(snapshot.items[["explanation", "other_explanation"]], on="item").assign(
        id=statements.map(snapshot.statements["id"]),
        statement=statements.map(snapshot.statements["text"]),
        annotator=rows["annotator"].map(snapshot.annotators["name"]),
    )


def _other_explanation(report: Report) -> list[str]:
    return ["other_explanation"] if report.study.rubric.asked_of("pair") else []
