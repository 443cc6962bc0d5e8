"""The judging form alone, for an annotator who came by a link."""

import gradio as gr

from commonwhy.annotation.access.joining import seat_of
from commonwhy.annotation.store.records import Seat
from commonwhy.web.form.component import Step, judging_form
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require


def lay_out(site: Site, _blocks: gr.Blocks) -> None:
    def seat_of_link(_step: Step, request: gr.Request) -> Seat:
        return seat_of(site.database, require(request, "annotator").passes["annotator"])

    judging_form(site.database, seat_of_link, by_link=True)
