"""Issue and revoke links."""

from functools import partial
from typing import Any
from urllib.parse import urljoin

import gradio as gr

from commonwhy.annotation.access.credentials import (
    LinkKind,
    has_personal_link,
    hash_token,
    issue_link,
    list_links,
    revoke_link,
)
from commonwhy.annotation.store.annotators import fold
from commonwhy.annotation.store.studies import check_name, list_studies
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.text import counted
from commonwhy.core.warnings import warn
from commonwhy.web.frame import html, message_area
from commonwhy.web.panels.actions import Form, Updates, on_action
from commonwhy.web.panels.study_selector import StudySelector
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require

_GUESTS = "For a class or a talk: a guest link opens the Explain page and nothing else."
_ANNOTATORS = (
    "A personal link belongs to one annotator. A study link admits anyone who has it, under the "
    "PROLIFIC_PID added to it, or else anonymously."
)
_REPLACE = "Replace their earlier links"
_LOCAL = "With no password, links work on this machine only. To set one, run: commonwhy password"
_IN_A_NOTEBOOK = "Links from a notebook work only on the machine that runs it."


class LinksPanel:
    """The links of the chosen study or, with none to choose, those of guests."""

    def __init__(self, site: Site, selector: StudySelector | None) -> None:
        self._database, self._selector, self._in_a_notebook = (
            site.database,
            selector,
            bool(site.key),
        )
        title, text = ("Links", _ANNOTATORS) if selector else ("Guest links", _GUESTS)
        html(render("panel.html", title=title, text=text))
        with gr.Row(elem_classes="inline"):
            label = "Annotators' names, separated by commas" if selector else "What the link is for"
            self._names = gr.Textbox(label=label, max_lines=1, scale=3)
            named = gr.Button("Issue personal links" if selector else "Issue a guest link")
            anyone = gr.Button("Issue a study link", visible=bool(selector))
        self._replace = gr.Checkbox(label=f"{_REPLACE}, if they were lost", visible=bool(selector))
        with gr.Row(elem_classes="inline"):
            self._link = gr.Dropdown([], label="Link to revoke", scale=3, filterable=False)
            revoke = gr.Button("Revoke")
        self.message = message_area()
        self._listing = html()
        # The address of each link that was issued since the page was loaded, by its token's hash.
        self.issued = gr.State({})
        self.outputs = [self._listing, self._link, self._names, self._replace, self.message]
        known: list[Any] = [self.issued, *(selector.inputs if selector else ())]
        for button, action, fields in (
            (named, self.issue_named, [self._names, self._replace]),
            (anyone, self.issue_for_anyone, []),
            (revoke, self.revoke, [self._link]),
        ):
            on_action(button.click, action, [*known, *fields], self.outputs, self.message)

    def draw(self, study: int | None, form: Form, request: gr.Request) -> Updates:
        links, issued = list_links(self._database, study), form[self.issued]
        warnings = [] if require(request, "researcher").shared else [_LOCAL]
        if self._in_a_notebook:
            warnings = [_IN_A_NOTEBOOK]
        running = [found.name for found in list_studies(self._database) if found.is_open]
        if not self._selector and running:
            warnings.append(
                f"A study is open: {name_some(running)}. An annotator who gets a guest link can "
                "run its statements through the systems, and so is no longer blind."
            )
        valid = [link for link in links if not link.revoked]
        new = [(link, issued[link.token_hash]) for link in valid if link.token_hash in issued]
        return {
            self._listing: render("links.html", links=links, issued=new, warnings=warnings),
            self._link: gr.update(choices=[(f"{one.id}: {one.label}", one.id) for one in valid]),
        }

    def start_over(
        self, study: int | None, form: Form, request: gr.Request, outcome: str = ""
    ) -> Updates:
        updates = self.draw(study, form, request)
        updates[self._link]["value"] = None
        return {**updates, self._replace: False, self.message: outcome and notice(outcome, "done")}

    def issue_named(self, form: Form, request: gr.Request) -> Updates:
        typed, study = form[self._names] or "", self._study(form)
        if study is None:
            return self._issue("guest", [typed or "Guests"], None, form, request)
        given = [name for name in typed.split(",") if name.strip()] or [""]
        names = list({fold(name): check_name(name, "The name") for name in given}.values())
        holders = [name for name in names if has_personal_link(self._database, study, name)]
        if holders and not form[self._replace]:
            raise UserError(
                f"Nothing was issued, because there is a link for {name_some(holders)} already. "
                f"A new one would revoke it. If you mean that, tick “{_REPLACE}”."
            )
        if holders:
            warn(f"The earlier link of {name_some(holders)} is revoked. Their answers stay.")
        return {**self._issue("personal", names, study, form, request), self._names: ""}

    def issue_for_anyone(self, form: Form, request: gr.Request) -> Updates:
        return self._issue("study", ["Study link"], self._study(form), form, request)

    def revoke(self, form: Form, request: gr.Request) -> Updates:
        study = self._study(form)
        for link in list_links(self._database, study):
            if link.id == form[self._link]:
                revoke_link(self._database, link.id)
                outcome = f"Revoked the link “{link.id}: {link.label}”."
                return self.start_over(study, form, request, outcome)
        raise UserError("Choose the link to revoke.")

    def _issue(
        self, kind: LinkKind, labels: list[str], study: int | None, form: Form, request: gr.Request
    ) -> Updates:
        alike = (link for link in list_links(self._database, study) if link.kind == kind)
        if kind != "personal" and (valid := [str(link.id) for link in alike if not link.revoked]):
            warn(
                f"Each earlier {kind} link stays valid: {', '.join(valid)}. Revoke one only if it "
                "may be in the wrong hands, since that shuts out everyone who came by it."
            )
        for label in labels:
            token = issue_link(self._database, kind, label, study)
            form[self.issued][hash_token(token)] = urljoin(self._page(request), f"../join/{token}")
        outcome = f"Issued {counted(len(labels), f'{kind} link')}."
        return self.start_over(study, form, request, outcome)

    def _page(self, request: gr.Request) -> str:
        """The address in the researcher's browser, which behind a proxy is not the server's own."""
        if self._in_a_notebook:
            # A notebook's proxy would not pass the link on, and would log its token.
            assert request.request is not None
            return f"http://127.0.0.1:{request.request.scope['server'][1]}"
        # Only the first of these has a proxy's prefix.
        told = request.headers.get("referer") or request.headers.get("origin")
        return str(told or f"http://{request.headers['host']}")

    def _study(self, form: Form) -> int | None:
        return self._selector.study_to_change(form).id if self._selector else None


def lay_out_guest_links(site: Site, tab: gr.Tab) -> None:
    with gr.Column(elem_classes="card"):
        panel = LinksPanel(site, None)
    on_action(tab.select, partial(panel.draw, None), [panel.issued], panel.outputs, panel.message)
