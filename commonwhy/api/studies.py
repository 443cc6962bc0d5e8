"""Create a study, and add statements and answers. A DataFrame is read by the rules of a file."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import wraps
from typing import Literal, ParamSpec

import pandas as pd

from commonwhy.api.reports import open_database
from commonwhy.api.systems import System, load
from commonwhy.core.errors import UserError
from commonwhy.pipeline.system import System as RunningSystem
from commonwhy.workflows.study.adding import add_to_study
from commonwhy.workflows.study.creating import make_study
from commonwhy.workflows.study.importing import import_file
from commonwhy.workflows.study.inputs import as_table
from commonwhy.workflows.study.options import Option, PathLike, StudyOptions, Table

Parameters = ParamSpec("Parameters")
_FILE_NAME = re.compile(r"(\S*|.*/.*)\.(md|txt)")
_DB = Option("A SQLite file or a PostgreSQL URL. Default: the database that the commands use.")


@dataclass(frozen=True, kw_only=True)
class _Arguments(StudyOptions):
    db: PathLike | None = field(default=None, metadata={"option": _DB})


def _taking(
    gather: Callable[Parameters, _Arguments],
) -> Callable[[Callable[[_Arguments], None]], Callable[Parameters, None]]:
    """Give a function the dataclass's fields as its parameters, and list them in its docstring."""

    def decorate(function: Callable[[_Arguments], None]) -> Callable[Parameters, None]:
        @wraps(function)
        def spread(*args: Parameters.args, **kwargs: Parameters.kwargs) -> None:
            function(gather(*args, **kwargs))

        lines = ["Args:"]
        for one in fields(_Arguments):
            about = f"{one.name}: {one.metadata['option'].help} {one.metadata['option'].in_python}"
            lines += textwrap.wrap(about, 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
        spread.__doc__ = (inspect.getdoc(function) or "").replace("Args:", "\n".join(lines))
        vars(spread)["__signature__"] = inspect.signature(gather)
        return spread

    return decorate


@_taking(_Arguments)
def create_study(arguments: _Arguments) -> None:
    """Freeze statements and outputs into a study, as `commonwhy study create` does.

    Give each table as a DataFrame or as a file's path. Warnings go to the logger `commonwhy`.

    Args:

    Raises:
        UserError: An argument or a row is wrong. Nothing is stored then.
    """
    for what, text in (("guidelines", arguments.guidelines), ("consent", arguments.consent)):
        # Annotators would be shown the file's name.
        if isinstance(text, str) and _FILE_NAME.fullmatch(text):
            raise UserError(f"To read the {what} from a file, give Path({text!r}).")
    with open_database(arguments.db) as database:
        make_study(database, arguments, _opened, lambda _step: None)


def add_statements(
    study: str,
    statements: "Table | None" = None,
    outputs: "Mapping[str, Table] | pd.DataFrame | None" = None,
    *,
    systems: Sequence[System | PathLike] = (),
    references: "Table | None" = None,
    columns: Mapping[str, str] | None = None,
    comve: Literal["train", "dev", "test"] | None = None,
    sample: int | None = None,
    strip: bool = True,
    statements_each: int | None = None,
    db: PathLike | None = None,
) -> str:
    """Grow a study, which keeps its answers and links, as `commonwhy study add` does.

    Args:
        study: The study's name.
        statements: As for `create_study`. Those that the study has are left out.
        outputs: As for `create_study`, for each system whose outputs came from a table.
        systems: Each system that the study ran, unless it is a bundled one.
        references: A table of references by id, if they are not among the statements' columns.
        columns: The files' own names for columns, by ours.
        comve: Take the statements from this split of ComVE.
        sample: How many to draw of the statements that the study lacks. Default: all.
        strip: Take thinking and Markdown out of the outputs. The originals are kept.
        statements_each: A new limit for each annotator, or 0 for none.
        db: A SQLite file or a PostgreSQL URL. Default: the database that the commands use.

    Returns:
        Sentences that say how many were added, and what that means for the annotators.

    Raises:
        UserError: An argument or a row is wrong, or a system has changed. Nothing is stored then.
    """
    options = StudyOptions(
        study,
        statements,
        outputs,
        systems=systems,
        references=references,
        columns=columns or (),
        comve=comve,
        sample=sample,
        strip=strip,
        statements_each=statements_each,
    )
    with open_database(db) as database:
        return add_to_study(database, options, _opened, lambda _step: None)


def _opened(system: System | PathLike) -> RunningSystem:
    return (system if isinstance(system, System) else load(system))._running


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
    table = as_table("answers", answers)
    headings = {str(ours): str(theirs) for ours, theirs in (columns or {}).items()}
    with open_database(db) as database:
        return import_file(database, study, table, overwrite, headings, model_rater)
