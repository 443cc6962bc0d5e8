"""Answers that are ticks in a column for each option, such as `Good:::yes` and `Good:::no`."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter

from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.core.cells import value_or_empty, without_point
from commonwhy.core.errors import UserError, name_some
from commonwhy.files.headers import Columns
from commonwhy.files.layouts import plain_heading

_TICKED = frozenset(["true", "1", "yes", "y", "x", "on", "checked", "✓"])
_NOT_TICKED = frozenset(["false", "0", "no", "n", "off", "unchecked"])
_BEFORE_AN_OPTION = re.compile(r"[^\w-]+|[_-]")


def answer_reader(columns: Columns, criterion: Criterion) -> Callable[[Sequence[str]], str] | None:
    """What takes the criterion's answer from a row's cells. None if it has no column."""
    place = columns.index(criterion.heading)
    for question, options in _options_by_question(columns, criterion).items():
        if place is None:
            is_ours = re.split("[.:]", question)[-1] == criterion.heading
        else:
            # One option was named as the criterion. But Q1_1 may as well be a row of a grid.
            is_ours = place in options and not options[place].isdigit()
        if is_ours and len(options) > 1:
            return partial(_ticked_option, columns.headings, options)
    return None if place is None else itemgetter(place)


def _options_by_question(columns: Columns, criterion: Criterion) -> dict[str, dict[int, str]]:
    """The headings that end in one of the criterion's answers, by how they start."""
    found = defaultdict[str, dict[int, str]](dict)
    for at, heading in enumerate(columns.headings if criterion.has_figure else ()):
        for gap in _BEFORE_AN_OPTION.finditer(heading[:200]):
            option = heading[gap.end() :].rstrip("])")
            with suppress(UserError):
                criterion.scale.parse(option)
                found[plain_heading(heading[: gap.start()])].setdefault(at, option)
    return found


def _ticked_option(
    headings: Sequence[str], options: Mapping[int, str], cells: Sequence[str]
) -> str:
    filled = {at: without_point(cells[at]).casefold() for at in options if cells[at]}
    ticked = []
    for at, cell in filled.items():
        # Some tools tick an option by repeating it, so a lone "no" under Good:::no is a tick.
        is_repeated = cell == options[at].casefold()
        if cell in _TICKED or (is_repeated and (len(filled) == 1 or cell not in _NOT_TICKED)):
            ticked.append(at)
        elif cell not in _NOT_TICKED and value_or_empty(cells[at]):
            raise UserError(
                f"{headings[at]!r} seems to be the column of one option, but {cells[at][:40]!r} is "
                "no tick. Give each annotator's answer a row, under the criterion's name."
            )
    if len(ticked) > 1:
        raise UserError(f"several options are ticked: {name_some(headings[at] for at in ticked)}.")
    return options[ticked[0]] if ticked else ""
