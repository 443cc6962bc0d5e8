"""Which of two explanations is better. A system's figure is the share of its pairs that it won."""

from collections.abc import Sequence
from dataclasses import dataclass

from commonwhy.annotation.rubrics.scales import LOST, TIE, WON, Scale, Value, plain
from commonwhy.core.errors import UserError


@dataclass(frozen=True)
class Preference(Scale):
    labels: tuple[str, ...] = ("Second", "Tie", "First")

    is_pair = True
    is_numbered = False
    figure_range = (0, 1)

    measure = "Share of pairs won"
    total = "won"
    response = "An estimate of relative quality."
    figure_meaning = "the share of pairs won, with a tie as half a win"
    how_answered = "with a tie allowed"

    def written(self, value: Value) -> Value:
        return self.label(int(value)).lower()

    def votes(self, values: Sequence[int]) -> str:
        words = {WON: "won", TIE: "tie", LOST: "lost"}
        return ", ".join(words[value] for value in sorted(values, reverse=True))

    def parse(self, cell: str) -> Value:
        # No number is read, since 1 could mean the first, the second or a tie.
        if (value := self._spellings().get(plain(cell))) is None:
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
