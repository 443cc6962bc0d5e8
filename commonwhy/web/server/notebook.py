"""Start the whole app from a notebook."""

import os
import secrets
import sys
from contextlib import ExitStack, closing
from typing import Self

from sqlalchemy import URL

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.location import to_url
from commonwhy.api.reports import PathLike, database_location
from commonwhy.api.systems import System, device_and_graph, name_or_path
from commonwhy.core.errors import UserError
from commonwhy.core.folders import comve_folder
from commonwhy.pipeline import system as engine
from commonwhy.pipeline.runtime.memory import release_freed_memory
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.web.rendering import render
from commonwhy.web.server.app import WebServer
from commonwhy.web.server.site import Site

_Systems = tuple[System | PathLike, ...]
# By database and port, each with the other arguments that it was launched with.
_RUNNING: dict[tuple[URL, int], tuple["App", tuple[_Systems, bool, str | None]]] = {}


class App:
    """A running app, made by `launch`. In a `with` block, it stops at the block's end.

    Attributes:
        url: The link for your browser. Whoever has it is the researcher.
        local_url: The same for a program on the notebook's machine, such as `gradio_client`.
        port: The port on that machine.
    """

    def __init__(self, server: WebServer, key: str, public_root: str, held: ExitStack) -> None:
        self._held: ExitStack | None = held
        self.port = server.port
        self.local_url = f"{server.url}{key}/"
        self.url = f"{public_root.rstrip('/')}/{key}/"

    def stop(self) -> None:
        """Stop serving, and free the port, the database and the models that only the app held."""
        for place in [place for place, (app, _) in _RUNNING.items() if app is self]:
            del _RUNNING[place]
        if self._held:
            self._held.close()
        self._held = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<commonwhy.App on port {self.port}, {'running' if self._held else 'stopped'}>"


def launch(
    *systems: System | str | os.PathLike[str],
    db: str | os.PathLike[str] | None = None,
    models: bool = True,
    port: int = 0,
    proxy: str | None = None,
    height: int = 800,
) -> App:
    """Start the web app in the background, and show it in the cell, or else print its link.

    Running the same call again shows the same app. A call with the same database and port, but
    other systems or another proxy, stops that app and takes its place.

    Args:
        systems: Offered before the bundled ones, and the first is the default. Give what `load`
            returned, whose models are then shared, or anything that `load` takes.
        db: A SQLite file or a PostgreSQL URL. Default: the database that the commands use.
        models: False serves studies only, and loads no model.
        port: The port on this machine. Default: a free one.
        proxy: The address at which your browser reaches a port of this machine, with `{port}` for
            its number. Colab's and JupyterHub's are found without it.
        height: The height of the app in the cell, in pixels.

    Returns:
        The running app, with its `url` and its `stop()`.

    Raises:
        UserError: A system, the database or the port can't be used.
    """
    if systems and not models:
        raise UserError("With models=False, no system can be served.")
    location = database_location(db)
    place, asked = (to_url(location), port), (systems, models, proxy)
    if place not in _RUNNING or _RUNNING[place][1] != asked:
        # First, so that a mistyped system leaves the earlier app running.
        served = _served(systems) if models else None
        if place in _RUNNING:
            _RUNNING[place][0].stop()
        _RUNNING[place] = _start(served, location, port, proxy), asked
    app = _RUNNING[place][0]
    _show(app.url, height)
    return app


def _served(systems: _Systems) -> ServedSystems:
    given: list[engine.System | str] = [
        one._running if isinstance(one, System) else name_or_path(one) for one in systems
    ]
    device, graph = device_and_graph()
    return ServedSystems(*given, device=device, graph=graph)


def _start(served: ServedSystems | None, location: str | None, port: int, proxy: str | None) -> App:
    key = secrets.token_urlsafe(24)
    with ExitStack() as held:
        if served:
            held.callback(_free_models, served)
        database = held.enter_context(closing(Database(location)))
        server = WebServer(Site(database, served, comve_folder(), key), "127.0.0.1", port)
        # Before the start, which can be interrupted.
        held.callback(server.stop)
        server.start()
        return App(server, key, _public_root(server, proxy), held.pop_all())


def _free_models(served: ServedSystems) -> None:
    # FastAPI's caches keep the endpoints of a stopped app, and through them `served`.
    served.systems.clear()
    release_freed_memory()


def _public_root(server: WebServer, proxy: str | None) -> str:
    if proxy:
        return proxy.replace("{port}", str(server.port))
    if "google.colab" in sys.modules:
        from google.colab.output import eval_js

        return str(eval_js(f"google.colab.kernel.proxyPort({server.port}, {{cache: false}})"))
    if hub := os.environ.get("JUPYTERHUB_SERVICE_PREFIX"):
        return f"{hub}proxy/{server.port}"
    return server.url


def _show(url: str, height: int) -> None:
    text = f"commonwhy is at {url}"
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        shown = {"text/plain": text, "text/html": render("notebook.html", url=url, height=height)}
        ipython.display.display(shown, raw=True)
    else:
        print(text)
