"""Make each page a Gradio app when it is first asked for, and hand it its requests."""

import asyncio
import re
import threading
from contextlib import AsyncExitStack
from functools import partial

import gradio as gr
from fastapi import FastAPI
from gradio.context import Context
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Receive, Scope, Send

from commonwhy.files.reading import MAX_UPLOAD_BYTES
from commonwhy.web.frame import THEME, build_page, import_page, served_pages
from commonwhy.web.pages import Page, first_part
from commonwhy.web.rendering import STATIC
from commonwhy.web.server.rate_limits import FairShares
from commonwhy.web.server.site import Site

# Gradio builds in global variables, and a notebook may run two servers.
_BUILDING = threading.Lock()
# Gradio's own is a millisecond, with which an idle page keeps a slow core busy.
_QUEUE_POLL_SECONDS = 0.02
_FIRST_SCRIPT = b"<script data-gradio-mode>"
_MANIFEST = b'<link rel="manifest" href="/manifest.json" />'
# Where the script that fits the page to a Space's frame is looked for.
_GUESSED_ROOT = re.compile(rb'const root = "[^"]*";')


class PageApps:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._pages = {page.path: page for page in served_pages(site)}
        self._apps: dict[Page, FastAPI] = {}
        self._starting = asyncio.Lock()
        self._running = AsyncExitStack()
        self._shares = FairShares()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        page = self._pages.get(first_part(scope["path"]), self._pages[""])
        if page not in self._apps:
            await self._start(page)
        if scope["path"] == f"{page.path}/":
            del MutableHeaders(scope=scope)["accept-encoding"]
            send = partial(_send_with_our_head, page, send)
        await self._apps[page](scope, receive, send)

    async def stop(self) -> None:
        await self._running.aclose()

    async def _start(self, page: Page) -> None:
        async with self._starting:
            if page in self._apps:
                return
            await run_in_threadpool(import_page, self._site, page)
            # Not in a thread: other pages' answers make components too, and would take numbers.
            blocks = _build_with_fixed_numbers(self._site, page)
            if self._site.is_demo:
                self._shares.apply_to(blocks)
            app = _mount(blocks, page)
            await self._running.enter_async_context(app.router.lifespan_context(app))
            self._apps[page] = app


def _build_with_fixed_numbers(site: Site, page: Page) -> gr.Blocks:
    """A browser names components by number, also to another process or after a restart."""
    with _BUILDING:
        taken, Context.id = Context.id, 0
        try:
            return build_page(site, page)
        finally:
            Context.id = max(taken, Context.id)


def _mount(blocks: gr.Blocks, page: Page) -> FastAPI:
    # On a Space, Gradio would fetch a header from another host.
    blocks.space_id = None
    blocks._queue.sleep_when_free = _QUEUE_POLL_SECONDS
    blocks._queue.progress_update_sleep_when_free = 1
    app: FastAPI = gr.mount_gradio_app(
        FastAPI(openapi_url=None),
        blocks,
        page.path or "/",
        root_path="",
        theme=THEME,
        css_paths=[STATIC / "style.css", STATIC / "form.css"],
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        show_error=False,
        ssr_mode=False,
        pwa=False,
        mcp_server=False,
        max_file_size=MAX_UPLOAD_BYTES,
    )
    # It would hold a connection for each tab, and a browser opens only six to one host.
    blocks.config["connect_heartbeat"] = False
    return app


async def _send_with_our_head(page: Page, send: Send, message: Message) -> None:
    """Gradio adds a page's own `head` only after it has connected, which is too late."""
    if message["type"] == "http.response.start":
        del MutableHeaders(scope=message)["content-length"]
    else:
        script = b"<script>%b</script>" % (STATIC / "connection.js").read_bytes()
        icon = f'<link rel="icon" href="{page.to_root}favicon.ico" type="image/svg+xml">'
        body = _GUESSED_ROOT.sub(b"const root = gradio_config.root;", message["body"], 1)
        body = body.replace(_FIRST_SCRIPT, script + _FIRST_SCRIPT, 1)
        message["body"] = body.replace(_MANIFEST, icon.encode(), 1)
    await send(message)
