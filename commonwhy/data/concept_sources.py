"""Where a generator's concepts come from, when an experiment varies them and nothing else.

A statement's concepts depend on no other statement, so a study that grows keeps those it has.
"""

import random
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path

from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement
from commonwhy.core.text import MAX_CONCEPT_LENGTH
from commonwhy.core.warnings import warn
from commonwhy.core.words import lemmas, lemmas_in, new_content_words, words
from commonwhy.files.layouts import plain_heading
from commonwhy.files.statements import split_concepts
from commonwhy.pipeline.catalog import SystemSpec
from commonwhy.pipeline.concept_choice import check_concepts

Concepts = tuple[str, ...]

# Any other source is a column of the statements.
NONE, RANDOM, PREDICTED, GOLD = BUILT_IN = ("none", "random", "predicted", "gold")
# The words that are key concepts of at least two of the training statements in
# training/data/model_written_longer_pairs.csv. So they look like concepts, and fit no better.
_VOCABULARY = Path(__file__).with_name("random_concepts.txt")


def source_name(given: str) -> str:
    name = given.strip()
    return name.lower() if name.lower() in BUILT_IN else name


def check_system(source: str, spec: SystemSpec) -> None:
    """Refuse a condition whose concepts the generator would not get, or could not use."""
    spec.require("generator")
    if source == PREDICTED and not spec.has("conceptor"):
        raise UserError(
            f"{spec.name} has no conceptor, so it has no predicted concepts. Leave predicted out, "
            "or give it a conceptor in a system file, with like or conceptor."
        )
    if source != NONE and not spec.reads_concepts:
        raise UserError(
            f"No prompt of {spec.name} has {{concepts}} or {{concept}}, so concepts can't reach it."
        )
    # Like typed ones: such a generator never learnt to use concepts. A prompt can ask for them.
    if source != NONE and spec.cards["generator"].settings.kind not in ("function", "chat"):
        spec.require("conceptor")


def check_statements(source: str, statements: Sequence[Statement]) -> None:
    headings = dict.fromkeys(heading for one in statements for heading in one.extra)
    is_a_column = plain_heading(source) in map(plain_heading, headings)
    if source not in BUILT_IN and not is_a_column:
        others = f" Their own columns are {name_some(headings)}." if headings else ""
        raise UserError(
            f"Concepts come from {', '.join(BUILT_IN)} or a column, and the statements have no "
            f"column {source!r} with anything in it.{others}"
        )
    if source in BUILT_IN and is_a_column:
        raise UserError(
            f"{source} is a source of concepts that commonwhy has, and a column of the statements "
            "too. Rename the column, and then name the one that you mean."
        )
    if source == GOLD and not any(one.references for one in statements):
        raise UserError("Gold concepts come from the references, and the statements have none.")


def concepts_from(source: str, statement: Statement, k: int, seed: int = 0) -> Concepts:
    """For any source but `PREDICTED`, which is the system's own. A column is not cut to k."""
    if source == NONE:
        return ()
    if source == RANDOM:
        chooser = random.Random(f"{seed} {statement.text.strip()}")
        own = lemmas_in([statement.text]) | set(words(statement.text))
        return tuple(random_words(chooser, _vocabulary(), k, own))
    if source == GOLD:
        return _gold(statement, k)
    wanted = plain_heading(source)
    cells = [cell for heading, cell in statement.extra.items() if plain_heading(heading) == wanted]
    return check_concepts(split_concepts(cells))


def warn_of_gaps(source: str, ids: Collection[str]) -> None:
    """`ids` are the statements that got no concepts."""
    if ids and source != NONE:
        warn(f"{source} has no concepts for id {name_some(ids)}, so these are written without.")


def added_words(
    statement: str,
    references: Sequence[str],
    new_words: Callable[[str, str], list[str]] = new_content_words,
) -> list[str]:
    """What the references add to the statement. Those that more of them use come first."""
    added = Counter(word for text in references for word in new_words(text, statement))
    return [word for word, _ in added.most_common()]


def random_words(
    chooser: random.Random, vocabulary: Sequence[str], k: int, avoided: Collection[str]
) -> list[str]:
    spare = chooser.sample(vocabulary, min(len(vocabulary), k + len(avoided)))
    return [word for word in spare if word not in avoided][:k]


def _gold(statement: Statement, k: int) -> Concepts:
    """Two forms of one word take one place."""
    chosen: list[str] = []
    for word in added_words(statement.text, statement.references):
        if len(chosen) == k:
            break
        if len(word) <= MAX_CONCEPT_LENGTH and not lemmas(word) & lemmas_in(chosen):
            chosen.append(word)
    return tuple(chosen)


@cache
def _vocabulary() -> list[str]:
    return _VOCABULARY.read_text(encoding="utf-8").split()
