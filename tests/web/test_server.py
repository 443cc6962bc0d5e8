"""Who reaches what, against real server processes."""

import io
import os
import re
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import gradio as gr
import httpx
import pytest

from benchmarks.harness.server import FormClient, Server, researcher
from benchmarks.harness.studies import Annotator, check, make_study, system
from commonwhy.annotation.access.credentials import (
    Pass,
    issue_link,
    list_links,
    revoke_link,
    set_password,
)
from commonwhy.annotation.store.database import Database
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.web.frame import build_page, served_pages
from commonwhy.web.rendering import STATIC, notice
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import Visitor
from commonwhy.workflows.study.exporting import export_study
from tests.support import read_rows

PASSWORD = "correct horse"
RESEARCHERS_PAGES = ["/studies", "/results", "/evaluate", "/batch"]


def two_systems(of):
    return [system("alpha", of), replace(system("beta", of, ()), version="paper-bert")]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    path = tmp_path_factory.mktemp("server") / "studies.db"
    traced = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    with (
        closing(Database(str(path))) as database,
        Server(path, "--no-models", env=traced) as server,
    ):
        checks = [check("Fish fly.", "Fish swim.", True)]
        make_study(database, systems=two_systems, raters=9, checks=checks)
        yield server, database


@pytest.fixture(scope="module")
def pages(running):
    site = Site(running[1], ServedSystems("paper-bert"), None)
    return [build_page(site, page) for page in served_pages(site)]


@pytest.fixture
def local(running):
    set_password(running[1], None)
    with httpx.Client(base_url=running[0].url, timeout=60) as client:
        yield client


@pytest.fixture
def shared_server(running):
    set_password(running[1], PASSWORD)
    return running


