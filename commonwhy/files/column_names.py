"""--column OURS=THEIRS: what a user's files call our columns."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from commonwhy.core.errors import UserError, name_some
from commonwhy.core.warnings import collecting_warnings
from commonwhy.files.headers import scan
from commonwhy.files.layouts import Layout, NoHeaderError, plain_heading
from commonwhy.files.rows import Renamed, TableSource

# Texts such as "id=doc_id", or the file's headings by our names.
GivenNames = Mapping[str, str] | Iterable[str] | None

_OURS = (
    "id statement explanation references reference1 concepts concept1 sent0 sent1 reason1 label "
    "nonsense_verdict nonsense_probability system other_explanation feedback"
).split()


def parse_column_names(given: GivenNames) -> dict[str, str]:
    """Our name for each of the file's headings."""
    named: dict[str, str] = {}
    for ours, theirs in given.items() if isinstance(given, Mapping) else _pairs(given or ()):
        if plain_heading(theirs) in map(plain_heading, named):
            raise UserError(f"The column {theirs!r} is given two meanings. Keep one.")
        named[theirs] = ours
    return named


def _pairs(texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    for text in filter(str.strip, texts):
        ours, _, theirs = map(str.strip, text.partition("="))
        if not (ours and theirs):
            raise UserError(f"Name a column as OURS=THEIRS, such as id=Input.id, not as {text!r}.")
        yield ours, theirs


def check_our_names(named: Mapping[str, str], names: Sequence[str]) -> None:
    """Where the names have reference1, reference2 will do too."""
    known = set(map(plain_heading, names))
    for ours in named.values():
        if known.isdisjoint([key := plain_heading(ours), re.sub(r"\d+$", "1", key)]):
            raise UserError(
                f"commonwhy reads no column {ours!r} here. Before the = put one of "
                f"{name_some(names, len(names))}."
            )


class ColumnNames:
    """The names given to one command. Each holds for those of its files that have that heading."""

    def __init__(self, names: GivenNames, *paths: Path | None, with_criteria: bool = False) -> None:
        """`with_criteria`: a name that is not ours may be a criterion's."""
        named, given = parse_column_names(names), dict.fromkeys(filter(None, paths))
        if not with_criteria:
            check_our_names(named, _OURS)
        self._named = {
            path: {theirs: ours for theirs, ours in named.items() if _has_column(path, theirs)}
            for path in given
        }
        for theirs in named:
            if not any(theirs in found for found in self._named.values()):
                files = name_some(path.name for path in given) or "any file that was given"
                raise UserError(f"There is no column {theirs!r} in {files}.")

    def on(self, path: Path) -> TableSource:
        """The file, to be read under these names."""
        return Renamed(path, named) if (named := self._named[path]) else path


def renamed(path: Path, names: GivenNames) -> TableSource:
    """For a command that reads one file."""
    return ColumnNames(names, path).on(path)


def _has_column(path: Path, heading: str) -> bool:
    try:
        # The reading that follows gives the same warnings.
        with collecting_warnings():
            scan(path, Layout([["wanted"]], {}, named={heading: "wanted"}))
    except NoHeaderError:
        return False
    return True
