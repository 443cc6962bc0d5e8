"""Rule on the questions where raters differ, one at a time and blind to the system."""

from functools import partial
from typing import Any

import gradio as gr

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.studies.rulings import Move, browse_disputes, set_ruling
from commonwhy.web.frame import PRIVATE, html, message_area
from commonwhy.web.panels.chosen import ChosenStudy
from commonwhy.web.panels.folding import FoldingPanel, Updates
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.visitors import require

# After a ruling, the keyboard is ready for the next.
_TO_THE_ANSWERS = "() => document.querySelector('#rulings input[type=radio]')?.focus()"


class RulingsPanel(FoldingPanel):
    def __init__(self, database: Database, chosen: ChosenStudy) -> None:
        super().__init__(database, chosen, "Disagreements and rulings", "rulings")
        this: list[Any] = [*chosen.inputs, self._key]
        gr.on(
            [self._rule.click, self._note.submit],
            self.rule,
            [*this, self._answer, self._note],
            self.outputs,
            **PRIVATE,
        ).then(None, js=_TO_THE_ANSWERS, **PRIVATE)
        self._withdraw.click(self.withdraw, this, self.outputs, **PRIVATE)
        self._previous.click(self.go_back, this[1:], self.outputs, **PRIVATE)
        self._next.click(self.go_on, this[1:], self.outputs, **PRIVATE)

    def lay_out(self) -> None:
        with gr.Column(elem_classes="under-item"):
            self._answer = gr.Radio([], label="Your ruling")
            self._note = gr.Textbox(label="Why (optional)", max_lines=1)
            with gr.Row():
                self._rule = gr.Button("Rule and go on", variant="primary")
                self._withdraw = gr.Button("Withdraw the ruling")
                self._previous = gr.Button("Previous")
                self._next = gr.Button("Next")
        self.message = message_area()
        html(script="rulings.js")
        self._key = gr.Textbox(visible=False)
        self.drawn = [self._answer, self._note, self._withdraw, self._key]

    def draw(self, study: Study, key: str = "", move: Move = "unruled") -> Updates:
        page = browse_disputes(self.database, study.id, key, move)
        found = page.dispute
        labels = [option.label for option in found.choice.options] if found else []
        ruling = found.ruling if found and found.ruling in labels else None
        return {
            self.listing: render("dispute.html", page=page),
            self._answer: gr.update(choices=labels, value=ruling),
            self._note: found.note if found else "",
            self._withdraw: gr.update(interactive=bool(found and found.ruling)),
            self._key: found.key if found else "",
        }

    def rule(
        self, name: str, shown: int, key: str, answer: str | None, note: str, request: gr.Request
    ) -> Updates:
        require(request, "researcher")
        if answer is None:
            return {self.message: notice("Choose your ruling.")}
        return self._set(name, shown, key, answer, note)

    def withdraw(self, name: str, shown: int, key: str, request: gr.Request) -> Updates:
        require(request, "researcher")
        return self._set(name, shown, key, None, "")

    def go_back(self, shown: int, key: str, request: gr.Request) -> Updates:
        require(request, "researcher")
        return self.redrawn(shown, "", partial(self.draw, key=key or "", move="previous"))

    def go_on(self, shown: int, key: str, request: gr.Request) -> Updates:
        require(request, "researcher")
        return self.redrawn(shown, "", partial(self.draw, key=key or "", move="next"))

    def _set(self, name: str, shown: int, key: str, answer: str | None, note: str) -> Updates:
        # After a refusal, what was chosen and typed stays.
        updates: Updates = {}

        def store(study: Study) -> str:
            ruling = set_ruling(self.database, study.id, key or "", answer, note or "")
            updates.update(self.draw(study, key, "unruled" if ruling else "here"))
            return f"Your ruling “{ruling}” is saved." if ruling else "The ruling is withdrawn."

        message = self.chosen.act(name, shown, store)
        return {**updates, self.message: message}
