"""`commonwhy.launch()`, results in a cell, and the notebook that comes with the manual."""

import io
import os
import sys
import weakref
from types import SimpleNamespace

import gradio as gr
import httpx
import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from starlette.requests import Request

import commonwhy
from benchmarks.harness.server import ROOT
from benchmarks.harness.studies import make_study
from commonwhy.annotation.access.credentials import issue_link
from commonwhy.pipeline.results import Choice, Concept, Explanation, Explanations
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.web.frame import served_pages
from commonwhy.web.panels.links import LinksPanel
from commonwhy.web.server.app import WebServer
from commonwhy.web.server.site import Site
from tests.support.chat import mock_server
from tests.support.serving import is_listening
from tests.web.test_model_rater_panel import RESEARCHER

THROUGH_A_PROXY = {
    "Host": "notebook.example",
    "X-Forwarded-For": "203.0.113.7",
    "Sec-Fetch-Site": "cross-site",
    "Sec-Fetch-Dest": "iframe",
}
JUDGING = """
import httpx
from benchmarks.harness.studies import Annotator
from commonwhy.annotation.store.database import Database

assert httpx.get(app.local_url + "evaluate/", timeout=120).status_code == 200
Annotator(Database("pilot.db"), "ana", "pilot").finish(lambda item: "mock" in item.explanation)
"""
AFTERWARDS = """
import socket

socket.create_server(("127.0.0.1", app.port)).close()
"""


def test_only_the_holder_of_the_link_gets_in(sqlite, capsys):
    make_study(sqlite)
    with commonwhy.launch(models=False) as app, httpx.Client(timeout=60) as client:
        assert app.url in capsys.readouterr().out
        let_in = client.get(app.url, headers=THROUGH_A_PROXY)
        assert let_in.status_code == 200
        assert "frame-ancestors" not in let_in.headers["content-security-policy"]

        root = f"http://127.0.0.1:{app.port}/"
        for start in (root, f"{app.url[:-2]}/", f"{app.url[:-1]}x/"):
            for path in ("", "config", "studies/", "download/summary.csv?study=study"):
                assert client.get(start + path, headers=THROUGH_A_PROXY).status_code == 403
                for headers in ({}, {"X-Forwarded-For": "203.0.113.7"}):
                    refused = client.get(start + path, headers=headers)
                    assert refused.status_code == 403
                    assert "commonwhy.launch()" in refused.text
        # An annotator's link has no key, and works on this machine as it does under `serve`.
        link = f"{root}join/{issue_link(sqlite, 'personal', 'ana', 'study')}"
        assert client.get(link, headers=THROUGH_A_PROXY).status_code == 403
        assert client.get(link).headers["location"] == "../judge/?study=1"
        assert client.get(f"{root}results/").status_code == 403
    assert not is_listening(app.port)


def test_the_same_call_gives_the_same_app_until_it_is_stopped(sqlite, tmp_path):
    with commonwhy.launch(models=False) as first:
        assert commonwhy.launch(models=False) is first
        with pytest.raises(commonwhy.UserError, match="Could not listen"):
            commonwhy.launch(models=False, db=tmp_path / "other.db", port=first.port)
    first.stop()
    with commonwhy.launch(models=False, port=first.port) as second:
        assert (second.port, second.url != first.url) == (first.port, True)


def test_a_system_loaded_again_replaces_the_app_and_stopping_frees_the_models(sqlite, monkeypatch):
    monkeypatch.setattr(ServedSystems, "start_loading", lambda *_: None)
    system = commonwhy.load("paper-bert")
    runtime = weakref.ref(system._running.stages.runtime)
    with commonwhy.launch(system) as first:
        for page in served_pages(Site(sqlite, ServedSystems(), None)):
            if page.needs_models:
                httpx.get(f"{first.local_url[:-1]}{page.path}/", timeout=120).raise_for_status()
        with pytest.raises(commonwhy.UserError):
            commonwhy.launch("no-such-system")
        assert commonwhy.launch(system) is first
        system = commonwhy.load("paper-bert")
        with commonwhy.launch(system) as second:
            assert ("stopped" in repr(first), "running" in repr(second)) == (True, True)
            assert runtime() is None


