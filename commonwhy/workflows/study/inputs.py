"""Read the values of a study's options, which may be paths, texts or DataFrames."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.core.errors import UserError
from commonwhy.core.validation import first_fault
from commonwhy.files.column_names import ColumnNames
from commonwhy.files.reading import read_text
from commonwhy.files.rows import Rows, TableSource
from commonwhy.files.study.rubrics import read_rubric
from commonwhy.workflows.study.options import StudyOptions


@dataclass(frozen=True)
class Tables:
    """Those that were given, each ready to be read under our names for its columns."""

    outputs: list[tuple[str, TableSource]]
    statements: TableSource | None = None
    references: TableSource | None = None
    checks: TableSource | None = None
    practice: TableSource | None = None


def given_tables(options: StudyOptions) -> Tables:
    given = {one.name: getattr(options, one.name) for one in fields(Tables)}
    outputs = _labelled_tables(given.pop("outputs"))
    others = {what: as_table(what, one) for what, one in given.items() if one is not None}
    columns = options.columns
    if isinstance(columns, Mapping):
        columns = [f"{ours}={theirs}" for ours, theirs in columns.items()]
    every = [*others.values(), *(table for _, table in outputs)]
    names = ColumnNames(
        columns,
        *(table for table in every if isinstance(table, Path)),
        with_criteria="checks" in others or "practice" in others,
    )

    def named(table: TableSource) -> TableSource:
        return names.on(table) if isinstance(table, Path) else table

    return Tables(
        [(label, named(table)) for label, table in outputs],
        **{what: named(table) for what, table in others.items()},
    )


def check_types(options: StudyOptions) -> StudyOptions:
    """Those of the plain values. This file's other functions check the rest."""
    plain = {}
    for one in fields(StudyOptions):
        if one.metadata["option"].typed is None:
            kind: Any = one.type
            try:
                plain[one.name] = TypeAdapter(kind).validate_python(getattr(options, one.name))
            except ValidationError as error:
                raise UserError(f"An option is wrong: {first_fault(error, one.name)}.") from None
    return replace(options, **plain)


def as_list(given: object) -> list[object]:
    """For an option that takes several values, of which a caller may give just one."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def as_table(what: str, given: object) -> TableSource:
    if isinstance(given, Rows):
        return given
    if isinstance(given, pd.DataFrame):
        return Rows.of_frame(f"DataFrame of {what}", given)
    if isinstance(given, str | os.PathLike):
        return Path(given).expanduser()
    raise UserError(f"Give the {what} as a DataFrame or a file's path, not {type(given).__name__}.")


def _labelled_tables(outputs: object) -> list[tuple[str, TableSource]]:
    if outputs is None:
        return []
    if isinstance(outputs, pd.DataFrame) and "system" in outputs:
        if outputs["system"].isna().any():
            raise UserError("The outputs have a row with no system.")
        outputs = list(outputs.groupby("system", sort=False))
    pairs = list(outputs.items()) if isinstance(outputs, Mapping) else outputs
    if not (isinstance(pairs, list | tuple) and all(isinstance(one, tuple) for one in pairs)):
        raise UserError(
            "Give the outputs as a dict of tables by the systems' names, or as one DataFrame with "
            "the column 'system'."
        )
    return [(str(label), as_table(f"outputs of {label}", table)) for label, table in pairs]


def as_rubric(given: object) -> Rubric:
    if isinstance(given, Rubric):
        return given
    if isinstance(given, str | os.PathLike):
        return read_rubric(given if isinstance(given, str) else Path(given))
    return Rubric.from_data({"criterion": [given] if isinstance(given, Mapping) else given})


def as_markdown(what: str, given: object) -> str:
    if isinstance(given, os.PathLike):
        return read_text(Path(given).expanduser())
    if not isinstance(given, str):
        raise UserError(f"Give the {what} as text or as a Path, not {type(given).__name__}.")
    return given
