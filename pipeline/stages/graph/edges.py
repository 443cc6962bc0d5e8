"""Read English edges from ConceptNet's dump, or from a table with tabs between its columns."""

import csv
import json
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import IO

from commonwhy.core.errors import UserError

# Those that the selector tells apart. It takes all others as one.
RELATIONS = (
    "IsA AtLocation CapableOf Antonym UsedFor Causes HasProperty HasSubevent HasPrerequisite HasA "
    "PartOf RelatedTo"
).split()
# ConceptNet's links between words and names, which are most of its dump and would swamp the rest.
LEXICAL_RELATIONS = (
    "RelatedTo Synonym SimilarTo DistinctFrom FormOf DerivedFrom EtymologicallyRelatedTo "
    "EtymologicallyDerivedFrom HasContext MannerOf Entails InstanceOf ExternalURL dbpedia"
).split()
MAX_LINE_LENGTH = 1_000_000

Edge = tuple[str, str, str, float]  # Relation, head, tail, weight.

_COLUMNS = ("relation", "head", "tail", "weight")
_RELATIONS_BY_LETTERS = {name.lower(): name for name in RELATIONS}
_LARGEST_WEIGHT = 3e38  # Of a 32-bit float.
_NEITHER = (
    "this is neither a line of ConceptNet's dump, nor relation, head, tail and weight "
    "with tabs between."
)


def english_edges(name: str, file: IO[str]) -> Iterator[Edge]:
    places: Sequence[int] | None = None
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), start=1):
        try:
            if len(line) > MAX_LINE_LENGTH:
                raise UserError(f"this is longer than the limit of {MAX_LINE_LENGTH:,} characters.")
            cells = _cells(line)
            if not any(cells) or line.startswith(("#", "```")):
                continue
            if places is None:
                places, is_header = _places(cells)
                if is_header:
                    continue
            edge = _from_dump(cells) if cells[0].startswith("/a/") else _from_table(cells, places)
        except UserError as error:
            raise UserError(f"{name}, line {number}: {error}") from error
        if edge and edge[1] != edge[2] and edge[3] > 0:
            yield edge


def _cells(line: str) -> list[str]:
    """A quote that wraps no whole cell is part of a term."""
    line = line.rstrip()
    cells = line.split("\t")
    if line.startswith('"') or '\t"' in line:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter="\t", strict=True))
    return [cell.strip() for cell in cells]


def _places(first_row: Sequence[str]) -> tuple[Sequence[int], bool]:
    """Where the header puts the four columns, if it names them, and whether there is a header."""
    titles = [cell.lower() for cell in first_row]
    if set(_COLUMNS) <= set(titles):
        return [titles.index(column) for column in _COLUMNS], True
    return (), titles[-1] == "weight"


def _from_dump(cells: Sequence[str]) -> Edge | None:
    try:
        _, relation, head, tail, details = cells[:5]
        if not (head.startswith("/c/en/") and tail.startswith("/c/en/")):
            return None
        weight = str(json.loads(details)["weight"])
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise UserError(_NEITHER) from error
    return _relation(relation), _term(head), _term(tail), _weight(weight)


def _from_table(cells: Sequence[str], places: Sequence[int]) -> Edge | None:
    try:
        relation, head, tail, weight = [cells[at] for at in places] or cells[not cells[0] :]
    except (ValueError, IndexError) as error:
        raise UserError(_NEITHER) from error
    if not (relation and head and tail):
        raise UserError("the relation, head or tail is empty.")
    if "\x00" in relation + head + tail:
        raise UserError("this holds bytes that are not text.")
    if any(re.match("/c/(?!en/)", term) for term in (head, tail)):
        return None
    return _relation(relation), _term(head), _term(tail), _weight(weight)


@lru_cache(1024)
def _relation(text: str) -> str:
    """In ConceptNet's spelling, if the selector knows it: is_a is IsA."""
    name = unicodedata.normalize("NFKC", text).removeprefix("/r/")
    return _RELATIONS_BY_LETTERS.get(re.sub(r"[\W_]", "", name).lower(), name)


def _term(text: str) -> str:
    term = unicodedata.normalize("NFC", text.split("/")[3] if text.startswith("/c/en/") else text)
    return term.replace("_", " ").replace("\xa0", " ").strip().lower()


def _weight(text: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not abs(weight) <= _LARGEST_WEIGHT:
        raise UserError(f"the weight is {text[:40]!r}. Give it a number, such as 1.5.")
    return weight
