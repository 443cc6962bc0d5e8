"""A batch and a model rater, behind a server that takes its time."""

import asyncio
from contextlib import closing
from threading import Event
from types import SimpleNamespace

import gradio.utils
import pytest
from playwright.sync_api import expect

from benchmarks.harness.studies import make_study, system
from commonwhy.annotation.store.database import Database
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.web.server.app import WebServer
from commonwhy.web.server.site import Site
from tests.support import pages, write_rows
from tests.support.chat import completion, mock_server


@pytest.fixture
def slow(tmp_path, monkeypatch):
    """Until `mended` is set, its model hangs on "slowly" and filters "mud"."""
    mended = Event()

    def answer(question, _request):
        if not mended.is_set() and "slowly" in question:
            return None
        filtered = not mended.is_set() and "mud" in question
        return completion("", "content_filter") if filtered else "Yes."

    with (
        mock_server(answer) as (env, requests),
        closing(Database(str(tmp_path / "a.db"))) as studies,
    ):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("commonwhy.core.background._GRACE_SECONDS", 0.5)
        served = ServedSystems("openai:mock", device="cpu")
        server = WebServer(Site(studies, served, tmp_path), "127.0.0.1", 0)
        server.start()
        yield SimpleNamespace(url=server.url, studies=studies, requests=requests, mended=mended)
        server.stop()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def test_a_batch_stops_and_then_asks_only_for_what_it_lacks(slow, visit, tmp_path):
    rows = [["statement"], ["I eat stones."], ["I eat mud."], ["I eat slowly."], ["I eat nails."]]
    page = visit(f"{slow.url}batch/")
    page.locator("#batch-file input[type=file]").set_input_files(
        write_rows(tmp_path / "in.csv", rows)
    )
    expect(page.locator("#batch-file .filename")).to_contain_text("in")
    press(page, "Run")
    expect(page.get_by_text("3 of 4 rows")).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_text("Stopped. The finished rows are kept")).to_be_visible()
    slow.mended.set()
    press(page, "Run")
    expect(page.get_by_text("Finished: 4 rows, 0 with an error.")).to_be_visible()
    assert len(slow.requests) == 4 + 2


@pytest.fixture
def late_ending(monkeypatch):
    """As on a busy server, a handler's end is told a while after its last message."""
    step = gradio.utils.async_iteration

    async def next_message(messages):
        try:
            return await step(messages)
        except StopAsyncIteration:
            await asyncio.sleep(1)
            raise

    monkeypatch.setattr(gradio.utils, "async_iteration", next_message)


@pytest.mark.parametrize(
    ("path", "tab", "button", "outcome"),
    [
        ("batch/", None, "Run", "Upload a file first."),
        ("studies/", "Import", "Import the file", "Choose a file first."),
    ],
)
def test_a_button_answers_again_as_soon_as_its_outcome_shows(
    slow, late_ending, visit, path, tab, button, outcome
):
    page = visit(slow.url + path)
    if tab:
        page.get_by_role("tab", name=tab).click()
    press(page, button)
    expect(page.get_by_text(outcome)).to_be_visible()
    with page.expect_request("**/queue/join*", timeout=10_000):
        press(page, button)


def test_the_model_rater_s_panel_shows_its_own_study_as_it_is_now(slow, visit):
    make_study(slow.studies, 1, "Bees")
    make_study(
        slow.studies, 1, "Ants", systems=lambda of: [system("a", of, (), "Ants run slowly.")]
    )
    page = visit(f"{slow.url}studies/")
    panel = page.locator("#model-rater")

    def open_panel_of(study):
        page.get_by_label("Study", exact=True).first.click()
        page.get_by_role("option", name=study).click()
        expect(page.get_by_role("button", name=f"Close “{study}”")).to_be_visible()
        pages.reveal(page, "A model as a rater")
        expect(panel).to_contain_text("A model gets the guidelines")

    open_panel_of("Ants")
    press(page, "Let the model judge")
    expect(panel).to_contain_text("Judging: 0 of 1 item")
    open_panel_of("Bees")
    page.wait_for_timeout(1500)
    expect(panel).not_to_contain_text("udging")
    page.reload()
    open_panel_of("Ants")
    expect(panel).to_contain_text("A model is judging “Ants”")
    press(page, "Stop the model")
    expect(panel).to_contain_text("It was stopped")
    expect(panel).not_to_contain_text("is judging")
    slow.mended.set()
    press(page, "Let the model judge")
    expect(panel).to_contain_text("openai:mock replied to 1 question.")
    expect(panel.get_by_role("cell", name="mock-2026")).to_be_visible()
