"""What other programs make of a missing value, a number or a list when they save it."""

import ast
import json
import re
import unicodedata
from collections.abc import Container, Sequence

from commonwhy.core.errors import UserError

# What R, pandas, SQL and spreadsheets write for no value.
_MISSING = frozenset(
    r"NA NaN nan <NA> NULL null \N #N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL!".split()
)
# A person or a model may mean these as a comment or an explanation.
_MISSING_OR_SAID = _MISSING | {"None", "N/A", "n/a"}

_WHOLE_NUMBER = re.compile(r"-?\d+\.0+")
_ITEM = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|None|null|nan|NaN|NA"""
# As JSON, Python, NumPy (which writes no commas) and R print a list of texts.
_ITEMS = rf"\s*+(?:(?:{_ITEM})\s*+,?\s*+)*+"
_LIST = re.compile(rf"\[{_ITEMS}\]|c?\((?=.*,){_ITEMS}\)", re.DOTALL)
_UNQUOTED_LIST = re.compile(r"\[[^\],]*+,[^\]]*+\]")
_STRUCTURE = re.compile(r"""(\[\s*['"\[{]|\{\s*['"]).*[\]}]|array\(\[.*\)""", re.DOTALL)


def text_or_empty(cell: str) -> str:
    return "" if cell in _MISSING else cell


def value_or_empty(cell: str) -> str:
    return "" if cell in _MISSING_OR_SAID else cell


def as_typed(text: str) -> str:
    """Pasted text has no-break spaces, or accents apart from their letters: other tokens both."""
    return unicodedata.normalize("NFC", text.replace("\xa0", " "))


def without_point(cell: str, known: Container[str] = ()) -> str:
    """pandas saves 11 as 11.0 when its column has a gap. A `known` spelling stays."""
    return cell.partition(".")[0] if _WHOLE_NUMBER.fullmatch(cell) and cell not in known else cell


def as_number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def is_structure(cell: str) -> bool:
    """Whether the cell is a list or an object, printed."""
    return bool(_LIST.fullmatch(cell) or _STRUCTURE.fullmatch(cell))


def listed_texts(cell: str) -> list[str]:
    """The texts of a printed list, or else the cell's one text. Missing values are left out."""
    if _LIST.fullmatch(cell):
        texts = [_unquoted(item) for item in re.findall(_ITEM, cell, re.DOTALL) if item[0] in "'\""]
    elif is_structure(cell) or _UNQUOTED_LIST.fullmatch(cell):
        raise UserError(
            f"{cell[:40]!r} is not a plain list of quoted texts. Give each text its own column."
        )
    else:
        texts = [cell]
    return [as_typed(text).strip() for text in texts if value_or_empty(text.strip())]


def is_joined_by_commas(cell: str) -> bool:
    return "|" not in cell and ("," in cell or ";" in cell)


def join_concepts(concepts: Sequence[str]) -> str:
    """As a file's cell. A last bar keeps it from reading as a list, or as a missing value."""
    cell = "|".join(concepts)
    is_list = is_joined_by_commas(cell) or is_structure(cell) or _UNQUOTED_LIST.fullmatch(cell)
    return f"{cell}|" if is_list or cell in _MISSING_OR_SAID else cell


def _unquoted(item: str) -> str:
    if "\\" not in item:
        return item[1:-1]
    # JSON and Python differ in their escapes.
    for parse in (json.loads, ast.literal_eval):
        try:
            return str(parse(item))
        except (ValueError, SyntaxError):
            continue
    raise UserError(f"{item[:40]} in the list is not a valid quoted text.")
