"""What a kind of file holds, and how its header is known."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from commonwhy.core.errors import UserError, name_some

MAX_TABLE_BYTES = 100 * 2**20

HOW_TO_RENAME = "If a column goes by another name, rename it or give --column OURS=THEIRS."
# Starts the key of a file's own column, such as its `id`, once another was named in its place.
DISPLACED = "their "


class NoHeaderError(UserError):
    def __init__(self, message: str, found: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.found = found  # What stands where the header would.


def plain_heading(heading: str) -> str:
    return re.sub(r"[\s_\ufeff-]", "", heading).casefold()


@dataclass(frozen=True)
class Layout:
    # Any one of these sets of columns marks the header.
    headers: Sequence[Sequence[str]]
    aliases: Mapping[str, str]
    # The columns of the task's own files, which have no header, from the widest row's width.
    headerless: Callable[[int], Sequence[str]] | None = None
    # A .txt file with no header is one value of this column a line.
    plain_column: str | None = None
    max_bytes: int = MAX_TABLE_BYTES
    # Our name for each heading that the user has named with --column.
    named: Mapping[str, str] = field(default_factory=dict)

    def key(self, heading: str) -> str:
        """The name that the code knows a column by."""
        if key := self._named_keys.get(plain_heading(heading)):
            return key
        key = self._usual_key(heading)
        return DISPLACED + key if key in self._named_keys.values() else key

    def is_header(self, cells: Iterable[str]) -> bool:
        keys = {self.key(cell) for cell in set(cells)}
        return any(keys.issuperset(columns) for columns in self.headers)

    @property
    def wanted(self) -> str:
        """The required columns, for a message."""
        return " or ".join(" and ".join(map(repr, columns)) for columns in self.headers)

    @property
    def how_to_rename(self) -> str:
        return HOW_TO_RENAME + (f" You gave {name_some(self.named)}." if self.named else "")

    @cached_property
    def _named_keys(self) -> dict[str, str]:
        return {plain_heading(theirs): self._usual_key(ours) for theirs, ours in self.named.items()}

    def _usual_key(self, heading: str) -> str:
        key = plain_heading(heading)
        return self.aliases.get(key, key)
