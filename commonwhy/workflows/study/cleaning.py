"""Make a system's outputs fit to be shown, and say what was done to them."""

from dataclasses import replace

from commonwhy.annotation.store.records import Output, SystemOutputs
from commonwhy.core.errors import name_by_cause, name_some
from commonwhy.core.stripping import without_markdown, without_thinking
from commonwhy.core.text import (
    MAX_CONCEPT_LENGTH,
    MAX_CONCEPTS,
    MAX_EXPLANATION_LENGTH,
    counted,
    cut,
    storable,
)
from commonwhy.core.warnings import warn


def fit_outputs(system: SystemOutputs, strip: bool) -> SystemOutputs:
    # Thinking is often longer than an explanation may be, so it goes before anything is cut.
    return _within_limits(_without_giveaways(system, strip))


def _without_giveaways(system: SystemOutputs, strip: bool) -> SystemOutputs:
    cleaned: dict[str, Output] = {}
    found = {"thinking": False, "Markdown": False}
    for item, output in system.outputs.items():
        written = output.explanation.strip()
        answer = without_thinking(written)
        if (plain := without_markdown(answer)) != written:
            found["thinking"] |= answer != written
            found["Markdown"] |= plain != answer
            original = output.original or storable(written)
            cleaned[item] = replace(output, explanation=plain, original=original)
    if not cleaned:
        return system
    what, ids = " and ".join(name for name in found if found[name]), name_some(cleaned)
    if not strip:
        warn(
            f"{system.name} has {what} for id {ids}, by which annotators can tell it from other "
            "systems. Stripping, which hides that, was switched off."
        )
        return system
    warn(f"Stripped {what} from {system.name} for id {ids}. The study keeps the originals.")
    version = f"{system.version}, with {what} stripped from {counted(len(cleaned), 'explanation')}"
    return replace(system, version=version, outputs={**system.outputs, **cleaned})


def _within_limits(system: SystemOutputs) -> SystemOutputs:
    """An empty or runaway output is a system's failure, so it is judged with the others."""
    if empty := [(item, one) for item, one in system.outputs.items() if not one.explanation]:
        causes = [(item, why) for item, one in empty if (why := one.provenance.get("error"))]
        ids = name_some(item for item, _ in empty)
        said = f"{system.name} has no explanation for id {ids}. It is shown as empty."
        warn(f"{said} {name_by_cause(causes)}".strip())
    outputs = {item: _fitted(output) for item, output in system.outputs.items()}
    pairs = [(item, output, outputs[item]) for item, output in system.outputs.items()]
    long_texts = [item for item, old, new in pairs if old.explanation != new.explanation]
    long_lists = [item for item, old, new in pairs if old.concepts != new.concepts]
    name, version = system.name, system.version
    if long_texts:
        how = f"cut to {MAX_EXPLANATION_LENGTH:,} characters"
        warn(
            f"{name}'s explanation for id {name_some(long_texts)} is too long, and is shown {how}."
        )
        version += f", with {counted(len(long_texts), 'explanation')} {how}"
    if long_lists:
        how = f"cut to the first {MAX_CONCEPTS}, of {MAX_CONCEPT_LENGTH} characters each"
        ids = name_some(long_lists)
        warn(f"{name}'s concepts for id {ids} are too many or too long, and are shown {how}.")
        version += f", with the concepts of {counted(len(long_lists), 'output')} {how}"
    return replace(system, version=version, outputs=outputs)


def _fitted(output: Output) -> Output:
    concepts = (cut(concept, MAX_CONCEPT_LENGTH) for concept in output.concepts[:MAX_CONCEPTS])
    # Two concepts may differ only in what was cut.
    fitted = cut(output.explanation, MAX_EXPLANATION_LENGTH), tuple(dict.fromkeys(concepts))
    if fitted == (output.explanation, output.concepts):
        return output
    return replace(output, explanation=fitted[0], concepts=fitted[1])
