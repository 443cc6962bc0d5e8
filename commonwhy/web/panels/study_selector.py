"""The list of studies, and the one that Manage shows. An action applies to that one, or to none."""

import gradio as gr

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.studies import get_study, list_studies, overview
from commonwhy.core.errors import UserError
from commonwhy.web.frame import html, study_picker
from commonwhy.web.panels.actions import Form, Updates
from commonwhy.web.rendering import render


class StudySelector:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.listing = html(elem_id="study-list")
        with gr.Row(elem_classes="inline", visible=False) as self.row:
            self.picker = study_picker(scale=3)
            # The id of the study that the controls were drawn for. It arrives in the same update
            # as they do, while the picker runs ahead of them.
            self.shown = gr.Number(0, precision=0, visible=False)
        self.inputs = [self.picker, self.shown]

    def draw_list(self) -> Updates:
        overviews = [overview(self.database, study.id) for study in list_studies(self.database)]
        return {self.listing: render("studies.html", overviews=overviews)}

    def shown_study(self, form: Form) -> Study:
        return get_study(self.database, form[self.shown] or 0)

    def study_to_change(self, form: Form) -> Study:
        study = self.shown_study(form)
        if study.name != " ".join((form[self.picker] or "").split()):
            raise UserError(
                f"Nothing was changed, because the page still showed “{study.name}”. Try again."
            )
        return study
