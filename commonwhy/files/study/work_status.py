"""What annotation tools write about work that must not count, such as a draft."""

from collections import defaultdict
from collections.abc import Container, Sequence

from commonwhy.core.cells import value_or_empty, without_point
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.text import counted
from commonwhy.files.headers import Columns
from commonwhy.files.layouts import plain_heading

_DONE = frozenset(
    "submitted approved accepted awaitingreview complete completed done finished annotated labeled "
    "labelled reviewed ok success ipaddress".split()
)
_NOT_DONE = frozenset(
    "rejected draft discarded skipped cancelled canceled returned timedout expired abandoned "
    "incomplete inprogress unfinished deleted spam surveypreview".split()
)
# Columns of yes and no, each with the answers that mean "not done".
_FLAGS = {
    **dict.fromkeys(["finished", "completed", "submitted"], ("0", "false", "no")),
    **dict.fromkeys(["wascancelled", "rejected", "draft", "isdraft"], ("1", "true", "yes")),
}


class WorkStatus:
    """A column that ends in "status" is about the work once it has a word that we know. Then only
    the words for finished work will do, since each tool has its own for the rest."""

    def __init__(self, columns: Columns, criteria: Container[str]) -> None:
        self._columns = columns
        self._places = [
            at
            for at, key in enumerate(columns.keys)
            if key not in criteria and (key.endswith("status") or key in _FLAGS)
        ]
        self._lines = {at: defaultdict[str, list[int]](list) for at in self._places}

    def is_unfinished(self, number: int, cells: Sequence[str]) -> bool:
        """Note the row's status. Such a row need not be read, since `check` refuses its file."""
        for at in self._places:
            self._lines[at][cells[at]].append(number)
        return any(self._says_not_done(at, cells[at]) for at in self._places)

    def check(self) -> None:
        for at, lines in self._lines.items():
            unfinished = [cell for cell in lines if self._says_not_done(at, cell)]
            if self._columns.keys[at] not in _FLAGS and (
                unfinished or _DONE.intersection(map(plain_heading, lines))
            ):
                filled = filter(value_or_empty, lines)
                unfinished = [cell for cell in filled if plain_heading(cell) not in _DONE]
            if numbers := sorted(number for cell in unfinished for number in lines[cell]):
                raise UserError(
                    f"{self._columns.place(numbers[0], len(numbers) - 1)}: under "
                    f"{self._columns.headings[at]!r}, {name_some(cell[:40] for cell in unfinished)}"
                    " marks work that is unfinished or rejected. Delete the "
                    f"{counted(len(numbers), 'row')}, or delete that column to import every row."
                )

    def _says_not_done(self, at: int, cell: str) -> bool:
        return plain_heading(without_point(cell)) in _FLAGS.get(self._columns.keys[at], _NOT_DONE)
