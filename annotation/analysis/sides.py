"""Which side of a pair was chosen, since some raters go by the place and not by the text."""

import pandas as pd
from scipy.special import bdtr

from commonwhy.annotation.analysis.figures import SideChosen
from commonwhy.annotation.analysis.snapshot import turned
from commonwhy.annotation.rubrics.scales import LOST, TIE, WON


def side_chosen(values: "pd.Series[float]", shown_first: "pd.Series[bool]") -> SideChosen | None:
    """A value is that for one of a pair's texts. None if no answer's sides are known."""
    known = values.notna() & shown_first.notna()
    if not known.any():
        return None
    as_shown = turned(values[known], shown_first[known].eq(False))
    first, tied, second = (int((as_shown == value).sum()) for value in (WON, TIE, LOST))
    sign_test = min(1.0, 2 * float(bdtr(min(first, second), first + second, 0.5)))
    return SideChosen(first, tied, second, sign_test)
