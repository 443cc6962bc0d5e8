"""Validate: subtasks A and B, with the systems side by side."""

from collections.abc import Sequence

import gradio as gr

from commonwhy.core.errors import UserError
from commonwhy.core.statements import MAX_REASONS, check_reasons, check_statement
from commonwhy.core.words import repeats
from commonwhy.pipeline.cards import SavedStage, Stage
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.pipeline.steps import SCORE_REASONS, VALIDATE
from commonwhy.pipeline.system import choice_of_reason, choice_of_two
from commonwhy.pipeline.trace import Trace
from commonwhy.web.frame import html
from commonwhy.web.rendering import render
from commonwhy.web.server.site import Site
from commonwhy.web.side_by_side import Comparison, SideBySide

_PAIR = "The percentages are each statement's probability of being against common sense."
_REASONS = "The probabilities of the reasons sum to 100%, even if none of them is right."
_EXAMPLE_REASONS = (
    "Elephants are usually grey, and fridges white.\n"
    "An elephant is far bigger than a fridge.\n"
    "An elephant cannot eat a fridge."
)


def lay_out(site: Site, _blocks: gr.Blocks) -> None:
    served = site.require_systems()
    _two_statements(served)
    _reasons(served)


def _two_statements(served: ServedSystems) -> None:
    with gr.Column(elem_classes="card"):
        html(render("panel.html", title="Which statement is against common sense?", text=_PAIR))
        with gr.Row(elem_classes="inline"):
            first = gr.Textbox(
                "He put a turkey into the fridge.", label="First statement", scale=3, min_width=260
            )
            second = gr.Textbox(
                "He put an elephant into the fridge.",
                label="Second statement",
                scale=3,
                min_width=260,
            )
            button = gr.Button("Validate", variant="primary")
    cards = SideBySide(served, _offered(served, "validator"), "pair")
    cards.attach([first.submit, second.submit, button.click], _read_pair, [first, second])


def _read_pair(first: str, second: str) -> Comparison:
    pair = (
        check_statement(first or "", "The first statement"),
        check_statement(second or "", "The second statement"),
    )
    if repeats(*pair):
        raise UserError("The two statements are the same.")
    return Comparison(list(map(Trace, pair)), lambda _: [VALIDATE], _show_pair)


def _show_pair(name: str, traces: Sequence[Trace]) -> str:
    return render("validate/pair.html", name=name, traces=traces, choice=choice_of_two(traces))


def _reasons(served: ServedSystems) -> None:
    with gr.Column(elem_classes="card"):
        html(render("panel.html", title="Which reason shows why?", text=_REASONS))
        with gr.Row(elem_classes="inline"):
            statement = gr.Textbox(
                "He put an elephant into the fridge.", label="Statement", scale=3, min_width=260
            )
            reasons = gr.Textbox(
                _EXAMPLE_REASONS,
                label=f"Reasons (2 to {MAX_REASONS}, one a line)",
                lines=3,
                scale=3,
                min_width=260,
            )
            button = gr.Button("Rank the reasons", variant="primary")
    cards = SideBySide(served, _offered(served, "scorer"), "reasons")
    asked = [statement.submit, reasons.submit, button.click]
    cards.attach(asked, _read_reasons, [statement, reasons])


def _read_reasons(typed: str, lines: str) -> Comparison:
    statement = check_statement(typed or "")
    reasons = check_reasons([line for line in (lines or "").splitlines() if line.strip()])
    trace = Trace(statement, reasons=tuple(reasons))
    return Comparison([trace], lambda _: [SCORE_REASONS], _show_reasons)


def _show_reasons(name: str, traces: Sequence[Trace]) -> str:
    (trace,) = traces
    choice = choice_of_reason(trace)
    ranked = sorted(zip(choice.probabilities, trace.reasons, strict=True), key=lambda one: -one[0])
    return render("validate/reasons.html", name=name, ranked=ranked, trace=trace, choice=choice)


def _offered(served: ServedSystems, stage: Stage) -> list[str]:
    """Systems that share the stage would give one answer, so the first stands for all."""
    firsts: dict[str, SavedStage] = {}
    for name, system in served.systems.items():
        # Unless it was asked for, best must not download its chat model here. light stands in.
        unasked = name == "best" and name in served.on_request
        saved = system.spec.stages.get(stage)
        if saved and not unasked and saved not in firsts.values():
            firsts[name] = saved
    return list(firsts)
