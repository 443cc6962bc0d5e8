"""What the pages have in common: the theme, the header, and how handlers are attached."""

from importlib import import_module
from types import ModuleType
from typing import Any

import gradio as gr

from commonwhy.annotation.store.studies import list_studies
from commonwhy.web.pages import PAGES, VISITORS, Page
from commonwhy.web.rendering import STATIC, notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require

# For every listener: no handler is public API, and pages show their own progress.
PRIVATE: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
# For listeners that run models. Visitors take turns.
RUNS_MODELS: dict[str, Any] = {
    **PRIVATE,
    "concurrency_id": "models",
    "concurrency_limit": 4,
    "trigger_mode": "always_last",
}
MOST_WAITING = 100
_NO_MODELS = "This server runs studies only: it was started with --no-models."

# Gradio's own copy of this font lacks most letters in its default bold, weight 600.
THEME = gr.themes.Base(
    primary_hue="teal",
    neutral_hue="slate",
    font=[gr.themes.LocalFont("IBM Plex Sans", (400, 700)), gr.themes.Font("sans-serif")],
).set(
    body_background_fill="*neutral_50",
    body_text_color_subdued="*neutral_600",
    block_title_text_color="*neutral_700",
    block_info_text_color="*neutral_600",
    checkbox_label_background_fill="*neutral_100",
    input_background_fill="white",
    input_background_fill_dark="*neutral_900",
    input_border_width="1px",
    input_border_color="*neutral_300",
    input_border_color_focus="*primary_600",
    input_border_color_focus_dark="*primary_400",
    color_accent="*primary_600",
    button_primary_background_fill="*primary_700",
    button_primary_background_fill_dark="*primary_700",
    button_primary_background_fill_hover="*primary_800",
    button_primary_background_fill_hover_dark="*primary_600",
    button_primary_text_color="white",
    button_large_text_size="*text_md",
    button_cancel_background_fill="#b91c1c",
    button_cancel_background_fill_dark="#b91c1c",
    button_cancel_background_fill_hover="#991b1b",
    button_cancel_background_fill_hover_dark="#991b1b",
    button_cancel_text_color="white",
    button_cancel_text_color_hover="white",
)


def html(value: str = "", script: str | None = None, **options: Any) -> gr.HTML:
    """For output of `rendering` alone: Gradio does not sanitise it. `script` is in static/."""
    code = (STATIC / script).read_text(encoding="utf-8") if script else None
    return gr.HTML(value, js_on_load=code, apply_default_css=False, **options)


def message_area() -> gr.HTML:
    """For the notice of how an action went. It scrolls into view."""
    return html(script="message.js")


def build_page(site: Site, page: Page) -> gr.Blocks:
    """The header, and under it what the page's module lays out."""

    def header(request: gr.Request) -> str:
        visitor = require(request, *VISITORS)
        links = {
            other.title: page.to_root + f"{other.path}/".lstrip("/")
            for other in served_pages(site)
            if _can_run(site, other) and visitor.is_one_of(*other.roles)
        }
        could_be_judging = not (site.is_demo or visitor.is_one_of("researcher"))
        return render(
            "header.html",
            page=page,
            pages=links,
            can_log_out=visitor.shared and not visitor.has_key,
            servers=site.served.servers if site.served and not page.blind else {},
            warn_of_study=could_be_judging
            and any(study.is_open and study.is_blind for study in list_studies(site.database)),
        )

    title = f"{page.title} · commonwhy"
    blocks = gr.Blocks(title=title, analytics_enabled=False, delete_cache=(3600, 3600))
    with blocks:
        top = html(render("header.html", page=page, pages={}), "page.js")
        blocks.load(header, None, top, **PRIVATE)
        if module := import_page(site, page):
            module.lay_out(site, blocks)
        else:
            html(notice(_NO_MODELS, "warning"))
    blocks.queue(api_open=False, default_concurrency_limit=4, max_size=MOST_WAITING)
    return blocks


def import_page(site: Site, page: Page) -> ModuleType | None:
    return import_module(f"commonwhy.web.pages.{page.module}") if _can_run(site, page) else None


def served_pages(site: Site) -> list[Page]:
    """The root is always among them."""
    offered = (page for page in PAGES if "guest" in page.roles or not site.is_demo)
    return [page for page in offered if _can_run(site, page) or not page.path]


def _can_run(site: Site, page: Page) -> bool:
    return site.served is not None or not page.needs_models


def study_picker(**options: Any) -> gr.Dropdown:
    # Gradio's own check of the choices is lost at a restart; the handlers look the name up.
    return gr.Dropdown(label="Study", choices=[], allow_custom_value=True, **options)


def keep_in_address(picker: gr.Dropdown) -> None:
    """So that a reload shows the same study."""
    script = "name => history.replaceState(null, '', '?study=' + encodeURIComponent(name ?? ''))"
    picker.change(None, picker, js=script, **PRIVATE)


def study_choices(site: Site, wanted: str | None) -> dict[str, Any]:
    """Fill a study picker, selecting the wanted study if it exists and else the newest."""
    names = [study.name for study in list_studies(site.database)]
    return gr.update(choices=names, value=wanted if wanted in names else next(iter(names), None))