@pytest.fixture
def annotator(shared_server, request):
    server, database = shared_server
    return FormClient(server.url, issue_link(database, "personal", request.node.name[:90], "study"))


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "lab.example"},
        {"Host": "localhost.example"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"X-Forwarded-Host": "localhost"},
        {"Forwarded": "for=127.0.0.1"},
        {"X-Real-IP": "127.0.0.1"},
        {"Via": "1.1 proxy"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_without_a_password_only_this_machine_is_answered(local, headers):
    assert local.get("/results/config").status_code == 200
    assert local.get("/results/config", headers=headers).status_code == 403


def test_no_models_never_imports_torch(local, running):
    assert local.get("/download/summary.csv?study=study").text.startswith("\ufeffModel,Correct")
    imported = {line.rpartition("|")[2].strip() for line in running[0].log().splitlines()}
    assert "gradio" in imported
    assert not imported & {"torch", "transformers", "ctranslate2"}


def test_a_page_is_built_only_once_it_is_asked_for(local, running):
    def is_imported():
        return "commonwhy.training.experiments.catalog" in running[0].log()

    assert not is_imported()
    assert local.get("/benchmarks/").status_code == 200
    assert is_imported()


def test_no_template_links_from_the_root_which_a_prefix_would_break():
    templates = list(STATIC.parent.rglob("*.html"))
    assert templates
    assert [t.name for t in templates if re.search('(href|src|action)="/', t.read_text())] == []


def test_a_command_in_a_message_is_set_as_code_and_other_text_stays():
    shown = notice("Run `commonwhy data <x>`, not `a` or <b>.")
    assert "Run <code>commonwhy data &lt;x&gt;</code>, not `a` or &lt;b&gt;." in shown


def test_with_a_password_even_loopback_must_log_in(shared_server):
    url = shared_server[0].url
    for page in ["", *RESEARCHERS_PAGES, "/judge"]:
        entry = httpx.get(f"{url}{page}/", follow_redirects=True).text
        assert ("open the link" if page == "/judge" else "Researcher's password") in entry
        assert ("password" in entry) == (page != "/judge")
        assert httpx.get(f"{url}{page}/config").status_code == 401
        assert httpx.post(f"{url}{page}/gradio_api/queue/join", json={}).status_code == 401
    client = researcher(url, PASSWORD)
    assert client.get("/results/config", headers={"Host": "lab.example"}).status_code == 200
    assert (
        client.get("/results/config", headers={"Origin": "https://lab.example"}).status_code == 403
    )
    archive = zipfile.ZipFile(io.BytesIO(client.get("/download/private.zip?study=study").content))
    assert {"summary.csv", "judgments.csv", "study.json"} < set(archive.namelist())
    assert client.get("/download/studies.db?study=study").status_code == 404


def test_guessing_the_password_is_throttled(shared_server):
    login = f"{shared_server[0].url}/login"
    statuses = [httpx.post(login, data={"password": "guess"}).status_code for _ in range(6)]
    assert statuses == [401] * 5 + [429]


def test_behind_https_the_cookie_is_secure(shared_server):
    login, proxied = f"{shared_server[0].url}/login", {"X-Forwarded-Proto": "https"}
    cookie = httpx.post(login, data={"password": PASSWORD}, headers=proxied).headers["set-cookie"]
    assert {"Secure", "HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))


def test_opening_the_form_renews_the_annotators_cookie(annotator):
    token = annotator.http.cookies["commonwhy_annotator"]
    page = annotator.http.get(
        f"/judge/?study={annotator.study}", headers={"X-Forwarded-Proto": "https"}
    )
    renewed = {f"commonwhy_annotator={token}", f"Max-Age={400 * 24 * 3600}", "Path=/", "Secure"}
    assert renewed | {"HttpOnly"} <= set(page.headers["set-cookie"].split("; "))


def test_an_annotator_reaches_no_other_page_export_or_file(annotator, shared_server):
    server, database = shared_server
    assert annotator.http.get("/").url.path == "/judge/"
    closed = [f"{page}/config" for page in ["", *RESEARCHERS_PAGES]]
    closed += ["/download/judgments.csv?study=study", "/judge/%2e%2e/results/config"]
    closed += ["/download/shown/cases.csv?study=study"]
    for page in ("", "/judge"):
        closed += [f"{page}/gradio_api/file={target}" for target in (database.name, "app.py")]
        closed += [f"{page}/gradio_api/{relay}={server.url}/login" for relay in ("file", "proxy")]
    assert {path: annotator.http.get(path).status_code for path in closed} == dict.fromkeys(
        closed, 403
    )
    escaped = annotator.http.get("/judge/assets/" + "%2e%2e/" * 12 + database.name)
    assert escaped.status_code in (403, 404)


def test_only_the_researcher_uploads_and_nobody_gets_a_url_relayed(annotator, shared_server):
    url, files = shared_server[0].url, {"files": ("a.csv", b"statement\nFish fly.")}
    for path in (
        "/judge/gradio_api/upload",
        "/studies/gradio_api/upload",
        "/judge/step",
    ):
        assert annotator.http.post(path, files=files).status_code == 403
    client = researcher(url, PASSWORD)
    (uploaded,) = client.post("/studies/gradio_api/upload", files=files).json()
    assert annotator.http.get(f"/judge/gradio_api/file={uploaded}").status_code == 403
    assert client.get(f"/studies/gradio_api/file={url}/login").status_code == 403
    relayed = {
        "fn_index": 0,
        "data": [{"path": f"{url}/login", "meta": {"_type": "gradio.FileData"}}],
    }
    assert client.post("/studies/gradio_api/queue/join", json=relayed).status_code == 403
    too_large = {"files": ("a.csv", bytes(22 * 2**20))}
    assert client.post("/studies/gradio_api/upload", files=too_large).status_code == 413


def test_nothing_that_unblinds_reaches_an_annotator(annotator, shared_server, tmp_path):
    other = Annotator(shared_server[1], "someone-else")
    other.answer(comment="their remark")
    item, count = annotator.step(with_study=True)["screen"]["item"], 0
    while item:
        assert item["answers"] == item["hints"] == []
        assert bool(item["references"]) == bool(item["concepts"])
        item, count = annotator.answer(item), count + 1
    annotator.step(back=True)
    assert count == 10
    everything = "".join(annotator.received)
    (stored,) = export_study(shared_server[1], "study", tmp_path, only=["study.json"])
    for secret in ("alpha", "beta", "paper-bert", '"expected"', "someone-else", "their remark"):
        assert secret in stored.read_text()
        assert secret not in everything


def test_a_link_decides_the_seat_and_a_malformed_step_is_refused(annotator, request):
    assert annotator.step()["screen"]["annotator"] == request.node.name[:90]
    for step in ({"name": "someone-else"}, {"submission": {"key": 1}}, {"study": 2**63}):
        assert annotator.post(**step).status_code == 422
    by_name = {"study": annotator.study, "name": "someone-else"}
    assert annotator.http.post("/evaluate/step", json=by_name).status_code == 403


def test_another_site_cannot_post_a_step(annotator):
    step = {"study": annotator.study, "sign_out": True}
    for headers in (
        {"Origin": "https://lab.example"},
        {"Sec-Fetch-Site": "same-site"},
        {"Content-Type": "text/plain"},
    ):
        assert annotator.http.post("/judge/step", json=step, headers=headers).status_code == 403
    assert annotator.item()


def test_a_guest_reaches_the_demo_alone_until_the_link_is_revoked(shared_server):
    server, database = shared_server
    guest = httpx.Client(base_url=server.url, follow_redirects=True, timeout=60)
    assert guest.get(f"/join/{issue_link(database, 'guest', 'talk')}").url.path == "/"
    assert guest.get("/config").status_code == 200
    assert {guest.get(f"{page}/config").status_code for page in [*RESEARCHERS_PAGES, "/judge"]} == {
        403
    }
    revoke_link(database, list_links(database, None)[-1].id)
    assert guest.get("/config").status_code == 401


def test_every_handler_checks_the_role_itself(pages):
    intruder = Visitor(shared=True, passes={"annotator": Pass("annotator")})
    request = SimpleNamespace(state=SimpleNamespace(visitor=intruder))
    listeners = [listener for page in pages for listener in page.fns.values() if listener.fn]
    assert len(listeners) > 30
    for listener in listeners:
        public = listener.api_visibility != "private"
        assert not public or listener.api_name in ("explain", "validate", "choose")
        arguments = [None] * (1 if listener.inputs_as_dict else len(listener.inputs))
        arguments += [None] * listener.collects_event_data
        with pytest.raises(gr.Error, match="may not"):
            list(listener.fn(*([request, *arguments] if public else [*arguments, request])))


def test_one_listener_writes_the_explanation_so_that_updates_keep_their_order(pages):
    written = Counter(
        output.elem_id
        for page in pages
        for listener in page.fns.values()
        for output in listener.outputs
    )
    assert (written["verdict"], written["explanation"]) == (1, 1)


def test_two_servers_share_one_database(database, location, tmp_path):
    make_study(database, 6, raters=2)
    link = issue_link(database, "study", "crowd", "study")

    def work(url, participant):
        client = FormClient(url, link, PROLIFIC_PID=participant)
        item = client.item()
        while item:
            item = client.answer(item)

    with (
        Server(location, "--no-models") as first,
        Server(location, "--no-models") as second,
        ThreadPoolExecutor(4) as pool,
    ):
        # A page that one server drew must work on the other, whichever pages each has built.
        httpx.get(second.url, timeout=60).raise_for_status()
        drawn = [httpx.get(f"{one.url}/evaluate/config", timeout=60) for one in (first, second)]
        assert drawn[0].json()["layout"] == drawn[1].json()["layout"]
        list(pool.map(work, [first.url, second.url] * 2, ["p1", "p2", "p3", "p4"]))
    (path,) = export_study(database, "study", tmp_path, only=["judgments.csv"])
    raters = Counter((r["id"], r["system"], r["criterion"], r["concept"]) for r in read_rows(path))
    assert Counter(raters.values()) == {2: 6 * 11}
