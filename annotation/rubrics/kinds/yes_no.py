"""Yes or no. A system's figure is its share of yes."""

from collections.abc import Sequence
from dataclasses import dataclass

from commonwhy.annotation.rubrics.scales import Scale
from commonwhy.core.errors import UserError


@dataclass(frozen=True)
class YesNo(Scale):
    labels: tuple[str, ...] = ("No", "Yes")

    is_yes_no = True
    is_numbered = False

    measure = "Share of yes"
    total = "yes"
    response = "A label for the output."
    figure_meaning = "the share of yes"
    how_answered = "yes or no"

    def votes(self, values: Sequence[int]) -> str:
        return f"{sum(values)}/{len(values)}"

    def _spellings(self) -> dict[str, int]:
        return {"1": 1, "yes": 1, "y": 1, "true": 1, "0": 0, "no": 0, "n": 0, "false": 0}

    def _not_an_answer(self, cell: str) -> UserError:
        return UserError(f"{cell[:40]!r} is neither 1 (yes) nor 0 (no).")
