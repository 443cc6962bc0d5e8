"""The systems as a page offers them, each with a line that says what it is."""

from collections.abc import Iterable

from commonwhy.pipeline.catalog import SystemSpec
from commonwhy.pipeline.system import System

_BUNDLED = {
    "best": "A chat model writes from the concepts. A judge picks.",
    "light": "For small machines: Flan-T5 writes from all concepts.",
    "paper-bert": "Fang and Zhang's system: BERT's concepts, then T5.",
    "paper-kg": "The paper's baseline: ConceptNet's concepts, then T5.",
    "paper-t5": "The paper's baseline with no concepts: T5 alone.",
}


def system_choices(systems: Iterable[System]) -> list[tuple[str, str]]:
    """The class `systems` sets a label's two lines apart."""
    return [(f"{one.spec.name}\n{_about(one.spec)}", one.spec.name) for one in systems]


def _about(system: SystemSpec) -> str:
    if system.name in _BUNDLED:
        return _BUNDLED[system.name]
    cards, parts = system.cards, []
    if conceptor := cards.get("conceptor"):
        source = "a graph" if conceptor.settings.kind == "graph" else conceptor.model_name
        parts.append(f"Concepts from {source}.")
    if generator := cards.get("generator"):
        where = ", on a server" * generator.runs_on_a_server
        parts.append(
            f"Written by {generator.model_name}{where}{', with no concepts' * (not parts)}."
        )
    else:
        parts.append("It writes no explanation.")
    return " ".join(parts + ["A judge picks."] * system.picks)
