from types import SimpleNamespace

import gradio as gr
import pytest

from benchmarks.harness.server import wait_until
from benchmarks.harness.studies import make_study
from commonwhy.annotation.access.credentials import Pass
from commonwhy.core.errors import UserError
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.web.panels.model_rater import ModelRaterPanel
from commonwhy.web.panels.study_selector import StudySelector
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import Visitor
from tests.support.chat import mock_server

RESEARCHER = SimpleNamespace(
    state=SimpleNamespace(visitor=Visitor(False, {"researcher": Pass("researcher")}))
)


def test_the_page_runs_only_a_model_that_was_named_and_says_where_texts_go(
    sqlite, tmp_path, monkeypatch
):
    study = make_study(sqlite, 2)
    with mock_server(lambda *_: "Yes") as (env, requests):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        site = Site(sqlite, ServedSystems("paper-bert", "openai:mock"), tmp_path)
        with gr.Blocks(analytics_enabled=False) as blocks:
            panel = ModelRaterPanel(site, StudySelector(sqlite))

        def press(model):
            return panel.judge(study, {panel.model: model, panel.sample: 1})[panel.message]

        for other in ("openai:dear", "hf:any/model", "best", "paper-bert"):
            with pytest.raises(UserError, match="that the server was started with"):
                press(other)
        assert requests == []
        assert press("openai:mock") == ""
        outcome = "replied to 8 questions, 3 of them with no usable answer"
        wait_until(lambda: outcome in panel.draw(study)[panel.listing])
    shown = "".join(one.value or "" for one in blocks.blocks.values() if isinstance(one, gr.HTML))
    assert f"are sent to {env['OPENAI_BASE_URL'].split('/')[2]}" in shown
