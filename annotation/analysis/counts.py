"""How much a study holds and how far it has come, as its methods must say."""

import pandas as pd

from commonwhy.annotation.analysis.agreement import once_each
from commonwhy.annotation.analysis.frames import where
from commonwhy.annotation.analysis.people import Analysis
from commonwhy.annotation.analysis.questions import ASKED, every_question, reported_criteria
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.rubrics.criteria import ItemKind


class Counts:
    def __init__(self, analysis: Analysis) -> None:
        snapshot, questions = analysis.snapshot, analysis.questions
        self.statements = len(snapshot.real_statements)
        self.with_references = int(snapshot.real_statements["has_references"].sum())
        self.checks = int(snapshot.items["expected"].count())
        self.practice_items = len(snapshot.practice_items)
        self.stripped_outputs = int(snapshot.outputs["original"].count())
        self.rulings = _rulings(snapshot)

        # These count included annotators, and an answer that systems share once.
        texts = once_each(where(snapshot.texts, excluded=False))
        given = pd.concat([analysis.asked_once, texts]) if len(texts) else analysis.asked_once
        self.raters = given["annotator"].nunique()
        self.answers = len(given)
        self.imported_answers = int(given["source"].eq("import").sum())
        self.hinted_answers = int(given["hints"].eq(True).sum())
        self.changed_answers = int(given["changed_after_reveal"].sum())
        self.judged_statements = _judged_statements(snapshot, questions)
        self.judged_outputs = _judged_outputs(snapshot)
        enough = questions[questions["raters"] >= snapshot.study.raters]
        self.short_of_raters = {
            "explanation": _short_of_raters(snapshot, enough, "explanation"),
            "pair": _short_of_raters(snapshot, enough, "pair"),
            "concept": _short_of_raters(snapshot, enough, "concepts"),
        }
        saves = where(
            given[["annotator", "item", "seconds", "answered_at", "source"]], source="form"
        )
        self.times_on_the_form = list(saves["answered_at"].agg(["min", "max"]).dropna())
        self.median_seconds = saves.drop_duplicates(["annotator", "item"])["seconds"].median()

        # These count excluded annotators too.
        people = snapshot.annotators
        passed, failed = people["practice_passed"].eq(True), people["failed_practices"] > 0
        self.consented = int(people["consented_at"].count())
        self.practice_finished = int((passed | failed).sum())
        self.practice_passed = int(passed.sum())
        self.passed_on_a_retry = int((passed & failed).sum())
        self.failed_practices = int(people["failed_practices"].sum())


def _judged_statements(snapshot: Snapshot, questions: pd.DataFrame) -> int:
    """Those with an answer and, once there is one, those that have nothing to ask but a tie."""
    judged = questions["raters"] > 0
    if judged.any() and not judged.all():
        judged |= ~questions["statement"].isin(every_question(snapshot)["statement"])
    return questions.loc[judged, "statement"].nunique()


def _judged_outputs(snapshot: Snapshot) -> dict[str, int]:
    """By system: those with an answer, alone or in a pair."""
    given = snapshot.scored.loc[~snapshot.scored["excluded"], ["output", "other_output"]]
    outputs = snapshot.outputs
    counts = outputs.loc[outputs.index.isin(given.to_numpy().ravel()), "system"].value_counts()
    return {name: int(counts.get(number, 0)) for number, name in snapshot.system_names.items()}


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
