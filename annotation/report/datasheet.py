"""The Human Evaluation Datasheet, answered as far as the study recorded."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from commonwhy import __version__
from commonwhy.annotation.analysis.figures import Report
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.report import methods, methods_of_figures
from commonwhy.core.differences import POWER
from commonwhy.core.text import counted, on_one_line

if TYPE_CHECKING:
    from jinja2 import Template

# What is markup anywhere, and what would start a list or a heading.
_MARKUP = re.compile(r"[\\`*_~\[\]<>&|$#]|^[-+=]|^\d+(?=[.)]( |$))")


def datasheet(report: Report, snapshot: Snapshot) -> str:
    answers = snapshot.scored
    wanted = ~answers["excluded"] & (answers["source"] == "form")
    on_the_form = answers.loc[wanted, ["annotator", "item", "seconds", "answered_at"]]
    days = [
        f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d}"
        for moment in on_the_form["answered_at"].agg(["min", "max"]).dropna()
    ]
    judged = methods_of_figures.judged_columns(report)
    return _template().render(
        report=report,
        study=report.study,
        asked=methods.asked_criteria(report),
        columns={
            one.name: [name for name in judged if report.criteria[name] == one]
            for one in report.study.rubric.criteria
        },
        judged_outputs=_judged_outputs(snapshot),
        days=list(dict.fromkeys(days)),
        median_seconds=on_the_form.drop_duplicates(["annotator", "item"])["seconds"].median(),
    )


def _judged_outputs(snapshot: Snapshot) -> dict[str, int]:
    """By system: those with an included person's answer, alone or in a pair."""
    given = snapshot.scored.loc[~snapshot.scored["excluded"], ["output", "other_output"]]
    outputs = snapshot.outputs
    counts = outputs.loc[outputs.index.isin(given.to_numpy().ravel()), "system"].value_counts()
    return {name: int(counts.get(number, 0)) for number, name in snapshot.system_names.items()}


class _Block(str):
    """Markdown that is ready."""


def _as_typed(value: object) -> str:
    """All that the template fills in passes through here, so no text can become markup."""
    if isinstance(value, _Block):
        return value
    text = " ".join(value) if isinstance(value, Iterator) else str(value)
    return _MARKUP.sub(
        lambda found: f"{found[0]}\\" if found[0].isdigit() else f"\\{found[0]}", on_one_line(text)
    )


def _fenced(text: str) -> _Block:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return _Block(f"{fence}text\n{text.strip()}\n{fence}")


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        finalize=_as_typed,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(fenced=_fenced, counted=counted)
    environment.globals.update(
        methods=methods, figures=methods_of_figures, version=__version__, power=f"{POWER:.0%}"
    )
    source = Path(__file__).with_name("datasheet.md.jinja").read_text(encoding="utf-8")
    return environment.from_string(source)
