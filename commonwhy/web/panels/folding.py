"""A part of Manage that is folded away, and is read from the database only when it is opened."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import gradio as gr

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.studies import get_study
from commonwhy.core.errors import UserError
from commonwhy.web.frame import PRIVATE, html
from commonwhy.web.panels.chosen import ChosenStudy
from commonwhy.web.rendering import notice
from commonwhy.web.server.visitors import require

Updates = dict[Any, Any]


class FoldingPanel(ABC):
    # Set by `lay_out`. `drawn` is all else that `draw` updates.
    message: gr.HTML
    drawn: list[Any]

    def __init__(self, database: Database, chosen: ChosenStudy, title: str, elem_id: str) -> None:
        self.database, self.chosen = database, chosen
        with gr.Accordion(title, open=False, elem_id=elem_id) as self._accordion:
            self.listing = html()
            self.lay_out()
        self.outputs = [self.listing, self.message, *self.drawn]
        self.folding = [self._accordion, self.listing, self.message]
        self._accordion.expand(self.show, chosen.shown, self.outputs, **PRIVATE)

    @abstractmethod
    def lay_out(self) -> None:
        """The controls under the listing."""

    @abstractmethod
    def draw(self, study: Study) -> Updates:
        """The listing and the controls."""

    def is_for(self, study: Study) -> bool:
        return True

    def fold(self, study: Study | None) -> Updates:
        """For when another study is chosen."""
        folded = gr.update(open=False, visible=study is None or self.is_for(study))
        return {self._accordion: folded, self.listing: "", self.message: ""}

    def show(self, shown: int, request: gr.Request) -> Updates:
        require(request, "researcher")
        return self.redrawn(shown, "")

    def act(self, name: str, shown: int, action: Callable[[Study], str]) -> Updates:
        return self.redrawn(shown, self.chosen.act(name, shown, action))

    def redrawn(
        self, shown: int, message: Any, draw: Callable[[Study], Updates] | None = None
    ) -> Updates:
        try:
            study = get_study(self.database, shown or 0)
            return {**(draw or self.draw)(study), self.message: message}
        except UserError as error:
            return {self.listing: "", self.message: notice(error)}
