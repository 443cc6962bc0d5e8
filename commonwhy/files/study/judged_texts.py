"""Hold the texts in a table of judgments against the study's, since tools renumber their tasks."""

import re
from collections.abc import Callable, Container, Sequence

from commonwhy.annotation.studies.placing import StudyTexts
from commonwhy.core.cells import value_or_empty
from commonwhy.core.errors import UserError
from commonwhy.core.stripping import stripped
from commonwhy.core.words import gist
from commonwhy.files.headers import Columns

TEXT_COLUMNS = ("statement", "explanation", "other_explanation")
# Mechanical Turk, Toloka and Label Studio put a word before the columns of a task.
_TEXT_KEY = re.compile(r"(?:(?:input|data)[.:])?(statement|explanation|otherexplanation)")
# Less than a study keeps of an overlong explanation.
_COMPARED = 1000


class JudgedTexts:
    def __init__(
        self, columns: Columns, criteria: Container[str], load: Callable[[], StudyTexts]
    ) -> None:
        self._headings = columns.headings
        self._places = [
            (at, match[1])
            for at, key in enumerate(columns.keys)
            if key not in criteria and (match := _TEXT_KEY.fullmatch(key))
        ]
        self._texts = load() if self._places else {}

    def check(self, cells: Sequence[str], item: str, system: str, other_system: str) -> None:
        owners = {"statement": None, "explanation": system, "otherexplanation": other_system}
        for at, key in self._places:
            # An unknown id or system gets its own message later.
            ours, cell = self._texts.get((item, owners[key])), cells[at]
            if ours and value_or_empty(cell) and cell not in ours and not _is_among(cell, ours):
                raise self._mismatch(self._headings[at], cell, item, owners[key])

    def _mismatch(self, heading: str, cell: str, item: str, system: str | None) -> UserError:
        start = f"under {heading!r}, {cell[:60]!r} is not {_named(item, system)}"
        alike = (owner for owner in self._texts if (owner[1] is None) == (system is None))
        wanted = _gists(cell)
        for owner in alike:
            if any(gist(text[:_COMPARED]) in wanted for text in self._texts[owner]):
                return UserError(
                    f"{start}, but {_named(*owner)}. If the study's own ids and systems are in "
                    "other columns, name those with --column id=THEIRS and system=THEIRS."
                )
        return UserError(
            f"{start}, {self._texts[item, system][0][:60]!r}, so the row seems to be about another "
            "text. If the column holds something else, rename it, or give "
            f"--column comment={heading}."
        )


def _gists(cell: str) -> set[tuple[str, ...]]:
    return {gist(text[:_COMPARED]) for text in (cell, stripped(cell))}


def _is_among(cell: str, texts: Sequence[str]) -> bool:
    return not _gists(cell).isdisjoint(gist(text[:_COMPARED]) for text in texts)


def _named(item: str, system: str | None) -> str:
    whose = "the statement" if system is None else f"the explanation by {system!r}"
    return f"{whose} for id {item!r}"