def test_an_interrupted_launch_leaves_no_server(sqlite, monkeypatch):
    start, ports = WebServer.start, []

    def interrupted(server):
        start(server)
        ports.append(server.port)
        raise KeyboardInterrupt

    monkeypatch.setattr(WebServer, "start", interrupted)
    with pytest.raises(KeyboardInterrupt):
        commonwhy.launch(models=False)
    assert not is_listening(ports[0])


@pytest.mark.parametrize(
    ("key", "root"), [("secret", "http://127.0.0.1:8123"), ("", "https://hub.example")]
)
def test_a_link_issued_in_a_notebook_does_not_go_to_its_proxy(sqlite, key, root):
    with gr.Blocks(analytics_enabled=False):
        panel = LinksPanel(Site(sqlite, None, None, key), None)
    scope = {
        "type": "http",
        "server": ("127.0.0.1", 8123),
        "headers": [(b"origin", b"https://hub.example")],
        "state": vars(RESEARCHER.state),
    }
    form = {panel._names: "Class", panel.issued: {}}
    panel.issue_named(form, gr.Request(Request(scope)))
    (address,) = form[panel.issued].values()
    assert address.startswith(f"{root}/join/")


@pytest.mark.parametrize(
    ("place", "root"),
    [
        ("colab", "https://colab.example/"),
        ("hub", "/user/ana/proxy/{port}/"),
        ("named", "https://lab.example/{port}/"),
    ],
)
def test_the_link_goes_through_the_notebook_s_proxy(sqlite, monkeypatch, place, root):
    if place == "colab":
        monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
        output = SimpleNamespace(eval_js=lambda script: "proxyPort" in script and root)
        monkeypatch.setitem(sys.modules, "google.colab.output", output)
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/ana/")
    with commonwhy.launch(models=False, proxy=root if place == "named" else None) as app:
        key = app.local_url.split("/")[-2]
        assert app.url == f"{root.format(port=app.port)}{key}/"


def test_results_show_in_a_cell_as_tables_and_text_stays_text():
    concepts = (Concept("<i>", 0.5),)
    found = Explanation("<b>$5", 0.99, None, concepts, "A & B", None, "best", "nonsense", False, ())
    for shown in (found._repr_html_(), Explanations([found] * 60)._repr_html_()):
        for text in ("&lt;b&gt;$5", "Against common sense", "99.0%", "&lt;i&gt;", "A &amp; B"):
            assert text in shown
        assert ("without the concepts" in shown, "no, though" in shown) == (True, True)
    assert "10 more are not shown" in shown
    assert "75.0%" in Choice(1, (0.25, 0.75))._repr_html_()


def test_the_notebook_runs_under_jupyter_and_frees_its_port(tmp_path):
    notebook = nbformat.read(ROOT / "docs/quickstart.ipynb", 4)
    cells = notebook.cells

    def cell_with(text):
        (cell,) = (c for c in cells if c.cell_type == "code" and text in c.source)
        return cell

    def shown_by(text):
        return "".join(out.get("data", {}).get("text/html", "") for out in cell_with(text).outputs)

    cell_with('"best"').source = cell_with('"best"').source.replace('"best"', '"openai:mock"')
    cells.insert(cells.index(cell_with("read_report")), nbformat.v4.new_code_cell(JUDGING))
    # As when all cells are run a second time.
    again = nbformat.v4.new_code_cell(cell_with("create_study").source)
    cells.insert(cells.index(cell_with("read_report")), again)
    cells.append(nbformat.v4.new_code_cell(AFTERWARDS))
    with mock_server(lambda *_: "The mock knows why.") as (env, _):
        own = {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(tmp_path / "ipython")}
        client = NotebookClient(notebook, timeout=600, startup_timeout=300)
        client.execute(cwd=tmp_path, env={**os.environ, **env, **own})
    assert "The mock knows why." in shown_by("elephant")
    assert shown_by("explain(statements)").count("The mock knows why.") == 3
    assert '<iframe src="http://127.0.0.1:' in shown_by("launch(")
    assert "earlier study" in again.outputs[0].text
    (table,) = pd.read_html(io.StringIO(shown_by("read_report")), index_col="Model")
    assert table["Reasonable"].to_dict() == {"ours": 1, "other": 0}
