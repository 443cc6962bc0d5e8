"""The ways in and out: the researcher's login, and links."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request
from starlette.responses import Response

from commonwhy.annotation.access import credentials as access
from commonwhy.annotation.access.joining import follow_link
from commonwhy.annotation.store.database import Database
from commonwhy.core.errors import UserError
from commonwhy.web.server.refusals import entry_page, redirect, refusal
from commonwhy.web.server.visitors import COOKIES, remember


def entry_routes(database: Database) -> APIRouter:
    router = APIRouter()

    @router.get("/login")
    def login_form(request: Request) -> Response:
        if not request.state.visitor.shared:
            return redirect(request, "/")
        was_in = COOKIES["researcher"] in request.cookies
        ended = was_in and not request.state.visitor.is_one_of("researcher")
        error = "Your session has ended. Log in again." if ended else None
        return entry_page(request, 200, login=True, error=error)

    @router.post("/login")
    def log_in(request: Request, password: Annotated[str, Form()] = "") -> Response:
        try:
            token = access.log_in(database, password, request.client.host if request.client else "")
        except UserError as error:
            status = 429 if isinstance(error, access.TooManyAttemptsError) else 401
            return entry_page(request, status, login=True, error=str(error))
        response = redirect(request, "/studies/")
        remember(response, request, "researcher", token)
        return response

    @router.post("/logout")
    def log_out(request: Request) -> Response:
        response = redirect(request, "/login")
        for role, cookie in COOKIES.items():
            if token := request.cookies.get(cookie):
                access.log_out(database, token)
                # An annotator's link takes this browser back to its own answers.
                if role != "annotator":
                    response.delete_cookie(cookie)
        return response

    @router.get("/join/{token}")
    def join(
        request: Request,
        token: str,
        participant: Annotated[str | None, Query(alias="PROLIFIC_PID")] = None,
    ) -> Response:
        browser = request.cookies.get(COOKIES["annotator"])
        try:
            role, session = follow_link(database, token, participant, browser)
        except UserError as error:
            return refusal(request, 403, str(error))
        _, (entered,) = access.identify(database, session)
        response = redirect(request, "/" if role == "guest" else f"/judge/?study={entered.study}")
        remember(response, request, role, session)
        return response

    return router
