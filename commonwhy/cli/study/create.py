"""`commonwhy study create`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from commonwhy.cli.options import Data, Database, Device, Graph, open_database
from commonwhy.cli.study.manage import describe
from commonwhy.cli.systems import Announcer, open_system
from commonwhy.core.errors import UserError
from commonwhy.core.folders import comve_folder


class ComveSplit(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


class Preset(StrEnum):
    PAPER = "paper"


def create(
    name: str,
    statements: Annotated[Path | None, typer.Option(help="A file of statements.")] = None,
    references: Annotated[Path | None, typer.Option(help="Their references, by id.")] = None,
    comve: Annotated[ComveSplit | None, typer.Option(help="Take a split of ComVE.")] = None,
    like: Annotated[str | None, typer.Option(help="Start this study's next round.")] = None,
    preset: Annotated[
        Preset | None, typer.Option(help="paper: 50 test statements and Fang and Zhang's systems.")
    ] = None,
    system: Annotated[list[str] | None, typer.Option(help="A system to run. Repeatable.")] = None,
    outputs: Annotated[
        list[str] | None, typer.Option(metavar="LABEL=FILE", help="Finished outputs. Repeatable.")
    ] = None,
    strip: Annotated[
        bool, typer.Option("--strip", help="Take <think> text and Markdown out of the outputs.")
    ] = False,
    rubric: Annotated[
        str | None,
        typer.Option(metavar="paper|comve|FILE", help="The questions to ask. Default: paper."),
    ] = None,
    no_concepts: Annotated[
        bool, typer.Option("--no-concepts", help="Leave out the questions about each concept.")
    ] = False,
    sample: Annotated[int | None, typer.Option(help="How many statements to draw.")] = None,
    raters: Annotated[int | None, typer.Option(help="Raters for each output. Default: 1.")] = None,
    seed: Annotated[int | None, typer.Option(help="For the sample and orders. Default: 0.")] = None,
    hints: Annotated[
        bool | None, typer.Option(help="Show word matches beside each concept. Default: off.")
    ] = None,
    guidelines: Annotated[Path | None, typer.Option(help="Your own, in Markdown.")] = None,
    checks: Annotated[Path | None, typer.Option(help="A file of attention checks.")] = None,
    consent: Annotated[
        Path | None, typer.Option(help="A text, in Markdown, that annotators agree to first.")
    ] = None,
    practice: Annotated[
        Path | None, typer.Option(help="A file of practice items, with their right answers.")
    ] = None,
    pass_mark: Annotated[
        float | None, typer.Option(help="The share of practice items to get right. Default: 0.8.")
    ] = None,
    statements_each: Annotated[
        int | None, typer.Option(help="The most statements that one annotator gets.")
    ] = None,
    reservation_minutes: Annotated[
        float | None, typer.Option(help="How long an idle annotator holds items. Default: 30.")
    ] = None,
    db: Database = None,
    data: Data = None,
    graph: Graph = None,
    device: Device = "auto",
) -> None:
    """Freeze statements and outputs into a study. With no system or outputs, runs `best`."""
    from commonwhy.files.reading import read_text
    from commonwhy.files.rubrics import read_rubric
    from commonwhy.workflows.study.creating import (
        Source,
        StudyRequest,
        comve_source,
        file_source,
        make_study,
        paper_request,
    )

    source: Source | str
    if preset and not (statements or references or comve or like):
        source = comve_source(comve_folder(data), "test")
    elif preset:
        raise UserError("--preset brings its own statements.")
    elif statements and not (comve or like):
        source = file_source(statements, references)
    elif comve and not (statements or references or like):
        source = comve_source(comve_folder(data), comve.value)
    elif like and not (statements or references or comve):
        source = like
    else:
        raise UserError(
            "Give one of --statements (with any --references), --comve, --preset and --like."
        )
    names = system or ([] if outputs or like or preset else ["best"])
    study_request = StudyRequest(
        name,
        source,
        [open_system(chosen, device, graph) for chosen in names],
        [_labelled_file(text) for text in outputs or ()],
        sample,
        checks,
        {
            "raters": raters,
            "seed": seed,
            "hints": hints,
            "guidelines": read_text(guidelines) if guidelines else None,
            "statements_each": statements_each,
            "reservation_minutes": reservation_minutes,
            "rubric": None if rubric is None else read_rubric(rubric),
            "consent": read_text(consent) if consent else None,
            "pass_mark": pass_mark,
        },
        practice_file=practice,
        concepts=not no_concepts,
        strip=strip,
    )
    if preset:
        study_request = paper_request(study_request, lambda chosen: open_system(chosen, device))
    with open_database(db) as database:
        study = make_study(database, study_request, Announcer())
        print(describe(database, study.name))


def _labelled_file(text: str) -> tuple[str, Path]:
    label, _, path = text.partition("=")
    if not label.strip() or not path:
        raise UserError(f"--outputs takes LABEL=FILE, not {text!r}.")
    return label.strip(), Path(path).expanduser()
