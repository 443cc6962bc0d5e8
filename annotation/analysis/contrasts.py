"""Which systems a report compares: those that the study declared, or else every two."""

import math
from functools import cached_property
from itertools import combinations

from commonwhy.annotation.analysis.snapshot import Snapshot


class Contrasts:
    def __init__(self, snapshot: Snapshot, all_pairs: bool = False) -> None:
        self._snapshot = snapshot
        numbers = {name: number for number, name in snapshot.system_names.items()}
        stored = snapshot.study.details.get("contrasts", ())
        self._stored = [one for one in stored if {one["system"], one["against"]} <= numbers.keys()]
        self.set_aside = all_pairs and bool(self._stored)
        if all_pairs:
            self._stored = []
        self.declared = bool(self._stored)
        # Whether the study took each condition against none, because nothing else was declared.
        self.by_default = self.declared and all(one["default"] for one in self._stored)
        named = [(one["system"], one["against"]) for one in self._stored]
        self.pairs: list[tuple[str, str]] = named or list(combinations(numbers, 2))
        self.numbers = {pair: (numbers[pair[0]], numbers[pair[1]]) for pair in self.pairs}

    @property
    def left_out(self) -> list[str]:
        """The systems that are in no declared contrast."""
        compared = {name for pair in self.pairs for name in pair}
        names = self._snapshot.system_names.values()
        return [name for name in names if self.declared and name not in compared]

    @cached_property
    def late(self) -> list[tuple[str, str]]:
        """Those that were declared after the study's first answer, as a later round can."""
        # The history has the answers that were changed since.
        times = self._snapshot.history["saved_at"], self._snapshot.judgments["answered_at"]
        first = min((one.min() for one in times if len(one)), default=math.inf)
        return [
            (one["system"], one["against"]) for one in self._stored if one["declared_at"] > first
        ]
