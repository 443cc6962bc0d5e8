"""Who holds items, and how each annotator did in the practice."""

import gradio as gr

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.studies.holders import list_reservations, release_reservation
from commonwhy.annotation.studies.practice import allow_another_try, practice_results
from commonwhy.core.errors import UserError
from commonwhy.core.text import counted
from commonwhy.web.frame import PRIVATE, message_area
from commonwhy.web.panels.chosen import ChosenStudy
from commonwhy.web.panels.folding import FoldingPanel, Updates
from commonwhy.web.rendering import render
from commonwhy.web.server.visitors import require


class ReservationsPanel(FoldingPanel):
    def __init__(self, database: Database, chosen: ChosenStudy) -> None:
        super().__init__(database, chosen, "Reservations", "reservations")
        self._release.click(self.release, [*chosen.inputs, self._holder], self.outputs, **PRIVATE)

    def lay_out(self) -> None:
        with gr.Row(elem_classes=["inline", "under-table"]):
            self._holder = gr.Dropdown([], label="Whose reservation", filterable=False, scale=3)
            self._release = gr.Button("Release it")
        self.message = message_area()
        self.drawn = [self._holder]

    def draw(self, study: Study) -> Updates:
        held = list_reservations(self.database, study.id)
        holders = list(dict.fromkeys(one.annotator for one in held))
        return {
            self.listing: render("reservations.html", held=held, now=self.database.now()),
            self._holder: gr.update(choices=holders, value=None),
        }

    def release(self, name: str, shown: int, holder: str | None, request: gr.Request) -> Updates:
        require(request, "researcher")

        def release_in(study: Study) -> str:
            if not holder:
                raise UserError("Choose whose reservation to release.")
            freed = release_reservation(self.database, study.id, holder)
            return f"Released {counted(freed, 'item')} that {holder} held in “{study.name}”."

        return self.act(name, shown, release_in)


class PracticePanel(FoldingPanel):
    def __init__(self, database: Database, chosen: ChosenStudy) -> None:
        super().__init__(database, chosen, "Consent and practice", "practice")
        self._allow.click(self.allow, [*chosen.inputs, self._failed], self.outputs, **PRIVATE)

    def lay_out(self) -> None:
        with gr.Row(elem_classes=["inline", "under-table"]):
            self._failed = gr.Dropdown([], label="Who failed", filterable=False, scale=3)
            self._allow = gr.Button("Allow another try")
        self.message = message_area()
        self.drawn = [self._failed]

    def is_for(self, study: Study) -> bool:
        return bool(study.consent) or study.pass_mark is not None

    def draw(self, study: Study) -> Updates:
        results = practice_results(self.database, study.id)
        failed = [one.annotator for one in results if one.passed is False]
        return {
            self.listing: render("practice.html", study=study, results=results),
            self._failed: gr.update(choices=failed, value=None),
        }

    def allow(self, name: str, shown: int, failed: str | None, request: gr.Request) -> Updates:
        require(request, "researcher")

        def allow_in(study: Study) -> str:
            if not failed:
                raise UserError("Choose who may try again.")
            allow_another_try(self.database, study.id, failed)
            return f"{failed} can take the practice of “{study.name}” again."

        return self.act(name, shown, allow_in)
