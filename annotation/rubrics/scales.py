"""A scale: the answers that a criterion takes, and how they are shown. `kinds` has the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from commonwhy.core.errors import UserError, name_some

Value = int | str

# A pair's values, for the first of its two explanations. Half of each is its share of a win.
LOST, TIE, WON = 0, 1, 2


def for_the_other(value: int) -> int:
    """A pair's value for its other explanation."""
    return WON - value


@dataclass(frozen=True)
class Scale:
    """Whole numbers from `start`, with a label for each. A system's figure is their mean."""

    labels: tuple[str, ...] = ()  # A kind that has none of its own takes them from the rubric.
    start: int = 0

    has_figure: ClassVar[bool] = True
    is_pair: ClassVar[bool] = False  # Whether it is asked of two explanations at once.
    is_yes_no: ClassVar[bool] = False
    # Whether its answers are shown with their numbers, and the report gives the share of each.
    is_numbered: ClassVar[bool] = True

    # Words for the report, the export and the datasheet.
    measure: ClassVar[str] = "Mean"
    total: ClassVar[str] = "sum"
    response: ClassVar[str] = (
        "A direct estimate of quality, unless the labels are degrees of agreement."
    )

    @property
    def low(self) -> int:
        return self.start

    @property
    def high(self) -> int:
        return self.start + len(self.labels) - 1

    @property
    def values(self) -> range:
        return range(self.low, self.high + 1)

    @property
    def figure_range(self) -> tuple[int, int]:
        """The least and the most that a system's figure can be."""
        return self.low, self.high

    @property
    def figure_meaning(self) -> str:
        return f"the mean on a scale from {self.low} to {self.high}"

    @property
    def how_answered(self) -> str:
        """It ends a sentence such as "Clear was asked of each explanation, ..."."""
        return f"on a scale from {self._in_words(self.low)} to {self._in_words(self.high)}"

    @property
    def possible_answers(self) -> str:
        if self.is_numbered:
            return ", ".join(map(self._in_words, self.values))
        return ", ".join(reversed(self.labels))

    def label(self, value: int) -> str:
        return self.labels[value - self.start]

    def written(self, value: Value) -> Value:
        """An answer in a table that shows an item's texts, and not whose they are."""
        return int(value)

    def votes(self, values: Sequence[int]) -> str:
        """Several raters' answers, in short."""
        return ", ".join(map(str, sorted(values)))

    def validate(self, value: Value) -> Value:
        """The value as it is stored."""
        if isinstance(value, str) or value not in self.values:
            raise self._not_an_answer(str(value))
        return int(value)

    def parse(self, cell: str) -> Value:
        """A file's cell, with a number or a label."""
        wanted = plain(cell)
        if (value := self._spellings().get(wanted)) is not None:
            return value
        try:
            number = float(wanted.replace(",", "."))
        except ValueError:
            raise self._not_an_answer(cell) from None
        if number not in self.values:
            raise self._not_an_answer(cell)
        return int(number)

    def agrees(self, given: Value, expected: Value) -> bool:
        """Careful people differ by a point, so the right side of the middle is enough."""
        middle = (self.low + self.high) / 2
        first, second = ((int(one) > middle) - (int(one) < middle) for one in (given, expected))
        return first == second

    def _in_words(self, value: int) -> str:
        label = self.label(value)
        return label if label == str(value) else f"{value} (“{label}”)"

    def _spellings(self) -> dict[str, int]:
        return dict(zip(map(plain, self.labels), self.values, strict=True))

    def _not_an_answer(self, cell: str) -> UserError:
        return UserError(
            f"{cell[:40]!r} is neither a whole number from {self.low} to {self.high} "
            f"nor one of {name_some(self.labels, len(self.labels))}."
        )


def plain(text: str) -> str:
    return " ".join(text.split()).casefold()
