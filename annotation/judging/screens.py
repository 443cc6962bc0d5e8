"""Everything that an annotator's browser is told. No system, check or other person is in it."""

from dataclasses import dataclass

from commonwhy.annotation.rubrics.criteria import ItemKind
from commonwhy.annotation.rubrics.rubric import Answer, Rubric
from commonwhy.annotation.store.records import Seat
from commonwhy.core.words import find_concept


@dataclass(frozen=True)
class Item:
    """A pair's two texts are in the order shown, and its answers are those for the first."""

    key: str
    revision: int
    state: str
    kind: ItemKind
    statement: str
    explanation: str
    other_explanation: str | None
    concepts: tuple[str, ...]
    references: tuple[str, ...]  # Empty unless a criterion that is asked here needs them.
    hints: tuple[Answer, ...]
    answers: tuple[Answer, ...]
    comment: str
    after_reveal: bool


@dataclass(frozen=True)
class Feedback:
    expected: tuple[Answer, ...]
    missed: tuple[Answer, ...]  # Those of `expected` that they got wrong.
    text: str
    outcome: str  # Said after the last item.


@dataclass(frozen=True)
class Practice:
    number: int
    introduction: str = ""
    feedback: Feedback | None = None  # Set once their answer is stored, and never before.


@dataclass(frozen=True)
class Screen:
    annotator: str
    answered: int = 0
    left: int = 0
    left_is_a_floor: bool = False
    item: Item | None = None
    can_go_back: bool = False
    closed: bool = False
    ending: str = ""  # What to say where there is no item.
    waiting: bool = False  # There is no item only because others have reserved them.
    completion_code: str | None = None
    # Set when the submission was not stored, and says why.
    refusal: str | None = None
    asks_consent: bool = False
    practice: Practice | None = None  # Set when the item is a practice item.
    # The next request names this, so that it can't be taken for another study's or person's.
    seat: Seat | None = None
    study: str = ""  # Its name.


def word_match_hints(
    rubric: Rubric, concepts: tuple[str, ...], explanation: str, references: tuple[str, ...]
) -> tuple[Answer, ...]:
    searched = {"explanation": (explanation,), "references": references}
    return tuple(
        Answer(one.name, concept, any(find_concept(concept, text) for text in searched[one.hint]))
        for concept in concepts
        for one in rubric.asked_of("concepts", bool(references))
        if one.hint
    )
