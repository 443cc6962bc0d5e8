"""Read ComVE (SemEval-2020 Task 4) from a folder laid out like the official repository."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from commonwhy.core.errors import UserError, first_line, name_some
from commonwhy.core.statements import Statement

Split = Literal["train", "dev", "test"]

_FILES: dict[Split, tuple[str, str]] = {
    "train": ("Training  Data/subtask{}_data_all.csv", "Training  Data/subtask{}_answers_all.csv"),
    "dev": ("Dev Data/subtask{}_dev_data.csv", "Dev Data/subtask{}_gold_answers.csv"),
    "test": ("Test Data/subtask{}_test_data.csv", "Test Data/subtask{}_gold_answers.csv"),
}


@dataclass(frozen=True)
class Pair:
    """An item of subtask A."""

    id: str
    nonsense: str
    sensible: str


class Comve:
    def __init__(self, folder: Path) -> None:
        inner = folder / "ALL data"
        self._folder = inner if inner.is_dir() else folder

    def pairs(self, split: Split) -> list[Pair]:
        pairs = []
        for item_id, statements, (label, *_) in self._items("A", split, columns=2):
            if label not in ("0", "1"):
                raise UserError(f"ComVE's {split} label for id {item_id} is {label!r}, not 0 or 1.")
            pairs.append(Pair(item_id, statements[int(label)], statements[1 - int(label)]))
        return pairs

    def statements(self, split: Split) -> list[Statement]:
        """The items of subtask C: a statement against common sense, and its references."""
        return [
            Statement(item_id, text, tuple(filter(None, references)))
            for item_id, (text,), references in self._items("C", split, columns=1)
        ]

    def _items(
        self, subtask: str, split: Split, columns: int
    ) -> list[tuple[str, list[str], list[str]]]:
        data_path, answers_path = (self._folder / name.format(subtask) for name in _FILES[split])
        data = _rows(data_path)[1:]
        answers = {row[0]: row[1:] for row in _rows(answers_path)}
        if odd := [row[0] for row in data if len(row) != columns + 1]:
            raise UserError(f"{data_path} has the wrong number of columns at id {name_some(odd)}.")
        if missing := [row[0] for row in data if not any(answers.get(row[0], ()))]:
            raise UserError(f"{answers_path} has no answer for id {name_some(missing)}.")
        return [(row[0], row[1:], answers[row[0]]) for row in data]


def _rows(path: Path) -> list[list[str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [[cell.strip() for cell in row] for row in csv.reader(file) if any(row)]
    except FileNotFoundError as error:
        raise UserError(
            f"ComVE's file {path} is missing. Run `commonwhy data comve`, or give --data FOLDER."
        ) from error
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise UserError(f"Could not read {path}: {first_line(error)}.") from error
