"""Every request passes here first, and only what a page needs goes on to Gradio."""

import ipaddress
import json
import logging
import os
import re
from hmac import compare_digest
from pathlib import Path
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from commonwhy.annotation.access.credentials import Role
from commonwhy.annotation.store.database import StorageError
from commonwhy.files.reading import MAX_UPLOAD_BYTES
from commonwhy.web.pages import PAGES, RESEARCHER, first_part
from commonwhy.web.server.refusals import NO_KEY, refusal, turn_away
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import Visitor, recognise

# Who may enter under each first part of a path, and under "" for the rest.
_ROLES: dict[str, tuple[Role, ...]] = {
    "/download": RESEARCHER,
    "/judge": ("annotator",),
    **{page.path: page.roles for page in PAGES},
}
_UPLOAD_PAGES = [page.path for page in PAGES if page.uploads]
_MAX_BODY_BYTES = 2**20
_OPEN_ROUTES = re.compile(r"/(login|logout|(join|form)/[^/]+)")
# Our own, as against Gradio's.
_PLAIN_ROUTES = re.compile(r"/download/.*|/judge/|/(judge|evaluate)/step|/evaluate/shown")
# A cancelled call leaves the queue while its model runs on, outside the visitor's share.
_NOT_IN_A_DEMO = re.compile(r"/gradio_api/(cancel|heartbeat)")
_UPLOAD_ROUTES = re.compile(r"/gradio_api/upload(_progress)?")
# Not among them: file= and proxy=, which serve files and relay URLs.
_PAGE_ROUTES = re.compile(
    r"/?|/(config/?|theme\.css|(assets|static)/.+)"
    r"|/gradio_api/(info/?|app_id|queue/(join|data)|heartbeat/[\w-]+|cancel|reset)"
)
_FORWARDING = re.compile(
    r"forwarded|via|x-forwarded-.+|x-original-.+|.+-(real|client|connecting)-ip"
)
_RESPONSE_HEADERS = {
    # Gradio needs inline scripts and eval. What this rules out is any other host.
    "content-security-policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "form-action 'self'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_ONLY_THIS_MACHINE = (
    "With no password, this server answers only its own machine, and no proxy. To share it, run "
    "`commonwhy password`. To show only the model pages, run `commonwhy serve --demo`."
)
_UPLOAD_GONE = (
    "The server no longer has {}: it drops uploads when it stops, and after an hour. "
    "Remove the file from the page, and upload it again."
)
_log = logging.getLogger(__name__)


class RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})

        last_part = scope["path"].rpartition("/")[2]
        _take_off(self._site.prefix, scope)
        has_key = _take_off(self._site.key, scope)
        # Neither rests on a cookie or on this machine's address, which another site could borrow.
        from_anywhere = self._site.is_demo or has_key
        request = Request(scope, receive)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_RESPONSE_HEADERS)
                if not from_anywhere:
                    headers["content-security-policy"] += "; frame-ancestors 'none'"
                if not re.search("/(assets|static)/", scope["path"]):
                    headers["cache-control"] = "no-store"
            await send(message)

        answer: ASGIApp
        try:
            if not from_anywhere:
                _refuse_other_origins(request)
            visitor = await run_in_threadpool(recognise, self._site, request, has_key)
            if not (from_anywhere or visitor.shared):
                _refuse_other_machines(request, self._site)
            request.state.visitor = visitor
            if scope["path"] in _ROLES:
                answer = RedirectResponse(f"{last_part}/?{request.url.query}".rstrip("?"))
            else:
                answer, receive = await self._admit(request, visitor)
        except RefusedError as refused:
            answer = refusal(request, refused.status, refused.message)
        except StorageError as error:
            _log.error("A request was refused. %s", error)
            answer = refusal(request, 503, "The database can't be reached. Try again shortly.")
        except ClientDisconnect:
            return None
        return await answer(scope, receive, send_with_headers)

    async def _admit(self, request: Request, visitor: Visitor) -> tuple[ASGIApp, Receive]:
        path, is_demo = request.scope["path"], self._site.is_demo
        if path == "/favicon.ico" or (_OPEN_ROUTES.fullmatch(path) and not is_demo):
            return self._app, _replay(await _read_body(request), request.receive)

        page = first_part(path) if first_part(path) in _ROLES else ""
        route = path.removeprefix(page)
        if is_demo and ("guest" not in _ROLES[page] or _NOT_IN_A_DEMO.match(route)):
            raise RefusedError(403, "This is not part of the demo.")
        if not visitor.is_one_of(*_ROLES[page]):
            asked = (self._site.database, request, _ROLES[page], route == "/")
            return await run_in_threadpool(turn_away, *asked), request.receive
        if page in _UPLOAD_PAGES and _UPLOAD_ROUTES.fullmatch(route) and not is_demo:
            if int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES + _MAX_BODY_BYTES:
                raise RefusedError(413, f"The limit for an upload is {MAX_UPLOAD_BYTES >> 20} MB.")
            return self._app, request.receive
        is_known = _PLAIN_ROUTES.fullmatch(path) or (
            page != "/judge" and _PAGE_ROUTES.fullmatch(route)
        )
        # A deep link is a file in Gradio's cache.
        if not is_known or "deep_link" in request.query_params:
            raise RefusedError(403, "This is not served here.")
        body = await _read_body(request)
        if request.method == "POST":
            _refuse_files(request, body, uploads_allowed=page in _UPLOAD_PAGES and not is_demo)
        return self._app, _replay(body, request.receive)


