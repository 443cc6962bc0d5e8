"""The button that gets ConceptNet for the systems that need it."""

from typing import Any

import gradio as gr

from commonwhy.core.progress import Notify
from commonwhy.data.download import download_conceptnet
from commonwhy.pipeline.stages.graph.index import default_index
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require


class GraphDownload:
    """It takes a click, since Compare and any link run paper-kg without one."""

    def __init__(self, site: Site) -> None:
        self._served = site.require_systems()
        self.button = gr.Button("Download ConceptNet (about 500 MB)", visible=False)

    def offer(self, name: str, request: gr.Request) -> Any:
        """Show the button if the chosen system waits for it."""
        visitor = require(request, "researcher", "guest")
        waits = name in self._served.awaiting_conceptnet()
        return gr.update(visible=waits and visitor.is_one_of("researcher"))

    def start(self, request: gr.Request) -> None:
        require(request, "researcher")
        attempt = _Attempt()
        for name in self._served.awaiting_conceptnet():
            self._served.get(name).stages.runtime.download_graph = attempt
            self._served.start_loading(name, ["conceptor"])


class _Attempt:
    """A failed load is repeated for any visitor's next statement, but a download takes a click."""

    _failure: Exception | None = None

    def __call__(self, notify: Notify) -> None:
        if self._failure:
            raise self._failure
        try:
            download_conceptnet(None, default_index(), notify)
        except Exception as error:
            self._failure = error
            raise
