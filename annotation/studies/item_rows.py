"""Turn statements, outputs and checks into a study's rows, with the items that annotators see."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, func, insert, select

from commonwhy.annotation.rubrics.criteria import ItemKind
from commonwhy.annotation.rubrics.rubric import as_stored
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.records import Check, Output, Study, SystemOutputs
from commonwhy.annotation.store.studies import MAX_NAME_LENGTH, check_name
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement
from commonwhy.core.text import MAX_KEPT_LENGTH, check_text

MAX_EXTRA_COLUMNS = 1000

Row = dict[str, Any]


class _Shown(NamedTuple):
    """What an item shows. Outputs that show the same share their item."""

    statement: int
    kind: ItemKind
    explanation: str
    concepts: tuple[str, ...] = ()
    other_explanation: str | None = None

    def turned(self) -> "_Shown":
        return _Shown(self.statement, "pair", self.other_explanation or "", (), self.explanation)


class _Rival(NamedTuple):
    output: int
    system: int
    explanation: str


class ItemRows:
    """Collects a study's new rows, numbering them on from those that it has."""

    def __init__(self, connection: Connection, study: Study) -> None:
        self._connection, self._study = connection, study
        numbered = (schema.systems, schema.statements, schema.items, schema.outputs)
        self.new: dict[Table, list[Row]] = {table: [] for table in (*numbered, schema.pairs)}
        self._last = {
            table: connection.scalar(
                select(func.max(table.c.number)).where(table.c.study == study.id)
            )
            or 0
            for table in numbered
        }
        self.statements: dict[str, int] = {}  # By id.
        self._with_references: set[int] = set()
        for row in self._stored(schema.statements):
            self._note_statement(row.number, row.id, row.references)
        self._systems = {row.name: row.number for row in self._stored(schema.systems)}
        self._items: dict[_Shown, int] = {}
        self._shuffle: dict[int, float] = {}
        self._shuffler = random.Random(study.seed)
        # Added statements go on in the sequence, and don't take the places of the first again.
        for _ in range(self._last[schema.statements]):
            self._shuffler.random()

    def add_statements(self, statements: Sequence[Statement]) -> None:
        counts = Counter(item.id for item in statements)
        if repeated := [item for item, count in counts.items() if count > 1]:
            raise UserError(f"The statements repeat the id {name_some(repeated)}.")
        for item in statements:
            self._add_statement(item.id, item.text, item.references, _kept(item.extra, item.id))
        if not self.statements:
            raise UserError("A study needs at least one statement.")

    def add_systems(self, systems: Sequence[SystemOutputs]) -> None:
        for system in systems:
            if missing := [item for item in self.statements if item not in system.outputs]:
                raise UserError(f"{system.name} has no output for id {name_some(missing)}.")
        self.add_outputs(systems)

    def add_outputs(self, systems: Sequence[SystemOutputs]) -> None:
        """Of new or stored systems, for whichever of the study's statements they have."""
        compared = bool(self._study.rubric.asked_of("pair"))
        rivals: dict[int, list[_Rival]] = defaultdict(list)
        numbers = (self.statements.get(item) for system in systems for item in system.outputs)
        # A large study's items take seconds to read, and a new statement shares none of them.
        if any(number and number not in self._shuffle for number in numbers):
            self._recall_items()
            if compared:
                rivals = self._stored_rivals()
        first_new = self._last[schema.outputs] + 1
        for system in systems:
            number = self._systems.get(system.name) or self._add_system(system)
            for item, statement in self.statements.items():
                if output := system.outputs.get(item):
                    added = self._add_output(statement, number, output, f"{item} of {system.name}")
                    if compared:
                        rivals[statement].append(_Rival(added, number, output.explanation))
        self._add_pairs(rivals, first_new)

    def add_check(self, check: Check) -> None:
        statement = self._add_statement(None, check.statement, check.references)
        shown = _Shown(
            statement, check.kind, check.explanation, check.concepts, check.other_explanation
        )
        item = self._item(shown, check)
        output = self._add_output(statement, None, Output(check.explanation, check.concepts))
        if check.other_explanation is not None:
            other = self._add_output(statement, None, Output(check.other_explanation))
            self._add_pair(output, other, item, flipped=False)

    def insert(self) -> None:
        """Store the new rows in the transaction that they were numbered in."""
        for table, rows in self.new.items():
            if rows:
                self._connection.execute(insert(table), rows)

    def _add_system(self, system: SystemOutputs) -> int:
        return self._add(
            schema.systems,
            name=check_name(system.name, "A system's label"),
            version=system.version,
            round=self._study.round,
            details=dict(system.details) or None,
        )

    def _add_statement(
        self,
        item: str | None,
        text: str,
        references: Sequence[str],
        extra: Mapping[str, str] | None = None,
    ) -> int:
        number = self._add(
            schema.statements, id=item, text=text, references=list(references), extra=extra
        )
        self._note_statement(number, item, references)
        self._shuffle[number] = self._shuffler.random()
        return number

    def _note_statement(self, number: int, item: str | None, references: Sequence[str]) -> None:
        if item is not None:
            self.statements[item] = number
        if references:
            self._with_references.add(number)

    def _add_output(
        self, statement: int, system: int | None, output: Output, whose: str = ""
    ) -> int:
        text, concepts, original = output.explanation, tuple(output.concepts), output.original
        # Of a check, only the item with the expected answers is asked, and that is there already.
        real = system is not None
        return self._add(
            schema.outputs,
            statement=statement,
            system=system,
            explanation_item=self._item(_Shown(statement, "explanation", text), real=real),
            concepts_item=self._item(_Shown(statement, "concepts", text, concepts), real=real)
            if concepts
            else None,
            original=original and check_text(original, f"The output {whose}", MAX_KEPT_LENGTH),
            provenance=_kept(output.provenance, whose),
            details=dict(output.details) or None,
        )

    def _add_pairs(self, rivals: Mapping[int, list[_Rival]], first_new: int) -> None:
        """Of each two systems, either comes first equally often, in a random order."""
        coin = random.Random(repr((self._study.seed, "sides", self._study.round)))
        lead: Counter[tuple[int, int]] = Counter()
        for statement, outputs in rivals.items():
            for one, other in combinations(outputs, 2):
                if other.output < first_new:
                    continue
                if one.explanation == other.explanation:
                    self._add_pair(one.output, other.output, None, flipped=False)
                    continue
                shown = _Shown(statement, "pair", one.explanation, (), other.explanation)
                ahead = lead[one.system, other.system]
                if shown in self._items or shown.turned() in self._items:
                    flipped = shown not in self._items
                else:
                    flipped = ahead > 0 if ahead else coin.random() < 0.5
                lead[one.system, other.system] += -1 if flipped else 1
                item = self._item(shown.turned() if flipped else shown)
                self._add_pair(one.output, other.output, item, flipped)

    def _add_pair(self, output: int, other: int, item: int | None, flipped: bool) -> None:
        pair = {"output": output, "other_output": other, "item": item, "flipped": flipped}
        self.new[schema.pairs].append({"study": self._study.id, **pair})

    def _item(self, shown: _Shown, check: Check | None = None, real: bool = True) -> int:
        if shown not in self._items:
            has_references = shown.statement in self._with_references
            is_asked = real and bool(self._study.rubric.asked_of(shown.kind, has_references))
            self._items[shown] = self._add(
                schema.items,
                **shown._asdict(),
                expected=check and as_stored(check.expected),
                is_asked=is_asked,
                shuffle=self._shuffle[shown.statement],
                # Everyone gets the checks, so they are never among the vacant items.
                vacancies=self._study.raters if is_asked and not check else 0,
            )
        return self._items[shown]

    def _add(self, table: Table, **values: Any) -> int:
        self._last[table] += 1
        self.new[table].append({"study": self._study.id, "number": self._last[table], **values})
        return self._last[table]

    def _recall_items(self) -> None:
        for row in self._stored(schema.items):
            texts = row.explanation, tuple(row.concepts), row.other_explanation
            self._items[_Shown(row.statement, row.kind, *texts)] = row.number
            self._shuffle[row.statement] = row.shuffle

    def _stored_rivals(self) -> dict[int, list[_Rival]]:
        """By statement, in the systems' order."""
        texts = {number: shown.explanation for shown, number in self._items.items()}
        rivals = defaultdict(list)
        for row in self._stored(schema.outputs):
            if row.system is not None:
                rivals[row.statement].append(
                    _Rival(row.number, row.system, texts[row.explanation_item])
                )
        return rivals

    def _stored(self, table: Table) -> Iterable[Any]:
        query = select(table).where(table.c.study == self._study.id).order_by(table.c.number)
        return self._connection.execute(query)


def _kept(cells: Mapping[str, str], whose: str) -> dict[str, str] | None:
    if len(cells) > MAX_EXTRA_COLUMNS:
        raise UserError(f"A study keeps at most {MAX_EXTRA_COLUMNS} other columns of a file.")
    return {
        check_text(heading, "A column's heading", MAX_NAME_LENGTH): check_text(
            cell, f"The column {heading!r} for id {whose}", MAX_KEPT_LENGTH
        )
        for heading, cell in cells.items()
    } or None
