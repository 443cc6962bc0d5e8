"""`commonwhy study create`."""

from dataclasses import MISSING, Field, fields
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from commonwhy.cli.options import Data, Database, Device, Graph, open_database
from commonwhy.cli.study.manage import describe
from commonwhy.cli.systems import Announcer, open_system
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.options import Option, StudyOptions


def create(
    *,
    db: Database = None,
    data: Data = None,
    graph: Graph = None,
    device: Device = "auto",
    **given: Any,
) -> None:
    """Freeze statements and outputs into a study. With no system or outputs, runs `best`."""
    from commonwhy.annotation.store.studies import get_study
    from commonwhy.workflows.study.creating import make_study

    given["outputs"] = [labelled_file(text) for text in given["outputs"] or ()]
    with open_database(db) as database:
        given["systems"] = given["systems"] or []
        if not (given["systems"] or given["outputs"] or given["preset"]):
            is_round = given["like"] and get_study(database, given["like"]).is_blind
            given["systems"] = [] if is_round else ["best"]
        study = make_study(
            database,
            StudyOptions(**given),
            lambda name: open_system(name, device, graph),
            Announcer(),
            data,
        )
        print(describe(database, study.name))


def labelled_file(text: str) -> tuple[str, Path]:
    label, _, path = text.partition("=")
    if not label.strip() or not path:
        raise UserError(f"--outputs takes LABEL=FILE, not {text!r}.")
    return label.strip(), Path(path)


def _parameter(field: Field[Any]) -> Parameter:
    option: Option = field.metadata["option"]
    kind: Any = option.typed | None if option.typed else field.type
    if field.default is MISSING:
        argument = Annotated[kind, typer.Argument(help=option.help)]
        return Parameter(field.name, Parameter.KEYWORD_ONLY, annotation=argument)
    flags = [option.flag] if option.flag else []
    about = f"{option.help} Repeatable." if option.typed == list[str] else option.help
    return Parameter(
        field.name,
        Parameter.KEYWORD_ONLY,
        default=None if option.typed else field.default,
        annotation=Annotated[kind, typer.Option(*flags, help=about, metavar=option.metavar)],
    )


# Typer reads a command's signature, so the study's options take the place of `**given` in it.
*_own, _ = signature(create).parameters.values()
vars(create)["__signature__"] = Signature([*map(_parameter, fields(StudyOptions)), *_own])
