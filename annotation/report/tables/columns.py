"""How the export writes numbers and times, and names what an answer is about."""

from typing import Any

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.rubrics.scales import TIE, WON
from commonwhy.annotation.store.records import Study


def rounded(table: pd.DataFrame, pattern: str = ".6f") -> pd.DataFrame:
    floats = table.select_dtypes(float).map(lambda figure: float(format(figure, pattern)))
    return table.assign(**{name: floats[name] for name in floats.columns})


def marked_if_not_blind(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    return table if study.is_blind else table.assign(blind=0)


def counts(values: "pd.Series[float]") -> "pd.Series[Any]":
    """Whole numbers, but for the fractions that averaged raters give."""
    written = [int(one) if float(one).is_integer() else round(one, 6) for one in values]
    return pd.Series(written, values.index, object)


def moments(seconds: "pd.Series[float]") -> "pd.Series[Any]":
    times = seconds.fillna(0).to_numpy("int64").astype("datetime64[s]")
    written = pd.Series(np.datetime_as_string(times, timezone="UTC"), seconds.index)
    return written.where(seconds.notna())


def named(snapshot: Snapshot, answers: pd.DataFrame) -> pd.DataFrame:
    """Answers by output, with ids and the systems' names. A pair's value names its winner."""
    names = snapshot.systems["name"]
    system, other = answers["system"].map(names), answers["other_system"].map(names)
    value, first = answers["value"], answers["shown_first"]
    if other.notna().any():
        # It stands among the systems' names, so it is none of them.
        taken = set(map(str.casefold, names))
        tie = next((word for word in ("tie", "equal") if word not in taken), "same")
        winner = system.where(value == WON, other).mask(value == TIE, tie)
        value = value.astype(object).mask(other.notna() & value.notna(), winner)
    return answers.assign(
        id=answers["statement"].map(snapshot.statements["id"]),
        system=system,
        other_system=other,
        value=value,
        shown_first=system.where(first.eq(True), other).where(first.notna()),
    )
