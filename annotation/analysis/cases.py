"""Each output with what the included raters said of it, like Fang and Zhang's Table 8."""

from dataclasses import dataclass

import pandas as pd

from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.rubrics.scales import WON


@dataclass(frozen=True)
class Cases:
    rubric: Rubric
    statements: pd.DataFrame  # By number: id, text, references.
    # By number: statement, system, explanation and concepts. For the rubric's primary criterion,
    # the raters' mean `value` and whether they `differ`.
    outputs: pd.DataFrame
    # output, criterion, about (a concept, or a pair's other system) and value.
    answers: pd.DataFrame


def cases_of(snapshot: Snapshot, questions: pd.DataFrame) -> Cases:
    rubric, items = snapshot.study.rubric, snapshot.items
    asked = questions[(questions["criterion"] == rubric.primary.name) & (questions["raters"] > 0)]
    verdicts = _for_both_sides(asked).groupby("output").agg({"value": "mean", "differ": "any"})
    outputs = snapshot.outputs.dropna(subset="system").sort_values(["statement", "system"])
    fullest_item = outputs["concepts_item"].fillna(outputs["explanation_item"])
    outputs = outputs[["statement"]].assign(
        system=outputs["system"].map(snapshot.system_names),
        explanation=fullest_item.map(items["explanation"]),
        concepts=fullest_item.map(items["concepts"]),
    )
    given = _for_both_sides(snapshot.scored[~snapshot.scored["excluded"]])
    answers = given[["output", "criterion"]].assign(
        about=given["other_output"].map(outputs["system"]).astype(object).fillna(given["concept"]),
        value=given["value"].where(given["value"].notna(), given["text"]),
    )
    statements = snapshot.real_statements[["id", "text", "references"]]
    return Cases(rubric, statements, outputs.join(verdicts), answers)


def _for_both_sides(rows: pd.DataFrame) -> pd.DataFrame:
    """Each pair's row again, as its other output sees it."""
    pairs = rows[rows["other_output"] > 0]
    mirrored = pairs.assign(
        output=pairs["other_output"], other_output=pairs["output"], value=WON - pairs["value"]
    )
    return pd.concat([rows, mirrored], ignore_index=True)
