"""The list of studies, and what can be done to one."""

from typing import Any

import gradio as gr

from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.studies import get_study, set_open
from commonwhy.annotation.studies.hidden import delete_study
from commonwhy.core.errors import UserError
from commonwhy.web.frame import keep_in_address, message_area, study_choices
from commonwhy.web.panels.actions import Form, Updates, on_action
from commonwhy.web.panels.adding import AddingPanel
from commonwhy.web.panels.annotators import ParticipantsPanel, PracticePanel, ReservationsPanel
from commonwhy.web.panels.checks import ChecksPanel
from commonwhy.web.panels.guidelines import GuidelinesPanel
from commonwhy.web.panels.links import LinksPanel
from commonwhy.web.panels.model_rater import ModelRaterPanel
from commonwhy.web.panels.rulings import RulingsPanel
from commonwhy.web.panels.study_selector import StudySelector
from commonwhy.web.rendering import notice
from commonwhy.web.server.site import Site
from commonwhy.workflows.study.participants import close_study


class ManagePanel:
    def __init__(self, site: Site) -> None:
        self._site, self._database = site, site.database
        self.selector = selector = StudySelector(site.database)
        with selector.row:
            self._toggle = gr.Button("Close the study")
        self._message = message_area()
        with gr.Column(visible=False) as self._controls:
            with gr.Column(elem_classes="card"):
                self._links = LinksPanel(site, selector)
            self._panels = [
                ParticipantsPanel(selector),
                AddingPanel(site, selector),
                GuidelinesPanel(selector),
                ChecksPanel(selector),
                PracticePanel(selector),
                ReservationsPanel(selector),
                RulingsPanel(selector),
                ModelRaterPanel(site, selector),
            ]
            with gr.Accordion("Delete", open=False):
                with gr.Row(elem_classes="inline"):
                    self._typed = gr.Textbox(label="Type the study's name to confirm", scale=3)
                    self._delete = gr.Button("Delete it with all judgments", variant="stop")
                self._not_deleted = message_area()

    def attach(self, blocks: gr.Blocks, tab: gr.Tab) -> None:
        selector, picker, message = self.selector, self.selector.picker, self._message
        known = [*selector.inputs, self._links.issued]
        state: list[Any] = [message, selector.listing, self._toggle]
        drawn = [*state, selector.row, selector.shown, self._controls, *self._links.outputs]
        drawn += [self._typed, self._not_deleted]
        for panel in self._panels:
            known += panel.carried
            drawn += panel.outputs
        on_action([blocks.load, tab.select], self.show, known, [picker, *drawn], message)
        # First, so that the address doesn't wait for the server.
        keep_in_address(picker)
        # Not `select`, which a choice by keyboard doesn't set off.
        on_action(picker.change, self.switch, known, drawn, message, trigger_mode="always_last")
        on_action(self._toggle.click, self.toggle, [*selector.inputs, self._toggle], state, message)
        confirmed = [*known, self._typed]
        on_action(self._delete.click, self.delete, confirmed, [picker, *drawn], self._not_deleted)

    def show(self, form: Form, request: gr.Request) -> Updates:
        """On loading, and on coming back from another tab."""
        chosen = form[self.selector.picker]
        picker = study_choices(self._site, chosen or request.query_params.get("study"))
        name = picker["value"]
        if name == chosen:
            del picker["value"]  # It may have been changed again by now.
        return {
            **self._draw(get_study(self._database, name) if name else None, form, request),
            self.selector.picker: picker,
            self.selector.row: gr.update(visible=bool(name)),
        }

    def switch(self, form: Form, request: gr.Request) -> Updates:
        try:
            name = form[self.selector.picker]
            study = get_study(self._database, name) if name else None
        except UserError as error:
            return {**self._draw(None, form, request), self._message: notice(error)}
        # The picker also changes when `show` fills it, and that study is drawn already.
        is_shown = (study.id if study else 0) == form[self.selector.shown]
        return {} if is_shown else self._draw(study, form, request)

    def toggle(self, form: Form, request: gr.Request) -> Updates:
        study = self.selector.study_to_change(form)
        # By the label, so that the button does what it said, whatever happened elsewhere.
        if is_open := form[self._toggle].startswith("Reopen"):
            set_open(self._database, study.id, True)
        else:
            close_study(self._database, study.id)
        return {
            **self._state(get_study(self._database, study.id)),
            self._message: notice(f"“{study.name}” is {'open' if is_open else 'closed'}.", "done"),
        }

    def delete(self, form: Form, request: gr.Request) -> Updates:
        study = self.selector.study_to_change(form)
        if (form[self._typed] or "").strip() != study.name:
            raise UserError(f"Nothing was deleted: type the name “{study.name}” exactly.")
        delete_study(self._database, study.id)
        deleted = notice(f"Deleted “{study.name}”.", "done")
        return {**self.show(form, request), self._message: deleted}

    def _draw(self, study: Study | None, form: Form, request: gr.Request) -> Updates:
        """What was typed or chosen stays for as long as the study does."""
        updates = {**self._state(study), self._controls: gr.update(visible=study is not None)}
        if study and study.id == form[self.selector.shown]:
            return updates | self._links.draw(study.id, form, request)
        updates[self.selector.shown] = study.id if study else 0
        updates |= dict.fromkeys([self._message, self._typed, self._not_deleted], "")
        if study:
            updates |= self._links.start_over(study.id, form, request)
            for panel in self._panels:
                updates |= panel.switch_to(study, form)
        return updates

    def _state(self, study: Study | None) -> Updates:
        label = f"{'Close' if study.is_open else 'Reopen'} “{study.name}”" if study else ""
        toggle = gr.update(value=label, visible=study is not None)
        return {**self.selector.draw_list(), self._toggle: toggle}
