"""The guidelines of a study whose researcher has written none."""

import re
from pathlib import Path

from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.annotation.rubrics.rubric import Rubric

# It gives no advice on what is good, since only the rubric's author knows what counts.
_OPENING = (
    "{task}, without being told who wrote them. Take each question on its own, and answer it by "
    "your own judgment."
)
# Under a user's own rubric, the statements can be of any kind.
_TASKS = {"comve": "Each statement is against common sense. You judge explanations of why"}
_ANY_TASK = "You judge texts that were written for the statements shown"
_HEADINGS = {
    "explanation": "About each explanation",
    "pair": "About two explanations of one statement",
    "concepts": "About each concept that led to an explanation",
}
_ADVICE = {
    "pair": "Which one is shown first means nothing. Choose a tie if you prefer neither.",
}


def default_guidelines(rubric: Rubric) -> str:
    """The paper's for the paper's rubric. For any other, they are written from its questions."""
    if rubric.preset == "paper":
        return _of_the_paper(with_concepts=bool(rubric.asked_of("concepts")))
    paragraphs = [_OPENING.format(task=_TASKS.get(rubric.preset or "", _ANY_TASK))]
    for kind, heading in _HEADINGS.items():
        if asked := rubric.asked_of(kind):
            paragraphs += [f"### {heading}", "\n".join(map(_bullet, asked)), _ADVICE.get(kind, "")]
    return "\n\n".join(filter(None, paragraphs))


def _of_the_paper(with_concepts: bool) -> str:
    text = Path(__file__).with_name("guidelines.md").read_text(encoding="utf-8")
    if not with_concepts:
        text = text.partition("### Step 2")[0].replace("Step 1: is", "Is")
        text = text.replace(", and then the concepts that led to them", "")
    return text.strip()


def _bullet(criterion: Criterion) -> str:
    line = f"- **{_as_typed(criterion.name)}**: {_as_typed(criterion.question)}"
    if criterion.scale.is_numbered:
        lowest, highest = (_as_typed(criterion.scale.labels[end]) for end in (0, -1))
        return f"{line} The scale runs from “{lowest}” to “{highest}”."
    return f"{line} You may leave this empty." if criterion.optional else line


def _as_typed(text: str) -> str:
    """On one line, and with nothing that Markdown would read as markup."""
    return re.sub(r"([\\`*_~\[\]<>&])", r"\\\1", " ".join(text.split()))
