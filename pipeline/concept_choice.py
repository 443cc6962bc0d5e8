"""The concepts that a user may ask for, and those that an explanation uses."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral

from commonwhy.core.errors import UserError
from commonwhy.core.text import MAX_CONCEPT_LENGTH, MAX_CONCEPTS, check_text
from commonwhy.core.words import find_concept

DEFAULT_K = 3


def check_k(k: int) -> int:
    if not isinstance(k, Integral) or not 1 <= k <= MAX_CONCEPTS:
        raise UserError(f"k must be from 1 to {MAX_CONCEPTS}, not {k!r:.20}.")
    return k


def split_typed_concepts(text: str) -> list[str]:
    """At commas, semicolons, bars and line ends, but not within a number such as 1,000."""
    return re.split(r"[;|\n]|(?<!\d),|,(?!\d{3}\b)", text)


def check_concepts(concepts: Iterable[str]) -> tuple[str, ...]:
    """Each concept once, whatever its case, and without blanks."""
    tidied = (check_text(concept, "A concept", MAX_CONCEPT_LENGTH) for concept in concepts)
    first_spellings: dict[str, str] = {}
    for concept in filter(None, tidied):
        first_spellings.setdefault(" ".join(concept.casefold().split()), concept)
    kept = tuple(first_spellings.values())
    if len(kept) > MAX_CONCEPTS:
        raise UserError(f"There are {len(kept)} concepts; the limit is {MAX_CONCEPTS}.")
    return kept


def used_concepts(concepts: Sequence[str], text: str) -> list[str]:
    """Each place in the text counts for one concept: "bigger" is not also "big"."""
    taken: dict[tuple[int, int], str] = {}
    places = [(concept, span) for concept in concepts for span in find_concept(concept, text)]
    # Those that are spelt just as in the text have the first claim.
    places.sort(key=lambda place: place[0].casefold() != text[slice(*place[1])].casefold())
    for concept, span in places:
        if concept not in taken.values():
            taken.setdefault(span, concept)
    return [concept for concept in concepts if concept in taken.values()]
