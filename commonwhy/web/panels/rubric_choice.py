"""Choose what a new study asks, and see the form that its annotators will get."""

from typing import Any

import gradio as gr

from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.core.errors import UserError
from commonwhy.web.form.embedding import form_area
from commonwhy.web.form.preview import preview_of
from commonwhy.web.frame import html
from commonwhy.web.panels.actions import Form, Updates, on_action
from commonwhy.web.panels.rubric_builder import RubricBuilder
from commonwhy.web.rendering import notice, render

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
                self._builder = RubricBuilder()
            self._concepts = gr.Checkbox(True, label="Ask about each concept too")
            html(render("panel.html", title="Preview of the form"))
            self._message = html()
            self._preview = form_area(elem_id="form-preview")
        previewed: list[Any] = [self._preset, self._builder.text, self._concepts]
        self.fields = [self._preset, self._concepts, *self._builder.fields]
        on_action(
            [self.accordion.expand, *(field.change for field in previewed)],
            self.show,
            previewed,
            [self._concepts, self._preview],
            self._message,
            trigger_mode="always_last",
        )

    def chosen(self, form: Form) -> Rubric:
        own = self._builder.final_text(form) if form[self._preset] == _OWN else ""
        return self._as_asked(_rubric(form[self._preset], own), form)

    def show(self, form: Form, request: gr.Request) -> Updates:
        try:
            whole = _rubric(form[self._preset], form[self._builder.text] or "")
            has_concepts = bool(whole.asked_of("concepts"))
            message, preview = "", preview_of(self._as_asked(whole, form))
        except UserError as error:
            has_concepts, message, preview = False, notice(error, "warning"), ""
        concepts = gr.update(visible=has_concepts)
        return {self._concepts: concepts, self._message: message, self._preview: preview}

    def _as_asked(self, whole: Rubric, form: Form) -> Rubric:
        return whole if form[self._concepts] else whole.without_concepts()


def _rubric(preset: str, own_text: str) -> Rubric:
    if preset != _OWN:
        return Rubric.named(preset)
    if not own_text.strip():
        raise UserError("Your own rubric is empty. Add a criterion, or upload its file.")
    return Rubric.from_toml(own_text)
