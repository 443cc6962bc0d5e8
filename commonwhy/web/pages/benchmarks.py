"""Benchmarks: the papers' tables beside our bundled results."""

import tempfile
from base64 import b64encode
from pathlib import Path
from typing import Any

import gradio as gr

from commonwhy.annotation.report.cells import Section
from commonwhy.core.errors import UserError
from commonwhy.training.experiments.catalog import find_tables
from commonwhy.training.experiments.records import Results
from commonwhy.training.experiments.tables import Filled, fill
from commonwhy.web.charts import benchmark_chart
from commonwhy.web.frame import PRIVATE, html
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require


def lay_out(site: Site, blocks: gr.Blocks) -> None:
    def show(name: str, request: gr.Request) -> tuple[str, Any]:
        require(request, "researcher", "guest")
        try:
            filled = fill(find_tables([name])[0], Results())
        except UserError as error:
            return notice(error), gr.update(visible=False)
        return _render_table(filled), gr.update(value=benchmark_chart(filled), visible=True)

    choices = [(table.title, table.name) for table in find_tables(["all"])]
    table = gr.Dropdown(choices, label="Table or figure", filterable=False)
    shown = [
        html(elem_id="benchmark"),
        gr.Plot(show_label=False, visible=False, elem_id="benchmark-chart"),
    ]
    gr.on([blocks.load, table.change], show, table, shown, **PRIVATE)


def _render_table(filled: Filled) -> str:
    header, rows = filled.grid(interval_on_own_line=True)
    again = f"To measure it again, run: commonwhy reproduce {filled.table.name}"
    # The link holds the file, which is small and public, so it needs no route of its own.
    with tempfile.TemporaryDirectory() as folder:
        path = filled.write_csv(Path(folder))
        content = b64encode(path.read_bytes()).decode()
    section = Section(filled.table.title, header, rows, f"{filled.caption} {again}")
    return render(
        "benchmark.html",
        sections=[section],
        notes=filled.notes,
        file_name=path.name,
        content=content,
    )