def _take_off(start: str, scope: Scope) -> bool:
    """Remove these first parts from the path, and say whether it had them. They may be secret."""
    wanted, path = f"/{start}/".encode(), f"{scope['path']}/".encode()
    found = bool(start) and compare_digest(path[: len(wanted)], wanted)
    if found:
        scope["path"] = scope["path"][len(start) + 1 :]
    return found


def _refuse_other_origins(request: Request) -> None:
    headers = request.headers
    origin = headers.get("origin")
    hosts = (headers.get("host"), headers.get("x-forwarded-host"))
    foreign = origin is not None and origin.partition("://")[2] not in hosts
    following_a_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not following_a_link
    if foreign or embedded:
        raise RefusedError(403, "Requests from other sites are refused.")


def _refuse_other_machines(request: Request, site: Site) -> None:
    try:
        host = urlsplit(f"//{request.headers.get('host', '')}").hostname
    except ValueError:
        host = None
    local = is_loopback(host) and request.client and is_loopback(request.client.host)
    if not local or any(_FORWARDING.fullmatch(name) for name in request.headers):
        raise RefusedError(403, NO_KEY if site.key else _ONLY_THIS_MACHINE)


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            raise RefusedError(413, "The request is too large.")
    return bytes(body)


def _refuse_files(request: Request, body: bytes, uploads_allowed: bool) -> None:
    """Gradio takes files in a multipart body, and fetches any URL given as an input's `path`."""

    def check(found: dict[str, object]) -> None:
        if "path" not in found:
            return
        if not uploads_allowed or "://" in str(found["path"]):
            raise RefusedError(403, "Files are not taken here.")
        if not os.path.isfile(upload := str(found["path"])):  # noqa: PTH113 (Path's can raise)
            raise RefusedError(410, _UPLOAD_GONE.format(Path(upload).name))

    if not request.headers.get("content-type", "").startswith("application/json"):
        raise RefusedError(403, "Only JSON is taken here.")
    try:
        json.loads(body, object_hook=check)
    except (ValueError, RecursionError) as error:
        raise RefusedError(400, "The request is not valid JSON.") from error


def _replay(body: bytes, receive: Receive) -> Receive:
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def replayed() -> Message:
        return waiting.pop() if waiting else await receive()

    return replayed
