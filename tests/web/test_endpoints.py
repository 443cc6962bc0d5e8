"""The named endpoints, through gradio_client."""

import re
from contextlib import closing

import httpx
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError

import commonwhy
from benchmarks.harness.server import ROOT, Server
from commonwhy.annotation.access.credentials import issue_link, set_password
from commonwhy.annotation.store.database import Database
from commonwhy.web.frame import MOST_WAITING
from tests.support.tiny import NONSENSE, STATEMENTS


@pytest.fixture(scope="module")
def server(tiny_system, offline, tmp_path_factory):
    path = tmp_path_factory.mktemp("endpoints") / "studies.db"
    with Server(path, "--system", tiny_system, "--device", "cpu", env=offline) as running:
        running.database = path
        yield running


def example(heading):
    page = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8")
    return re.search(rf"{heading}\n.*?```python\n(.*?)```", page, re.DOTALL)[1]


def connect(server):
    return Client(server.url, verbose=False, analytics_enabled=False)


@pytest.fixture(autouse=True)
def _no_telemetry(monkeypatch):
    monkeypatch.setattr(Client, "_telemetry_thread", lambda _: None)


def test_the_documented_example_runs(server):
    names = {}
    exec(example("## HTTP").replace("http://127.0.0.1:7860", server.url), names)
    assert len(names["found"]["concepts"]) == 3
    assert 0 < names["probability"] < 1
    assert sum(names["choice"]["probabilities"]) == pytest.approx(1)
    endpoints = names["client"].view_api(return_format="dict")["named_endpoints"]
    assert set(endpoints) == {"/explain", "/validate", "/choose"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"statement": ""}, "is empty"),
        ({"statement": 5}, "not int"),
        ({"statement": [NONSENSE] * 33}, "at most 32"),
        ({"statement": NONSENSE, "system": "../folder"}, "no system"),
        ({"statement": NONSENSE, "system": "best"}, "Could not get the model"),
    ],
)
def test_bad_input_gets_its_message(server, arguments, cause):
    with pytest.raises(AppError, match=cause):
        connect(server).predict(**arguments, api_name="/explain")


def test_twenty_visitors_at_once_each_get_their_own_answer(server, tiny_system):
    texts = [text for one in STATEMENTS[:10] for text in (one.text, one.references[0])]
    client = connect(server)
    jobs = [client.submit(text, api_name="/validate") for text in texts]
    alone = commonwhy.load(tiny_system, device="cpu").validate(texts)
    # Among answers that are all alike, a mix-up would not show.
    assert max(alone) - min(alone) > 0.5
    assert [job.result() for job in jobs] == pytest.approx(alone, abs=0.01)


def test_with_a_password_a_guest_link_opens_the_endpoints(server):
    with closing(Database(str(server.database))) as database:
        set_password(database, "correct horse")
        try:
            with pytest.raises(Exception, match=r"credentials|config"):
                connect(server)
            names = {"link": f"{server.url}/join/{issue_link(database, 'guest', 'notebook')}"}
            exec(example("### With a password").replace("https://lab.example", server.url), names)
            assert names["client"].predict(NONSENSE, api_name="/validate") > 0.5
        finally:
            set_password(database, None)


def test_a_full_queue_says_so(server):
    with httpx.Client(base_url=server.url, timeout=60) as client:
        listeners = client.get("/config").json()["dependencies"]
        (index,) = (found["id"] for found in listeners if found["api_name"] == "explain")
        call = {"fn_index": index, "data": [[NONSENSE] * 32, None, 3, None, "scorer"]}
        replies = (
            client.post("/gradio_api/queue/join", json={**call, "session_hash": f"visitor{number}"})
            for number in range(10 * MOST_WAITING)
        )
        refusal = next(reply for reply in replies if reply.status_code != 200)
    assert (refusal.status_code, "Queue is full" in refusal.text) == (503, True)
