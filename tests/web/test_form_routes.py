"""The form's page and steps, and the header above it."""

from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from benchmarks.harness.studies import make_study
from commonwhy.annotation.access.credentials import Pass
from commonwhy.annotation.store.database import StorageError
from commonwhy.web.frame import build_page
from commonwhy.web.pages import PAGES
from commonwhy.web.server.app import build_app
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import Visitor


@pytest.fixture
def client(sqlite):
    app = build_app(Site(sqlite, None, None))
    return TestClient(app, "http://127.0.0.1", client=("127.0.0.1", 1))


def test_a_failed_step_is_logged_and_the_annotator_is_not_told_the_path(
    sqlite, client, monkeypatch, caplog
):
    def full_disk():
        raise StorageError("Could not use the database /lab/studies.db: the disk is full.")

    step = {"study": make_study(sqlite).id, "name": "ana"}
    monkeypatch.setattr(sqlite, "writing", full_disk)
    reply = client.post("/evaluate/step", json=step)
    assert (reply.status_code, "studies.db" in reply.text) == (503, False)
    assert "the disk is full" in caplog.text


def test_a_failed_save_is_logged_once(sqlite, client, caplog):
    step = {"study": make_study(sqlite, 1).id, "name": "ana"}
    item = client.post("/evaluate/step", json=step).json()["screen"]["item"]
    with sqlite.writing() as connection:
        connection.exec_driver_sql("DROP TABLE history")
    submission = {"key": item["key"], "revision": 0, "skip_reason": "Unclear."}
    assert client.post("/evaluate/step", json=step | {"submission": submission}).status_code == 503
    (message,) = (one.message for one in caplog.records if one.levelname == "ERROR")
    assert message.startswith("An answer was not saved")
    assert "no such table" in message


def test_the_form_s_files_are_compressed_and_no_other_is_served(client):
    script = client.get("/form/sheet.js")
    assert script.headers["content-encoding"] == "gzip"
    assert script.headers["content-type"].startswith("text/javascript")
    for path in ("routes.py", "style.css", "%2e%2e%2froutes.py"):
        assert client.get(f"/form/{path}").status_code in (403, 404)


@pytest.mark.parametrize(("module", "is_named"), [("evaluate", False), ("benchmarks", True)])
def test_no_system_is_named_above_the_blind_form(sqlite, module, is_named):
    served = SimpleNamespace(servers={"openai:secret": "lab.example"})
    (page,) = (page for page in PAGES if page.module == module)
    listeners = build_page(Site(sqlite, served, None), page).fns.values()
    (header,) = (listener.fn for listener in listeners if listener.name == "header")
    visitor = Visitor(shared=False, passes={"researcher": Pass("researcher")})
    shown = header(SimpleNamespace(state=SimpleNamespace(visitor=visitor)))
    assert ("openai:secret" in shown) == is_named
