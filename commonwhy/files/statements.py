"""Files of statements, references and answers."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from commonwhy.core.cells import as_typed, is_joined_by_commas, listed_texts
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement, check_statement
from commonwhy.core.text import MAX_EXPLANATION_LENGTH, check_text
from commonwhy.files.layouts import Layout, NoHeaderError
from commonwhy.files.reading import MAX_LINE_LENGTH
from commonwhy.files.rows import Renamed, TableSource
from commonwhy.files.tables import Table, read_table
from commonwhy.pipeline.concept_choice import check_concepts

MAX_ID_LENGTH = 100
MAX_REFERENCES = 100

Explanations = dict[str, tuple[str, tuple[str, ...]]]  # Each id's text and concepts.

ALIASES = {
    "falsesent": "statement",
    "statements": "statement",
    "concepts": "concept1",
    "reference": "reference1",
    "references": "reference1",
    **{f"ref{number}": f"reference{number}" for number in range(1, 10)},
}
STATEMENTS = Layout([["statement"]], ALIASES, plain_column="statement")
STATEMENTS_OR_PAIRS = replace(STATEMENTS, headers=[["sent0", "sent1"], ["statement"]])
QUESTIONS = Layout(
    [["statement", "reason1", "reason2"]],
    {
        **ALIASES,
        **{
            f"{stem}{mark}": f"reason{number}"
            for number, letter in enumerate("abcdefghi", start=1)
            for stem in ("option", "reason")
            for mark in (letter, number)
        },
    },
)
EXPLANATIONS = Layout([["id", "explanation"]], ALIASES, lambda _: ["id", "explanation"])
_OPENAI_BATCH = {"custom_id": "id", "response.body.choices.0.message.content": "explanation"}
_REFERENCES = Layout(
    [["id", "reference1"], ["statement", "reference1"]],
    ALIASES,
    lambda width: ["id", *(f"reference{number}" for number in range(1, width))],
)


def read_statements(
    path: TableSource, references_path: TableSource | None = None
) -> list[Statement]:
    table = read_table(path, STATEMENTS)
    return statements_in(table, table.ids(), references_path)


def statements_in(
    table: Table, ids: Sequence[str], references_path: TableSource | None
) -> list[Statement]:
    references = references_by_row(table)
    if references_path:
        by_id = read_references(references_path)
        require_ids(ids, by_id, references_path.name)
        references = [by_id[item] for item in ids]
    statements, extras = [], own_columns(table)
    for row, item, text, texts, extra in zip(
        table.rows, ids, table.texts("statement"), references, extras, strict=True
    ):
        with table.at(row):
            check_text(item, "The id", MAX_ID_LENGTH)
            statements.append(Statement(item, check_statement(text), texts, extra))
    return statements


def own_columns(table: Table) -> list[dict[str, str]]:
    """Each statement's `extra`."""
    return table.other_columns(r"id|statement|reference\d+")


def read_references(path: TableSource) -> dict[str, tuple[str, ...]]:
    """Each id's references. Some ids may have none."""
    table = read_table(path, _REFERENCES)
    references = references_by_row(table)
    if not any(references):
        raise UserError(f"{table.name} has no references.")
    return dict(zip(table.ids(), references, strict=True))


def read_explanation_table(path: TableSource) -> Table:
    """The results of OpenAI's Batch API are read as they are."""
    try:
        return read_table(path, EXPLANATIONS)
    except NoHeaderError as error:
        if not (isinstance(path, Path) and {"custom_id", "response"}.issubset(error.found)):
            raise
    return read_table(Renamed(path, _OPENAI_BATCH), EXPLANATIONS)


def read_explanations(path: TableSource) -> Explanations:
    return _explanations_in(read_explanation_table(path))


def read_systems_explanations(path: TableSource) -> dict[str, Explanations]:
    """By system where the ids repeat, as in a study's outputs.csv. Otherwise all are under ""."""
    table, rows = read_explanation_table(path), defaultdict(list)
    several = len(set(table.unchecked_ids())) < len(table.rows)
    for row, system in zip(table.rows, table.column("system"), strict=True):
        rows[system if several else ""].append(row)
    return {system: _explanations_in(replace(table, rows=own)) for system, own in rows.items()}


def _explanations_in(table: Table) -> Explanations:
    columns, predictions = table.numbered_columns("concept"), []
    for row, text, *cells in zip(table.rows, table.texts("explanation"), *columns, strict=True):
        with table.at(row):
            explanation = check_text(text, "The explanation", MAX_LINE_LENGTH)
            predictions.append((explanation, check_concepts(split_concepts(cells))))
    return dict(zip(table.ids(), predictions, strict=True))


def split_concepts(cells: Sequence[str]) -> tuple[str, ...]:
    """Each concept once, however many and long they are."""
    texts = [text for cell in cells for text in listed_texts(cell)]
    whole = set(map(as_typed, cells))
    # In a list, a comma is part of its concept.
    if odd := next((text for text in texts if text in whole and is_joined_by_commas(text)), None):
        raise UserError(f"Join the concepts with |, not with commas: {odd[:60]!r}.")
    concepts = (concept for text in texts for concept in text.split("|"))
    tidied = (check_text(concept, "A concept", MAX_LINE_LENGTH) for concept in concepts)
    return tuple(dict.fromkeys(filter(None, tidied)))


def require_ids(wanted: Collection[str], found: Mapping[str, object], file_name: str) -> None:
    if missing := [item for item in wanted if item not in found]:
        known = set(wanted)
        unknown = [item for item in found if item not in known]
        instead = f" It has other ids: {name_some(unknown)}." if unknown else ""
        raise UserError(f"{file_name} has no row for id {name_some(missing)}.{instead}")


def references_by_row(table: Table) -> list[tuple[str, ...]]:
    columns = table.numbered_columns("reference")
    references = []
    for row, *cells in zip(table.rows, *columns, strict=True):
        with table.at(row):
            texts = [text for cell in cells if cell for text in listed_texts(cell)]
            if len(texts) > MAX_REFERENCES:
                raise UserError(f"there are more references than the limit of {MAX_REFERENCES}.")
            checked = [check_text(text, "A reference", MAX_EXPLANATION_LENGTH) for text in texts]
        references.append(tuple(checked))
    return references
