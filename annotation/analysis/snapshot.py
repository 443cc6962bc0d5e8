"""A study as it stood at one moment, as data frames."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import pandas as pd
from sqlalchemy import Connection, Table, select

from commonwhy.annotation.rubrics.scales import WON
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.database import STREAMED
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.studies import find_study

_ROWS_AT_ONCE = 50_000
# Only the export needs these, and reads them row by row.
_LEFT_OUT = ("study", "answers", "key", "reply")
_PAIR = ["output", "other_output"]
_WHOLE_NUMBERS = ("output", "other_output", "annotator", "item", "rater")


@dataclass(frozen=True)
class Snapshot:
    study: Study
    # The stored tables. Those with a `number` are indexed by it.
    systems: pd.DataFrame
    statements: pd.DataFrame
    items: pd.DataFrame
    outputs: pd.DataFrame
    pairs: pd.DataFrame
    annotators: pd.DataFrame
    tasks: pd.DataFrame
    judgments: pd.DataFrame
    history: pd.DataFrame
    practice_items: pd.DataFrame
    practice_answers: pd.DataFrame
    rulings: pd.DataFrame
    model_raters: pd.DataFrame
    model_ratings: pd.DataFrame

    @cached_property
    def answers(self) -> pd.DataFrame:
        """Every judgment, with its output's system, statement and item. A text has no `value`.

        A pair's `value` is that for `system` against `other_system`, which is otherwise missing.
        """
        places = self.outputs[["statement", "system", "explanation_item", "concepts_item"]]
        answers = self.judgments.join(places, on="output")
        item = answers["explanation_item"].where(answers["concept"] == "", answers["concepts_item"])
        if len(self.pairs):
            pairs = self.pairs.set_index(_PAIR)[["item", "flipped"]]
            answers = answers.join(pairs, on=_PAIR)
            item = answers["item"].fillna(item)
        else:
            answers = answers.assign(other_output=0, flipped=False)
        return answers.drop(columns=["explanation_item", "concepts_item"]).assign(
            item=item.astype(int),
            flipped=answers["flipped"].eq(True),
            other_system=answers["other_output"].map(self.outputs["system"]),
            excluded=answers["annotator"].isin(self.excluded.index),
        )

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The answers about systems' outputs. Attention checks are not among them."""
        return self.answers[self.answers["system"].notna()].astype({"system": int})

    @cached_property
    def checks(self) -> pd.DataFrame:
        """The answers that a check has a right one for. A pair's are for the item's first text."""
        rights = {
            (item, criterion, concept): value
            for item, expected in self.items["expected"].dropna().items()
            for criterion, concept, value in expected
        }
        checks = self.answers[self.answers["system"].isna()]
        asked = zip(checks["item"], checks["criterion"], checks["concept"], strict=True)
        expected = pd.Series([rights.get(question) for question in asked], checks.index, float)
        checks = checks.assign(expected=expected).dropna(subset="expected")
        checks = checks.astype({"expected": int, "value": int})
        checks = checks.assign(value=turned(checks["value"], checks["flipped"]))
        criteria = self.study.rubric.by_name
        given = zip(checks["criterion"], checks["value"], checks["expected"], strict=True)
        passed = [criteria[name].scale.agrees(value, right) for name, value, right in given]
        return checks.assign(passed=pd.Series(passed, checks.index, bool))

    @cached_property
    def real_statements(self) -> pd.DataFrame:
        """Those of attention checks are not among them."""
        statements = self.statements[self.statements["id"].notna()]
        return statements.assign(has_references=statements["references"].map(bool).astype(bool))

    @cached_property
    def system_names(self) -> dict[int, str]:
        return dict(zip(self.systems.index.tolist(), self.systems["name"], strict=True))

    @property
    def excluded(self) -> pd.DataFrame:
        return self.annotators[self.annotators["exclusion_reason"].notna()]


def turned(values: "pd.Series[float]", flipped: "pd.Series[bool]") -> "pd.Series[float]":
    """A pair's values for its item from those for its `output`, or the other way round."""
    return values.mask(flipped, WON - values)


def take_snapshot(connection: Connection, name: str) -> Snapshot:
    study = find_study(connection, name)
    frames = {table.name: _frame(connection, table, study) for table in schema.STUDY_TABLES}
    return Snapshot(study, **frames)


def _frame(connection: Connection, table: Table, study: Study) -> pd.DataFrame:
    stored = schema.judgment_columns(study.rubric) if table is schema.judgments else table.c.keys()
    names = [name for name in stored if name not in _LEFT_OUT]
    query = (
        select(*(table.c[name] for name in names))
        .where(table.c.study == study.id)
        .order_by(*table.primary_key)
    )
    rows = map(tuple, connection.execute(query, execution_options=STREAMED))
    parts = []
    while part := list(islice(rows, _ROWS_AT_ONCE)):
        parts.append(pd.DataFrame(part, columns=names))
    frame = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=names)
    numbers: dict[str, type] = {"seconds": float, "system": float}
    numbers |= dict.fromkeys(_WHOLE_NUMBERS, int)
    if table is schema.pairs:
        numbers |= {"item": float, "flipped": bool}
    frame = frame.astype({name: kind for name, kind in numbers.items() if name in names})
    if "value" in names:
        frame["value"] = _whole_or_none(frame["value"])
    return frame.set_index("number") if "number" in names else frame


def _whole_or_none(values: "pd.Series[float]") -> "pd.Series[int]":
    """Left to itself, pandas turns whole numbers into floats where some are missing."""
    present = values.notna()
    if present.all():
        return values.astype(int)
    return values.astype("Int64").astype(object).where(present, None)
