"""The options of a new study, listed once.

`commonwhy study create` and `commonwhy.create_study` get their parameters and their help from
this list, and the New study page the types and defaults of its fields. To add an option, give it
a line here, use it in `creating.py`, and give it a place in `web/panels/new_study.py`.
"""

# ruff: noqa: RUF009  (`option` returns a dataclass field.)

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

# Every command imports this file, so it loads nothing heavy.
if TYPE_CHECKING:
    import pandas as pd

    from commonwhy.annotation.rubrics.rubric import Rubric
    from commonwhy.files.rows import Rows

PathLike = str | os.PathLike[str]
Table: TypeAlias = "pd.DataFrame | Rows | PathLike"


@dataclass(frozen=True)
class Option:
    help: str
    in_python: str = ""  # What only a caller in Python needs to know.
    # The type that the command line takes, if Python takes others too.
    typed: Any = None
    flag: str = ""  # If it is not the option's name.
    metavar: str | None = None


def option(description: str, default: object = None, **details: Any) -> Any:
    return field(default=default, metadata={"option": Option(description, **details)})


@dataclass(frozen=True)
class StudyOptions:
    """As the researcher gave them. None stands for the default, or the earlier round's setting."""

    name: str = field(metadata={"option": Option("The study's name, which no other may have.")})
    statements: "Table | None" = option(
        "A table with the column statement, and optionally id, the references and columns of "
        "your own.",
        typed=Path,
    )
    outputs: "Mapping[str, Table] | Sequence[tuple[str, Table]] | pd.DataFrame | None" = option(
        "Finished outputs: for each system, a table with the columns id and explanation.",
        in_python="Give a dict of them by the systems' names, or one DataFrame with the names in "
        "the column system.",
        typed=list[str],
        metavar="LABEL=FILE",
    )
    _: KW_ONLY
    systems: Sequence[Any] = option(
        "The systems to run on the statements.",
        default=(),
        in_python="Each is from `load`, or as `load` takes it.",
        typed=list[str],
        flag="--system",
        metavar="NAME",
    )
    concepts_from: Sequence[str] | str = option(
        "Run each system once for each source of concepts: none, random, predicted, gold, or a "
        "column of the statements. Nothing else differs.",
        default=(),
        typed=list[str],
        metavar="SOURCE,...",
    )
    compare: Sequence[str | tuple[str, str]] | str = option(
        "Declare a contrast between two systems, such as best+gold:best+none. Default: each "
        "condition against none, or else every pair.",
        default=(),
        in_python="Give a list of such texts, or of pairs of names.",
        typed=list[str],
        metavar="X:Y",
    )
    references: "Table | None" = option(
        "A table of references by id, if they are not among the statements' columns.", typed=Path
    )
    columns: Mapping[str, str] | Sequence[str] = option(
        "What a file calls a column, such as id=doc_id or explanation=output.text.",
        default=(),
        in_python="Give a dict of the files' names by ours.",
        typed=list[str],
        flag="--column",
        metavar="OURS=THEIRS",
    )
    comve: Literal["train", "dev", "test"] | None = option(
        "Take the statements from this split of ComVE."
    )
    preset: Literal["paper"] | None = option(
        "paper: 50 test statements and Fang and Zhang's three systems."
    )
    like: str | None = option(
        "Start this study's next round, with its statements, outputs, answers and settings. The "
        "live study gives only its statements.",
        metavar="STUDY",
    )
    afresh: bool = option(
        "In a next round, leave the earlier answers behind, so that the same people judge all "
        "systems.",
        default=False,
    )
    strip: bool = option(
        "Take thinking and Markdown out of the outputs. The originals are kept.", default=True
    )
    rubric: "PathLike | Sequence[Mapping[str, Any]] | Rubric | None" = option(
        "The questions to ask: paper, comve, or a rubric's file. Default: paper.",
        in_python="Or a list with a dict for each criterion, which has the keys of such a file.",
        typed=str,
        metavar="paper|comve|FILE",
    )
    concepts: bool = option("Ask the rubric's questions about each concept.", default=True)
    sample: int | None = option("How many of the statements to draw at random. Default: all.")
    raters: int | None = option("How many people judge each output. Default: 1.")
    seed: int | None = option("For the sample and for each annotator's order. Default: 0.")
    hints: bool | None = option("Show word matches beside each concept. Default: off.")
    guidelines: PathLike | None = option(
        "Your own guidelines, in Markdown. Default: those of the rubric.",
        in_python="Give the text, or a `Path` to it.",
        typed=Path,
    )
    checks: "Table | None" = option("A table of attention checks.", typed=Path)
    consent: PathLike | None = option(
        "A text, in Markdown, that annotators agree to first.",
        in_python="Give the text, or a `Path` to it.",
        typed=Path,
    )
    practice: "Table | None" = option(
        "A table of practice items, with their right answers and feedback.", typed=Path
    )
    pass_mark: float | None = option("The share of the practice items to get right. Default: 0.8.")
    statements_each: int | None = option(
        "The most statements that one annotator gets. Default: no limit."
    )
    reservation_minutes: float | None = option(
        "How long an idle annotator holds their items. Default: 30."
    )
