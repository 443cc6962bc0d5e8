"""Files of items whose right answers are known: attention checks and practice items."""

import re
from collections.abc import Iterator
from dataclasses import replace

from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.annotation.rubrics.rubric import Answer, Rubric
from commonwhy.annotation.store.records import Check, PracticeItem
from commonwhy.annotation.studies.checks import vet
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.warnings import warn
from commonwhy.files.layouts import Layout
from commonwhy.files.rows import TableSource
from commonwhy.files.statements import ALIASES, references_by_row
from commonwhy.files.study.criterion_cells import criterion_columns, value_of
from commonwhy.files.tables import Table, read_table

_KNOWN = r"id|statement|explanation|otherexplanation|concept|feedback|reference\d+"


def read_checks(source: TableSource, rubric: Rubric) -> list[Check]:
    table, checks = _read(source, rubric), []
    for row, check in zip(table.rows, _items(table, rubric), strict=True):
        with table.at(row):
            checks.append(vet(check, rubric))
    return checks


def read_practice(source: TableSource, rubric: Rubric) -> list[PracticeItem]:
    table, practice = _read(source, rubric), []
    items = _items(table, rubric)
    for row, item, feedback in zip(table.rows, items, table.texts("feedback"), strict=True):
        with table.at(row):
            practice.append(vet(PracticeItem(**vars(item), feedback=feedback), rubric))
    return practice


def _read(source: TableSource, rubric: Rubric) -> Table:
    names = {criterion.heading for criterion in rubric.criteria}
    aliases = {alias: key for alias, key in ALIASES.items() if alias not in names}
    return read_table(source, Layout([["statement", "explanation"]], aliases))


def _items(table: Table, rubric: Rubric) -> Iterator[Check]:
    asked = [one for one in rubric.with_figures if table.has("concept") or not one.each_concept]
    names = name_some(one.name for one in asked)
    if not (columns := criterion_columns(table, asked)):
        raise UserError(f"{table.name} needs a column with the right answers, headed {names}.")
    known = "|".join([_KNOWN, *(re.escape(one.heading) for one in rubric.criteria)])
    unread = dict.fromkeys(heading for cells in table.other_columns(known) for heading in cells)
    # It may be a criterion's name, misspelt.
    if unread and len(columns) < len(asked):
        warn(f"{table.name}: {name_some(unread)} is not read. The criteria are {names}.")
    texts = map(table.texts, ("statement", "explanation", "otherexplanation", "concept"))
    for row, references, statement, explanation, other, concept in zip(
        table.rows, references_by_row(table), *texts, strict=True
    ):
        with table.at(row):
            answers = (_answer(one, row.cells[place], concept) for one, place in columns)
            if not (expected := tuple(filter(None, answers))):
                raise UserError(f"the row has no right answer under {names}.")
        item = Check(statement, explanation, expected, other or None)
        yield replace(item, references=references) if rubric.shows_references(item.kind) else item


def _answer(criterion: Criterion, cell: str, concept: str) -> Answer | None:
    try:
        value = value_of(criterion, cell)
    except UserError as error:
        raise UserError(f"under {criterion.name}, {error}") from error
    about = concept if criterion.each_concept else ""
    return None if value is None else Answer(criterion.name, about, value)
