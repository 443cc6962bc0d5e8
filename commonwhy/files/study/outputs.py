"""A file of a system's outputs, for a study."""

from collections.abc import Sequence
from dataclasses import replace

from commonwhy.annotation.store.records import Output, SystemOutputs
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement
from commonwhy.core.text import MAX_CONCEPTS, check_text
from commonwhy.core.warnings import warn
from commonwhy.core.words import repeats
from commonwhy.files.reading import MAX_LINE_LENGTH
from commonwhy.files.rows import TableSource, origin
from commonwhy.files.statements import read_explanation_table, require_ids, split_concepts
from commonwhy.files.tables import Table

_NOT_PROVENANCE = r"id|system|statement|explanation|(concept|reference)\d+"


def read_outputs(
    path: TableSource,
    label: str,
    chosen: Sequence[Statement],
    known: Sequence[Statement],
) -> SystemOutputs:
    """The outputs for the chosen statements. `known` are all that they were sampled from."""
    table = _rows_of_system(read_explanation_table(path), label)
    known_ids = [statement.id for statement in known]
    rows = {item: index for index, item in enumerate(table.ids(set(known_ids)))}
    if unknown := sorted(rows.keys() - known_ids, key=rows.__getitem__):
        strays = f"{table.name} has ids that match no statement: {name_some(unknown)}."
        # Ids that are off by one, or mere row numbers, can match the wrong statements.
        if not table.has("statement"):
            require_ids(known_ids, rows, table.name)
            if known_ids == [str(number) for number in range(1, len(known) + 1)]:
                raise UserError(f"{strays} Give both files the same ids.")
        warn(f"{strays} They are left out.")
    if missing := [statement.id for statement in chosen if statement.id not in rows]:
        raise UserError(f"{table.name} has no row for id {name_some(missing)}.")
    texts, explanations = table.texts("statement"), table.texts("explanation")
    concepts = table.numbered_columns("concept")
    if mismatched := [
        statement.id
        for statement in chosen
        if (text := texts[rows[statement.id]]) and not repeats(text, statement.text)
    ]:
        raise UserError(f"{table.name} has another statement for id {name_some(mismatched)}.")
    outputs, others = {}, table.other_columns(_NOT_PROVENANCE)
    for statement in chosen:
        index = rows[statement.id]
        with table.at(table.rows[index]):
            subject = f"The explanation for id {statement.id!r}"
            outputs[statement.id] = Output(
                check_text(explanations[index], subject, MAX_LINE_LENGTH),
                # One more than fits is enough to show that the list must be cut.
                split_concepts([column[index] for column in concepts])[: MAX_CONCEPTS + 1],
                # A file of results repeats the columns of the statements.
                provenance={
                    heading: cell
                    for heading, cell in others[index].items()
                    if statement.extra.get(heading) != cell
                },
            )
    if not any(explanations):
        raise UserError(f"{table.name} has no explanations: that column is empty.")
    return SystemOutputs(label, origin(path), outputs)


def _rows_of_system(table: Table, label: str) -> Table:
    """Where a file holds several systems, as a study's outputs.csv does, the label picks one."""
    ids = table.unchecked_ids()
    by_model = table.has("model") and not table.has("system") and len(set(ids)) < len(ids)
    systems = table.column("model" if by_model else "system")
    if len(set(systems)) == 1:
        return table
    if label not in systems:
        raise UserError(
            f"{table.name} holds the systems {name_some(dict.fromkeys(systems))}. "
            "Use one of these as its label."
        )
    rows = [row for row, system in zip(table.rows, systems, strict=True) if system == label]
    return replace(table, rows=rows)
