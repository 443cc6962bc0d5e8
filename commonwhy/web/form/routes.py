"""The form's page, its files, and its steps. The gate has checked the role and the origin."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from commonwhy.annotation.access.credentials import Pass, log_out, pass_in
from commonwhy.annotation.access.joining import MOVE_MINUTES, decline_consent, issue_move, seat_of
from commonwhy.annotation.judging.one_output import SeatAtOutput
from commonwhy.annotation.store.annotators import take_seat
from commonwhy.annotation.store.database import StorageError
from commonwhy.annotation.studies.live import RATER, keep_shown
from commonwhy.core.errors import UserError
from commonwhy.web.form.shown import ShownResult
from commonwhy.web.form.steps import LARGEST_ID, FormStep, Reply, StepByLink, StepByName, take_step
from commonwhy.web.rendering import STATIC, render
from commonwhy.web.server.refusals import redirect
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import COOKIES, remember

_FILES = {
    path.name: path
    for path in [*Path(__file__).with_name("static").iterdir(), STATIC / "common.css"]
}
# Not left to `mimetypes`: on Windows it may call a script plain text, which no browser runs.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
_log = logging.getLogger(__name__)


def form_routes(site: Site) -> APIRouter:
    router, database = APIRouter(), site.database
    router.mount("/form", GZipMiddleware(Route("/{name}", _static_file)))

    @router.get("/judge/")
    def page(
        request: Request, study: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None
    ) -> Response:
        if study is None:
            # With the study in the address, a reload can't turn to another one.
            return redirect(request, f"/judge/?study={_pass(request).study}")
        response = HTMLResponse(render("judge.html", study=study))
        # An id stays tied to its browser for good, so the cookie must not lapse while in use.
        remember(response, request, "annotator", request.cookies[COOKIES["annotator"]])
        return response

    @router.post("/judge/step")
    def step_by_link(request: Request, step: StepByLink) -> Reply:
        with _errors_as_replies(step):
            if step.sign_out:
                # The cookie stays, so that the link takes this browser back to its own answers.
                log_out(database, request.cookies[COOKIES["annotator"]])
                return {}
            holder = pass_in(database, _pass(request), step.study)
            seat = seat_of(database, holder, step.study, step.annotator, bool(step.consent))
            if step.consent is False:
                decline_consent(database, seat, holder)
                return {}
            if step.move:
                path = f"join/{issue_move(database, holder)}"
                return {"move": {"path": path, "minutes": MOVE_MINUTES}}
            return take_step(database, seat, step, can_move=holder.by_study_link)

    @router.post("/evaluate/step")
    def step_by_name(step: StepByName) -> Reply:
        with _errors_as_replies(step):
            seat = take_seat(database, step.study, step.name)
            if step.consent is False:
                decline_consent(database, seat)
            if step.sign_out or step.consent is False:
                return {}
            if step.output:
                seat = SeatAtOutput(seat.study, seat.annotator, step.output)
            return take_step(database, seat, step)

    @router.post("/evaluate/shown")
    def form_for(shown: ShownResult) -> Reply:
        if site.served is None:
            raise HTTPException(404)
        try:
            study, output = keep_shown(database, shown.as_output_of(site.served.get(shown.system)))
        except UserError as error:
            raise HTTPException(409, str(error)) from error
        attributes = {"study": study.id, "name": RATER, "output": output}
        return {"form": render("judging_in_place.html", study=study, attributes=attributes)}

    return router


def _static_file(request: Request) -> Response:
    path = _FILES.get(request.path_params["name"])
    if path is None:
        raise HTTPException(404)
    return FileResponse(path, media_type=_MEDIA_TYPES.get(path.suffix))


def _pass(request: Request) -> Pass:
    holder: Pass = request.state.visitor.passes["annotator"]
    return holder


@contextmanager
def _errors_as_replies(step: FormStep) -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        # Its message names the database, which is for the researcher alone.
        failure = "An answer was not saved" if step.submission else "A step of the form failed"
        _log.error("%s (study %d). %s", failure, step.study, error)
        raise HTTPException(503, "The database could not be written. Try again.") from error
    except UserError as error:
        raise HTTPException(409, str(error)) from error
