"""`commonwhy explain`, `validate` and `choose`."""

import json
import sys
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from commonwhy.cli.options import Columns, Device, Graph, Json, SystemName, TemplateOption
from commonwhy.cli.systems import open_system
from commonwhy.core.errors import UserError
from commonwhy.core.language import NOT_ENGLISH, looks_foreign
from commonwhy.pipeline.concept_choice import DEFAULT_K, check_k, split_typed_concepts
from commonwhy.pipeline.display import about_the_explanation
from commonwhy.pipeline.results import Explanation
from commonwhy.pipeline.templates import check_template
from commonwhy.pipeline.verdicts import WORDING

if TYPE_CHECKING:
    from commonwhy.pipeline.system import System
    from commonwhy.workflows.batch.jobs import Job


class OutputFormat(StrEnum):
    CSV = "csv"
    COMVE = "comve"


class Select(StrEnum):
    SCORER = "scorer"
    FIRST = "first"


Format = Annotated[
    OutputFormat, typer.Option("--format", help="comve writes the task's submission file.")
]
Output = Annotated[Path, typer.Option(help="Where the results go.")]


def explain(
    text: Annotated[str | None, typer.Argument(help="The statement.")] = None,
    system: SystemName = "best",
    k: Annotated[int, typer.Option("-k", help="How many concepts.")] = DEFAULT_K,
    template: TemplateOption = None,
    concepts: Annotated[
        str | None, typer.Option(help="Your own concepts, separated by commas.")
    ] = None,
    concepts_from: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="For --input: none, random, predicted, gold, or a column. Nothing else differs.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For random concepts.")] = 0,
    select: Annotated[
        Select, typer.Option(help="first skips the picking among candidates, and is faster.")
    ] = Select.SCORER,
    as_json: Json = False,
    input_path: Annotated[
        Path | None, typer.Option("--input", help="A file of statements.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="Where the file's results go.")] = None,
    output_format: Format = OutputFormat.CSV,
    column: Columns = None,
    graph: Graph = None,
    device: Device = "auto",
) -> None:
    """Say whether a statement is against common sense, and why."""
    check_k(k)
    if template is not None:
        check_template(template)
    if text is not None and not (input_path or output or column):
        from commonwhy.pipeline.steps import Options

        if concepts_from is not None:
            raise UserError("--concepts-from is for --input. For one statement, give --concepts.")
        given = None if concepts is None else split_typed_concepts(concepts)
        opened = open_system(system, device, graph)
        (found,) = opened.explain([text], Options(k, template, given, select=select.value))
        print(json.dumps(found.as_dict(), indent=2) if as_json else _describe(found))
    elif text is None and input_path and output:
        from commonwhy.files.column_names import renamed
        from commonwhy.workflows.batch.jobs import explaining

        if concepts is not None or as_json:
            raise UserError(
                "--concepts and --json are for one statement, not for --input. A file's concepts "
                "come by --concepts-from."
            )
        submission = output_format is OutputFormat.COMVE
        job = partial(
            explaining,
            renamed(input_path, column),
            k=k,
            template=template,
            select=select.value,
            submission=submission,
            concepts_from=concepts_from,
            seed=seed,
        )
        _run_file(job, system, device, input_path, output, submission, graph)
    else:
        raise UserError("Give either a statement, or both --input and --output, with any --column.")


def validate(
    input_path: Annotated[
        Path, typer.Option("--input", help="Pairs (sent0, sent1) or single statements.")
    ],
    output: Output,
    system: SystemName = "best",
    output_format: Format = OutputFormat.CSV,
    column: Columns = None,
    device: Device = "auto",
) -> None:
    """Find the statement against common sense in each pair, or rate single statements."""
    from commonwhy.files.column_names import renamed
    from commonwhy.workflows.batch.jobs import validating

    submission = output_format is OutputFormat.COMVE
    job = partial(validating, renamed(input_path, column), submission=submission)
    _run_file(job, system, device, input_path, output, submission)


def choose(
    input_path: Annotated[
        Path, typer.Option("--input", help="statement, then reason1 up to reason5 or OptionA to E.")
    ],
    output: Output,
    system: SystemName = "best",
    output_format: Format = OutputFormat.CSV,
    column: Columns = None,
    device: Device = "auto",
) -> None:
    """Choose the reason why each statement is against common sense."""
    from commonwhy.files.column_names import renamed
    from commonwhy.workflows.batch.jobs import choosing

    submission = output_format is OutputFormat.COMVE
    job = partial(choosing, renamed(input_path, column), submission=submission)
    _run_file(job, system, device, input_path, output, submission)


def _describe(found: Explanation) -> str:
    lines = {"Statement": found.statement}
    if said := found.nonsense_verdict:
        probability = found.nonsense_probability
        figure = "" if probability is None else f" (probability of nonsense {probability:.3f})"
        lines["Verdict"] = WORDING[said] + figure
    elif looks_foreign(found.statement):
        lines["Warning"] = NOT_ENGLISH
    if found.prompt:
        lines["Prompt"] = found.prompt
    if found.concepts:
        lines["Concepts"] = ", ".join(
            concept.text + ("" if concept.probability is None else f" ({concept.probability:.3f})")
            for concept in found.concepts
        )
    if found.explanation is not None:
        lines["Explanation"] = found.explanation
    lines |= about_the_explanation(found)
    return "\n".join(f"{label + ':':<13}{value}" for label, value in lines.items())


def _run_file(
    make_job: Callable[["System"], "Job"],
    system: str,
    device: str,
    input_path: Path,
    output: Path,
    submission: bool,
    graph: Path | None = None,
) -> None:
    from tqdm import tqdm

    from commonwhy.pipeline.runtime.processes import join_process_group
    from commonwhy.workflows.batch.running import run_job

    processes = join_process_group(device)
    job = make_job(open_system(system, processes.device, graph))
    if output.exists() and output.samefile(input_path):
        raise UserError("--output is the input file. Choose another name.")
    if output.suffix.lower() in (".xlsx", ".jsonl", ".json"):
        raise UserError(f"The results are CSV. Name the output {output.stem}.csv.")
    rows = len(job.table.rows)
    with tqdm(total=rows, unit="row", delay=1, miniters=1, disable=bool(processes.rank)) as bar:
        outcome = run_job(
            job, output, submission, lambda done, _: bar.update(done - bar.n), processes
        )
    if outcome:
        print(*outcome.failures, f"Wrote {output}: {outcome}.", sep="\n", file=sys.stderr)
