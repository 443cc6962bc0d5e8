"""The prompts that ask a masked language model for concepts (Fang and Zhang, Table 3)."""

import zlib

from commonwhy.core.errors import UserError
from commonwhy.core.text import check_text
from commonwhy.core.words import gist
from commonwhy.pipeline.results import Prompt

TEMPLATES = (
    "Statement that [DATA] is unreasonable because of knowledge about [MASK]",
    "knowledge about [MASK] can refute that [DATA]",
    "[DATA] is wrong because bridge concept of [MASK]",
    "[DATA] can be explained by knowledge about [MASK]",
    "knowledge about [MASK] disproves statement that [DATA]",
)
MODES = ("ensemble", "random", "none")
MAX_TEMPLATE_LENGTH = 200
# One of TEMPLATES by number, one of MODES, or a user's own text.
Template = int | str


def check_template(template: Template) -> Template:
    text = check_text(str(template), "The template", MAX_TEMPLATE_LENGTH)
    if text in [str(number) for number in range(len(TEMPLATES))]:
        return int(text)
    if text in MODES or (text.count("[MASK]") == 1 and "[DATA]" in text):
        return text
    raise UserError(
        f"There is no template {text[:40]}. Choose 0 to {len(TEMPLATES) - 1}, {', '.join(MODES)}, "
        "or write one with [DATA] and one [MASK]."
    )


def prompts_for(template: Template, statement: str, mask: str) -> list[Prompt]:
    """Five for the ensemble (equation 4), and else one."""
    match check_template(template):
        case "ensemble":
            return [_fill(text, statement, mask) for text in TEMPLATES]
        case "none":
            return [Prompt(statement, "", "")]
        case "random":
            # Equation 5, drawn by the statement's words, so that it gets the same one each time.
            drawn = zlib.crc32(" ".join(gist(statement)).encode()) % len(TEMPLATES)
            return [_fill(TEMPLATES[drawn], statement, mask)]
        case int(number):
            return [_fill(TEMPLATES[number], statement, mask)]
        case own:
            return [_fill(str(own), statement, mask)]


def _fill(template: str, statement: str, mask: str) -> Prompt:
    # Without a full stop after it, the mask is read as the place for one.
    closed = template if template.endswith((".", "!", "?")) else f"{template}."
    # Split before filling, so that a statement's own "[MASK]" stays part of the statement.
    before, after = (
        part.replace("[DATA]", statement.rstrip(". ")) for part in closed.split("[MASK]")
    )
    return Prompt(before, mask, after)
