"""Who has finished, who holds items, and how each annotator did in the practice."""

from typing import Any

import gradio as gr

from commonwhy.annotation.store.records import Study
from commonwhy.annotation.studies.participants import list_participants
from commonwhy.annotation.studies.practice import allow_another_try, practice_results
from commonwhy.annotation.studies.reservations import list_reservations, release_reservation
from commonwhy.core.errors import UserError
from commonwhy.core.text import counted
from commonwhy.web.panels.actions import Form, Updates
from commonwhy.web.panels.study_panel import StudyPanel
from commonwhy.web.panels.study_selector import StudySelector
from commonwhy.web.rendering import render
from commonwhy.workflows.study.participants import finishers, participant_rows, whom_to_pay


class ParticipantsPanel(StudyPanel):
    def __init__(self, selector: StudySelector) -> None:
        super().__init__(selector, "Who has finished, and whom to pay", "participants")
        self.on(self._refresh.click, self.show, reads_only=True)

    def lay_out(self) -> list[Any]:
        self._refresh = gr.Button("Refresh the list")
        return []

    def draw(self, study: Study) -> Updates:
        people = list_participants(self.database, study.id)
        listing = render(
            "participants.html",
            summary=whom_to_pay(study, people),
            finishers=finishers(people),
            rows=participant_rows(people),
        )
        return {self.listing: listing}


class ReservationsPanel(StudyPanel):
    def __init__(self, selector: StudySelector) -> None:
        super().__init__(selector, "Reservations", "reservations")
        self.on(self._release.click, self.release, self._holder)

    def lay_out(self) -> list[Any]:
        with gr.Row(elem_classes=["inline", "under-table"]):
            self._holder = gr.Dropdown([], label="Whose reservation", filterable=False, scale=3)
            self._release = gr.Button("Release it")
        return [self._holder]

    def draw(self, study: Study) -> Updates:
        held = list_reservations(self.database, study.id)
        return {
            self.listing: render("reservations.html", held=held, now=self.database.now()),
            self._holder: gr.update(choices=list(dict.fromkeys(one.annotator for one in held))),
        }

    def release(self, study: Study, form: Form) -> Updates:
        if not (holder := form[self._holder]):
            raise UserError("Choose whose reservation to release.")
        freed = release_reservation(self.database, study.id, holder)
        outcome = f"Released {counted(freed, 'item')} that {holder} held in “{study.name}”."
        return self.done(study, outcome, self._holder)


class PracticePanel(StudyPanel):
    def __init__(self, selector: StudySelector) -> None:
        super().__init__(selector, "Consent and practice", "practice")
        self.on(self._allow.click, self.allow, self._failed)

    def lay_out(self) -> list[Any]:
        with gr.Row(elem_classes=["inline", "under-table"]):
            self._failed = gr.Dropdown([], label="Who failed", filterable=False, scale=3)
            self._allow = gr.Button("Allow another try")
        return [self._failed]

    def is_for(self, study: Study) -> bool:
        return bool(study.consent) or study.pass_mark is not None

    def draw(self, study: Study) -> Updates:
        results = practice_results(self.database, study.id)
        failed = [one.annotator for one in results if one.passed is False]
        return {
            self.listing: render("practice.html", study=study, results=results),
            self._failed: gr.update(choices=failed),
        }

    def allow(self, study: Study, form: Form) -> Updates:
        if not (failed := form[self._failed]):
            raise UserError("Choose who may try again.")
        allow_another_try(self.database, study.id, failed)
        outcome = f"{failed} can take the practice of “{study.name}” again."
        return self.done(study, outcome, self._failed)
