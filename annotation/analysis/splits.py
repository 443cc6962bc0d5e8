"""The figures for each value of one of the statements' extra columns."""

import math
from collections import defaultdict

import pandas as pd

from commonwhy.annotation.analysis.differences import compare_systems, corrected_together
from commonwhy.annotation.analysis.figures import Comparison, Group, Rate, Split
from commonwhy.annotation.analysis.questions import reported_criteria
from commonwhy.annotation.analysis.rates import rate_of, tally_by_statement
from commonwhy.annotation.analysis.shared_outputs import in_step
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.core.errors import UserError, name_some

MOST_GROUPS = 50
# For one criterion. The whole report of 50 systems has as many.
MOST_COMPARISONS = 1225


def splitting_columns(snapshot: Snapshot) -> list[str]:
    """The extra columns that have few enough values."""
    return [name for name, values in _columns(snapshot).items() if len(values) <= MOST_GROUPS]


def split_questions(
    snapshot: Snapshot, answers: pd.DataFrame, questions: pd.DataFrame, column: str, target: float
) -> Split:
    column, values = _find_column(snapshot, column)
    statements, names = snapshot.real_statements, snapshot.system_names
    answers, questions = in_step(snapshot, answers), in_step(snapshot, questions)
    of_statement = statements["extra"].map(lambda extra: _cell(extra, column))
    members = {
        value: statements.index[of_statement == value] for value in sorted(values, key=_order)
    }
    compared = len(values) * math.comb(len(names), 2) <= MOST_COMPARISONS
    rates: dict[tuple[str, str], dict[str, Rate | None]] = defaultdict(dict)
    differences: dict[str, list[Comparison]] = defaultdict(list)
    for name, criterion in reported_criteria(snapshot).items():
        given, answered = (one[one["criterion"] == name] for one in (answers, questions))
        family: list[tuple[str, Comparison]] = []
        for value, chosen in members.items():
            rows = answered[answered["statement"].isin(chosen)]
            tallies = tally_by_statement(rows, criterion, chosen)
            for number, system in names.items():
                rates[value, system][name] = rate_of(tallies[number], criterion)
            if compared:
                its = given[given["statement"].isin(chosen)]
                gaps = compare_systems(name, criterion, names, its, rows, tallies, target)
                family += ((value, gap) for gap in gaps)
        corrected = corrected_together([gap for _, gap in family])
        for (value, _), gap in zip(family, corrected, strict=True):
            differences[value].append(gap)
    groups = [
        Group(value, len(chosen), {s: rates[value, s] for s in names.values()}, differences[value])
        for value, chosen in members.items()
    ]
    return Split(column, groups, compared)


def _columns(snapshot: Snapshot) -> dict[str, set[str]]:
    """Each extra column's values."""
    extras = snapshot.real_statements["extra"].tolist()
    headings = dict.fromkeys(name for extra in extras if isinstance(extra, dict) for name in extra)
    return {heading: {_cell(extra, heading) for extra in extras} for heading in headings}


def _find_column(snapshot: Snapshot, wanted: str) -> tuple[str, set[str]]:
    columns = _columns(snapshot)
    alike = (name for name in columns if name.casefold() == wanted.strip().casefold())
    name = wanted if wanted in columns else next(alike, None)
    if name is None:
        others = f"They have {name_some(columns)}." if columns else "They have none."
        raise UserError(f"The study's statements have no extra column {wanted!r}. {others}")
    if len(columns[name]) > MOST_GROUPS:
        raise UserError(
            f"The column {name!r} has {len(columns[name]):,} different values. "
            f"A report is split into at most {MOST_GROUPS} groups."
        )
    return name, columns[name]


def _cell(extra: object, column: str) -> str:
    return " ".join(extra.get(column, "").split()) if isinstance(extra, dict) else ""


def _order(value: str) -> tuple[bool, bool, float, str]:
    """Numbers by size, then words, then the empty value."""
    number = float(pd.to_numeric(value, errors="coerce"))
    is_word = math.isnan(number)
    return not value, is_word, 0 if is_word else number, value.casefold() + value
