import gradio as gr

from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.web.frame import build_page, served_pages
from commonwhy.web.server.site import Site


def test_no_list_that_is_filled_later_is_checked_against_what_a_restart_loses(sqlite):
    site = Site(sqlite, ServedSystems("paper-bert"), None)
    filled_later = [
        (page.title, field, listener)
        for page in served_pages(site)
        for listener in build_page(site, page).fns.values()
        for field in listener.inputs
        if listener.fn and isinstance(field, gr.Dropdown | gr.Radio) and not field.choices
    ]
    assert len({field for _, field, _ in filled_later}) >= 10
    assert [
        (title, field.label)
        for title, field, listener in filled_later
        if listener.preprocess and not getattr(field, "allow_custom_value", False)
    ] == []
