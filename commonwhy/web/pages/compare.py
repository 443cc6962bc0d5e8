"""Compare: every system's concepts and explanation for one statement, as in the paper's Table 8."""

from collections.abc import Sequence

import gradio as gr

from commonwhy.core.errors import UserError
from commonwhy.core.statements import check_statement
from commonwhy.pipeline.concept_choice import used_concepts
from commonwhy.pipeline.steps import Options
from commonwhy.pipeline.trace import Trace
from commonwhy.web.frame import html
from commonwhy.web.rendering import render
from commonwhy.web.server.site import Site
from commonwhy.web.side_by_side import Comparison, SideBySide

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
        systems = gr.CheckboxGroup(offered, value=at_first, label="Systems")
    cards = SideBySide(served, offered, "systems")
    cards.attach([statement.submit, button.click], _read, [statement, systems])


def _read(typed: str, names: list[str]) -> Comparison:
    trace = Trace(check_statement(typed or ""))
    if not names:
        raise UserError("Choose at least one system.")
    return Comparison([trace], lambda system: system.plan(Options(verdicts=False)), _show, names)


def _show(name: str, traces: Sequence[Trace]) -> str:
    (trace,) = traces
    found, written = trace.result(name), trace.generation
    saw_concepts = bool(written and written.concepts)
    used = used_concepts(trace.concepts, found.explanation or "") if saw_concepts else []
    return render("compare.html", name=name, found=found, saw_concepts=saw_concepts, used=used)
