"""`serve --demo`: what anyone reaches, and how much of it."""

import json
import os
import runpy
import sys
import threading
from itertools import count
from types import SimpleNamespace

import httpx
import pytest

from benchmarks.harness.server import ROOT, wait_until
from commonwhy.web.pages import PAGES
from tests.support.chat import demo_of_a_mock

CLAIMS = count()
BEHIND_A_PROXY = {
    "Host": "demo.example",
    "X-Forwarded-For": "203.0.113.7",
    "Sec-Fetch-Site": "cross-site",
    "Sec-Fetch-Dest": "iframe",
}


@pytest.fixture(scope="module")
def may_answer():
    return threading.Event()


@pytest.fixture(scope="module")
def demo(may_answer):
    def answer(*_):
        may_answer.wait(120)
        return "Fish have no legs."

    with (
        demo_of_a_mock(answer, prefix="a/b") as url,
        httpx.Client(base_url=url, headers=BEHIND_A_PROXY, timeout=120) as client,
    ):
        yield client
        may_answer.set()


def join(demo, visitor, name, *data, page=""):
    listeners = demo.get(f"{page}/config").json()["dependencies"]
    (index,) = (found["id"] for found in listeners if found["api_name"] == name)
    call = {"fn_index": index, "data": data, "session_hash": visitor}
    # The first address is the visitor's own claim, and the proxy added the last.
    via = {"X-Forwarded-For": f"192.0.2.{next(CLAIMS) % 256}, {visitor}"}
    return demo.post(f"{page}/gradio_api/queue/join", json=call, headers=via)


def explain(demo, visitor, statement="Fish walk.", system=None):
    return join(demo, visitor, "explain", statement, system, 3, None, "scorer")


def outcomes(demo, visitor):
    stream = demo.get("/gradio_api/queue/data", params={"session_hash": visitor}).text
    messages = [json.loads(line.removeprefix("data:")) for line in stream.splitlines() if line]
    return [message["output"] for message in messages if message["msg"] == "process_completed"]


def test_anyone_may_frame_it_with_or_without_its_prefix(demo):
    for path in ("/", "/a/b/", "/a/b/favicon.ico"):
        reply = demo.get(path)
        assert reply.status_code == 200
        assert "frame-ancestors" not in reply.headers["content-security-policy"]
    assert demo.get("/a/b?statement=x").headers["location"] == "b/?statement=x"
    assert demo.get("/a/b/compare").headers["location"] == "compare/"


def test_no_route_reaches_a_study_or_a_file(demo):
    closed = [f"{p.path}/{r}" for p in PAGES if "guest" not in p.roles for r in ("", "config")]
    closed += ["/judge/", "/form/sheet.js", "/evaluate/step", "/evaluate/shown"]
    closed += ["/login", "/logout", "/join/x", "/download/summary.csv?study=x", "/?deep_link=x"]
    closed += [f"/download/batch/{'0' * 32}/x.csv", f"/gradio_api/file={ROOT / 'app.py'}"]
    closed += ["/gradio_api/proxy=x", "/gradio_api/runs", "/monitoring", "/%2e%2e/studies/"]
    assert {path: demo.get(path).status_code for path in closed} == dict.fromkeys(closed, 403)
    assert demo.get("/assets/" + "%2e%2e/" * 12 + str(ROOT / "app.py")).status_code in (403, 404)
    for page in PAGES:
        upload = demo.post(f"{page.path}/gradio_api/upload", files={"files": ("a.csv", b"a")})
        assert upload.status_code == 403
    assert demo.post("/login", data={"password": "x"}).status_code == 403
    assert explain(demo, "198.51.100.1", {"path": str(ROOT / "app.py")}).status_code == 403


@pytest.mark.parametrize(
    ("visitor", "asked", "cause"),
    [
        ("198.51.100.2", {"system": "openai:not-named"}, "no system"),
        ("198.51.100.3", {"system": "best"}, "no system"),
        ("198.51.100.4", {"statement": ["Fish walk."] * 2}, "at most 1 statement."),
    ],
)
def test_a_visitor_gets_no_other_endpoint_large_model_or_long_call(demo, visitor, asked, cause):
    explain(demo, visitor, **asked).raise_for_status()
    assert cause in outcomes(demo, visitor)[0]["error"]


def test_a_visitor_has_two_calls_at_a_time_and_others_still_get_theirs(demo, may_answer):
    # On a campus, a private address is a visitor's, and not a proxy's.
    eager, other = "10.0.0.5", "10.0.0.6"
    assert [explain(demo, eager).status_code for _ in range(3)] == [200, 200, 429]
    elsewhere = join(demo, eager, "compare", "Fish walk.", ["openai:mock"], page="/compare")
    assert (elsewhere.status_code, "Others share this demo" in elsewhere.text) == (429, True)
    assert explain(demo, other).status_code == 200
    may_answer.set()
    assert outcomes(demo, other)[0]["data"][0]["explanation"] == "Fish have no legs."
    assert len(outcomes(demo, eager)) == 2
    wait_until(lambda: explain(demo, eager).status_code == 200)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"SPACE_ID": "lab/why"}, (True, "0.0.0.0", 7860, "")),
        (
            {"SPACE_ID": "lab/why", "GRADIO_SERVER_PORT": "81", "GRADIO_ROOT_PATH": "/why"},
            (True, "0.0.0.0", 81, "why"),
        ),
        (
            {"GRADIO_SERVER_NAME": "0.0.0.0", "GRADIO_SERVER_PORT": "81"},
            (False, "127.0.0.1", 7860, ""),
        ),
        ({"COMMONWHY_HOST": "0.0.0.0"}, (False, "0.0.0.0", 7860, "")),
    ],
)
def test_app_py_serves_a_demo_on_a_space_and_only_there(monkeypatch, tmp_path, variables, expected):
    started = []

    def web_server(site, host, port):
        started.append((site.is_demo, host, port, site.prefix))
        return SimpleNamespace(run=lambda: None)

    monkeypatch.setattr("commonwhy.web.server.app.WebServer", web_server)
    monkeypatch.setattr(sys, "argv", ["app.py"])
    database = tmp_path / "studies.db"
    monkeypatch.setattr(os, "environ", {**os.environ, **variables, "COMMONWHY_DB": str(database)})
    with pytest.raises(SystemExit):
        runpy.run_path(str(ROOT / "app.py"), run_name="__main__")
    assert started == [expected]
    assert ("10.0.0.0/8" in os.environ.get("FORWARDED_ALLOW_IPS", "")) == expected[0]
    assert database.exists() != expected[0]


def test_a_demo_without_models_is_refused(refused):
    assert "only the model pages" in refused("serve", "--demo", "--no-models")
