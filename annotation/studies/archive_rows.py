"""Hold the rows of a study.json to the same limits as a study that is made here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from types import GenericAlias
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, FiniteFloat, Json, TypeAdapter, ValidationError
from sqlalchemy import JSON, Column, Table

from commonwhy.annotation.rubrics.criteria import MAX_CRITERION_LENGTH
from commonwhy.annotation.rubrics.rubric import MAX_RUBRIC_LENGTH, Rubric
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.annotators import MAX_REASON_LENGTH
from commonwhy.annotation.store.answers import MAX_COMMENT_LENGTH
from commonwhy.annotation.store.batches import batched, pack, unpack
from commonwhy.annotation.store.studies import (
    MAX_GUIDELINES_LENGTH,
    MAX_NAME_LENGTH,
    MAX_SOURCE_LENGTH,
)
from commonwhy.annotation.studies.archive import archived_columns
from commonwhy.annotation.studies.model_ratings import MAX_REPLY_LENGTH
from commonwhy.core.errors import UserError
from commonwhy.core.statements import MAX_STATEMENT_LENGTH
from commonwhy.core.text import (
    MAX_CONCEPT_LENGTH,
    MAX_CONCEPTS,
    MAX_EXPLANATION_LENGTH,
    MAX_KEPT_LENGTH,
)
from commonwhy.core.validation import WITHOUT_NUL, first_fault

# Versions 2 and 3 added columns at the ends of tables, from these on. Rows may stop short of them.
_FIRST_NEW_COLUMNS = {
    schema.systems: ["details"],
    schema.statements: ["extra"],
    schema.items: ["other_explanation"],
    schema.outputs: ["original", "details"],
    schema.annotators: ["consented_at", "pseudonym"],
    schema.tasks: ["swapped"],
    schema.judgments: ["other_output", "output"],
}
# Any other text is written by commonwhy itself.
_LENGTHS = {
    **dict.fromkeys(["name", "pseudonym", "id", "completion_code"], MAX_NAME_LENGTH),
    # Either can hold a chat model's whole prompt.
    **dict.fromkeys(["version", "prompt"], 500_000),
    **dict.fromkeys(["statements.text", "statement"], MAX_STATEMENT_LENGTH),
    **dict.fromkeys(["explanation", "other_explanation"], MAX_EXPLANATION_LENGTH),
    **dict.fromkeys(["judgments.text", "feedback"], MAX_EXPLANATION_LENGTH),
    **dict.fromkeys(["comment", "skip_reason", "note"], MAX_COMMENT_LENGTH),
    **dict.fromkeys(["guidelines", "consent"], MAX_GUIDELINES_LENGTH),
    "criterion": MAX_CRITERION_LENGTH,
    "concept": MAX_CONCEPT_LENGTH,
    "exclusion_reason": MAX_REASON_LENGTH,
    "original": MAX_KEPT_LENGTH,
    "reply": MAX_REPLY_LENGTH,
    "rubric": MAX_RUBRIC_LENGTH,
    "source": MAX_SOURCE_LENGTH,
    "key": 64,
}
_OTHER_LENGTH = 10_000


@dataclass
class TableRows:
    """A table's rows in packed batches, which take little memory."""

    names: list[str]
    batches: list[bytes] = field(default_factory=list)
    answers: set[tuple[str, int | str]] = field(default_factory=set)  # From `answers_in`.

    @classmethod
    def of(cls, names: list[str], rows: Iterable[Any]) -> Self:
        return cls(names, [pack(batch) for batch in batched(rows)])

    def rows(self) -> Iterator[Any]:
        return (row for batch in self.batches for row in unpack(batch))

    def cells(self, *names: str) -> Iterator[list[Any]]:
        places = [self.names.index(name) for name in names]
        return ([row[place] for place in places] for row in self.rows())


def column_names(table: Table) -> list[str]:
    return [column.name for column in archived_columns(table)]


def layouts(table: Table) -> list[list[str]]:
    """The lists of columns that a copy may have."""
    names = column_names(table)
    return [names, *(names[: names.index(new)] for new in _FIRST_NEW_COLUMNS.get(table, []))]


