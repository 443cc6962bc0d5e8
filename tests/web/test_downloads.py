import tempfile
from types import SimpleNamespace

import pytest
from fastapi import FastAPI
from starlette.testclient import TestClient

from benchmarks.harness.studies import make_study
from commonwhy.web.server.downloads import download_routes
from commonwhy.workflows.study import exporting
from commonwhy.workflows.study.child_process import ChildKilledError


@pytest.fixture
def client(sqlite):
    """The routes alone, for a researcher, with the child's work done in this process."""
    make_study(sqlite)
    app = FastAPI()
    site = SimpleNamespace(
        database=sqlite, in_child=lambda job, *arguments: job(sqlite, *arguments)
    )
    app.include_router(download_routes(site))

    @app.middleware("http")
    async def as_researcher(request, call_next):
        request.state.visitor = SimpleNamespace(is_one_of=lambda *roles: "researcher" in roles)
        return await call_next(request)

    return TestClient(app, raise_server_exceptions=False)


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [
        (OSError("disk <I/O> error"), 500, "The export failed: disk &lt;I/O&gt; error."),
        (ChildKilledError(), 503, "lack of memory. Try again."),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(
    client, tmp_path, monkeypatch, error, status, said
):
    def fail(*_):
        raise error

    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(exporting, "write_archive", fail)
    response = client.get("/download/private.zip?study=study")
    assert (response.status_code, said in response.text) == (status, True)
    assert list(temporary.iterdir()) == []


def test_a_download_of_a_study_that_is_gone_names_the_others(client):
    response = client.get("/download/summary.csv?study=gone")
    assert (response.status_code, "The studies are" in response.text) == (404, True)


def test_cases_that_are_no_longer_kept_are_read_afresh_and_a_bad_filter_is_named(client):
    address = "/download/shown/cases.csv?study=study&moment=gone"
    rows = client.get(f"{address}&system=beta&sort=id").text.splitlines()
    assert [row[:8] for row in rows[1:]] == ["002,beta", "001,beta", "000,beta"]
    assert "hit: it should be" in client.get(f"{address}&hit=maybe").text
    assert "have no “&lt;b&gt;”" in client.get(f"{address}&sort=<b>").text
