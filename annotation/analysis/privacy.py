"""A study as it may be published."""

from dataclasses import replace

import pandas as pd

from commonwhy.annotation.analysis.snapshot import Snapshot

WITHHELD = "(withheld)"


def fit_to_publish(snapshot: Snapshot) -> Snapshot:
    """With pseudonyms for names, and without the comments and reasons that may name someone.

    Whatever is made from the result is then fit to publish too.
    """
    people = snapshot.annotators
    kept = ["consented_at", "practice_attempt", "practice_passed", "failed_practices"]
    return replace(
        snapshot,
        annotators=people[kept].assign(
            name=people["pseudonym"], exclusion_reason=_withheld(people["exclusion_reason"])
        ),
        judgments=snapshot.judgments.assign(comment=""),
        history=snapshot.history.assign(
            comment="", skip_reason=_withheld(snapshot.history["skip_reason"])
        ),
        rulings=snapshot.rulings.assign(note=""),
    )


def _withheld(reasons: "pd.Series[str]") -> "pd.Series[str]":
    """That there is a reason says that someone was excluded, or skipped."""
    return reasons.mask(reasons.notna() & reasons.ne(""), WITHHELD)
