"""The judging form: one component, whose script asks the server for a screen at each step."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import gradio as gr
from pydantic import BaseModel, ValidationError

from commonwhy.annotation.access.joining import MOVE_MINUTES, issue_move
from commonwhy.annotation.judging import form as judging
from commonwhy.annotation.judging.form import Submission
from commonwhy.annotation.store.database import Database, StorageError
from commonwhy.annotation.store.records import Seat
from commonwhy.annotation.store.studies import get_study
from commonwhy.annotation.studies.practice import record_consent
from commonwhy.core.errors import UserError
from commonwhy.web.form.layout import form_layout
from commonwhy.web.rendering import STATIC, markdown, render
from commonwhy.web.server.visitors import require


class Step(BaseModel):
    """What the form sends. With neither `submission` nor `back`, it asks for the current item."""

    # Read on the researcher's page alone. An annotator's seat comes from their link.
    study: str = ""
    annotator: str = ""
    submission: Submission | None = None
    back: bool = False
    before: str | None = None
    consent: bool = False  # The annotator agrees to the study's consent text.
    with_guidelines: bool = False  # Asks also for all else that is the same on every screen.
    move: bool = False  # Asks for a link to go on in another browser, and for no item.


def form_script(source: str) -> str:
    """`source` is the file in static/form that supplies the screens."""
    names = ("questions.js", "sheet.js", source)
    return "\n".join((STATIC / "form" / name).read_text(encoding="utf-8") for name in names)


def judging_form(
    database: Database, find_seat: Callable[[Step, gr.Request], Seat], by_link: bool
) -> gr.HTML:
    """`find_seat` checks the visitor's role."""

    def step(sent: dict[str, Any], request: gr.Request) -> dict[str, Any]:
        try:
            asked = Step.model_validate(sent)
            seat = find_seat(asked, request)
            holder = require(request, "annotator").passes["annotator"] if by_link else None
            if asked.move and holder:
                return {"move": f"/join/{issue_move(database, holder)}"}
            if asked.consent:
                record_consent(database, seat)
            if asked.submission:
                screen = judging.submit(database, seat, asked.submission)
            elif asked.back:
                screen = judging.earlier_screen(database, seat, asked.before)
            else:
                screen = judging.current_screen(database, seat)
            reply: dict[str, Any] = {"screen": asdict(screen)}
            if asked.with_guidelines:
                study = get_study(database, seat.study)
                reply["layout"] = form_layout(study.rubric)
                reply["guidelines"] = markdown(study.guidelines)
                reply["consent"] = markdown(study.consent)
                reply["can_move"] = bool(holder and holder.by_study_link)
            return reply
        except ValidationError:
            return {"error": "The server could not read what the form sent. Reload the page."}
        except StorageError:
            return {"error": "The database could not be written. Try again."}
        except UserError as error:
            return {"error": str(error)}

    return gr.HTML(
        html_template=render("form.html", by_link=by_link, move_minutes=MOVE_MINUTES),
        js_on_load=form_script("live.js"),
        server_functions=[step],
        apply_default_css=False,
        elem_id="judging-form",
    )
