"""Bring the rows of a study.json of version 1 or 2 up to date."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Table

from commonwhy.annotation.store import schema
from commonwhy.annotation.store.migrations.by_item import BY_ITEM, ItemsOfOutputs
from commonwhy.annotation.studies.archive_rows import TableRows, altered

Tables = dict[Table, TableRows]

# The same places held the same kinds of value, so the rows are read under today's names.
RENAMED_IN_JUDGMENTS = {"output": "item", "shown_first": "swapped"}


def upgraded(tables: Tables, asks_consent: bool) -> Tables:
    outputs = tables[schema.outputs].cells("number", "explanation_item", "concepts_item")
    items = ItemsOfOutputs(outputs, tables[schema.pairs].rows())
    try:
        judgments = TableRows.of(BY_ITEM, items.by_item(tables[schema.judgments].rows()))
    except (KeyError, TypeError) as error:
        raise altered(schema.judgments.name) from error
    annotators = tables[schema.annotators]
    if asks_consent:
        annotators = TableRows.of(annotators.names, _those_who_took_part(tables))
    return {**tables, schema.judgments: judgments, schema.annotators: annotators}


def _those_who_took_part(tables: Tables) -> Iterator[Any]:
    active = {
        annotator
        for table in (schema.tasks, schema.practice_answers)
        for (annotator,) in tables[table].cells("annotator")
    }
    annotators = tables[schema.annotators]
    for row in annotators.rows():
        named = dict(zip(annotators.names, row, strict=True))
        if named["number"] in active or named.get("consented_at") is not None:
            yield row


def finishing_times(tables: Tables) -> dict[int, float]:
    """Each save reserved what came next, so whoever saved their last task had reached the end."""
    checks = {item for item, right in tables[schema.items].cells("number", "expected") if right}
    counts, last = Counter[tuple[int, str]](), dict[int, tuple[int, str, float]]()
    for annotator, item, sequence, state, shown_at in tables[schema.tasks].cells(
        "annotator", "item", "sequence", "state", "shown_at"
    ):
        if sequence:
            counts[annotator, state] += item not in checks
            task = sequence, state, shown_at or 0
            last[annotator] = max(last.get(annotator, task), task)
    return {
        annotator: shown_at
        for annotator, (_, state, shown_at) in last.items()
        if state in ("done", "skipped")
        and counts[annotator, "done"] >= max(counts[annotator, "skipped"], 1)
    }
