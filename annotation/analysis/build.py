"""Work out a study's report."""

import pandas as pd

from commonwhy.annotation.analysis.agreement import agreement_with_the_rest, once_each
from commonwhy.annotation.analysis.figures import (
    MOST_REMARKS,
    MOST_TEXTS,
    AnnotatorRow,
    FreeText,
    Remark,
    Report,
    SideChosen,
)
from commonwhy.annotation.analysis.models import model_raters
from commonwhy.annotation.analysis.people import analyse
from commonwhy.annotation.analysis.questions import (
    ASKED,
    average_raters,
    every_question,
    numeric_answers,
    reported_criteria,
)
from commonwhy.annotation.analysis.sides import side_chosen
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.analysis.splits import split_questions, splitting_columns
from commonwhy.annotation.rubrics.criteria import ItemKind
from commonwhy.core.errors import UserError


def build_report(snapshot: Snapshot, target: float = 0.1, split: str | None = None) -> Report:
    """`target` is the difference for which the number of statements needed is given.

    `split` names an extra column of the statements, for each of whose values figures are added.
    """
    if not 0.001 <= target <= 1:
        raise UserError("The difference to show must be from 0.001 to 1.")
    statements, annotators = snapshot.real_statements, snapshot.annotators
    answers = numeric_answers(snapshot)
    all_once = once_each(answers)
    included, asked_once = (one[~one["excluded"]] for one in (answers, all_once))
    questions = average_raters(snapshot, included)
    groups = split_questions(snapshot, included, questions, split, target) if split else None
    texts = snapshot.scored[snapshot.scored["value"].isna() & ~snapshot.scored["excluded"]]
    given = pd.concat([asked_once, once_each(texts)]) if len(texts) else asked_once
    enough = questions[questions["raters"] >= snapshot.study.raters]
    passed, failed = annotators["practice_passed"].eq(True), annotators["failed_practices"] > 0
    return Report(
        study=snapshot.study,
        criteria=reported_criteria(snapshot),
        target=target,
        statements=len(statements),
        statements_with_references=int(statements["has_references"].sum()),
        checks=int(snapshot.items["expected"].notna().sum()),
        practice_items=len(snapshot.practice_items),
        stripped_outputs=int(snapshot.outputs["original"].count()),
        judged_statements=_judged_statements(snapshot, questions),
        explanations_short_of_raters=_short_of_raters(snapshot, enough, "explanation"),
        concepts_short_of_raters=_short_of_raters(snapshot, enough, "concepts"),
        pairs_short_of_raters=_short_of_raters(snapshot, enough, "pair"),
        raters=given["annotator"].nunique(),
        answers=len(given),
        imported_answers=int((given["source"] == "import").sum()),
        hinted_answers=int(given["hints"].eq(True).sum()),
        changed_answers=int(given["changed_after_reveal"].sum()),
        rulings=_rulings(snapshot),
        consented=int(annotators["consented_at"].count()),
        practice_finished=int((passed | failed).sum()),
        practice_passed=int(passed.sum()),
        passed_on_a_retry=int((passed & failed).sum()),
        failed_practices=int(annotators["failed_practices"].sum()),
        analysis=analyse(snapshot, included, asked_once, questions, target),
        with_excluded=analyse(
            snapshot, answers, all_once, average_raters(snapshot, answers), target
        )
        if len(snapshot.excluded)
        else None,
        annotators=_annotator_rows(snapshot, all_once),
        sides_by_annotator=_sides_by_annotator(snapshot, all_once),
        remarks=_remarks(snapshot),
        texts=_texts(snapshot, texts),
        models=model_raters(snapshot, asked_once, questions),
        columns=splitting_columns(snapshot),
        split=groups,
    )


def _judged_statements(snapshot: Snapshot, questions: pd.DataFrame) -> int:
    """Those with an answer and, once there is one, those that have nothing to ask but a tie."""
    judged = questions["raters"] > 0
    if judged.any() and not judged.all():
        judged |= ~questions["statement"].isin(every_question(snapshot)["statement"])
    return questions.loc[judged, "statement"].nunique()


def _rulings(snapshot: Snapshot) -> int:
    """Two criteria that exclude each other are ruled on as one question."""
    together = {one.name: one.excludes or one.name for one in snapshot.study.rubric.criteria}
    rulings = snapshot.rulings.assign(criterion=snapshot.rulings["criterion"].map(together))
    return len(rulings.drop_duplicates(ASKED))


