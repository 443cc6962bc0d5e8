"""The figures of one set of people's answers."""

from collections import defaultdict

import pandas as pd

from commonwhy.annotation.analysis.agreement import agreement_of
from commonwhy.annotation.analysis.differences import compare_systems
from commonwhy.annotation.analysis.figures import (
    Analysis,
    Comparison,
    Condition,
    Matchup,
    Ranking,
    Rate,
    SystemRow,
)
from commonwhy.annotation.analysis.preferences import matchups, rank_systems
from commonwhy.annotation.analysis.questions import reported_criteria
from commonwhy.annotation.analysis.rates import (
    distributions,
    rate_of,
    rates_by_condition,
    tally_by_statement,
)
from commonwhy.annotation.analysis.shared_outputs import in_step
from commonwhy.annotation.analysis.sides import side_chosen
from commonwhy.annotation.analysis.snapshot import Snapshot


def analyse(
    snapshot: Snapshot,
    answers: pd.DataFrame,
    asked_once: pd.DataFrame,
    questions: pd.DataFrame,
    target: float,
) -> Analysis:
    """`asked_once` and `questions` are the answers without repeats, and with raters averaged."""
    criteria, names = reported_criteria(snapshot), snapshot.system_names
    statements = snapshot.real_statements.index
    counting, questions = in_step(snapshot, answers), in_step(snapshot, questions)
    # By a system's number and a column of the questions, then by criterion.
    rates: dict[tuple[int, str], dict[str, Rate | None]] = defaultdict(dict)
    spreads: dict[int, dict[str, list[Rate]]] = defaultdict(dict)
    differences: list[Comparison] = []
    records: list[Matchup] = []
    rankings: dict[str, Ranking] = {}
    agreement, sides = {}, {}
    for name, criterion in criteria.items():
        rows = questions[questions["criterion"] == name]
        columns = ["value", "majority", *(["ruled"] if rows["is_ruled"].any() else [])]
        tallies = {one: tally_by_statement(rows, criterion, statements, one) for one in columns}
        for column, by_system in tallies.items():
            for number in names:
                rates[number, column][name] = rate_of(by_system[number], criterion)
        its = counting[counting["criterion"] == name]
        differences += compare_systems(name, criterion, names, its, rows, tallies["value"], target)
        given = asked_once[asked_once["criterion"] == name]
        agreement[name] = agreement_of(given, criterion)
        if criterion.kind == "scale":
            for number, shares in distributions(its, criterion, statements).items():
                spreads[number][name] = shares
        elif criterion.kind == "pair" and len(rows):
            records += matchups(name, rows, names)
            rankings[name] = rank_systems(rows, names)
            if side := side_chosen(given["value"], given["shown_first"]):
                sides[name] = side
    systems = [
        SystemRow(
            *(system["name"], system["version"], system["round"]),
            rates=rates[number, "value"],
            majority=rates[number, "majority"],
            ruled=rates[number, "ruled"],
            distributions=spreads[number],
        )
        for number, system in zip(names, snapshot.systems.to_dict("records"), strict=True)
    ]
    condition = _condition(snapshot, questions)
    return Analysis(
        *(list(criteria), systems, differences, agreement, records, rankings, condition, sides),
        held_back=len(answers) - len(counting),
    )


def _condition(snapshot: Snapshot, questions: pd.DataFrame) -> Condition | None:
    """Whether explanations are better where one of their concepts is in the references."""
    rubric, statements = snapshot.study.rubric, snapshot.real_statements.index
    of_concepts = rubric.asked_of("concepts")
    asked = next(
        (one for one in of_concepts if one.needs_references and one.kind == "yes-no"), None
    )
    if asked is None:
        return None
    primary = rubric.primary
    outputs, concepts = (questions[questions["criterion"] == one.name] for one in (primary, asked))
    tallies = tally_by_statement(outputs, primary, statements)
    systems = {
        name: rates_by_condition(
            tallies[number], primary, concepts[concepts["system"] == number], statements
        )
        for number, name in snapshot.system_names.items()
    }
    return Condition(primary.name, asked.name, systems)
