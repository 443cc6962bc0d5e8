"""Turn judgments that were kept by output into those kept by item.

The former are in database formats 2 and 3, and in versions 1 and 2 of study.json.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

_BOTH = "annotator criterion concept value changed_after_reveal seconds comment answered_at round"
BY_OUTPUT = f"output {_BOTH} source hints other_output shown_first text".split()
BY_ITEM = f"item {_BOTH} source hints other_output swapped text output".split()

_WITHOUT_PAIR_OR_TEXT = (0, None, None)
_WON = 2

Row = Sequence[Any]


class ItemsOfOutputs:
    def __init__(self, outputs: Iterable[Row], pairs: Iterable[Row]) -> None:
        """Each output as its number and its two items, and each pair as its whole row."""
        # By output, other output, and whether it is about concepts: the item, and `flipped`.
        self._items: dict[tuple[int, int, bool], tuple[int, bool]] = {}
        for number, explanation_item, concepts_item in outputs:
            self._items[number, 0, False] = explanation_item, False
            if concepts_item:
                self._items[number, 0, True] = concepts_item, False
        for output, other_output, item, flipped in pairs:
            if item:
                self._items[output, other_output, False] = item, bool(flipped)
        self._sharers = Counter(item for item, _ in self._items.values())

    def by_item(self, rows: Iterable[Row]) -> Iterator[Row]:
        """From rows of BY_OUTPUT, which may stop short of `other_output`, to rows of BY_ITEM."""
        shared = defaultdict(list)
        for row in rows:
            output, annotator, criterion, concept, value, *details = row[:12]
            other_output, shown_first, text = row[12:] or _WITHOUT_PAIR_OR_TEXT
            item, flipped = self._items[output, other_output, bool(concept)]
            question = item, annotator, criterion, concept
            swapped = None if shown_first is None else shown_first == flipped
            answer = (_WON - value if flipped else value, *details), (swapped, text)
            if self._sharers[item] == 1:
                yield _row(question, answer)
            else:
                shared[question].append((output, other_output, answer))
        for question, given in shared.items():
            given.sort(key=lambda one: one[:2])
            for_all = given[0][2] if len(given) == self._sharers[question[0]] else None
            if for_all:
                yield _row(question, for_all)
            for output, other_output, answer in given:
                if answer != for_all:
                    yield _row(question, answer, output, other_output)


def _row(question: Row, answer: tuple[Row, Row], output: int = 0, other_output: int = 0) -> Row:
    return (*question, *answer[0], other_output, *answer[1], output)
