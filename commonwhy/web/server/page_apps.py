"""Make each page a Gradio app when it is first asked for, and hand it its requests."""

import asyncio
from contextlib import AsyncExitStack

import gradio as gr
from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from commonwhy.files.reading import MAX_UPLOAD_BYTES
from commonwhy.web.frame import THEME, build_page, import_page, served_pages
from commonwhy.web.pages import Page, first_part
from commonwhy.web.rendering import STATIC
from commonwhy.web.server import gradio_patches
from commonwhy.web.server.rate_limits import RateLimiter
from commonwhy.web.server.site import Site


class PageApps:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._pages = {page.path: page for page in served_pages(site)}
        self._apps: dict[Page, FastAPI] = {}
        self._starting = asyncio.Lock()
        self._running = AsyncExitStack()
        self._rate_limiter = RateLimiter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        page = self._pages.get(first_part(scope["path"]), self._pages[""])
        if page not in self._apps:
            await self._start(page)
        app = self._apps[page]
        if scope["path"] == f"{page.path}/":
            await gradio_patches.serve_with_our_head(app, page.to_root, scope, receive, send)
        else:
            await app(scope, receive, send)

    async def stop(self) -> None:
        await self._running.aclose()

    async def _start(self, page: Page) -> None:
        async with self._starting:
            if page in self._apps:
                return
            await run_in_threadpool(import_page, self._site, page)
            # Not in a thread: other pages' answers make components too, and would take numbers.
            with gradio_patches.numbering_components_from_zero():
                blocks = build_page(self._site, page)
            if self._site.is_demo:
                self._rate_limiter.apply_to(blocks)
            app = _mount(blocks, page)
            await self._running.enter_async_context(app.router.lifespan_context(app))
            self._apps[page] = app


def _mount(blocks: gr.Blocks, page: Page) -> FastAPI:
    gradio_patches.before_mounting(blocks)
    app: FastAPI = gr.mount_gradio_app(
        FastAPI(openapi_url=None),
        blocks,
        page.path or "/",
        root_path="",
        theme=THEME,
        css_paths=[STATIC / name for name in ("common.css", "style.css", "results.css")],
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        show_error=False,
        ssr_mode=False,
        pwa=False,
        mcp_server=False,
        max_file_size=MAX_UPLOAD_BYTES,
    )
    gradio_patches.after_mounting(blocks)
    return app
