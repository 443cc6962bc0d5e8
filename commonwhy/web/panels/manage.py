"""The list of studies, and what can be done to one."""

from typing import Any

import gradio as gr

from commonwhy.annotation.store import studies
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.studies.hidden import delete_study
from commonwhy.core.errors import UserError
from commonwhy.web.frame import PRIVATE, html, keep_in_address, message_area, study_choices
from commonwhy.web.panels.annotators import PracticePanel, ReservationsPanel
from commonwhy.web.panels.checks import ChecksPanel
from commonwhy.web.panels.chosen import ChosenStudy, study_list
from commonwhy.web.panels.folding import FoldingPanel, Updates
from commonwhy.web.panels.links import LinksPanel
from commonwhy.web.panels.model_rater import ModelRaterPanel
from commonwhy.web.panels.rulings import RulingsPanel
from commonwhy.web.rendering import notice
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require


class ManagePanel:
    def __init__(self, site: Site) -> None:
        self._site, self._database = site, site.database
        self.listing = html(elem_id="study-list")
        with gr.Row(elem_classes="inline", visible=False) as self.choosing:
            self.chosen = ChosenStudy(site.database)
            self.toggle = gr.Button("Close the study")
        self.message = message_area()
        with gr.Column(visible=False) as self.controls:
            with gr.Column(elem_classes="card"):
                self.links = LinksPanel(site, self.chosen)
            with gr.Accordion("Guidelines", open=False):
                self.guidelines = gr.Textbox(
                    label="In Markdown. They can be changed until judging begins.", lines=12
                )
                self.save = gr.Button("Save the guidelines")
                self.saved = message_area()
            with gr.Accordion("Attention checks", open=False):
                self.checks = ChecksPanel(site.database, self.chosen, self.listing)
            self.folded: list[FoldingPanel] = [
                PracticePanel(site.database, self.chosen),
                ReservationsPanel(site.database, self.chosen),
                RulingsPanel(site.database, self.chosen),
                ModelRaterPanel(site, self.chosen),
            ]
            with gr.Accordion("Delete", open=False):
                with gr.Row(elem_classes="inline"):
                    self.typed = gr.Textbox(label="Type the study's name to confirm", scale=3)
                    self.delete = gr.Button("Delete it with all judgments", variant="stop")
                self.not_deleted = message_area()

    def attach(self, blocks: gr.Blocks, tab: gr.Tab) -> None:
        picker, chosen = self.chosen.picker, self.chosen.inputs
        drawn = [self.listing, self.choosing, self.controls, self.chosen.shown, self.toggle]
        drawn += [self.message, self.guidelines, self.saved, self.typed, self.not_deleted]
        drawn += [*self.links.outputs, *self.checks.outputs]
        drawn += [part for panel in self.folded for part in panel.folding]
        known = [*chosen, self.links.issued]
        gr.on([blocks.load, tab.select], self.show, known, [picker, *drawn], **PRIVATE)
        # First, so that the address doesn't wait for the server.
        keep_in_address(picker)
        # Not `select`, which a choice by keyboard doesn't set off.
        picker.change(self.switch, known, drawn, trigger_mode="always_last", **PRIVATE)
        toggled = [self.message, self.listing, self.toggle]
        self.toggle.click(self.set_open, [*chosen, self.toggle], toggled, **PRIVATE)
        self.save.click(self.set_guidelines, [*chosen, self.guidelines], self.saved, **PRIVATE)
        self.delete.click(self.delete_study, [*known, self.typed], [picker, *drawn], **PRIVATE)

    def show(self, name: str | None, shown: int, issued: Any, request: gr.Request) -> Updates:
        require(request, "researcher")
        picker = study_choices(self._site, name or request.query_params.get("study"))
        updates = self.switch(picker["value"], shown, issued, request)
        if updates[self.chosen.shown] == shown:
            # Edits that aren't saved yet outlast a visit to another tab.
            del updates[self.guidelines], updates[self.chosen.shown]
        return {**updates, self.chosen.picker: picker}

    def switch(self, name: str | None, shown: int, issued: Any, request: gr.Request) -> Updates:
        require(request, "researcher")
        study, message = None, ""
        try:
            study = studies.get_study(self._database, name) if name else None
        except UserError as error:
            message = notice(error)
        number = study.id if study else 0
        folds = [panel.fold(study) for panel in self.folded if number != shown]
        return {
            **{part: update for fold in folds for part, update in fold.items()},
            self.listing: study_list(self._database),
            self.choosing: gr.update(visible=bool(studies.list_studies(self._database))),
            self.controls: gr.update(visible=study is not None),
            self.chosen.shown: number,
            self.toggle: _toggle(study),
            self.message: message if message or number != shown else gr.skip(),
            self.guidelines: study.guidelines if study else "",
            **dict.fromkeys([self.saved, self.typed, self.not_deleted], ""),
            **self.links.draw(number, issued, request),
            **self.checks.draw(number),
        }

    def set_open(self, name: str, shown: int, label: str, request: gr.Request) -> Updates:
        require(request, "researcher")
        updates = {}

        def change(study: Study) -> str:
            is_open = label.startswith("Reopen")
            studies.set_open(self._database, study.id, is_open)
            updates[self.toggle] = _toggle(studies.get_study(self._database, study.id))
            return f"“{study.name}” is {'open' if is_open else 'closed'}."

        message = self.chosen.act(name, shown, change)
        return {**updates, self.message: message, self.listing: study_list(self._database)}

    def set_guidelines(self, name: str, shown: int, text: str, request: gr.Request) -> str:
        require(request, "researcher")

        def save(study: Study) -> str:
            studies.set_guidelines(self._database, study.id, text or "")
            return f"Saved the guidelines of “{study.name}”."

        return self.chosen.act(name, shown, save)

    def delete_study(
        self, name: str, shown: int, issued: Any, typed: str, request: gr.Request
    ) -> Updates:
        require(request, "researcher")

        def delete(study: Study) -> str:
            if (typed or "").strip() != study.name:
                raise UserError(f"Nothing was deleted: type the name “{study.name}” exactly.")
            delete_study(self._database, study.id)
            return f"Deleted “{study.name}”."

        message = self.chosen.act(name, shown, delete)
        if any(study.id == shown for study in studies.list_studies(self._database)):
            return {self.not_deleted: message}
        return {**self.show(name, shown, issued, request), self.message: message}


def _toggle(study: Study | None) -> Any:
    verb = "Close" if study and study.is_open else "Reopen"
    return gr.update(value=f"{verb} “{study.name}”" if study else "", visible=study is not None)
