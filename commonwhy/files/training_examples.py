"""A user's own statements and explanations, to train on."""

import re
from dataclasses import replace

from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement
from commonwhy.files.layouts import DISPLACED
from commonwhy.files.rows import TableSource
from commonwhy.files.statements import STATEMENTS, statements_in
from commonwhy.files.tables import Table, read_table

# A study's tables of outputs, texts and checks have one of these.
_OF_A_STUDY = ("system", "criterion", "expected")


def read_training_statements(path: TableSource, references: TableSource | None) -> list[Statement]:
    """Where no column is called a reference, one called explanation is taken for it."""
    table = read_table(path, STATEMENTS)
    if references:
        return statements_in(table, table.ids(), references)
    if not table.numbered_columns("reference"):
        _refuse_judged_explanations(table)
        keys = [
            re.sub(r"^explanation(\d*)s?$", lambda m: f"reference{m[1] or 1}", key)
            for key in table.keys
        ]
        table = replace(table, keys=keys)
    if table.has("annotator") and table.has("criterion"):
        table = _answers_that_count(table)
    # A statement may have a row for each of its explanations, so ids may repeat.
    return statements_in(table, table.unchecked_ids(), None)


def _refuse_judged_explanations(table: Table) -> None:
    """In a study's tables, `explanation` is what was put before the annotators, good or bad."""
    was_named = table.has(DISPLACED + "explanation")
    if table.has("explanation") and not was_named and any(map(table.has, _OF_A_STUDY)):
        texts = " To learn what annotators wrote, give --column reference1=text."
        raise UserError(
            f"{table.name} looks like a study's table. Its column 'explanation' holds what was to "
            f"be judged, also what was rejected.{texts * table.has('text')} To learn those "
            "explanations all the same, give --column reference1=explanation."
        )


def _answers_that_count(table: Table) -> Table:
    if len(criteria := set(table.column("criterion"))) > 1:
        raise UserError(
            f"{table.name} has answers to {name_some(sorted(criteria))}. "
            "Keep the rows of the criterion that asked for an explanation."
        )
    rows = zip(table.rows, table.column("excluded"), strict=True)
    return replace(table, rows=[row for row, excluded in rows if excluded != "1"])
