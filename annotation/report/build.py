"""Work out a study's report."""

import pandas as pd

from commonwhy.annotation.records import CRITERIA, REASONABLE
from commonwhy.annotation.report.agreement import (
    agreement_of,
    agreement_with_the_rest,
    once_each,
)
from commonwhy.annotation.report.differences import compare_systems
from commonwhy.annotation.report.figures import (
    MOST_REMARKS,
    Analysis,
    AnnotatorRow,
    Remark,
    Report,
    SystemRow,
)
from commonwhy.annotation.report.rates import (
    average_raters,
    by_statement,
    rate_of,
    reasonable_by_correctness,
)
from commonwhy.annotation.report.snapshot import Snapshot
from commonwhy.core.errors import UserError


def build_report(snapshot: Snapshot, target: float = 0.1) -> Report:
    """`target` is the difference for which the number of statements needed is given."""
    if not 0.001 <= target <= 1:
        raise UserError("The difference to show must be from 0.001 to 1.")
    scored = snapshot.scored
    included = scored[~scored["excluded"]]
    statements = snapshot.statements[snapshot.statements["id"].notna()]
    all_once = once_each(scored)
    asked_once = all_once[~all_once["excluded"]]
    raters = included.loc[included["criterion"] == REASONABLE, "output"].value_counts()
    outputs = len(statements) * len(snapshot.systems)
    return Report(
        study=snapshot.study,
        target=target,
        statements=len(statements),
        statements_with_references=int(statements["references"].map(bool).sum()),
        checks=int(snapshot.items["expected"].notna().sum()),
        judged_statements=included["statement"].nunique(),
        outputs_short_of_raters=outputs - int((raters >= snapshot.study.raters).sum()),
        raters=included["annotator"].nunique(),
        answers=len(asked_once),
        imported_answers=int((asked_once["source"] == "import").sum()),
        hinted_answers=int(asked_once["hints"].eq(True).sum()),
        changed_answers=int(asked_once["changed_after_reveal"].sum()),
        analysis=_analyse(snapshot, included, asked_once, target),
        with_excluded=_analyse(snapshot, scored, all_once, target)
        if len(snapshot.excluded)
        else None,
        annotators=_annotator_rows(snapshot, all_once),
        remarks=_remarks(snapshot),
    )


def _analyse(
    snapshot: Snapshot, answers: pd.DataFrame, asked_once: pd.DataFrame, target: float
) -> Analysis:
    seed = snapshot.study.seed
    averaged = average_raters(answers)
    systems = []
    statement_rates: dict[str, dict[str, pd.Series[float]]] = {name: {} for name in CRITERIA}
    for number, system in snapshot.systems.iterrows():
        of_system = averaged[averaged["system"] == number]
        rates = {}
        for criterion in CRITERIA:
            rows = of_system[of_system["criterion"] == criterion]
            rates[criterion] = rate_of(rows, seed)
            totals = by_statement(rows)
            statement_rates[criterion][system["name"]] = totals["yes"] / totals["asked"]
        split = reasonable_by_correctness(of_system, seed)
        systems.append(SystemRow(system["name"], system["version"], system["round"], rates, *split))
    return Analysis(
        systems,
        [
            difference
            for criterion in CRITERIA
            for difference in compare_systems(criterion, statement_rates[criterion], target, seed)
        ],
        {name: agreement_of(asked_once[asked_once["criterion"] == name]) for name in CRITERIA},
    )


def _annotator_rows(snapshot: Snapshot, answers: pd.DataFrame) -> list[AnnotatorRow]:
    judged = answers.drop_duplicates(["annotator", "item"]).groupby("annotator")["seconds"]
    done, medians = judged.size(), judged.median().dropna().to_dict()
    skipped = snapshot.tasks.loc[snapshot.tasks["state"] == "skipped", "annotator"].value_counts()
    checks = snapshot.checks.groupby("annotator")["passed"]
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
            latest["item"].map(snapshot.items["explanation"]),
            latest["annotator"].map(snapshot.annotators["name"]),
            latest["skip_reason"],
            latest["comment"],
            strict=True,
        )
    ]
