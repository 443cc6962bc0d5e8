"""Add statements to a study."""

from threading import Event
from typing import Any, Literal, NoReturn

import gradio as gr

from commonwhy.annotation.store.records import Study
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.web.frame import html
from commonwhy.web.panels.actions import Form, Updates
from commonwhy.web.panels.new_study import labelled_uploads
from commonwhy.web.panels.study_panel import StudyPanel
from commonwhy.web.panels.study_selector import StudySelector
from commonwhy.web.progress import Steps, on_job, with_progress
from commonwhy.web.rendering import render
from commonwhy.web.server.site import Site
from commonwhy.workflows.study.adding import add_to_study
from commonwhy.workflows.study.options import StudyOptions

_ABOUT = (
    "The study keeps its answers and links, and statements that it has are left out. Our systems "
    "are run again. For each of the others, give a file of outputs."
)
_SPLITS: dict[str, Literal["test", "dev"] | None] = {
    "A file": None,
    "ComVE test": "test",
    "ComVE dev": "dev",
}


class AddingPanel(StudyPanel):
    def __init__(self, site: Site, selector: StudySelector) -> None:
        self._site = site
        super().__init__(selector, "Add statements", "adding")
        fields = {*selector.inputs, *self._changing}
        outputs = [selector.listing, *self._changing]
        on_job(self._add, self.add, fields, outputs, self.message, concurrency_limit=1)

    def lay_out(self) -> list[Any]:
        html(render("panel.html", text=_ABOUT))
        with gr.Row():
            self.source = gr.Radio(list(_SPLITS), value="A file", label="Add from")
            self.sample = gr.Number(0, label="How many to draw (0: all of a file)", precision=0)
        with gr.Row():
            self.statements = gr.File(label="Further statements", height=150, elem_id="added-file")
            self.files = gr.File(
                label="Their outputs", file_count="multiple", height=150, elem_id="added-outputs"
            )
        self.labels = gr.Textbox(
            label="The systems of those outputs, in order, separated by commas",
            placeholder="Default: the files' names",
            max_lines=1,
        )
        self._add = gr.Button("Add the statements", variant="primary")
        return [self.source, self.sample, self.statements, self.files, self.labels]

    def is_for(self, study: Study) -> bool:
        return study.is_blind

    def switch_to(self, study: Study, form: Form) -> Updates:
        return super().switch_to(study, form) | self._emptied()

    def _emptied(self) -> Updates:
        return {field: field.value for field in self._changing}

    def add(self, form: Form, request: gr.Request) -> Steps:
        site, split = self._site, _SPLITS[form[self.source]]

        added = Event()

        def job(progress: Notify) -> str:
            if split and not form[self.sample]:
                raise UserError("Say how many statements to draw from ComVE.")
            if not (split or form[self.statements]):
                raise UserError("Upload a file of statements, or choose another source.")
            options = StudyOptions(
                self.selector.study_to_change(form).name,
                None if split else form[self.statements],
                labelled_uploads(form[self.files] or [], form[self.labels] or ""),
                comve=split,
                sample=form[self.sample] or None,
            )
            served = list(site.served.systems.values()) if site.served else []
            outcome = add_to_study(
                site.database, options, _not_served, progress, site.comve_folder, served
            )
            added.set()
            return outcome

        updates = yield from with_progress(job, self.message)
        if added.is_set():
            # A second press would otherwise draw a further sample, which can't be taken back.
            updates |= self.selector.draw_list() | self._emptied()
        return updates


def _not_served(name: str) -> NoReturn:
    raise UserError(f"This server can't run {name}. Use `commonwhy study add`.")
