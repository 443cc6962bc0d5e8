"""Put the pages together and serve them."""

import os
import signal
import socket
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

import uvicorn
from fastapi import FastAPI
from starlette.responses import FileResponse

from commonwhy.annotation.access.credentials import has_password
from commonwhy.annotation.studies.pending_imports import finish_imports, pending_studies
from commonwhy.core.errors import UserError
from commonwhy.web.form.routes import form_routes
from commonwhy.web.frame import import_page, served_pages
from commonwhy.web.rendering import STATIC
from commonwhy.web.server.downloads import download_routes
from commonwhy.web.server.entry import entry_routes
from commonwhy.web.server.gate import Gate, is_loopback
from commonwhy.web.server.page_apps import PageApps
from commonwhy.web.server.site import Site


def build_app(site: Site) -> FastAPI:
    pages = PageApps(site)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        if site.served:
            # Beside the thread that loads models, importing the same libraries can deadlock.
            for page in served_pages(site):
                import_page(site, page)
            site.served.start_loading(site.served.default)
        if site.studies and pending_studies(site.studies):
            # What a killed import left to unpack.
            Thread(target=site.in_child, args=[finish_imports], daemon=True).start()
        yield
        await pages.stop()
        if site.studies:
            # Closing folds SQLite's write-ahead log into the file, which can then be copied alone.
            site.studies.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.add_middleware(Gate, site=site)
    app.add_route("/favicon.ico", lambda _: FileResponse(STATIC / "icon.svg"))
    if site.studies:
        app.include_router(entry_routes(site.studies))
        app.include_router(form_routes(site))
        app.include_router(download_routes(site))
    app.mount("/", pages)
    return app


class WebServer:
    """It has its port once it is made, and answers once it is run or started."""

    def __init__(self, site: Site, host: str, port: int) -> None:
        if site.studies and not is_loopback(host) and not has_password(site.studies):
            raise UserError(
                f"--host {host} would let other machines in, so it needs a password. "
                "Run `commonwhy password` first, or leave --host at loopback."
            )
        self._site, self._listener = site, _listen(host, port)
        self.port: int = self._listener.getsockname()[1]
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.port}/"
        config = uvicorn.Config(
            build_app(site),
            lifespan="on",
            ws="none",
            # A notebook's own logging stays as it is.
            log_config=None,
            log_level="warning",
            # The log would hold the tokens of links.
            access_log=False,
            # Whoever is trusted as a proxy can pass for any visitor.
            forwarded_allow_ips=os.environ.get("FORWARDED_ALLOW_IPS", "127.0.0.1,::1"),
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        self._thread = Thread(target=self._server.run, args=[[self._listener]], daemon=True)

    def run(self) -> None:
        """Serve until the process is told to end."""
        if self._site.studies:
            print(f"Studies are kept in {self._site.studies.name}", file=sys.stderr)
        print(f"commonwhy is at {self.url}", flush=True)
        # uvicorn passes Ctrl-C on once it has stopped. End there, not after a download under way.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        self._server.run([self._listener])

    def start(self) -> None:
        """Serve in a thread, which has an event loop of its own."""
        self._thread.start()
        while not self._server.started:
            if not self._thread.is_alive():
                self._listener.close()
                raise RuntimeError("The server did not start. Its error is printed above.")
            time.sleep(0.02)

    def stop(self) -> None:
        self._server.should_exit = True
        if self._thread.is_alive():
            self._thread.join()
        self._listener.close()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", error)
        raise UserError(
            f"Could not listen on {host}, port {port} ({cause}). Try another port."
        ) from error
    # Inherited by each connection. Without it, a reply in two packets waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
