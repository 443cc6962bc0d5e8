"""The Human Evaluation Datasheet, answered as far as the study recorded."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from commonwhy import __version__
from commonwhy.annotation.analysis.frames import records
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report import methods, methods_of_design, methods_of_figures
from commonwhy.core.differences import POWER
from commonwhy.core.text import counted, on_one_line

if TYPE_CHECKING:
    from jinja2 import Template

# What is markup anywhere, and what would start a list or a heading.
_MARKUP = re.compile(r"[\\`*_~\[\]<>&|$#]|^[-+=]|^\d+(?=[.)]( |$))")


def datasheet(report: Report) -> str:
    times = report.counts.times_on_the_form
    judged, gaps = methods_of_figures.judged_columns(report), report.analysis.differences
    return _template().render(
        report=report,
        study=report.study,
        counts=report.counts,
        systems=records(report.snapshot.systems),
        has_models=len(report.snapshot.model_raters),
        asked=methods.asked_criteria(report),
        columns={
            one.name: [name for name in judged if report.criteria[name] == one]
            for one in report.study.rubric.criteria
        },
        needed=gaps.groupby("criterion", sort=False)["statements_needed"].agg(list).to_dict(),
        days=sorted({f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d}" for time in times}),
    )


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
        methods=methods,
        design=methods_of_design,
        figures=methods_of_figures,
        version=__version__,
        power=f"{POWER:.0%}",
    )
    source = Path(__file__).with_name("datasheet.md.jinja").read_text(encoding="utf-8")
    return environment.from_string(source)
