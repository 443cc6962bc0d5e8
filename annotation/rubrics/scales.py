"""The answers that each kind of criterion takes."""

from dataclasses import dataclass

from commonwhy.core.errors import UserError, name_some
from commonwhy.core.text import MAX_EXPLANATION_LENGTH, check_text

Value = int | str

# A pair's values, for the first of its two explanations. Half of each is its share of a win.
LOST, TIE, WON = 0, 1, 2


def for_the_other(value: int) -> int:
    """A pair's value for its other explanation."""
    return WON - value


@dataclass(frozen=True)
class Scale:
    """Whole numbers from `start`, with a label for each."""

    labels: tuple[str, ...]
    start: int = 0

    @property
    def low(self) -> int:
        return self.start

    @property
    def high(self) -> int:
        return self.start + len(self.labels) - 1

    @property
    def values(self) -> range:
        return range(self.low, self.high + 1)

    def label(self, value: int) -> str:
        return self.labels[value - self.start]

    def validate(self, value: Value) -> Value:
        """The value as it is stored."""
        if isinstance(value, str) or value not in self.values:
            raise self._not_an_answer(str(value))
        return int(value)

    def parse(self, cell: str) -> Value:
        """A file's cell, with a number or a label."""
        wanted = _plain(cell)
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

    def _spellings(self) -> dict[str, int]:
        return dict(zip(map(_plain, self.labels), self.values, strict=True))

    def _not_an_answer(self, cell: str) -> UserError:
        return UserError(
            f"{cell[:40]!r} is neither a whole number from {self.low} to {self.high} "
            f"nor one of {name_some(self.labels, len(self.labels))}."
        )


@dataclass(frozen=True)
class YesNo(Scale):
    labels: tuple[str, ...] = ("No", "Yes")

    def _spellings(self) -> dict[str, int]:
        return {"1": 1, "yes": 1, "y": 1, "true": 1, "0": 0, "no": 0, "n": 0, "false": 0}

    def _not_an_answer(self, cell: str) -> UserError:
        return UserError(f"{cell[:40]!r} is neither 1 (yes) nor 0 (no).")


@dataclass(frozen=True)
class Preference(Scale):
    labels: tuple[str, ...] = ("Second", "Tie", "First")

    def parse(self, cell: str) -> Value:
        # No number is read, since 1 could mean the first, the second or a tie.
        if (value := self._spellings().get(_plain(cell))) is None:
            raise self._not_an_answer(cell)
        return value

    def _spellings(self) -> dict[str, int]:
        return {
            **dict.fromkeys(["first", "a", "left"], WON),
            **dict.fromkeys(["tie", "equal", "same"], TIE),
            **dict.fromkeys(["second", "b", "right"], LOST),
        }

    def _not_an_answer(self, cell: str) -> UserError:
        return UserError(f"{cell[:40]!r} is not one of 'first', 'second' and 'tie'.")


@dataclass(frozen=True)
class FreeText(Scale):
    labels: tuple[str, ...] = ()

    def validate(self, value: Value) -> Value:
        if not isinstance(value, str):
            raise UserError(f"{value} is a number, where a text is asked for.")
        return check_text(value, "The text", MAX_EXPLANATION_LENGTH)

    def parse(self, cell: str) -> Value:
        return self.validate(cell)


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold()
