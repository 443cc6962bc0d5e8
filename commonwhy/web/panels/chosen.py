"""The study that Manage shows. An action applies to that study, or to none."""

from collections.abc import Callable

import gradio as gr

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.studies import get_study, list_studies, overview
from commonwhy.core.errors import UserError
from commonwhy.web.frame import study_picker
from commonwhy.web.rendering import notice, render


def study_list(database: Database) -> str:
    overviews = [overview(database, study.id) for study in list_studies(database)]
    return render("studies.html", overviews=overviews)


class ChosenStudy:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.picker = study_picker(scale=3)
        # The id of the study that the controls were drawn for. It arrives in the same update as
        # they do, while the picker runs ahead of them.
        self.shown = gr.Number(0, precision=0, visible=False)
        self.inputs = [self.picker, self.shown]

    def find(self, name: str | None, shown: int | None) -> Study:
        study = get_study(self._database, shown or 0)
        if study.name != " ".join((name or "").split()):
            raise UserError(
                f"Nothing was changed, because the page still showed “{study.name}”. Try again."
            )
        return study

    def act(self, name: str | None, shown: int | None, action: Callable[[Study], str]) -> str:
        """Run an action that says what it did, and return that or its error as a notice."""
        try:
            return notice(action(self.find(name, shown)), "done")
        except UserError as error:
            return notice(error)
