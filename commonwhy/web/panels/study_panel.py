"""A folded part of Manage. It is read from the database only when it is opened."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import gradio as gr
from gradio.components import FormComponent
from gradio.events import Dependency

from commonwhy.annotation.store.records import Study
from commonwhy.web.frame import html, message_area
from commonwhy.web.panels.actions import Form, Updates, on_action
from commonwhy.web.panels.study_selector import StudySelector
from commonwhy.web.rendering import notice


class StudyPanel(ABC):
    # The fields that `switch_to` reads.
    carried: tuple[Any, ...] = ()

    def __init__(self, selector: StudySelector, title: str, elem_id: str) -> None:
        self.database, self.selector = selector.database, selector
        with gr.Accordion(title, open=False, elem_id=elem_id) as self._accordion:
            self.listing = html()
            self._changing = self.lay_out()
            self.message = message_area()
        self.outputs = [self._accordion, self.listing, self.message, *self._changing]
        self.on(self._accordion.expand, self.show, *self.carried, reads_only=True)

    @abstractmethod
    def lay_out(self) -> list[Any]:
        """The controls under the listing. Return those that the panel changes."""

    def draw(self, study: Study) -> Updates:
        """The listing and the lists to choose from. What was typed or chosen stays."""
        return {}

    def show(self, study: Study, form: Form) -> Updates:
        """For when the panel is opened."""
        return self.draw(study)

    def is_for(self, study: Study) -> bool:
        return True

    def switch_to(self, study: Study, form: Form) -> Updates:
        """For when another study is chosen."""
        return {
            self._accordion: gr.update(open=False, visible=self.is_for(study)),
            self.listing: "",
            self.message: "",
            **{one: one.value for one in self._changing if isinstance(one, FormComponent)},
        }

    def on(
        self,
        triggers: Any,
        action: Callable[[Study, Form], Updates],
        *fields: Any,
        reads_only: bool = False,
    ) -> Dependency:
        find = self.selector.shown_study if reads_only else self.selector.study_to_change
        return on_action(
            triggers,
            lambda form, _request: action(find(form), form),
            [*self.selector.inputs, *fields],
            [*self.outputs, self.selector.listing],
            self.message,
        )

    def done(self, study: Study, outcome: str, *used: Any) -> Updates:
        """Draw the panel again, say what was done, and empty the fields that it used."""
        updates = {**self.draw(study), self.message: notice(outcome, "done")}
        for field in used:
            updates[field] = {**updates.get(field, {}), **gr.update(value=None)}
        return updates
