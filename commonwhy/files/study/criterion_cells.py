"""A criterion's answers in a table: the column that holds them, and the value of a cell."""

from collections.abc import Iterable

from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.annotation.rubrics.scales import LOST, WON, Value
from commonwhy.core.cells import text_or_empty, value_or_empty, without_point
from commonwhy.core.errors import UserError
from commonwhy.files.headers import Columns


def criterion_columns(
    columns: Columns, criteria: Iterable[Criterion]
) -> list[tuple[Criterion, int]]:
    """Those of the criteria that head a column, each with its place."""
    places = ((one, columns.index(one.heading)) for one in criteria)
    return [(criterion, place) for criterion, place in places if place is not None]


def value_of(criterion: Criterion, cell: str) -> Value | None:
    """None for a blank, which is never read as no. A label such as "None" is no blank."""
    is_blank = not (value_or_empty if criterion.has_figure else text_or_empty)(cell)
    if is_blank and cell.casefold() not in map(str.casefold, criterion.labels):
        return None
    return criterion.scale.parse(cell)


def preference_of(
    criterion: Criterion, cell: str, pair: tuple[str, str], systems: Iterable[str]
) -> Value | None:
    """For the first of the pair. A system's name goes before a side's, such as "A"."""
    spellings = {cell.casefold(), without_point(cell)}
    named = next((system for system in systems if system.casefold() in spellings), None)
    if named in pair:
        return WON if named == pair[0] else LOST
    try:
        if named is None:
            return value_of(criterion, cell)
    except UserError:
        pass
    raise UserError(
        f"{cell[:40]!r} doesn't say which of {pair[0]!r} and {pair[1]!r} is better. "
        "Give that system's name, or 'tie'."
    )
