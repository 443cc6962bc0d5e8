"""Tell someone who is turned away why, in the form that their browser can show."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from commonwhy.annotation.access.credentials import Role, was_revoked
from commonwhy.annotation.store.database import Database
from commonwhy.web.rendering import render
from commonwhy.web.server.visitors import COOKIES, Visitor

_REVOKED = "The researcher has revoked your link. To go on, ask them for a new one."
_ENDED = "Your session has ended. To go on, open the link that you were sent again."
_NO_LINK = "To judge, open the link that you were sent. It needs cookies to be allowed."
NO_KEY = "This app runs in a notebook. Open the link that commonwhy.launch() showed there."
_LOGGED_OUT = "Your session has ended. Log in again in a new tab, then come back to this one."


def refusal(request: Request, status: int, message: str, offer_login: bool = False) -> Response:
    # Gradio's client and the form read every answer as JSON, and show its `detail`.
    if "/gradio_api/" in request.scope["path"] or request.scope["path"].endswith("/step"):
        return JSONResponse({"detail": message}, status)
    return entry_page(request, status, error=message, offer_login=offer_login)


def entry_page(request: Request, status: int, **values: object) -> Response:
    return HTMLResponse(render("entry.html", to_root=_to_root(request), **values), status)


def redirect(request: Request, path: str) -> Response:
    return RedirectResponse(_to_root(request) + path.removeprefix("/"), 303)


def _to_root(request: Request) -> str:
    """Addresses are relative, so that the app can be under any prefix."""
    depth: int = request.scope["path"].count("/") - 1
    return "../" * depth or "./"


def turn_away(
    database: Database, request: Request, roles: tuple[Role, ...], is_page: bool
) -> Response:
    """For a visitor who has none of these roles. `is_page` if they asked for the page itself."""
    visitor: Visitor = request.state.visitor
    is_root = request.scope["path"] == "/"
    status = 403 if visitor.passes else 401
    if is_root and visitor.is_one_of("annotator"):
        return redirect(request, "/judge/")
    if not visitor.shared and "researcher" in roles:
        return refusal(request, 403, NO_KEY)
    # Someone who was the researcher in this browser is after the login, whatever else they tried.
    was_researcher = "researcher" in roles and COOKIES["researcher"] in request.cookies
    for role in ("guest", "annotator"):
        token = request.cookies.get(COOKIES[role])
        if token and (role in roles or is_root) and not was_researcher:
            message = _REVOKED if was_revoked(database, token) else _ENDED
            return refusal(request, status, message, offer_login="researcher" in roles)
    if "researcher" not in roles:
        return refusal(request, status, _NO_LINK)
    if visitor.passes and not was_researcher:
        return refusal(request, 403, "You have no access to this page.", offer_login=True)
    if is_page:
        return redirect(request, "/login")
    return refusal(request, 401, _LOGGED_OUT, offer_login=True)
