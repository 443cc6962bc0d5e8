"""Statements with references to train on: ComVE's, or a user's own."""

import csv
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement
from commonwhy.core.words import gist
from commonwhy.data.comve import Comve
from commonwhy.training.data import DATA

_SHARE_FOR_DEV = 0.1
_FACTS = DATA / "model_written_facts.csv"


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Sequence[Statement]
    dev: Sequence[Statement]
    # For some statements of train, by id: an explanation that states a plain fact.
    facts: Mapping[str, str] = field(default_factory=dict)


def comve_corpus(comve: Comve) -> Corpus:
    with _FACTS.open(encoding="utf-8", newline="") as file:
        facts = {row["id"]: row["fact"] for row in csv.DictReader(file)}
    return Corpus("ComVE train", comve.statements("train"), comve.statements("dev"), facts)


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
