"""Compare: every system's concepts and explanation for one statement, as in the paper's Table 8."""

from collections.abc import Iterator

import gradio as gr

from commonwhy.core.errors import UserError
from commonwhy.core.statements import check_statement
from commonwhy.core.words import find_concept
from commonwhy.pipeline.steps import Options
from commonwhy.pipeline.system import System
from commonwhy.web.frame import RUNS_MODELS, html
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.web.side_by_side import SideBySide
from commonwhy.web.waiting import Updates

_ABOUT = "Each system explains it, whatever its verdict. The concepts that it used are marked."


def lay_out(site: Site, _blocks: gr.Blocks) -> None:
    served = site.require_systems()

    def compare(typed: str, names: list[str], request: gr.Request) -> Iterator[Updates]:
        require(request, "researcher", "guest")
        try:
            statement = check_statement(typed or "")
            if not names:
                raise UserError("Choose at least one system.")
        except UserError as error:
            yield cards.cleared(notice(error))
            return

        def work(system: System) -> str:
            (trace,) = system.run([statement], Options(verdicts=False))
            found, written = trace.result(system.spec.name), trace.generation
            saw_concepts = bool(written and written.explanation not in written.without_concepts)
            used = [text for text in trace.concepts if find_concept(text, found.explanation or "")]
            return render(
                "compare.html",
                name=system.spec.name,
                found=found,
                saw_concepts=saw_concepts,
                used=used if saw_concepts else [],
            )

        yield from cards.answer(lambda system: system.spec.writing_stages, work, names)

    with gr.Column(elem_classes="card"):
        html(render("panel.html", title="One statement, several systems", text=_ABOUT))
        with gr.Row(elem_classes="inline"):
            example = "She dried her hair with a toaster."
            statement = gr.Textbox(example, label="Statement", scale=5, min_width=260)
            button = gr.Button("Compare", variant="primary")
        offered = [name for name, system in served.systems.items() if system.spec.has("generator")]
        at_first = [name for name in offered if name not in served.on_request]
        systems = gr.CheckboxGroup(offered, value=at_first, label="Systems")
    cards = SideBySide(served, "generator", "systems")
    gr.on(
        [statement.submit, button.click],
        compare,
        [statement, systems],
        cards.outputs,
        **RUNS_MODELS,
    )
