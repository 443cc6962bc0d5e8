"""`commonwhy explain` and `commonwhy validate`."""

import json
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from commonwhy.cli.options import Device, Json, SystemName
from commonwhy.cli.systems import open_system
from commonwhy.core.errors import UserError
from commonwhy.core.text import counted
from commonwhy.pipeline.concept_choice import DEFAULT_K, check_k
from commonwhy.pipeline.results import Explanation
from commonwhy.pipeline.templates import check_template

if TYPE_CHECKING:
    from commonwhy.batch import Job
    from commonwhy.files.tables import Table


class OutputFormat(StrEnum):
    CSV = "csv"
    COMVE = "comve"


Format = Annotated[
    OutputFormat, typer.Option("--format", help="comve writes the task's submission file.")
]


def explain(
    text: Annotated[str | None, typer.Argument(help="The statement.")] = None,
    system: SystemName = "best",
    k: Annotated[int, typer.Option("-k", help="How many concepts.")] = DEFAULT_K,
    template: Annotated[int | None, typer.Option(help="The prompt's template, 0 to 4.")] = None,
    concepts: Annotated[
        str | None, typer.Option(help="Your own concepts, separated by commas.")
    ] = None,
    as_json: Json = False,
    input_path: Annotated[
        Path | None, typer.Option("--input", help="A file of statements.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="Where the file's results go.")] = None,
    output_format: Format = OutputFormat.CSV,
    device: Device = "auto",
) -> None:
    """Say whether a statement is against common sense, and why."""
    check_k(k)
    if template is not None:
        check_template(template)
    if text is not None and not (input_path or output):
        given = None if concepts is None else concepts.split(",")
        (found,) = open_system(system, device).explain([text], k, template, given)
        print(json.dumps(found.as_dict(), indent=2) if as_json else _describe(found))
    elif text is None and input_path and output:
        from commonwhy.batch import explaining
        from commonwhy.files.statements import STATEMENTS
        from commonwhy.files.tables import read_table

        if concepts is not None or as_json:
            raise UserError("--concepts and --json are for one statement, not for --input.")
        opened, submission = open_system(system, device), output_format is OutputFormat.COMVE
        if submission:
            opened.require("generator")
        job = explaining(opened, k, template, verdicts=not submission)
        _write(read_table(input_path, STATEMENTS), job, input_path, output, output_format)
    else:
        raise UserError("Give either a statement, or both --input and --output.")


def validate(
    input_path: Annotated[
        Path, typer.Option("--input", help="Pairs (sent0, sent1) or single statements.")
    ],
    output: Annotated[Path, typer.Option(help="Where the results go.")],
    system: SystemName = "best",
    output_format: Format = OutputFormat.CSV,
    device: Device = "auto",
) -> None:
    """Find the statement against common sense in each pair, or rate single statements."""
    from commonwhy.batch import validating
    from commonwhy.files.statements import STATEMENTS_OR_PAIRS
    from commonwhy.files.tables import read_table

    table = read_table(input_path, STATEMENTS_OR_PAIRS)
    pairs = table.has("sent0") and table.has("sent1")
    if output_format is OutputFormat.COMVE and not pairs:
        raise UserError("--format comve needs pairs, in the columns sent0 and sent1.")
    _write(table, validating(open_system(system, device), pairs), input_path, output, output_format)


def _describe(found: Explanation) -> str:
    lines = {"Statement": found.statement}
    if (probability := found.nonsense_probability) is not None:
        verdict = "against common sense" if probability >= 0.5 else "seems to make sense"
        lines["Verdict"] = f"{verdict} (probability of nonsense {probability:.3f})"
    if found.prompt:
        lines["Prompt"] = found.prompt
    if found.concepts:
        lines["Concepts"] = ", ".join(
            concept.text + ("" if concept.probability is None else f" ({concept.probability:.3f})")
            for concept in found.concepts
        )
    if found.explanation is not None:
        lines["Explanation"] = found.explanation
    return "\n".join(f"{label + ':':<13}{value}" for label, value in lines.items())


def _write(
    table: "Table", job: "Job", input_path: Path, output: Path, output_format: OutputFormat
) -> None:
    from tqdm import tqdm

    from commonwhy.batch import output_header, run_rows
    from commonwhy.files.writing import write_csv, write_submission

    if output.exists() and output.samefile(input_path):
        raise UserError("--output is the input file. Choose another name.")
    if output.suffix.lower() in (".xlsx", ".jsonl", ".json"):
        raise UserError(f"The results are CSV. Name the output {output.stem}.csv.")
    ids = table.ids()
    failures: list[str] = []

    def rows() -> Iterator[Sequence[object]]:
        finished = tqdm(run_rows(table, job), total=len(ids), unit="row", smoothing=0, delay=1)
        for (results, error), item, row in zip(finished, ids, table.rows, strict=True):
            if error:
                failures.append(f"{table.place(row)}: {error}")
            if output_format is OutputFormat.COMVE:
                yield item, results[-1]
            else:
                yield *([] if table.has("id") else [item]), *row.cells, *results, error

    if output_format is OutputFormat.COMVE:
        write_submission(output, rows())
    else:
        write_csv(output, output_header(table, job), rows())
    summary = f"Wrote {counted(len(ids), 'row')} to {output}, {len(failures)} with an error."
    print(*failures, summary, sep="\n", file=sys.stderr)
