"""Choose what a new study asks, and see the form that its annotators will get."""

from typing import Any

import gradio as gr

from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.core.errors import UserError
from commonwhy.web.form.preview import form_preview, preview_of
from commonwhy.web.frame import PRIVATE, html
from commonwhy.web.panels.rubric_builder import RubricBuilder
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.visitors import require

Form = dict[Any, Any]

_OWN = "own"
_RUBRICS = [
    ("The paper's four criteria", "paper"),
    ("ComVE's scale from 0 to 3", "comve"),
    ("My own", _OWN),
]


class RubricChoice:
    def __init__(self) -> None:
        with gr.Accordion("Questions to ask", open=False, elem_id="questions") as self.accordion:
            self._preset = gr.Radio(_RUBRICS, value="paper", label="Rubric")
            with gr.Column(elem_classes="of-own"):
                self._text = RubricBuilder().text
            self._concepts = gr.Checkbox(True, label="Ask about each concept too")
            html(render("panel.html", title="Preview of the form"))
            self._message = html()
            self._preview = form_preview()
        self.fields: set[Any] = {self._preset, self._text, self._concepts}
        gr.on(
            [self.accordion.expand, *(field.change for field in self.fields)],
            self.show,
            self.fields,
            [self._concepts, self._message, self._preview],
            trigger_mode="always_last",
            **PRIVATE,
        )

    def chosen(self, form: Form) -> Rubric:
        whole = self._whole(form)
        return whole if form[self._concepts] else whole.without_concepts()

    def show(self, form: Form, request: gr.Request) -> Form:
        require(request, "researcher")
        try:
            has_concepts = bool(self._whole(form).asked_of("concepts"))
            message, preview = "", preview_of(self.chosen(form))
        except UserError as error:
            has_concepts, message, preview = False, notice(error, "warning"), ""
        concepts = gr.update(visible=has_concepts)
        return {self._concepts: concepts, self._message: message, self._preview: preview}

    def _whole(self, form: Form) -> Rubric:
        if form[self._preset] != _OWN:
            return Rubric.named(form[self._preset])
        if not (form[self._text] or "").strip():
            raise UserError("Your own rubric is empty. Add a criterion, or upload its file.")
        return Rubric.from_toml(form[self._text])
