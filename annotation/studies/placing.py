"""Find the item that an answer from elsewhere is about, from the names that a file gives."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, select

from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.annotation.rubrics.rubric import Question
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.database import STREAMED
from commonwhy.annotation.store.records import Study
from commonwhy.core.errors import UserError, name_some

# By statement id and system, the explanation as it is shown, and as it came if that differs. Under
# the system None, the statement.
StudyTexts = dict[tuple[str, str | None], tuple[str, ...]]


class Subject(NamedTuple):
    """An output, or a row of `pairs`. Those that read the same share an item."""

    output: int
    other_output: int = 0
    flipped: bool = False


class PlacedItem(NamedTuple):
    statement: int
    kind: str
    concepts: tuple[str, ...]
    asked: dict[Question, Question]  # Each gives itself, so that a million answers share it.
    judged: list[Subject]


class _Output(NamedTuple):
    judged: Subject
    explanation_item: int
    concepts_item: int | None


class Placer:
    def __init__(self, connection: Connection, study: Study) -> None:
        self._connection, self._study = connection, study
        self._criteria = study.rubric.by_name
        self._systems = dict(self.stored(schema.systems, "name number"))
        self._statements, with_references = {}, set()
        for item, number, references in self.stored(schema.statements, "id number references"):
            self._statements[item] = number
            if references:
                with_references.add(number)
        self.items: dict[int, PlacedItem] = {}
        asking: dict[tuple[str, tuple[str, ...], bool], dict[Question, Question]] = {}
        for number, statement, kind, listed in self.stored(
            schema.items, "number statement kind concepts"
        ):
            shape = kind, tuple(listed), statement in with_references
            if shape not in asking:
                asking[shape] = {one: one for one in study.rubric.questions_for(*shape)}
            self.items[number] = PlacedItem(statement, kind, shape[1], asking[shape], [])
        self._outputs: dict[tuple[int, int], _Output] = {}
        for statement, system, output, *items in self.stored(
            schema.outputs, "statement system number explanation_item concepts_item"
        ):
            self._outputs[statement, system] = found = _Output(Subject(output), *items)
            for item in filter(None, items):
                self.items[item].judged.append(found.judged)
        self._pairs: dict[tuple[int, int], tuple[int, Subject]] = {}
        for item, *pair in self.stored(schema.pairs, "item output other_output flipped"):
            if item is not None:
                judged = Subject(*pair)
                self._pairs[judged.output, judged.other_output] = item, judged
                self.items[item].judged.append(judged)

    def place(
        self, statement: str, system: str, other_system: str, question: Question
    ) -> tuple[int, Subject, Question, bool] | None:
        """The item, what is judged, the question as asked, and whether `system` is the item's
        second. None for a pair whose outputs read the same: it is a tie, and is not asked.
        """
        output = self._output(statement, system)
        criterion = self._criteria[question.criterion]
        judged, is_second = output.judged, False
        if criterion.scale.is_pair:
            if other_system in ("", system):
                raise UserError(
                    f"{criterion.name} compares two systems. Name the second under other_system."
                )
            numbers = judged.output, self._output(statement, other_system).judged.output
            if not (pair := self._pairs.get(numbers) or self._pairs.get(numbers[::-1])):
                return None
            item, judged = pair
            is_second = judged.flipped == (judged.output == numbers[0])
        elif other_system:
            raise UserError(f"{criterion.name} is asked of one output: leave other_system empty.")
        elif not criterion.each_concept:
            item = output.explanation_item
        elif output.concepts_item is not None:
            item = output.concepts_item
        else:
            raise UserError(f"this output has no concepts, so {criterion.name} is not asked of it.")
        found = self.items[item]
        asked = found.asked.get(question) or _as_asked(criterion, question.concept, found)
        return item, judged, asked, is_second

    def stored(self, table: Table, columns: str, *where: ColumnElement[bool]) -> Iterator[Any]:
        query = select(*table.c[*columns.split()]).where(table.c.study == self._study.id, *where)
        return iter(self._connection.execute(query, execution_options=STREAMED))

    def _output(self, statement: str, system: str) -> _Output:
        if system not in self._systems:
            raise UserError(f"there is no system {system!r}, only {name_some(self._systems)}.")
        if statement not in self._statements:
            raise UserError(f"the study has no statement with the id {statement!r}.")
        if not (output := self._outputs.get((self._statements[statement], self._systems[system]))):
            raise UserError(f"the study has no output of {system} for the id {statement!r}.")
        return output


def study_texts(connection: Connection, study: int) -> StudyTexts:
    statements, systems = schema.statements.c, schema.systems.c
    items, outputs = schema.items.c, schema.outputs.c
    query = select(
        statements.id, statements.text, systems.name, items.explanation, outputs.original
    ).where(
        *(table.study == study for table in (statements, systems, items, outputs)),
        statements.number == outputs.statement,
        systems.number == outputs.system,
        items.number == outputs.explanation_item,
    )
    texts: StudyTexts = {}
    for item, statement, system, shown, original in connection.execute(query):
        texts[item, None] = (statement,)
        texts[item, system] = (shown,) if original is None else (shown, original)
    return texts


def _as_asked(criterion: Criterion, concept: str, item: PlacedItem) -> Question:
    """The item's own question, whatever the case of the concept."""
    if concept not in item.concepts:
        same = (known for known in item.concepts if known.casefold() == concept.casefold())
        concept = next(same, concept)
    if question := item.asked.get(Question(criterion.name, concept)):
        return question
    if concept and not criterion.each_concept:
        raise UserError(f"{criterion.name} is asked of the explanation: leave the concept empty.")
    if criterion.each_concept and concept not in item.concepts:
        raise UserError(
            f"{concept!r} is not among this output's concepts: {name_some(item.concepts)}."
        )
    raise UserError(f"this statement has no references, so {criterion.name} is not asked.")
