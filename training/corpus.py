"""Statements with references to train on: ComVE's, or a user's own."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement
from commonwhy.core.words import gist
from commonwhy.data.comve import Comve
from commonwhy.training.data import read_rows
from commonwhy.training.data.written import longer_statements

_SHARE_FOR_DEV = 0.1
_FACTS = "model_written_facts.csv"


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Sequence[Statement]
    dev: Sequence[Statement]
    # For some statements of train, by id: an explanation that states a plain fact.
    facts: Mapping[str, str] = field(default_factory=dict)
    # For statements to train on: the words that the reason turns on, the most telling first.
    key_concepts: Mapping[Statement, Sequence[str]] = field(default_factory=dict)


def comve_corpus(comve: Comve) -> Corpus:
    train = comve.statements("train")
    facts = {row["id"]: row["fact"] for row in read_rows(_FACTS)}
    by_id = {row["id"]: row["concepts"].split() for row in read_rows("model_written_concepts.csv")}
    concepts = {statement: by_id[statement.id] for statement in train if statement.id in by_id}
    concepts |= {one: words for one, words in longer_statements("train").items() if words}
    return Corpus("ComVE train", train, comve.statements("dev"), facts, concepts)


def own_corpus(name: str, statements: Sequence[Statement], seed: int) -> Corpus:
    """A tenth is kept for dev. Rows of one statement are joined, so that it is on one side only."""
    if lacking := [statement.id for statement in statements if not statement.references]:
        raise UserError(
            f"{name} has no explanation for id {name_some(lacking)}. "
            "Give each a column reference1 (or explanation), or pass --references."
        )
    joined: dict[tuple[str, ...], Statement] = {}
    for statement in statements:
        first = joined.setdefault(gist(statement.text), statement)
        references = tuple(dict.fromkeys(first.references + statement.references))
        joined[gist(statement.text)] = Statement(first.id, first.text, references)
    if len(joined) < 2:
        raise UserError(f"{name} has one statement. Training needs more, and keeps some for dev.")
    shuffled = random.Random(seed).sample(list(joined.values()), len(joined))
    held_out = max(1, round(_SHARE_FOR_DEV * len(shuffled)))
    return Corpus(name, shuffled[held_out:], shuffled[:held_out])
