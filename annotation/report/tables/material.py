"""The tables of what was judged. The columns that came with the user's files come last."""

from typing import Any

import pandas as pd

from commonwhy.annotation.analysis.frames import spread
from commonwhy.annotation.analysis.report import Report
from commonwhy.core.cells import join_concepts


def outputs(report: Report) -> pd.DataFrame:
    snapshot = report.snapshot
    rows = snapshot.outputs.dropna(subset="system")
    columns = {
        "id": rows["statement"].map(snapshot.statements["id"]),
        "system": rows["system"].map(snapshot.systems["name"]),
        "statement": rows["statement"].map(snapshot.statements["text"]),
        "concepts": rows["concepts_item"].map(snapshot.items["concepts"].map(join_concepts)),
        "explanation": rows["explanation_item"].map(snapshot.items["explanation"]),
    }
    if rows["original"].notna().any():
        columns["original_explanation"] = rows["original"]
    return _with_their_columns(columns, rows["provenance"])


def statements(report: Report) -> pd.DataFrame:
    rows = report.snapshot.real_statements
    numbered = {
        f"reference{place + 1}": rows["references"].str.get(place)
        for place in range(max(map(len, rows["references"]), default=0))
    }
    columns = {"id": rows["id"], "statement": rows["text"], **numbered}
    return _with_their_columns(columns, rows["extra"])


def _with_their_columns(ours: dict[str, Any], kept: "pd.Series[Any]") -> pd.DataFrame:
    theirs = spread(kept).rename(columns={name: f"{name} (as given)" for name in ours})
    return pd.concat([pd.DataFrame(ours), theirs], axis="columns")
