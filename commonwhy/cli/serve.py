"""`commonwhy serve` and `commonwhy password`."""

import gc
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Annotated
from urllib.parse import urlsplit

import typer

from commonwhy.cli.options import SYSTEMS, Data, Database, Device, Graph, open_database
from commonwhy.core.errors import UserError
from commonwhy.core.folders import comve_folder


def serve(
    system: Annotated[
        list[str] | None,
        typer.Option(
            envvar="COMMONWHY_SYSTEM",
            help=f"{SYSTEMS}. Repeatable: the first is the default. Default: best.",
        ),
    ] = None,
    db: Database = None,
    host: Annotated[
        str | None,
        typer.Option(
            envvar="COMMONWHY_HOST",
            help="Default: 127.0.0.1. Any other needs `commonwhy password`, or --demo.",
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: 7860. 0 takes a free one.")
    ] = None,
    no_models: Annotated[
        bool, typer.Option("--no-models", help="Serve studies only, and load no model.")
    ] = False,
    demo: Annotated[
        bool,
        typer.Option("--demo", help="Serve the model pages to anyone, and open no database."),
    ] = False,
    data: Data = None,
    graph: Graph = None,
    device: Device = "auto",
) -> None:
    """Serve the web app."""
    if demo and no_models:
        raise UserError("A demo has only the model pages, so it can't go with --no-models.")
    # Others may have set Gradio's variables for another app, so only a demo follows them.
    variables: Mapping[str, str] = os.environ if demo else {}
    host = host or variables.get("GRADIO_SERVER_NAME") or "127.0.0.1"
    port = _port(variables.get("GRADIO_SERVER_PORT") or "7860") if port is None else port
    prefix = urlsplit(variables.get("GRADIO_ROOT_PATH", "")).path.strip("/")

    served = None
    with _collecting_no_garbage():
        if not no_models:
            from commonwhy.pipeline.runtime.served import ServedSystems

            served = ServedSystems(*system or (), device=device, graph=graph, public=demo)
        from commonwhy.web.server.app import WebServer
        from commonwhy.web.server.site import Site

    with nullcontext() if demo else open_database(db) as database:
        WebServer(Site(database, served, comve_folder(data), prefix=prefix), host, port).run()


def _port(text: str) -> int:
    if not text.strip().isdecimal():
        raise UserError(f"GRADIO_SERVER_PORT must be a number, not {text!r}.")
    return int(text)


@contextmanager
def _collecting_no_garbage() -> Iterator[None]:
    """Imports make many objects that stay for good, and the collector would keep visiting them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def password(
    remove: Annotated[
        bool, typer.Option("--remove", help="Go back to serving this machine alone.")
    ] = False,
    db: Database = None,
) -> None:
    """Set the researcher's password, asked for or piped in. Every visitor then needs a login."""
    from commonwhy.annotation.access.credentials import set_password

    if remove:
        chosen = None
    elif sys.stdin.isatty():
        chosen = typer.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        chosen = sys.stdin.readline().rstrip("\r\n")
    with open_database(db) as database:
        set_password(database, chosen)
        print(f"The password is {'removed from' if remove else 'set for'} {database.name}.")
