"""Write a rubric of one's own. Its TOML text is all that is kept, so it can be edited by hand."""

from pathlib import Path
from typing import Any

import gradio as gr

from commonwhy.annotation.rubrics.rubric_text import with_criterion, without_criterion
from commonwhy.core.errors import UserError
from commonwhy.core.warnings import warn
from commonwhy.files.study.rubrics import read_rubric
from commonwhy.web.frame import message_area
from commonwhy.web.panels.actions import Form, Updates, on_action
from commonwhy.web.rendering import notice, render

_KINDS = [
    ("Yes or no", "yes-no"),
    ("A scale", "scale"),
    ("The better of two", "pair"),
    ("Free text", "text"),
]


class RubricBuilder:
    def __init__(self) -> None:
        with gr.Row():
            with gr.Column(min_width=300):
                self._lay_out_criterion()
            with gr.Column(min_width=300):
                self._upload = gr.File(
                    label="Or a rubric's file", height=150, elem_id="rubric-file"
                )
                self.text = gr.Textbox(
                    label="The rubric",
                    info="You can edit it here. Save it as a .toml file to use it again.",
                    lines=12,
                    max_lines=24,
                    buttons=["copy"],
                    elem_classes="source",
                )
        self._message = message_area()
        self._typed = [self._name, self._question, self._labels, self._help]
        self.fields = [*self._typed, self._kind, self._start, self._optional, self.text]
        changed = [self.text, self._upload, *self._typed]
        on_action(self._add.click, self.add, self.fields, changed, self._message)
        on_action(self._remove.click, self.remove, [self.text, self._name], changed, self._message)
        uploaded = [self._upload, self.text]
        on_action(self._upload.upload, self.take_file, uploaded, changed, self._message)

    def _lay_out_criterion(self) -> None:
        self._name = gr.Textbox(
            label="Name of the criterion",
            info="To change or remove a criterion, give its name again.",
            max_lines=1,
        )
        self._question = gr.Textbox(label="Its question", max_lines=1)
        self._kind = gr.Radio(_KINDS, value="yes-no", label="Its answer")
        self._labels = gr.Textbox(
            label="The scale's labels, from worst to best, one to a line",
            lines=4,
            elem_classes="of-scale",
        )
        self._start = gr.Checkbox(
            label="Count the scale from 1, not from 0", elem_classes="of-scale"
        )
        self._optional = gr.Checkbox(label="The text may be left empty", elem_classes="of-text")
        self._help = gr.Textbox(label="Help under the question (optional)")
        with gr.Row():
            self._add = gr.Button("Add the criterion")
            self._remove = gr.Button("Remove it")

    def add(self, form: Form, request: gr.Request) -> Updates:
        text = self._with_typed_criterion(form)
        done = notice(f"The rubric has “{form[self._name].strip()}” now.", "done")
        return {self.text: text, self._message: done, **dict.fromkeys(self._typed, "")}

    def remove(self, form: Form, request: gr.Request) -> Updates:
        name = (form[self._name] or "").strip()
        left = without_criterion(form[self.text] or "", name)
        return {
            self.text: left,
            self._name: "",
            self._message: notice(f"Removed “{name}”.", "done"),
        }

    def take_file(self, form: Form, request: gr.Request) -> Updates:
        try:
            text = read_rubric(Path(form[self._upload])).to_toml()
        except UserError as error:
            return {self._upload: None, self._message: notice(error)}
        replaced = (form[self.text] or "").strip()
        if replaced in ("", text.strip()):
            return {self.text: text, self._message: ""}
        kept = render("panel.html", title="The file replaced this rubric", text=replaced, card=True)
        return {self.text: text, self._message: kept}

    def final_text(self, form: Form) -> str:
        """With the criterion that was filled in but not added, if there is one."""
        if not any((form[field] or "").strip() for field in self._typed):
            return form[self.text] or ""
        try:
            text = self._with_typed_criterion(form)
        except UserError as error:
            raise UserError(
                f"Under “Questions to ask”, a criterion is begun but not added. {error} "
                "Finish it, or empty its fields."
            ) from None
        name = form[self._name].strip()
        warn(f"The criterion “{name}” was filled in but not added. It is asked too.")
        return text

    def _with_typed_criterion(self, form: Form) -> str:
        name, question, labels, help_text = ((form[one] or "").strip() for one in self._typed)
        criterion: dict[str, Any] = {"name": name, "question": question, "kind": form[self._kind]}
        if criterion["kind"] == "scale":
            criterion["scale"] = [line for line in labels.splitlines() if line.strip()]
            criterion |= {"start": 1} if form[self._start] else {}
        criterion |= {"optional": form[self._optional]} if criterion["kind"] == "text" else {}
        return with_criterion(form[self.text] or "", {**criterion, "help": help_text})
