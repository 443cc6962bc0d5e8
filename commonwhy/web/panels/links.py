"""Issue and revoke links."""

from collections.abc import Callable
from typing import Any

import gradio as gr

from commonwhy.annotation.access.credentials import (
    LinkKind,
    hash_token,
    issue_link,
    list_links,
    revoke_link,
)
from commonwhy.annotation.store.studies import check_name, list_studies
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.text import counted
from commonwhy.web.frame import PRIVATE, html, message_area
from commonwhy.web.panels.chosen import ChosenStudy
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require

_GUESTS = "For a class or a talk: a guest link opens the Explain page and nothing else."
_ANNOTATORS = (
    "A personal link belongs to one annotator. A study link admits anyone who has it, under the "
    "PROLIFIC_PID added to it, or else anonymously."
)
_LOCAL = "With no password, links work on this machine only. To set one, run: commonwhy password"
_IN_A_NOTEBOOK = "Links from a notebook work only on the machine that runs it."

Form = dict[Any, Any]


class LinksPanel:
    """The links of the chosen study or, with none to choose, those of guests."""

    def __init__(self, site: Site, chosen: ChosenStudy | None) -> None:
        self._database, self._chosen, self._in_a_notebook = site.database, chosen, bool(site.key)
        title, text = ("Links", _ANNOTATORS) if chosen else ("Guest links", _GUESTS)
        html(render("panel.html", title=title, text=text))
        with gr.Row(elem_classes="inline"):
            label = "Annotators' names, separated by commas" if chosen else "What the link is for"
            self._names = gr.Textbox(label=label, max_lines=1, scale=3)
            named = gr.Button("Issue personal links" if chosen else "Issue a guest link")
            anyone = gr.Button("Issue a study link", visible=bool(chosen))
        with gr.Row(elem_classes="inline"):
            self._link = gr.Dropdown(label="Link to revoke", choices=[], scale=3, filterable=False)
            revoke = gr.Button("Revoke")
        self._message = message_area()
        self._listing = html()
        # The address of each link that was issued since the page was loaded, by its token's hash.
        self.issued = gr.State({})
        self.outputs: list[Any] = [self._listing, self._link, self._message]
        known: set[Any] = {self.issued, *(chosen.inputs if chosen else ())}
        named.click(self.issue_named, {*known, self._names}, self.outputs, **PRIVATE)
        anyone.click(self.issue_for_anyone, known, self.outputs, **PRIVATE)
        revoke.click(self.revoke, {*known, self._link}, self.outputs, **PRIVATE)

    def draw(
        self, study: int | None, issued: dict[str, str], request: gr.Request, message: str = ""
    ) -> Form:
        links = list_links(self._database, study)
        warnings = [] if require(request, "researcher").shared else [_LOCAL]
        if self._in_a_notebook:
            warnings = [_IN_A_NOTEBOOK]
        running = [found.name for found in list_studies(self._database) if found.is_open]
        if not self._chosen and running:
            warnings.append(
                f"A study is open: {name_some(running)}. An annotator who gets a guest link can "
                "run its statements through the systems, and so is no longer blind."
            )
        valid = [link for link in links if not link.revoked]
        new = [(link, issued[link.token_hash]) for link in valid if link.token_hash in issued]
        choices = [(f"{link.id}: {link.label}", link.id) for link in valid]
        return {
            self._listing: render("links.html", links=links, issued=new, warnings=warnings),
            self._link: gr.update(choices=choices, value=None),
            self._message: message,
        }

    def issue_named(self, form: Form, request: gr.Request) -> Form:
        require(request, "researcher")
        typed = form[self._names] or ""
        if not self._chosen:
            return self._issue("guest", [typed or "Guests"], form, request)
        names = [name for name in typed.split(",") if name.strip()]
        return self._issue("personal", names or [""], form, request)

    def issue_for_anyone(self, form: Form, request: gr.Request) -> Form:
        require(request, "researcher")
        return self._issue("study", ["Study link"], form, request)

    def revoke(self, form: Form, request: gr.Request) -> Form:
        require(request, "researcher")

        def revoke_in(study: int | None) -> str:
            for link in list_links(self._database, study):
                if link.id == form[self._link]:
                    revoke_link(self._database, link.id)
                    return f"Revoked the link “{link.id}: {link.label}”."
            raise UserError("Choose the link to revoke.")

        return self._act(revoke_in, form, request)

    def _issue(self, kind: LinkKind, labels: list[str], form: Form, request: gr.Request) -> Form:
        # The address in the researcher's browser, which behind a proxy is not the server's own.
        origin = request.headers.get("origin") or f"http://{request.headers['host']}"
        if self._in_a_notebook:
            # A notebook's proxy would not pass the link on, and would log its token.
            assert request.request is not None
            origin = f"http://127.0.0.1:{request.request.scope['server'][1]}"

        def issue_in(study: int | None) -> str:
            checked = dict.fromkeys(check_name(label, "The name") for label in labels)
            for label in checked:
                token = issue_link(self._database, kind, label, study)
                form[self.issued][hash_token(token)] = f"{origin}/join/{token}"
            return f"Issued {counted(len(checked), f'{kind} link')}."

        return self._act(issue_in, form, request)

    def _act(self, action: Callable[[int | None], str], form: Form, request: gr.Request) -> Form:
        study = None
        if self._chosen:
            name, study = form[self._chosen.picker], form[self._chosen.shown] or 0
            message = self._chosen.act(name, study, lambda shown: action(shown.id))
        else:
            try:
                message = notice(action(None), "done")
            except UserError as error:
                message = notice(error)
        return self.draw(study, form[self.issued], request, message)


def lay_out_guest_links(site: Site, tab: gr.Tab) -> None:
    def show(issued: dict[str, str], request: gr.Request) -> Form:
        require(request, "researcher")
        return panel.draw(None, issued, request)

    with gr.Column(elem_classes="card"):
        panel = LinksPanel(site, None)
    tab.select(show, panel.issued, panel.outputs, **PRIVATE)
