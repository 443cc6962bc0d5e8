"""What a link may start on the Explain page, and what the pages show when a system fails."""

import re
from types import SimpleNamespace

import gradio as gr
import pytest

from commonwhy.pipeline.runtime.loading import StageLoader
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.pipeline.steps import VALIDATE
from commonwhy.pipeline.trace import Trace
from commonwhy.web.explaining.visit import Ask, Visit
from commonwhy.web.pages.explain import _ExplainPage
from commonwhy.web.rendering import render
from commonwhy.web.server.site import Site
from commonwhy.web.side_by_side import Comparison, SideBySide
from commonwhy.web.waiting import Asks
from tests.web.test_model_rater_panel import RESEARCHER


@pytest.fixture
def served(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1/v1")
    monkeypatch.setattr(ServedSystems, "start_loading", lambda *_: None)
    return ServedSystems("paper-bert", "openai:mock")


def explain_page(database, served):
    with gr.Blocks(analytics_enabled=False):
        return _ExplainPage(Site(database, served, None))


@pytest.mark.parametrize(
    ("is_demo", "name", "selected", "runs"),
    [
        (False, "paper-bert", "paper-bert", True),
        (False, "light", None, False),
        (False, "openai:mock", "openai:mock", False),
        (True, "openai:mock", "openai:mock", True),
    ],
)
def test_a_link_spends_nothing_on_a_private_server(sqlite, served, is_demo, name, selected, runs):
    page, visit = explain_page(None if is_demo else sqlite, served), Visit()
    query = {"statement": "Fish walk.", "system": name, "k": "5", "concepts": "leg"}
    request = SimpleNamespace(state=RESEARCHER.state, query_params=query)
    shown = page.ask_as_linked("", visit, request)
    assert shown.get(page.system) == selected
    assert (shown.get(page.asks) == 1, bool(visit.asks.count)) == (runs, runs)
    if not runs:
        page.ask("Fish walk.", visit, request)
    assert (shown[page.k], visit.latest.edited) == (5, "leg")


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (RuntimeError("shapes differ"), "The system failed"),
        (RuntimeError("CUDA out of memory"), "not enough memory"),
    ],
)
def test_a_failure_takes_the_place_of_running(sqlite, served, monkeypatch, caplog, error, words):
    def fail(*_):
        raise error

    monkeypatch.setattr(StageLoader, "load", fail)
    page = explain_page(sqlite, served)
    shown = last_shown(page.answer(Visit(Ask("Fish walk.")), "paper-bert", "", 3, RESEARCHER))
    assert words in shown[page.results.verdict]
    assert str(error) in caplog.text

    with gr.Blocks(analytics_enabled=False):
        cards = SideBySide(served, ["paper-bert", "light"], "pair")
    asked = Comparison([Trace("Fish walk.")], lambda _: [VALIDATE], fail)
    shown = last_shown(Asks().follow(*cards.answers(asked)))
    assert [words in shown[card] for card in cards.places.values()] == [True, True]


def last_shown(answer):
    return {place: value for updates in answer for place, value in updates.items()}


def test_a_batch_s_preview_rounds_its_scores_and_no_other_cell():
    header = ["own", "nonsense_probability", "explanation_score"]
    rows = [["0.12345", "0.99412", "0.89854"], ["", "", "<high>"]]
    shown = render("batch.html", header=header, rows=rows, key="k", file_name="a.csv")
    cells = re.findall(r"<td ?>(.*?)</td>", shown)
    assert cells == ["0.12345", "99.4%", "0.90", "", "", "&lt;high&gt;"]
