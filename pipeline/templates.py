"""The prompts that ask a masked language model for concepts (Fang and Zhang, Table 3)."""

from commonwhy.core.errors import UserError
from commonwhy.pipeline.results import Prompt

TEMPLATES = (
    "Statement that [DATA] is unreasonable because of knowledge about [MASK]",
    "knowledge about [MASK] can refute that [DATA]",
    "[DATA] is wrong because bridge concept of [MASK]",
    "[DATA] can be explained by knowledge about [MASK]",
    "knowledge about [MASK] disproves statement that [DATA]",
)


def check_template(template: int) -> int:
    if not 0 <= template < len(TEMPLATES):
        raise UserError(f"There is no template {template}. Choose 0 to {len(TEMPLATES) - 1}.")
    return template


def fill_template(template: int, statement: str, mask: str) -> Prompt:
    # Split before filling, so that a statement's own "[MASK]" stays part of the statement.
    before, after = TEMPLATES[check_template(template)].split("[MASK]")
    clause = statement.rstrip(". ")
    # Without a full stop after it, the mask is read as the place for one.
    return Prompt(before.replace("[DATA]", clause), mask, after.replace("[DATA]", clause) + ".")
