"""Say by the systems' names what an answer is about, and which side of a pair won."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.annotation.rubrics.scales import LOST, WON, for_the_other


class Subject(NamedTuple):
    """An output, or a pair of them. Those that read the same share one item."""

    id: str
    system: str
    other_system: str | None = None
    flipped: bool = False  # Whether the item has the pair's texts the other way round.

    def value(self, for_the_item: int | None, tie: str) -> int | str | None:
        if self.other_system is None or for_the_item is None:
            return for_the_item
        value = for_the_other(for_the_item) if self.flipped else for_the_item
        return {WON: self.system, LOST: self.other_system}.get(value, tie)

    def shown_first(self, swapped: bool | None) -> str | None:
        if swapped is None:
            return None
        return self.system if swapped == self.flipped else self.other_system


def word_for_a_tie(systems: Collection[str]) -> str:
    """It stands among systems' names, so it is none of them."""
    taken = set(map(str.casefold, systems))
    return next((word for word in ("tie", "equal") if word not in taken), "same")


def subjects_by_item(snapshot: Snapshot) -> dict[int, list[Subject]]:
    outputs = snapshot.outputs.dropna(subset="system")
    ids = outputs["statement"].map(snapshot.statements["id"]).to_dict()
    names = outputs["system"].map(snapshot.system_names).to_dict()
    subjects = defaultdict(list)
    for column in ("explanation_item", "concepts_item"):
        for output, item in outputs[column].dropna().items():
            subjects[int(item)].append(Subject(ids[output], names[output]))
    for output, other, item, flipped in snapshot.pairs.dropna(subset="item").itertuples(False):
        if output in names:
            subjects[int(item)].append(Subject(ids[output], names[output], names[other], flipped))
    return subjects
