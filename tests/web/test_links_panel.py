from collections import defaultdict
from types import SimpleNamespace

import gradio as gr
import pytest

from commonwhy.annotation.access.credentials import Pass
from commonwhy.web.panels.links import LinksPanel
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import Visitor


@pytest.mark.parametrize(
    ("headers", "root"),
    [
        ({"referer": "https://lab.example/why/studies/?study=a/b"}, "https://lab.example/why"),
        ({"referer": "https://lab.example/"}, "https://lab.example"),
        ({"origin": "https://lab.example"}, "https://lab.example"),
    ],
)
def test_an_issued_link_keeps_a_proxy_s_prefix(sqlite, headers, root):
    with gr.Blocks(analytics_enabled=False):
        panel = LinksPanel(Site(sqlite, None, None), None)
    visitor = Visitor(shared=True, passes={"researcher": Pass("researcher")})
    request = SimpleNamespace(headers=headers, state=SimpleNamespace(visitor=visitor))
    issued = {}
    panel.issue_named(defaultdict(str, {panel.issued: issued}), request)
    (address,) = issued.values()
    assert address.startswith(f"{root}/join/")
