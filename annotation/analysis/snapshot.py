"""A study as it stood at one moment, as data frames."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from sqlalchemy import Connection, Table, Text, cast

from commonwhy.annotation.rubrics.scales import WON
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.batches import batched
from commonwhy.annotation.store.database import STREAMED
from commonwhy.annotation.store.exported_rows import exported_columns, exported_rows
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.studies import find_study
from commonwhy.annotation.studies.checks import CheckResult, check_results

_ROWS_AT_ONCE = 50_000
_SUBJECT = ["output", "other_output"]
_ABOUT = ["item", *_SUBJECT]
_ANSWER = ["output", "annotator", "criterion", "concept", "other_output"]
_USUALLY_EMPTY = {"other_output": 0, "swapped": None, "text": None, "output": 0}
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
    check_results: pd.DataFrame  # A row for each `CheckResult`.

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row for each judgment and each output that shares its item. A text has no `value`.

        A pair's `value` is that for `system` against `other_system`, which is otherwise missing.
        """
        stored = self.judgments
        for_all = stored["output"] == 0
        answers = self.by_output(stored[for_all].drop(columns=_SUBJECT))
        if not for_all.all():
            answers = pd.concat([self.by_output(stored[~for_all]), answers]).drop_duplicates(
                _ANSWER
            )
        answers = answers.sort_values(_ANSWER, ignore_index=True)
        return answers.assign(
            excluded=answers["annotator"].isin(self.excluded.index),
            inherited=answers["round"] < self.study.round,
        )

    def by_output(self, by_item: pd.DataFrame) -> pd.DataFrame:
        """Judgments, rulings or ratings, once for each output or pair that they hold for."""
        rows = by_item.merge(self._subjects(), on=list(by_item.columns.intersection(_ABOUT)))
        flipped, swapped = rows["flipped"], rows.get("swapped", pd.Series(None, rows.index))
        if (turning := flipped & rows["value"].notna()).any():
            rows.loc[turning, "value"] = WON - rows.loc[turning, "value"]
        return rows.join(self.outputs[["statement", "system"]], on="output").assign(
            shown_first=(swapped == flipped).astype(object).where(swapped.notna(), None),
            other_system=rows["other_output"].map(self.outputs["system"]),
        )

    def _subjects(self) -> pd.DataFrame:
        """What each item is about: its outputs, or its pairs of them."""
        outputs = self.outputs.rename_axis("output").reset_index()
        alone = [
            outputs[["output"]].assign(item=outputs[column], other_output=0, flipped=False)
            for column in ("explanation_item", "concepts_item")
        ]
        subjects = pd.concat([*alone, self.pairs]).dropna(subset="item")
        return subjects.astype({"output": int, "other_output": int, "item": int, "flipped": bool})

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The answers about systems' outputs. Attention checks are not among them."""
        return self.answers[self.answers["system"].notna()].astype({"system": int})

    @cached_property
    def texts(self) -> pd.DataFrame:
        """Those of the scored answers that are free text."""
        return self.scored[self.scored["value"].isna()]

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
        return checks.assign(value=turned(checks["value"], checks["flipped"]))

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


def take_snapshot(connection: Connection, name: str | int) -> Snapshot:
    study = find_study(connection, name)
    frames = {table.name: _frame(connection, table, study) for table in schema.STUDY_TABLES}
    results = pd.DataFrame(check_results(connection, study), columns=list(CheckResult._fields))
    kinds = {"annotator": int, "item": int, "passed": bool, "skipped": bool}
    return Snapshot(study, **frames, check_results=results.astype(kinds))


def _frame(connection: Connection, table: Table, study: Study) -> pd.DataFrame:
    names = [name for name in exported_columns(connection, table, study) if name != "key"]
    query = exported_rows(table, study, names)
    # As JSON text, a save's answers take a fraction of the memory.
    query = query.with_only_columns(
        *(cast(one, Text) if one.name == "answers" else one for one in query.selected_columns)
    )
    rows = map(tuple, connection.execute(query, execution_options=STREAMED))
    parts = [pd.DataFrame(part, columns=names) for part in batched(rows, _ROWS_AT_ONCE)]
    frame = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=names)
    numbers: dict[str, type] = {"seconds": float, "system": float}
    numbers |= dict.fromkeys(_WHOLE_NUMBERS, int)
    if table is schema.pairs:
        numbers |= {"item": float, "flipped": bool}
    frame = frame.astype({name: kind for name, kind in numbers.items() if name in names})
    if "value" in names:
        frame["value"] = _whole_or_none(frame["value"])
    if table is schema.judgments and "output" not in names:
        frame = frame.assign(**_USUALLY_EMPTY)
    if table in (schema.judgments, schema.model_ratings):
        # For the side shown first: 2 if it was chosen, 1 for a tie. Missing unless that is known.
        value, swapped = frame["value"].astype(float), frame["swapped"]
        frame["value_as_shown"] = turned(value, swapped.eq(True)).where(swapped.notna())
    if table is schema.annotators:
        # Only a failed attempt is followed by another.
        failures = frame["practice_attempt"] - frame["practice_passed"].ne(False)
        frame = frame.astype({"finished_at": float}).assign(failed_practices=failures.astype(int))
    return frame.set_index("number") if "number" in names else frame


def _whole_or_none(values: "pd.Series[float]") -> "pd.Series[int]":
    """Left to itself, pandas turns whole numbers into floats where some are missing."""
    present = values.notna()
    if present.all():
        return values.astype(int)
    return values.astype("Int64").astype(object).where(present, None)
