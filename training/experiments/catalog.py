"""Every table that `commonwhy reproduce` makes."""

from collections.abc import Sequence

from commonwhy.core.errors import UserError, name_some
from commonwhy.training.experiments.fang_zhang import fang_zhang_tables
from commonwhy.training.experiments.markchom import markchom_tables
from commonwhy.training.experiments.steps import Step
from commonwhy.training.experiments.systems import system_tables
from commonwhy.training.experiments.tables import Table


def groups(recipe: str) -> dict[str, list[Table]]:
    return {
        "systems": system_tables(),
        "markchom": markchom_tables(),
        "fang": fang_zhang_tables(recipe),
    }


def find_tables(names: Sequence[str], recipe: str = "cpu") -> list[Table]:
    """By their own names, their group's, or "all"."""
    grouped = groups(recipe)
    every = [table for tables in grouped.values() for table in tables]
    known = {"all": every, **grouped, **{table.name: [table] for table in every}}
    for name in names:
        if name not in known:
            raise UserError(f"There is no table {name!r}. Choose from {', '.join(known)}.")
    return list({table.name: table for name in names for table in known[name]}.values())


def steps_of(tables: Sequence[Table], labels: Sequence[str] = ()) -> list[Step]:
    """Of the rows with those labels, or of all."""
    rows = [row for table in tables for row in table.rows]
    known = dict.fromkeys(row.label for row in rows)
    if unknown := [label for label in labels if label not in known]:
        raise UserError(
            f"There is no row {name_some(unknown)}. Choose from {name_some(known, 40)}."
        )
    return [row.step for row in rows if row.step and (not labels or row.label in labels)]
