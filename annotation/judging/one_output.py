"""Judge one output alone, as the researcher does under a result on Explain."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select

from commonwhy.annotation.judging.assignment import MINE, TO_RESERVE, Assigner
from commonwhy.annotation.store.records import Seat, Study
from commonwhy.annotation.store.schema import items, outputs, tasks
from commonwhy.core.errors import UserError


@dataclass(frozen=True)
class SeatAtOutput(Seat):
    output: int


class OutputAssigner(Assigner):
    """It gives the output's explanation and then its concepts, however many raters they have."""

    def __init__(self, connection: Connection, study: Study, seat: SeatAtOutput, name: str) -> None:
        super().__init__(connection, study, seat, name)
        its_items = select(outputs.c.explanation_item, outputs.c.concepts_item)
        numbers = connection.execute(
            its_items.filter_by(study=study.id, number=seat.output)
        ).first()
        # An output's number gives its system away.
        if study.is_blind or not numbers:
            raise UserError("Only an output of the live study can be judged by itself.")
        query = select(*TO_RESERVE).where(items.c.study == study.id, items.c.number.in_(numbers))
        self._items = sorted(connection.execute(query), key=self._place)

    def next_task(self, now: float) -> Any | None:
        if not (left := self._unanswered()):
            return None
        self._reserve(left[:1], now + 60 * self._study.reservation_minutes)
        return self._tasks()[left[0].number]

    def may_show(self, task: Any) -> bool:
        return any(item.number == task.item for item in self._items)

    def earlier_key(self, task: Any | None) -> str | None:
        numbers, own = [item.number for item in self._items], self._tasks()
        before = numbers[: numbers.index(task.item)] if task else numbers
        saved = (own[number] for number in reversed(before) if number in own)
        return next((one.key for one in saved if one.revision and one.sequence), None)

    def progress(self) -> tuple[int, int, bool]:
        left = len(self._unanswered())
        return len(self._items) - left, left, False

    def _unanswered(self) -> list[Any]:
        saved = {item for item, task in self._tasks().items() if task.state in ("done", "skipped")}
        return [item for item in self._items if item.number not in saved]

    def _tasks(self) -> dict[int, Any]:
        query = select(tasks).where(MINE, tasks.c.item.in_([item.number for item in self._items]))
        return {task.item: task for task in self._run(query)}
