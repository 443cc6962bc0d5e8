"""Compare: every system's concepts and explanation for one statement, as in the paper's Table 8."""

from collections.abc import Sequence
from functools import partial

import gradio as gr

from commonwhy.core.errors import UserError
from commonwhy.core.statements import check_statement
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.pipeline.steps import Options
from commonwhy.pipeline.trace import Trace
from commonwhy.web.explaining.way import Way
from commonwhy.web.frame import html
from commonwhy.web.rendering import render
from commonwhy.web.server.site import Site
from commonwhy.web.side_by_side import Comparison, SideBySide
from commonwhy.web.system_choices import system_choices

_ABOUT = "Each system explains it, whatever its verdict. The concepts that it used are marked."


def lay_out(site: Site, _blocks: gr.Blocks) -> None:
    served = site.require_systems()
    with gr.Column(elem_classes="card"):
        html(render("panel.html", title="One statement, several systems", text=_ABOUT))
        with gr.Row(elem_classes="inline"):
            example = "She dried her hair with a toaster."
            statement = gr.Textbox(example, label="Statement", scale=5, min_width=260)
            button = gr.Button("Compare", variant="primary")
        offered = [name for name, system in served.systems.items() if system.spec.has("generator")]
        at_first = [name for name in offered if name not in served.on_request]
        choices = system_choices(map(served.get, offered))
        systems = gr.CheckboxGroup(choices, value=at_first, label="Systems", elem_classes="systems")
    cards = SideBySide(served, offered, "systems")
    cards.attach([statement.submit, button.click], partial(_read, served), [statement, systems])


def _read(served: ServedSystems, typed: str, names: list[str]) -> Comparison:
    trace = Trace(check_statement(typed or ""))
    if not names:
        raise UserError("Choose at least one system.")

    def show(name: str, traces: Sequence[Trace]) -> str:
        way = Way(served.get(name).spec, traces[0])
        return render("compare.html", name=name, way=way, shown=way.candidates[0])

    return Comparison([trace], lambda system: system.plan(Options(verdicts=False)), show, names)
