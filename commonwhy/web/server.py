"""Put the pages together and serve them."""

import signal
import socket
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import gradio as gr
import uvicorn
from fastapi import FastAPI

from commonwhy.annotation.access import Role, has_password
from commonwhy.annotation.database import Database
from commonwhy.core.errors import UserError
from commonwhy.files.grids import MAX_UPLOAD_BYTES
from commonwhy.pipeline.shelf import Shelf
from commonwhy.web.downloads import download_routes
from commonwhy.web.entry import entry_routes
from commonwhy.web.frame import THEME
from commonwhy.web.gate import Gate, is_loopback
from commonwhy.web.pages.batch import batch_page
from commonwhy.web.pages.benchmarks import benchmarks_page
from commonwhy.web.pages.compare import compare_page
from commonwhy.web.pages.evaluate import annotator_page, evaluate_page
from commonwhy.web.pages.explain import explain_page, no_models_page
from commonwhy.web.pages.results import results_page
from commonwhy.web.pages.studies import studies_page
from commonwhy.web.pages.validate import validate_page
from commonwhy.web.rendering import STATIC
from commonwhy.web.site import Site

ROLES: dict[str, Sequence[Role]] = {
    "/judge": ["annotator"],
    "/evaluate": ["researcher"],
    "/studies": ["researcher"],
    "/batch": ["researcher"],
    "/results": ["researcher"],
    "/download": ["researcher"],
    **dict.fromkeys(["/validate", "/compare", "/benchmarks", ""], ("researcher", "guest")),
}


def build_pages(site: Site) -> dict[str, gr.Blocks]:
    pages = {
        "/judge": annotator_page(site),
        "/evaluate": evaluate_page(site),
        "/studies": studies_page(site),
        "/results": results_page(site),
        "/benchmarks": benchmarks_page(site),
    }
    # The root comes last, since it takes every path that is left.
    if site.shelf is None:
        return {**pages, "/": no_models_page(site)}
    return {
        **pages,
        "/validate": validate_page(site, site.shelf),
        "/compare": compare_page(site, site.shelf),
        "/batch": batch_page(site, site.shelf),
        "/": explain_page(site, site.shelf),
    }


def build_app(site: Site) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        if site.shelf:
            site.shelf.start_loading(site.shelf.default)
        yield
        # Closing folds SQLite's write-ahead log into the file, which can then be copied alone.
        site.database.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.add_middleware(Gate, database=site.database, roles=ROLES)
    app.include_router(entry_routes(site.database))
    app.include_router(download_routes(site))
    for path, blocks in build_pages(site).items():
        gr.mount_gradio_app(
            app,
            blocks,
            path,
            theme=THEME,
            css_paths=[STATIC / "style.css", STATIC / "form.css"],
            head='<link rel="icon" href="/favicon.ico" type="image/svg+xml">',
            footer_links=[],
            run_history=False,
            enable_monitoring=False,
            show_error=False,
            ssr_mode=False,
            pwa=False,
            mcp_server=False,
            max_file_size=MAX_UPLOAD_BYTES,
        )
    return app


def run_server(
    database: Database, shelf: Shelf | None, comve_folder: Path, host: str, port: int
) -> None:
    if not is_loopback(host) and not has_password(database):
        raise UserError(
            f"--host {host} would let other machines in, so it needs a password. "
            "Run `commonwhy password` first, or leave --host at loopback."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Could not listen on {host}, port {port} ({error.strerror}). Try another --port."
        ) from error
    # Inherited by each connection. Without it, a reply in two packets waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        build_app(Site(database, shelf, comve_folder)),
        log_level="warning",
        # The log would hold the tokens of links.
        access_log=False,
        timeout_graceful_shutdown=2,
    )
    shown = f"[{host}]" if ":" in host else host
    print(f"Studies are kept in {database.name}", file=sys.stderr)
    print(f"commonwhy is at http://{shown}:{listener.getsockname()[1]}/", flush=True)
    # uvicorn passes Ctrl-C on once it has stopped. End there, not after a download under way.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    uvicorn.Server(config).run([listener])
