"""Create a study and add answers to it. A DataFrame is read by the same rules as a file."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, ValidationError

from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.api.reports import PathLike, open_database
from commonwhy.api.systems import System, load
from commonwhy.core.errors import UserError
from commonwhy.core.validation import first_fault
from commonwhy.files.reading import read_text
from commonwhy.files.rows import Rows, TableSource
from commonwhy.files.rubrics import read_rubric
from commonwhy.workflows.study.creating import Source, StudyRequest, file_source, make_study
from commonwhy.workflows.study.importing import import_file

Table = pd.DataFrame | PathLike


class _Options(BaseModel):
    """Their types, which for the command its parser checks."""

    name: str
    like: str | None
    sample: int | None
    raters: int | None
    seed: int | None
    hints: bool | None
    pass_mark: float | None
    statements_each: int | None
    reservation_minutes: float | None


def create_study(
    name: str,
    statements: Table | None = None,
    outputs: Mapping[str, Table] | pd.DataFrame | None = None,
    *,
    systems: Sequence[System | PathLike] = (),
    references: Table | None = None,
    like: str | None = None,
    rubric: PathLike | Sequence[Mapping[str, Any]] | None = None,
    concepts: bool = True,
    strip: bool = False,
    sample: int | None = None,
    raters: int | None = None,
    seed: int | None = None,
    hints: bool | None = None,
    guidelines: PathLike | None = None,
    checks: Table | None = None,
    consent: PathLike | None = None,
    practice: Table | None = None,
    pass_mark: float | None = None,
    statements_each: int | None = None,
    reservation_minutes: float | None = None,
    db: PathLike | None = None,
) -> None:
    """Freeze statements and outputs into a study, as `commonwhy study create` does.

    Give each table as a DataFrame or as a file's path. Warnings go to the logger `commonwhy`.

    Args:
        name: The study's name, which no other study may have.
        statements: A table with the column `statement`, and optionally `id`, the references and
            columns of your own.
        outputs: A table with the columns `id` and `explanation` for each system, by its name. Or
            one DataFrame for all, with the names in the column `system`.
        systems: Systems to run on the statements, each from `load` or as `load` takes it.
        references: A table of references by id, if they are not among the statements' columns.
        like: The study whose next round this is. It brings its statements and its settings, so
            leave out `statements`.
        rubric: `paper`, `comve`, the path of a rubric, or a list with a dict for each criterion,
            which has the keys of a rubric's file. Default: `paper`.
        concepts: Whether the rubric's questions about each concept are asked.
        strip: Whether `<think>` text and Markdown are taken out of the explanations.
        sample: How many of the statements to draw at random. Default: all of them.
        raters: How many people judge each item. Default: 1.
        seed: For the sample and for each annotator's order. Default: 0.
        hints: Whether word matches are shown beside each concept. Default: no.
        guidelines: Markdown text, or a `Path` to it. Default: those of the rubric.
        checks: A table of attention checks.
        consent: Markdown text that annotators agree to first, or a `Path` to it.
        practice: A table of practice items, with their right answers and feedback.
        pass_mark: The share of the practice items to get right. Default: 0.8.
        statements_each: The most statements that one annotator gets. Default: no limit.
        reservation_minutes: How long an idle annotator holds their items. Default: 30.
        db: A SQLite file or a PostgreSQL URL. Default: the database that the commands use.

    Raises:
        UserError: An argument or a row is wrong. Nothing is stored then.
    """
    try:
        options = _Options(
            name=name,
            like=like,
            sample=sample,
            raters=raters,
            seed=seed,
            hints=hints,
            pass_mark=pass_mark,
            statements_each=statements_each,
            reservation_minutes=reservation_minutes,
        )
    except ValidationError as error:
        raise UserError(f"An argument is wrong: {first_fault(error)}.") from None
    source: Source | str
    if statements is not None and not like:
        source = file_source(_table("statements", statements), _if_given("references", references))
    elif like and statements is None and references is None:
        source = like
    else:
        raise UserError("Give either statements (with any references) or like.")
    named = [systems] if isinstance(systems, System | str | os.PathLike) else systems
    request = StudyRequest(
        name,
        source,
        [(one if isinstance(one, System) else load(one))._running for one in named],
        _labelled(outputs),
        options.sample,
        _if_given("checks", checks),
        {
            **options.model_dump(exclude={"name", "like", "sample"}),
            "rubric": None if rubric is None else _rubric(rubric),
            "guidelines": _text("guidelines", guidelines),
            "consent": _text("consent", consent),
        },
        practice_file=_if_given("practice", practice),
        concepts=concepts,
        strip=strip,
    )
    with open_database(db) as database:
        make_study(database, request, lambda _: None)


def add_answers(
    study: str,
    answers: Table,
    *,
    model_rater: bool = False,
    columns: Mapping[str, str] | None = None,
    overwrite: bool = False,
    db: PathLike | None = None,
) -> str:
    """Add people's answers or a model's ratings to a study, as `commonwhy study import` does.

    Args:
        study: The study's name.
        answers: A DataFrame or a file's path, with the columns `id`, `system` and `annotator`, and
            either `criterion` and `value` or a column for each criterion.
        model_rater: Whether the annotators are models. Their ratings are then kept apart, and
            enter none of the people's figures.
        columns: The table's own names for columns, by ours, such as `{"annotator": "WorkerId"}`.
        overwrite: Whether to replace stored answers that the table contradicts.
        db: A SQLite file or a PostgreSQL URL. Default: the database that the commands use.

    Returns:
        Sentences that say how many answers were added, changed and passed over.

    Raises:
        UserError: There is no such study, or a row is wrong. Nothing is stored then.
    """
    table = _table("answers", answers)
    headings = {str(ours): str(theirs) for ours, theirs in (columns or {}).items()}
    with open_database(db) as database:
        return import_file(database, study, table, overwrite, headings, model_rater)


def _table(what: str, given: object) -> TableSource:
    if isinstance(given, pd.DataFrame):
        return Rows.of_frame(f"DataFrame of {what}", given)
    if isinstance(given, str | os.PathLike):
        return Path(given).expanduser()
    raise UserError(f"Give the {what} as a DataFrame or a file's path, not {type(given).__name__}.")


def _if_given(what: str, given: Table | None) -> TableSource | None:
    return None if given is None else _table(what, given)


def _labelled(outputs: object) -> list[tuple[str, TableSource]]:
    if isinstance(outputs, pd.DataFrame) and "system" in outputs:
        if outputs["system"].isna().any():
            raise UserError("The outputs have a row with no system.")
        outputs = dict(iter(outputs.groupby("system", sort=False)))
    if outputs is None:
        return []
    if not isinstance(outputs, Mapping):
        raise UserError(
            "Give the outputs as a dict of tables by the systems' names, or as one DataFrame with "
            "the column 'system'."
        )
    return [(str(label), _table(f"outputs of {label}", one)) for label, one in outputs.items()]


def _rubric(given: object) -> Rubric:
    if isinstance(given, str | os.PathLike):
        return read_rubric(given if isinstance(given, str) else Path(given))
    return Rubric.from_data({"criterion": [given] if isinstance(given, Mapping) else given})


def _text(what: str, given: object) -> str | None:
    if isinstance(given, os.PathLike):
        return read_text(Path(given).expanduser())
    if given is not None and not isinstance(given, str):
        raise UserError(f"Give the {what} as text or as a Path, not {type(given).__name__}.")
    # Annotators would be shown the file's name.
    if given and re.fullmatch(r"[^\n]*\.(md|txt)", given) and (" " not in given or "/" in given):
        raise UserError(f"To read the {what} from a file, give Path({given!r}).")
    return given
