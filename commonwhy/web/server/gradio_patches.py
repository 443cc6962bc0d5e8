"""Every use of Gradio's private parts. Each raises PatchError if Gradio has changed under it.

Before a new minor version is allowed, check these, and the browser's half in static/connection.js.
"""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from typing import Any, NamedTuple

import gradio as gr
from fastapi import Request
from gradio import utils
from gradio.context import Context
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from commonwhy.web.rendering import STATIC

# Gradio builds in global variables, and a notebook may run two servers.
_BUILDING = threading.Lock()
# Gradio's own is a millisecond, with which an idle page keeps a slow core busy.
_QUEUE_POLL_SECONDS = 0.02
_FIRST_SCRIPT = b"<script data-gradio-mode>"
_MANIFEST = b'<link rel="manifest" href="/manifest.json" />'
# Where the script that fits the page to a Space's frame is looked for.
_GUESSED_ROOT = b'const root = "[^"]*";'


class PatchError(RuntimeError):
    def __init__(self, missing: object) -> None:
        super().__init__(
            f"Gradio {gr.__version__} has no {missing!r}, which commonwhy relies on. "
            "Install the version in requirements.txt."
        )


class QueuedCall(NamedTuple):
    request: Request
    concurrency_id: str | None


@contextmanager
def numbering_components_from_zero() -> Iterator[None]:
    """A browser names components by number, also to another process or after a restart."""
    with _BUILDING:
        taken = _replace(Context, "id", 0)
        try:
            yield
            if Context.id == 0:
                raise PatchError("Context.id")
        finally:
            Context.id = max(taken, Context.id)


def before_mounting(blocks: gr.Blocks) -> None:
    # On a Space, Gradio would fetch a header from another host.
    _replace(blocks, "space_id", None)
    queue = _get(blocks, "_queue")
    _replace(queue, "sleep_when_free", _QUEUE_POLL_SECONDS)
    _replace(queue, "progress_update_sleep_when_free", 1)
    # Where matplotlib is installed, this imports it and switches its backend around each handler.
    _replace(utils, "MatplotlibBackendMananger", nullcontext)


def after_mounting(blocks: gr.Blocks) -> None:
    # It would hold a connection for each tab, and a browser opens only six to one host.
    if "connect_heartbeat" not in blocks.config:
        raise PatchError("connect_heartbeat")
    blocks.config["connect_heartbeat"] = False


def before_queueing(blocks: gr.Blocks, check: Callable[[QueuedCall], None]) -> None:
    """`check` sees each call before it joins the page's queue, and may raise to refuse it."""

    async def checked_push(body: Any, request: Request, username: str | None) -> Any:
        listener = blocks.fns.get(body.fn_index)
        check(QueuedCall(request, listener.concurrency_id if listener else None))
        return await push(body, request, username)

    push = _replace(_get(blocks, "_queue"), "push", checked_push)


def queued_calls(blocks: gr.Blocks) -> list[QueuedCall]:
    """Those that are running or waiting."""
    queue = _get(blocks, "_queue")
    running = filter(None, _get(queue, "active_jobs"))
    waiting = (one.queue for one in _get(queue, "event_queue_per_concurrency_id").values())
    return [QueuedCall(event.request, event.concurrency_id) for event in chain(*running, *waiting)]


async def serve_with_our_head(
    app: ASGIApp, to_root: str, scope: Scope, receive: Receive, send: Send
) -> None:
    """Gradio adds a page's own `head` only after it has connected, which is too late."""
    del MutableHeaders(scope=scope)["accept-encoding"]
    messages: list[Message] = []

    async def hold(message: Message) -> None:
        messages.append(message)

    await app(scope, receive, hold)
    start, *parts = messages
    body = b"".join(part.get("body", b"") for part in parts)
    if start["status"] == 200 and scope["method"] == "GET":
        body = _with_our_head(body, to_root)
        MutableHeaders(scope=start)["content-length"] = str(len(body))
    await send(start)
    await send({"type": "http.response.body", "body": body})


def _with_our_head(page: bytes, to_root: str) -> bytes:
    script = b"<script>%b</script>" % (STATIC / "connection.js").read_bytes()
    icon = f'<link rel="icon" href="{to_root}favicon.ico" type="image/svg+xml">'
    for pattern, ours in (
        (_GUESSED_ROOT, b"const root = gradio_config.root;"),
        (_FIRST_SCRIPT, script + _FIRST_SCRIPT),
        (_MANIFEST, icon.encode()),
    ):
        found = re.search(pattern, page)
        if not found:
            raise PatchError(pattern.decode())
        page = page.replace(found[0], ours, 1)
    return page


def _get(owner: object, name: str) -> Any:
    if not hasattr(owner, name):
        raise PatchError(name)
    return getattr(owner, name)


def _replace(owner: object, name: str, value: object) -> Any:
    """Return the old value. A plain assignment would succeed even if Gradio no longer read it."""
    old = _get(owner, name)
    setattr(owner, name, value)
    return old
