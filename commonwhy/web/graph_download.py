"""The button that gets ConceptNet for the systems that need it."""

from functools import partial
from typing import Any

import gradio as gr

from commonwhy.data.download import download_conceptnet
from commonwhy.pipeline.stages.graph.index import default_index
from commonwhy.web.frame import PRIVATE
from commonwhy.web.site import Site
from commonwhy.web.visitors import require


class GraphDownload:
    """It takes a click, since Compare and any link run paper-kg without one."""

    def __init__(self, site: Site) -> None:
        self._served = site.require_systems()
        self.button = gr.Button("Download ConceptNet (about 500 MB)", visible=False)

    def offer(self, names: list[str] | str, request: gr.Request) -> Any:
        """Show the button if one of the chosen systems waits for it."""
        visitor = require(request, "researcher", "guest")
        chosen = [names] if isinstance(names, str) else names or []
        waits = any(name in chosen for name in self._served.awaiting_conceptnet())
        return gr.update(visible=waits and visitor.is_one_of("researcher"))

    def start(self, request: gr.Request) -> None:
        require(request, "researcher")
        for name in self._served.awaiting_conceptnet():
            runtime = self._served.get(name).stages.runtime
            runtime.download_graph = partial(download_conceptnet, None, default_index())
            self._served.start_loading(name, ["conceptor"])

    def attach(self, blocks: gr.Blocks, chooser: gr.Radio | gr.CheckboxGroup) -> Any:
        """Return the click's event, after which a page runs its statement again."""
        gr.on([blocks.load, chooser.change], self.offer, chooser, self.button, **PRIVATE)
        return self.button.click(self.start, **PRIVATE)