def altered(part: str) -> UserError:
    return UserError(f"The copy is damaged: its part {part!r} is missing or altered.")


def checked_rows(table: Table, names: list[str], rows: list[Any]) -> list[Any]:
    try:
        return _row_checker(table, len(names)).validate_python(rows)
    except ValidationError as error:
        part = "study" if table is schema.studies else table.name
        if len(place := error.errors()[0]["loc"]) < 2 or int(place[1]) >= len(names):
            raise altered(part) from error
        fault = first_fault(error, place=f"a value of {names[int(place[1])]!r}")
        raise UserError(f"The copy is damaged in its part {part!r}, {fault}.") from error


def answers_in(table: Table, names: list[str], rows: list[Any]) -> set[tuple[str, int | str]]:
    """Each criterion with each value that these rows give it, and with "" for any text."""
    given: Iterable[tuple[str, Any]] = ()
    if "criterion" in names:
        criterion, value = names.index("criterion"), names.index("value")
        given = {(row[criterion], row[value]) for row in rows}
        if table is schema.model_ratings:
            given = (answer for answer in given if answer[1] is not None)
    elif listed := [names.index(name) for name in ("answers", "expected") if name in names]:
        given = ((answer[0], answer[2]) for row in rows for answer in row[listed[0]] or ())
    return {(name, value if isinstance(value, int) else "") for name, value in given}


def require_valid_answers(
    rubric: Rubric, part: str, answers: Iterable[tuple[str, int | str]]
) -> None:
    for name, value in answers:
        if name not in rubric.by_name:
            raise UserError(f"The copy's part {part!r} has {name!r}, which is not in its rubric.")
        try:
            rubric.by_name[name].scale.validate(value)
        except UserError as error:
            raise UserError(
                f"The copy is damaged in its part {part!r}, at {name}: {error}"
            ) from None


@cache
def _row_checker(table: Table, width: int) -> TypeAdapter[list[Any]]:
    return TypeAdapter(_of(list, _of(tuple, *map(_type, archived_columns(table)[:width]))))


def _of(container: type, *contents: Any) -> Any:
    """As `container[*contents]`, which a type checker takes only of types that it knows."""
    return GenericAlias(container, contents)


def _text(limit: int) -> Any:
    return Annotated[str, Field(max_length=limit, pattern=WITHOUT_NUL)]


def _type(column: Column[Any]) -> Any:
    limit = _LENGTHS.get(column.name) or _LENGTHS.get(str(column), _OTHER_LENGTH)
    concept, reference = _text(MAX_CONCEPT_LENGTH), _text(MAX_EXPLANATION_LENGTH)
    cells = _of(dict, _text(MAX_NAME_LENGTH), _text(MAX_KEPT_LENGTH))
    # Version 1 has true and false, which `int` reads as 1 and 0.
    answers = _of(list, _of(tuple, _text(MAX_CRITERION_LENGTH), concept, int | reference))
    kinds: dict[object, Any] = {
        int: Annotated[int, Field(ge=-(2**31), lt=2**31)],
        float: Annotated[FiniteFloat, Field(ge=0, le=1e11)],
        str: _text(limit),
        bool: bool,
        "rubric": _text(limit),
        "references": _of(list, reference),
        "concepts": Annotated[_of(list, concept), Field(max_length=MAX_CONCEPTS)],
        "answers": answers,
        "expected": Annotated[answers, BeforeValidator(_expected_answers)],
        "extra": cells,
        "provenance": cells,
        "decoding": dict[str, Any],
        # A study's own are a text, as its rubric is.
        "details": Json[dict[str, Any]] if column.table is schema.studies else dict[str, Any],
    }
    by_name = isinstance(column.type, JSON) or column.name == "rubric"
    kind = kinds[column.name if by_name else column.type.python_type]
    return kind | None if column.nullable else kind


def _expected_answers(stored: object) -> object:
    """In version 1, a check has only a yes or a no to the paper's one question."""
    return (
        [(Rubric.named("paper").primary.name, "", stored)] if isinstance(stored, bool) else stored
    )
