"""Who is asking."""

from dataclasses import dataclass

import gradio as gr
from starlette.requests import HTTPConnection
from starlette.responses import Response

from commonwhy.annotation.access.credentials import Pass, Role, identify
from commonwhy.web.server.site import Site

# A cookie a role, so that a researcher who tries an annotator's link stays logged in.
COOKIES: dict[Role, str] = {
    "researcher": "commonwhy_researcher",
    "annotator": "commonwhy_annotator",
    "guest": "commonwhy_guest",
}
# The longest that browsers allow. A cookie outlasts its session, so that an annotator's browser is
# known when it comes back, and anyone can be told that their session has ended.
_COOKIE_SECONDS = 400 * 24 * 3600


@dataclass(frozen=True)
class Visitor:
    # Whether a password is set. Without one, whoever is at this machine is the researcher.
    shared: bool
    passes: dict[Role, Pass]
    # Whether they came by a notebook's link.
    has_key: bool = False

    def is_one_of(self, *roles: Role) -> bool:
        return any(role in self.passes for role in roles)


def recognise(site: Site, request: HTTPConnection, has_key: bool) -> Visitor:
    if site.is_demo:
        return Visitor(shared=False, passes={"guest": Pass("guest")})
    shared, passes = identify(site.database, *map(request.cookies.get, COOKIES.values()))
    # A notebook's proxy, and the other users of its machine, look just like its owner.
    if has_key or not (shared or site.key):
        passes.append(Pass("researcher"))
    return Visitor(shared, {found.role: found for found in passes}, has_key)


def require(request: gr.Request, *roles: Role) -> Visitor:
    """Every handler's first line: Gradio runs any handler that is posted to."""
    visitor: Visitor | None = getattr(request.state, "visitor", None)
    if visitor is None or not visitor.is_one_of(*roles):
        raise gr.Error("You may not do this. Log in again.", print_exception=False)
    return visitor


def remember(response: Response, request: HTTPConnection, role: Role, token: str) -> None:
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(COOKIES[role], token, _COOKIE_SECONDS, secure=secure, httponly=True)
