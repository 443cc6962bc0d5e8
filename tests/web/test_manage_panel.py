import gradio as gr

from benchmarks.harness.studies import make_study
from commonwhy.web.panels.manage import ManagePanel
from commonwhy.web.server.site import Site


def test_the_study_that_loading_drew_is_not_drawn_again_over_an_edit(sqlite):
    study = make_study(sqlite, 1)
    with gr.Blocks(analytics_enabled=False):
        panel = ManagePanel(Site(sqlite, None, None))
    form = {panel.selector.picker: "study", panel.selector.shown: study.id}
    assert panel.switch(form, request=None) == {}
