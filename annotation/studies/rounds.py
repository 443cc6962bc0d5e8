"""Carry a study over into its next round."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, select

from commonwhy.annotation.rubrics.criteria import ItemKind
from commonwhy.annotation.rubrics.scales import for_the_other
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.batches import batched
from commonwhy.annotation.store.database import STREAMED
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.studies.building import Row
from commonwhy.annotation.studies.hidden import Draft
from commonwhy.annotation.studies.pending import reading_study


class _Subject(NamedTuple):
    """What the judgments of an item are filed under: an output, or a pair of them."""

    kind: ItemKind
    output: int
    other_output: int = 0
    flipped: bool = False


def copy_round(draft: Draft, earlier: Study, new_practice: bool) -> None:
    left_out = (schema.practice_items, schema.practice_answers) if new_practice else ()
    to_do_again: Row = {"practice_attempt": 1, "practice_passed": None} if new_practice else {}
    if draft.study.consent != earlier.consent:
        to_do_again["consented_at"] = None

    def carried(table: Table, row: Row) -> Row:
        if table is schema.tasks:
            state = "expired" if row["state"] == "open" else row["state"]
            return {**row, "state": state, "sequence": None, "shown_at": None, "expires_at": None}
        if table is schema.annotators:
            return {**row, **to_do_again}
        return {**row, "link": None} if table is schema.browsers else row

    with reading_study(draft.database, earlier.name) as connection:
        # With the browsers, so that nobody comes back as a second rater of their own items.
        for table in (*schema.STUDY_TABLES, schema.browsers):
            if table not in left_out:
                query = select(table).where(table.c.study == earlier.id)
                rows = connection.execute(query, execution_options=STREAMED)
                draft.insert(table, (carried(table, row._asdict()) for row in rows))


def shared_judgments(
    connection: Connection, study: Study, new: Mapping[Table, Sequence[Row]]
) -> Iterator[Row]:
    """What reads like something of an earlier round is not asked again, so it takes its answers."""
    added = {row["number"] for row in new[schema.outputs]}
    earliest: dict[int, _Subject] = {}
    heirs: dict[tuple[ItemKind, int, int], list[_Subject]] = defaultdict(list)
    for item, subject in _subjects(connection, study.id):
        if (subject.other_output or subject.output) not in added:
            earliest.setdefault(item, subject)
        elif twin := earliest.get(item):
            heirs[twin[:3]].append(subject._replace(flipped=subject.flipped != twin.flipped))
    judgments = schema.judgments
    for outputs in batched(sorted({output for _, output, _ in heirs})):
        query = select(judgments).filter_by(study=study.id).where(judgments.c.output.in_(outputs))
        for row in connection.execute(query).all():
            kind = study.rubric.by_name[row.criterion].item_kind
            for heir in heirs.get((kind, row.output, row.other_output), ()):
                yield _inherited(row, heir)


def _subjects(connection: Connection, study: int) -> Iterator[tuple[int, _Subject]]:
    """Each with its item. Of one item's subjects, those of earlier rounds come first."""
    outputs, pairs = schema.outputs, schema.pairs
    query = select(*outputs.c["number", "explanation_item", "concepts_item"])
    for output, explanation, concepts in connection.execute(
        query.filter_by(study=study).order_by(outputs.c.number)
    ):
        yield explanation, _Subject("explanation", output)
        if concepts:
            yield concepts, _Subject("concepts", output)
    for row in connection.execute(
        select(pairs).filter_by(study=study).order_by(pairs.c.other_output, pairs.c.output)
    ):
        if row.item:
            yield row.item, _Subject("pair", row.output, row.other_output, row.flipped)


def _inherited(row: Any, heir: _Subject) -> Row:
    judgment = {**row._asdict(), "output": heir.output, "other_output": heir.other_output}
    if heir.flipped:
        judgment["value"] = for_the_other(row.value)
        judgment["shown_first"] = None if row.shown_first is None else not row.shown_first
    return judgment
