"""What the form's script sends, and what it is answered."""

from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from commonwhy.annotation.judging import form as judging
from commonwhy.annotation.judging.form import Submission
from commonwhy.annotation.judging.screens import Screen
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Seat
from commonwhy.annotation.store.studies import get_study
from commonwhy.annotation.studies.practice import record_consent
from commonwhy.web.form.layout import form_layout
from commonwhy.web.rendering import markdown

Reply = dict[str, Any]
# The database's integers have 32 bits.
LARGEST_ID = 2**31 - 1


class FormStep(BaseModel):
    """With nothing but its study, it asks for the current screen."""

    model_config = ConfigDict(extra="forbid")

    study: int = Field(ge=1, le=LARGEST_ID)
    submission: Submission | None = None
    item: str | None = None  # The key of the item to show.
    back: bool = False
    before: str | None = None  # With `back`, the key of the item that is being left.
    consent: bool | None = None
    sign_out: bool = False
    with_study: bool = False  # Asks also for all that is the same on every screen.


class StepByLink(FormStep):
    annotator: int | None = None  # Whom the page shows, once it has had a screen.
    move: bool = False  # Asks for a link to go on in another browser, and for no screen.


class StepByName(FormStep):
    name: str
    output: int | None = Field(default=None, ge=1, le=LARGEST_ID)  # To judge this one alone.


def take_step(database: Database, seat: Seat, step: FormStep, can_move: bool = False) -> Reply:
    if step.consent:
        record_consent(database, seat)
    reply: Reply = {"screen": asdict(_screen(database, seat, step))}
    if step.with_study:
        study = get_study(database, seat.study)
        reply["study"] = {
            "name": study.name,
            "layout": form_layout(study.rubric),
            "guidelines": markdown(study.guidelines),
            "consent": markdown(study.consent),
            "can_move": can_move,
        }
    return reply


def _screen(database: Database, seat: Seat, step: FormStep) -> Screen:
    if step.submission:
        return judging.submit(database, seat, step.submission)
    if step.item:
        return judging.item_screen(database, seat, step.item)
    if step.back:
        return judging.earlier_screen(database, seat, step.before)
    return judging.current_screen(database, seat)