def _short_of_raters(snapshot: Snapshot, enough: pd.DataFrame, kind: ItemKind) -> int:
    """`enough` has the questions with all their raters. Whatever is judged needs all of its own."""
    rubric, outputs = snapshot.study.rubric, snapshot.outputs
    counts = {
        has_references: sum(one.has_figure for one in rubric.asked_of(kind, has_references))
        for has_references in (True, False)
    }
    needed = outputs["statement"].map(snapshot.real_statements["has_references"].map(counts))
    asked = outputs[needed > 0]
    if kind == "concepts":
        total = asked["concepts_item"].dropna().map(snapshot.items["concepts"]).map(len).sum()
    elif kind == "pair":
        total = snapshot.pairs.dropna(subset="item")["output"].isin(asked.index).sum()
    else:
        total = len(asked)
    names = [name for name, one in reported_criteria(snapshot).items() if one.item_kind == kind]
    own = enough[enough["criterion"].isin(names)]
    answered = own.groupby(["output", "other_output", "concept"]).size()
    wanted = needed.loc[answered.index.get_level_values("output")]
    return int(total - (answered.to_numpy() >= wanted.to_numpy()).sum())


def _annotator_rows(snapshot: Snapshot, answers: pd.DataFrame) -> list[AnnotatorRow]:
    judged = snapshot.scored.drop_duplicates(["annotator", "item"]).groupby("annotator")["seconds"]
    done, medians = judged.size(), judged.median().dropna().to_dict()
    skipped = snapshot.tasks.loc[snapshot.tasks["state"] == "skipped", "annotator"].value_counts()
    checks = snapshot.check_results.groupby("annotator")["passed"]
    passed, checked = checks.sum(), checks.size()
    agreement = agreement_with_the_rest(answers).to_dict()
    reasons = snapshot.excluded["exclusion_reason"]
    return [
        AnnotatorRow(
            name,
            int(done.get(number, 0)),
            int(skipped.get(number, 0)),
            medians.get(number),
            int(passed.get(number, 0)),
            int(checked.get(number, 0)),
            agreement.get(number),
            reasons.get(number),
        )
        for number, name in snapshot.annotators["name"].sort_values().items()
    ]


def _sides_by_annotator(snapshot: Snapshot, answers: pd.DataFrame) -> dict[str, SideChosen]:
    pairs = answers.dropna(subset="other_system")
    return {
        str(name): side
        for name, own in pairs.groupby(pairs["annotator"].map(snapshot.annotators["name"]))
        if (side := side_chosen(own["value"], own["shown_first"]))
    }


def _remarks(snapshot: Snapshot) -> list[Remark]:
    history = snapshot.history
    spoken = history[(history["comment"] != "") | (history["skip_reason"] != "")]
    latest = spoken.drop_duplicates(["annotator", "item"], keep="last")
    latest = latest.sort_values("saved_at", ascending=False, kind="stable").head(MOST_REMARKS)
    ids = snapshot.statements["id"].dropna().to_dict()
    return [
        Remark(ids.get(statement), *rest)
        for statement, *rest in zip(
            latest["item"].map(snapshot.items["statement"]),
            _as_shown(snapshot, latest),
            latest["annotator"].map(snapshot.annotators["name"]),
            latest["skip_reason"],
            latest["comment"],
            strict=True,
        )
    ]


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


def _texts(snapshot: Snapshot, answers: pd.DataFrame) -> list[FreeText]:
    if answers.empty:
        return []
    latest = once_each(answers).sort_values("answered_at", ascending=False, kind="stable")
    listed = latest.groupby("criterion").head(MOST_TEXTS)
    outputs = snapshot.outputs[snapshot.outputs["explanation_item"].isin(listed["item"])]
    systems = outputs["system"].map(snapshot.system_names).groupby(outputs["explanation_item"])
    return [
        FreeText(*fields)
        for fields in zip(
            listed["criterion"],
            listed["statement"].map(snapshot.statements["id"]),
            listed["item"].map(systems.agg(list)),
            listed["item"].map(snapshot.items["explanation"]),
            listed["annotator"].map(snapshot.annotators["name"]),
            listed["text"],
            strict=True,
        )
    ]
