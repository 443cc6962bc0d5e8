"""Edit a rubric's TOML text, which need not be a whole rubric yet."""

from collections.abc import Mapping
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.annotation.rubrics.rubric import MAX_RUBRIC_LENGTH
from commonwhy.core.errors import UserError, first_line
from commonwhy.core.validation import first_fault


def with_criterion(text: str, given: Mapping[str, Any]) -> str:
    """At the end, or in the place of the one that has its name."""
    if not (given["name"] and given["question"]):
        raise UserError("Give the criterion a name and a question.")
    try:
        criterion = Criterion.model_validate(dict(given))
    except ValidationError as error:
        raise UserError(f"The criterion has a mistake: {first_fault(error)}.") from None
    document, criteria = _parsed(text)
    table = tomlkit.item(criterion.model_dump(mode="json", exclude_defaults=True))
    if (place := _place(criteria, criterion.name)) is None:
        table.trivia.indent = "\n" if criteria else ""
        criteria.append(table)
    else:
        criteria[place] = table
    return document.as_string()


def without_criterion(text: str, name: str) -> str:
    document, criteria = _parsed(text)
    if (place := _place(criteria, name)) is None:
        raise UserError("Give the name of a criterion that the rubric has.")
    del criteria[place]
    return document.as_string()


def _parsed(text: str) -> tuple[tomlkit.TOMLDocument, AoT]:
    if len(text) > MAX_RUBRIC_LENGTH:
        raise UserError(f"The rubric has over {MAX_RUBRIC_LENGTH:,} characters, the limit.")
    try:
        document = tomlkit.parse(f"{text.strip()}\n".lstrip())
    except (TOMLKitError, RecursionError) as error:
        raise UserError(f"The rubric is not valid TOML: {first_line(error)}.") from None
    if "criterion" not in document:
        document["criterion"] = tomlkit.aot()
    if not isinstance(criteria := document["criterion"], AoT):
        raise UserError("Begin each criterion of the rubric with the line [[criterion]].")
    return document, criteria


def _place(criteria: AoT, name: str) -> int | None:
    names = [str(one.get("name")).casefold() for one in criteria]
    return names.index(wanted) if (wanted := name.strip().casefold()) in names else None
