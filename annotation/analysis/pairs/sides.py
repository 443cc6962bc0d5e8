"""Which side of a pair was chosen, since some raters go by the place and not by the text."""

from typing import NamedTuple

import pandas as pd
from scipy.special import bdtr

from commonwhy.annotation.rubrics.scales import LOST, TIE, WON


class Sides(NamedTuple):
    """How often the text that was shown first won, tied and lost."""

    first: int
    tied: int
    second: int
    p: float  # Of the exact sign test for no favourite side.


def sides_chosen(answers: pd.DataFrame) -> list[Sides]:
    """One row, or none if no answer's sides are known."""
    first, tied, second = (int(answers["value_as_shown"].eq(one).sum()) for one in (WON, TIE, LOST))
    sign_test = min(1.0, 2 * float(bdtr(min(first, second), first + second, 0.5)))
    return [Sides(first, tied, second, sign_test)] if first + tied + second else []
