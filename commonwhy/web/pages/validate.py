"""Validate: subtasks A and B, with the systems side by side."""

from collections.abc import Iterator

import gradio as gr

from commonwhy.core.errors import UserError
from commonwhy.core.statements import MAX_REASONS, check_reasons, check_statement
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.pipeline.system import System, choice_of_two
from commonwhy.pipeline.verdicts import doubt_about_pair
from commonwhy.web.frame import RUNS_MODELS, html
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.web.side_by_side import SideBySide
from commonwhy.web.waiting import Updates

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
    def compare(first: str, second: str, request: gr.Request) -> Iterator[Updates]:
        require(request, "researcher", "guest")
        try:
            pair = (
                check_statement(first or "", "The first statement"),
                check_statement(second or "", "The second statement"),
            )
            if pair[0] == pair[1]:
                raise UserError("The two statements are the same.")
        except UserError as error:
            yield cards.cleared(notice(error))
            return

        def work(system: System) -> str:
            # This page never loads a generator, which takes gigabytes.
            traces = system.verdicts(pair, second_opinion=system.stages.is_ready("generator"))
            choice, verdicts = choice_of_two(traces), [one.verdict for one in traces if one.verdict]
            return render(
                "validate/pair.html",
                name=system.spec.name,
                traces=traces,
                choice=choice,
                verdicts=verdicts,
                doubt=doubt_about_pair(choice.probabilities, verdicts),
            )

        yield from cards.answer(lambda _: ["validator"], work)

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
    cards = SideBySide(served, "validator", "pair")
    asked = [first.submit, second.submit, button.click]
    gr.on(asked, compare, [first, second], cards.outputs, **RUNS_MODELS)


def _reasons(served: ServedSystems) -> None:
    def rank(typed: str, lines: str, request: gr.Request) -> Iterator[Updates]:
        require(request, "researcher", "guest")
        try:
            statement = check_statement(typed or "")
            reasons = check_reasons([line for line in (lines or "").splitlines() if line.strip()])
        except UserError as error:
            yield cards.cleared(notice(error))
            return

        def work(system: System) -> str:
            (found,) = system.rankings([(statement, reasons)], system.stages.is_ready("generator"))
            ranked = sorted(
                zip(found.choice.probabilities, reasons, strict=True), key=lambda one: -one[0]
            )
            name, typed_texts = system.spec.name, [statement, *reasons]
            return render(
                "validate/reasons.html",
                name=name,
                ranked=ranked,
                texts=typed_texts,
                second_opinion=found.second_opinion,
            )

        yield from cards.answer(lambda _: ["scorer"], work)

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
    cards = SideBySide(served, "scorer", "reasons")
    asked = [statement.submit, reasons.submit, button.click]
    gr.on(asked, rank, [statement, reasons], cards.outputs, **RUNS_MODELS)
