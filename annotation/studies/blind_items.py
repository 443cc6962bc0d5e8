"""Items as a rater sees them, with no trace of a system."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, select

from commonwhy.annotation.rubrics.choices import MultipleChoice, choices_for
from commonwhy.annotation.rubrics.criteria import ItemKind
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.schema import items, statements


@dataclass(frozen=True)
class BlindItem:
    kind: ItemKind
    statement: str
    explanation: str
    other_explanation: str | None
    concepts: tuple[str, ...]
    references: tuple[str, ...]  # Empty unless a criterion that is asked here needs them.
    choices: list[MultipleChoice]

    @property
    def texts(self) -> list[tuple[str, str]]:
        """What is shown, each under its heading."""
        explanations = [("Explanation", self.explanation)]
        if self.other_explanation is not None:
            explanations = [("First", self.explanation), ("Second", self.other_explanation)]
        references = [("Reference explanation", text) for text in self.references]
        return [("Statement", self.statement), *explanations, *references]


def read_items(
    connection: Connection, study: Study, numbers: Collection[int]
) -> dict[int, BlindItem]:
    rows = connection.execute(
        select(items, statements.c.text, statements.c.references)
        .join_from(items, statements)
        .where(items.c.study == study.id, items.c.number.in_(numbers))
    )
    return {
        row.number: BlindItem(
            row.kind,
            row.text,
            row.explanation,
            row.other_explanation,
            tuple(row.concepts),
            tuple(row.references) if study.rubric.shows_references(row.kind) else (),
            choices_for(study.rubric, row.kind, row.concepts, bool(row.references)),
        )
        for row in rows
    }


def items_in_random_order(connection: Connection, study: int, sample: int | None) -> list[int]:
    """All but the checks, or those of the first `sample` statements in the study's own order."""
    taken: set[int] = set()
    numbers = []
    for number, statement in connection.execute(
        select(items.c.number, items.c.statement)
        .where(items.c.study == study, items.c.is_asked, items.c.expected.is_(None))
        .order_by(items.c.shuffle, items.c.statement, items.c.number)
    ).all():
        taken.add(statement)
        if sample is not None and len(taken) > sample:
            break
        numbers.append(number)
    return numbers
