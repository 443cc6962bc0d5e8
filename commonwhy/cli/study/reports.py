"""`commonwhy study report`, `export` and `plan`."""

import atexit
import gc
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from commonwhy.cli.options import Database, open_database

if TYPE_CHECKING:
    from commonwhy.annotation.report.cells import Section


def report(
    name: str,
    difference: Annotated[
        float, typer.Option(help="Say how many statements would show a difference of this size.")
    ] = 0.1,
    split: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Add figures by this extra column of the statements."),
    ] = None,
    all_pairs: Annotated[
        bool,
        typer.Option("--all-pairs", help="Compare every two systems, not just those declared."),
    ] = False,
    db: Database = None,
) -> None:
    """Print people's figures, the automatic scores, the tests and each annotator's record."""
    _collect_garbage_seldom()
    from commonwhy.annotation.report.methods_of_design import blindness
    from commonwhy.annotation.report.overview import Overview
    from commonwhy.workflows.study.reporting import study_report

    with open_database(db) as database:
        whole = study_report(database, name, difference, split, all_pairs=all_pairs)
    if warning := blindness(whole):
        print(textwrap.fill(warning, 100), end="\n\n")
    found = Overview(whole)
    sections = found.sections + found.rater_sections
    if whole.with_excluded.answers.empty:
        print(f"{found.name}: nobody has judged yet.", end="\n\n")
        del sections[0]
    for section in sections:
        print(_as_text(section), end="\n\n\n")
    print("Methods", textwrap.fill(found.methods, 100), sep="\n\n")


def export(
    name: str,
    output: Annotated[Path, typer.Option(help="The folder to write into.")],
    private: Annotated[
        bool,
        typer.Option(
            "--private",
            help="For your own record and for paying people: with names or Prolific ids, "
            "comments, who finished, and study.json, an exact copy. Don't publish it.",
        ),
    ] = False,
    db: Database = None,
) -> None:
    """Write the tables, a chart, methods and a datasheet, with a pseudonym for each rater."""
    _collect_garbage_seldom()
    from commonwhy.workflows.study.exporting import export_study

    with open_database(db) as database:
        print(*export_study(database, name, output, private=private), sep="\n")


def plan(
    name: Annotated[
        str | None, typer.Argument(help="A pilot. Without one, the plan rests on assumptions.")
    ] = None,
    difference: Annotated[
        float, typer.Option(help="The difference to show, as a share of yes or of a scale's range.")
    ] = 0.1,
    criterion: Annotated[
        str | None, typer.Option(help="Default: the pilot's first about explanations.")
    ] = None,
    points: Annotated[
        int | None, typer.Option(help="The points of the scale. Default: 2, which is yes or no.")
    ] = None,
    rate: Annotated[
        float | None,
        typer.Option(help="The share of yes, midway between the two systems. Default: 0.5."),
    ] = None,
    sd: Annotated[
        float | None,
        typer.Option(
            help="The standard deviation of a system's answers, in points. "
            "Default: 0.3 of the range."
        ),
    ] = None,
    agreement: Annotated[
        float | None,
        typer.Option(help="The correlation of two raters' answers about an output. Default: 0.5."),
    ] = None,
    correlation: Annotated[
        float | None,
        typer.Option(help="The correlation of two systems' answers at a statement. Default: 0.2."),
    ] = None,
    systems: Annotated[int | None, typer.Option(help="How many are judged. Default: 2.")] = None,
    comparisons: Annotated[
        int | None,
        typer.Option(help="How many Holm's correction counts. Default: the study's, or all pairs."),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(help="One rater's time for an output. Default: the pilot's, or 30."),
    ] = None,
    db: Database = None,
) -> None:
    """Say how many statements, raters and hours would show a difference with 80% power."""
    from commonwhy.annotation.analysis.plans import Assumptions
    from commonwhy.annotation.report.plan import plan_section
    from commonwhy.workflows.study.planning import make_plan

    given = Assumptions(points, rate, sd, agreement, correlation, systems, comparisons, seconds)
    print(_as_text(plan_section(make_plan(db, name, difference, criterion, given))))


def _as_text(section: "Section") -> str:
    from tabulate import tabulate

    table = tabulate([*section.rows, *section.folded], section.header, disable_numparse=True)
    return "\n\n".join(filter(None, [section.title, table, textwrap.fill(section.note, 100)]))


def _collect_garbage_seldom() -> None:
    """Passes over the libraries and the dictionaries took a quarter of a small export's time.

    Not for a command that runs a user's code, whose files may close only in the last pass.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
