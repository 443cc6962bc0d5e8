"""Rule on the questions where raters differ, one at a time and blind to the system."""

from functools import partial
from typing import Any

import gradio as gr

from commonwhy.annotation.store.records import Study
from commonwhy.annotation.studies.rulings import Move, browse_disputes, set_ruling
from commonwhy.core.errors import UserError
from commonwhy.web.frame import PRIVATE, html
from commonwhy.web.panels.actions import Form, Updates
from commonwhy.web.panels.study_panel import StudyPanel
from commonwhy.web.panels.study_selector import StudySelector
from commonwhy.web.rendering import notice, render

# After a ruling, the keyboard is ready for the next.
_TO_THE_ANSWERS = "() => document.querySelector('#rulings input[type=radio]')?.focus()"


class RulingsPanel(StudyPanel):
    def __init__(self, selector: StudySelector) -> None:
        super().__init__(selector, "Disagreements and rulings", "rulings")
        ruled = self.on([self._rule.click, self._note.submit], self.rule, *self.carried)
        ruled.then(None, js=_TO_THE_ANSWERS, **PRIVATE)
        self.on(self._withdraw.click, self.withdraw, self._key)
        self.on(self._previous.click, partial(self.go, "previous"), self._key, reads_only=True)
        self.on(self._next.click, partial(self.go, "next"), self._key, reads_only=True)

    def lay_out(self) -> list[Any]:
        with gr.Column(elem_classes="under-item"):
            self._answer = gr.Radio([], label="Your ruling")
            self._note = gr.Textbox(label="Why (optional)", max_lines=1)
            with gr.Row():
                self._rule = gr.Button("Rule and go on", variant="primary")
                self._withdraw = gr.Button("Withdraw the ruling")
                self._previous = gr.Button("Previous")
                self._next = gr.Button("Next")
        html(script="rulings.js")
        self._key = gr.Textbox(visible=False)
        self.carried = (self._key, self._answer, self._note)
        return [*self.carried, self._withdraw]

    def show(self, study: Study, form: Form) -> Updates:
        """A ruling that was begun before the panel was folded is still there."""
        if form[self._key] and (form[self._answer] or form[self._note]):
            return {}
        return self.go("unruled", study, {self._key: ""})

    def go(self, move: Move, study: Study, form: Form) -> Updates:
        page = browse_disputes(self.database, study.id, form[self._key] or "", move)
        found = page.dispute
        labels = [option.label for option in found.choice.options] if found else []
        ruling = found.ruling if found and found.ruling in labels else None
        return {
            self.listing: render("dispute.html", page=page),
            self._answer: gr.update(choices=labels, value=ruling),
            self._note: found.note if found else "",
            self._withdraw: gr.update(interactive=bool(found and found.ruling)),
            self._key: found.key if found else "",
            self.message: "",
        }

    def rule(self, study: Study, form: Form) -> Updates:
        key, answer, note = (form[field] or "" for field in self.carried)
        if not answer:
            raise UserError("Choose your ruling.")
        ruling = set_ruling(self.database, study.id, key, answer, note)
        saved = notice(f"Your ruling “{ruling}” is saved.", "done")
        return {**self.go("unruled", study, form), self.message: saved}

    def withdraw(self, study: Study, form: Form) -> Updates:
        set_ruling(self.database, study.id, form[self._key] or "", None, "")
        withdrawn = notice("The ruling is withdrawn.", "done")
        return {**self.go("here", study, form), self.message: withdrawn}
