"""Read ComVE (SemEval-2020 Task 4) from a folder laid out like the official repository."""

import hashlib
import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal

from commonwhy.core.cells import as_number, listed_texts
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement
from commonwhy.files.layouts import Layout
from commonwhy.files.tables import Table, read_table

Split = Literal["train", "dev", "test", "trial"]
OPTION_LABELS = "ABCDE"

_FILES: dict[str, tuple[str, str]] = {
    "train": ("Training  Data/subtask{}_data_all.csv", "Training  Data/subtask{}_answers_all.csv"),
    "dev": ("Dev Data/subtask{}_dev_data.csv", "Dev Data/subtask{}_gold_answers.csv"),
    "test": ("Test Data/subtask{}_test_data.csv", "Test Data/subtask{}_gold_answers.csv"),
    "trial": ("Trial Data/task{}_trial_data.csv", "Trial Data/task{}_trial_answer.csv"),
}
_COLUMNS = {
    "A": ("sent0", "sent1"),
    "B": ("statement", "reason1", "reason2", "reason3"),
    "C": ("statement",),
}
_ALIASES = {
    "falsesent": "statement",
    "optiona": "reason1",
    "optionb": "reason2",
    "optionc": "reason3",
}
_ANSWERS = Layout([["id"]], {}, lambda width: ["id", *(f"answer{n}" for n in range(1, width))])


@dataclass(frozen=True)
class Pair:
    """An item of subtask A."""

    id: str
    nonsense: str
    sensible: str
    label: int = 0  # Where the nonsense stands in the task's file.

    @property
    def as_filed(self) -> tuple[str, str]:
        return (self.sensible, self.nonsense) if self.label else (self.nonsense, self.sensible)


@dataclass(frozen=True)
class ReasonQuestion:
    """An item of subtask B."""

    id: str
    statement: str
    options: tuple[str, ...]
    answer: int


class Comve:
    def __init__(self, folder: Path) -> None:
        inner = folder / "ALL data"
        self._folder = inner if inner.is_dir() else folder

    def pairs(self, split: Split) -> list[Pair]:
        pairs = []
        for item_id, statements, (label, *_) in self._items("A", split):
            if (number := as_number(label)) not in (0, 1):
                raise UserError(f"ComVE's {split} label for id {item_id} is {label!r}, not 0 or 1.")
            index = int(number == 1)
            pairs.append(Pair(item_id, statements[index], statements[1 - index], index))
        return pairs

    def questions(self, split: Split) -> list[ReasonQuestion]:
        """Empty options are left out, and so is an item whose answer is empty."""
        questions = []
        for item_id, (statement, *options), (label, *_) in self._items("B", split):
            if label not in ("A", "B", "C"):
                raise UserError(f"ComVE's {split} label for id {item_id} is {label!r}, not A to C.")
            kept = [index for index, option in enumerate(options) if option]
            if (answer := OPTION_LABELS.index(label)) in kept:
                texts = tuple(options[index] for index in kept)
                questions.append(ReasonQuestion(item_id, statement, texts, kept.index(answer)))
        return questions

    def fingerprint(self) -> str:
        """Tells this train, dev and test from any others."""
        digest = hashlib.sha256()
        splits: tuple[Split, ...] = ("train", "dev", "test")
        for split, subtask in product(splits, "ABC"):
            for table in self._tables(subtask, split):
                rows = [table.headings] * table.has_header + [row.cells for row in table.rows]
                digest.update(json.dumps(rows).encode())
        return f"ComVE {digest.hexdigest()[:16]}"

    def has_trial(self) -> bool:
        return (self._folder / _FILES["trial"][0].format("A")).exists()

    def statements(self, split: Split) -> list[Statement]:
        """The items of subtask C: a statement against common sense, and its references."""
        return [
            Statement(item_id, text, tuple(one for cell in cells for one in listed_texts(cell)))
            for item_id, (text,), cells in self._items("C", split)
        ]

    def _items(self, subtask: str, split: Split) -> list[tuple[str, list[str], list[str]]]:
        data, answers = self._tables(subtask, split)
        at = answers.index("id") or 0
        given = (row.cells[:at] + row.cells[at + 1 :] for row in answers.rows)
        by_id, ids = dict(zip(answers.unchecked_ids(), given, strict=True)), data.unchecked_ids()
        if missing := [item for item in ids if not any(by_id.get(item, ()))]:
            raise UserError(f"{answers.name} has no answer for id {name_some(missing)}.")
        rows = zip(ids, *map(data.column, _COLUMNS[subtask]), strict=True)
        return [(item, texts, by_id[item]) for item, *texts in rows]

    def _tables(self, subtask: str, split: Split) -> tuple[Table, Table]:
        data, answers = (self._folder / name.format(subtask) for name in _FILES[split])
        return _read(data, Layout([("id", *_COLUMNS[subtask])], _ALIASES)), _read(answers, _ANSWERS)


def _read(path: Path, layout: Layout) -> Table:
    if not path.exists():
        raise UserError(
            f"ComVE's file {path} is missing. Run `commonwhy data comve`, or give --data FOLDER."
        )
    return read_table(path, layout)
