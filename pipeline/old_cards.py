"""Read a card of format 1, or from before cards had a format, as one of format 2."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Format 1 named no kind. One of these fields shows it, and else it is its stage's usual one.
_KIND_BY_FIELD = {"pooling": "markchom", "graph_edges": "graph", "prompts": "chat"}
_USUAL_KIND = {
    "validator": "nli",
    "conceptor": "masked-lm",
    "generator": "seq2seq",
    "scorer": "nli",
    "judge": "logistic",
}


def upgraded(card: Json, path: Path) -> Json:
    settings = {"stage": path.parent.name, **card["settings"]}
    shown = (kind for field, kind in _KIND_BY_FIELD.items() if field in settings)
    settings.setdefault("kind", next(shown, _USUAL_KIND.get(str(settings["stage"]))))
    if settings["kind"] == "chat":
        # The first is now the validator's. The second showed no gain, and is asked for no more.
        settings.pop("opinion", None)
        settings.pop("reason_opinion", None)
    if settings["stage"] == "validator":
        settings = _with_opinion(settings, path.parent.parent / "generator" / path.name)
    return card | {"format": 2, "settings": settings}


def _with_opinion(validator: Json, generator_card: Path) -> Json:
    """Format 1 kept a validator's second opinion on the card of the generator beside it."""
    try:
        generator = json.loads(generator_card.read_bytes())
    except (OSError, ValueError):
        return validator  # There is none, or reading it in its own turn says what is wrong.
    match generator:
        case {"settings": {"opinion": dict(opinion), **chat}} if not chat.get("remote"):
            prompt = {name: opinion.get(name) for name in ("instruction", "examples")}
            bits = chat.get("bits", 8)
            return {
                "stage": "validator",
                "kind": "second-opinion",
                "first": validator,
                "second": {"stage": "validator", "kind": "chat", **prompt, "bits": bits},
                "second_model": generator.get("base_model"),
                "second_revision": generator.get("base_revision"),
                "asked_under": opinion.get("asked_under"),
                "first_weight": opinion.get("validator_weight"),
                "second_weight": opinion.get("own_weight"),
                "bias": opinion.get("bias"),
            }
    return validator
