"""What a table of paired differences shows, in a few sentences."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import pandas as pd

from commonwhy.annotation.analysis.frames import records, where
from commonwhy.annotation.report.cells import listed
from commonwhy.core.text import counted

# The subjects that have a finding share these, so that all of them fit on one screen.
_SENTENCES = 8
_MOST_NAMED = 2


def findings(
    gaps: Mapping[str, pd.DataFrame], digits: int, declared: bool, preferences: Collection[str] = ()
) -> list[tuple[str, list[str]]]:
    """Each subject and its sentences. Subjects of which the same is said are listed together.

    `gaps` has the differences by criterion or score, and `digits` counts the decimals.
    """
    sharing = [subject for subject, own in gaps.items() if own["significant"].any()]
    room = max(_SENTENCES // max(len(sharing), 1), 1)
    subjects: dict[tuple[str, ...], list[str]] = {}
    for subject, own in gaps.items():
        if len(own):
            said = _sentences(own, room, None if subject in preferences else digits, declared)
            subjects.setdefault(tuple(said), []).append(subject)
    return [(listed(names), list(said)) for said, names in subjects.items()]


def _sentences(gaps: pd.DataFrame, room: int, digits: int | None, declared: bool) -> Iterator[str]:
    """`digits` is None for a preference, whose difference is not that of the table's figures."""
    found = where(gaps, significant=True).sort_values(
        "difference", key=abs, ascending=False, kind="stable"
    )
    verb = "is preferred to" if digits is None else "is higher than"
    comparisons = counted(len(gaps), "declared comparison" if declared else "comparison")
    # They are no finding, and no sign that the systems are alike either.
    untested = gaps["raters"].eq("too few").sum() if "raters" in gaps else 0
    if len(found) <= room or declared:
        for gap in records(found.head(room)):
            size = "" if digits is None else f" by {abs(gap.difference):.{digits}f}"
            yield f"{gap.higher} {verb} {gap.lower}{size}."
    else:
        beaten = found.groupby("higher", sort=False)["lower"].agg(list)
        for higher, lower in sorted(beaten.items(), key=lambda pair: -len(pair[1]))[:room]:
            others = listed(lower) if len(lower) <= _MOST_NAMED else f"{len(lower)} other systems"
            yield f"{higher} {verb} {others}."
    if len(found) and len(gaps) > min(len(found), room):
        yield f"{len(found)} of {comparisons} show{'s' * (len(found) == 1)} a difference."
    elif found.empty and untested < len(gaps):
        yield _no_difference(records(gaps), comparisons)
    if untested:
        yield (
            f"{untested} of {comparisons} can't be made: different people judged the systems, and "
            "too few to tell a kind rater from a better system."
        )


def _no_difference(gaps: list[Any], comparisons: str) -> str:
    sample = counted(max(gap.statements for gap in gaps), "statement")
    if len(gaps) == 1:
        return f"{gaps[0].first} and {gaps[0].second} are not distinguishable with {sample}."
    return f"None of {comparisons} shows a difference with {sample}."
