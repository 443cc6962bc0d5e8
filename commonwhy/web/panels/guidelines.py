"""Edit a study's guidelines."""

from contextlib import suppress
from typing import Any

import gradio as gr

from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.studies import set_guidelines
from commonwhy.core.errors import UserError
from commonwhy.web.panels.actions import Form, Updates
from commonwhy.web.panels.study_panel import StudyPanel
from commonwhy.web.panels.study_selector import StudySelector
from commonwhy.web.panels.unsaved import stored_now, unsaved_guard
from commonwhy.web.rendering import notice


class GuidelinesPanel(StudyPanel):
    def __init__(self, selector: StudySelector) -> None:
        super().__init__(selector, "Guidelines", "guidelines")
        self.on(self._save.click, self.save, self._text)

    def lay_out(self) -> list[Any]:
        label = "In Markdown. They can be changed until judging begins."
        self._text = gr.Textbox(label=label, lines=12)
        self._save = gr.Button("Save the guidelines")
        self._guard = unsaved_guard()
        # By each study's id, its edit that is not saved, while another study is shown.
        self._edits = gr.State({})
        self.carried = (self._text, self._edits)
        return [self._text, self._guard]

    def switch_to(self, study: Study, form: Form) -> Updates:
        edits, text = form[self._edits], form[self._text] or ""
        with suppress(UserError):  # No study was shown, or it has been deleted.
            left = self.selector.shown_study(form)
            edits[left.id] = text if text.strip() != left.guidelines else None
        if edit := edits.get(study.id):
            return {self._text: edit, self.message: notice("This edit is not saved.", "warning")}
        return {self._text: study.guidelines, self.message: ""}

    def save(self, study: Study, form: Form) -> Updates:
        set_guidelines(self.database, study.id, form[self._text] or "")
        outcome = f"Saved the guidelines of “{study.name}”."
        return {**self.done(study, outcome), self._guard: stored_now()}
