"""HTML from templates that escape everything, so that users' text stays text."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, FileSystemLoader
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from commonwhy.core.errors import UserError
from commonwhy.core.language import looks_foreign
from commonwhy.core.text import counted
from commonwhy.core.words import find_concept
from commonwhy.pipeline.verdicts import WORDING, percent

STATIC = Path(__file__).parent / "static"
# Commands alone, since a message may also quote a user's text, backticks and all.
_COMMAND = re.compile(r"`((?:commonwhy|python) [^`]+)`")


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def notice(message: object, kind: Literal["error", "warning", "done", "busy"] = "error") -> str:
    return render("notice.html", message=str(message), kind=kind)


def attempt(action: Callable[[], object], done: str) -> str:
    """Do it, and return a notice of how it went."""
    try:
        action()
    except UserError as error:
        return notice(error)
    return notice(done, "done")


def markdown(text: str) -> str:
    """Any HTML in it is shown, not run."""
    return str(MarkdownIt("js-default").render(text))


def mark_concepts(text: str, concepts: list[str]) -> Markup:
    marked, position = Markup(), 0
    for start, end in sorted(span for concept in concepts for span in find_concept(concept, text)):
        if start >= position:
            marked += text[position:start] + Markup("<mark>{}</mark>").format(text[start:end])
            position = end
    return marked + text[position:]


def _commands(message: str) -> Markup:
    """Messages are written for a terminal too, where backticks set a command apart."""
    return Markup(_COMMAND.sub(r"<code>\1</code>", str(escape(message))))


_TEMPLATES = Environment(
    loader=FileSystemLoader(
        [STATIC.with_name("templates"), STATIC.with_name("form") / "templates"]
    ),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(zip=zip)
_TEMPLATES.tests.update(foreign=looks_foreign)
_TEMPLATES.filters.update(
    commands=_commands,
    counted=counted,
    mark_concepts=mark_concepts,
    percent=percent,
    wording=WORDING.__getitem__,
    day=lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d}",
)
