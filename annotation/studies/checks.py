"""Vet, list, mark and remove a study's attention checks."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, Result, Table, delete, func, select, update

from commonwhy.annotation.rubrics.rubric import Answer, Rubric, as_stored, from_stored
from commonwhy.annotation.rubrics.scales import for_the_other
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.annotators import fold
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Check, Study
from commonwhy.annotation.store.schema import items, outputs, statements, tasks
from commonwhy.annotation.store.studies import find_study
from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement, check_statement
from commonwhy.core.text import (
    MAX_CONCEPT_LENGTH,
    MAX_CONCEPTS,
    MAX_EXPLANATION_LENGTH,
    check_text,
)

Known = TypeVar("Known", bound=Check)


class CheckResult(NamedTuple):
    annotator: int
    item: int
    passed: bool
    skipped: bool


_NEEDS = {
    "explanation": "one explanation and no concept",
    "pair": "two explanations",
    "concepts": "one explanation and a concept",
}


def vet(given: Known, rubric: Rubric) -> Known:
    """A check or a practice item, tidied, once it has proved to fit the rubric."""
    other = given.other_explanation
    check = replace(
        given,
        statement=check_statement(given.statement),
        explanation=_explanation(given.explanation, "The explanation"),
        other_explanation=None if other is None else _explanation(other, "The other explanation"),
        references=tuple(_explanation(text, "A reference") for text in given.references),
        expected=tuple(dict.fromkeys(_vet_answer(one, given, rubric) for one in given.expected)),
    )
    if not check.expected:
        raise UserError(f"No right answer is given for the explanation {check.explanation!r}.")
    if check.explanation == check.other_explanation:
        raise UserError(f"Both explanations of a pair are {check.explanation!r}.")
    if len(check.concepts) > MAX_CONCEPTS:
        raise UserError(f"An item has at most {MAX_CONCEPTS} concepts.")
    if len({answer.question for answer in check.expected}) < len(check.expected):
        raise UserError(f"One question has two right answers for {check.explanation!r}.")
    rubric.check_exclusions(check.expected)
    asked = rubric.questions_for(check.kind, check.concepts, bool(check.references))
    in_order = sorted(check.expected, key=lambda answer: asked.index(answer.question))
    return replace(check, expected=tuple(in_order))


def _explanation(text: str, subject: str) -> str:
    return check_text(text, subject, MAX_EXPLANATION_LENGTH, required=True)


def _vet_answer(answer: Answer, check: Check, rubric: Rubric) -> Answer:
    criterion = rubric.find(answer.criterion)
    concept = check_text(answer.concept, "A concept", MAX_CONCEPT_LENGTH)
    if not criterion.has_figure:
        raise UserError(f"{criterion.name} is a free text, so it has no right answer.")
    if criterion.item_kind != check.kind or criterion.each_concept != bool(concept):
        raise UserError(
            f"A right answer to {criterion.name} needs an item of its own, "
            f"with {_NEEDS[criterion.item_kind]}."
        )
    if criterion.needs_references and not check.references:
        raise UserError(f"A right answer to {criterion.name} needs a reference explanation.")
    return Answer(criterion.name, concept, criterion.scale.validate(answer.value))


def stored_checks(connection: Connection, study: int) -> dict[int, Check]:
    """By the number of each one's statement."""
    rows = connection.execute(
        select(items, statements.c.text, statements.c.references)
        .select_from(items.join(statements))
        .where(items.c.study == study, items.c.expected.is_not(None))
        .order_by(items.c.number)
    )
    return {
        row.statement: Check(
            row.text,
            row.explanation,
            from_stored(row.expected),
            row.other_explanation,
            tuple(row.references),
        )
        for row in rows
    }


def merge_checks(
    checks: Iterable[Check], rubric: Rubric, stored: Mapping[int, Check]
) -> tuple[list[Check], dict[int, Check]]:
    """Checks with the same texts are one. Return the new ones, and the stored that gain answers."""
    numbers = {_wording(check): number for number, check in stored.items()}
    merged = {wording: stored[number] for wording, number in numbers.items()}
    for check in (vet(given, rubric) for given in checks):
        earlier = merged.get(wording := _wording(check))
        merged[wording] = _joined(earlier, check, rubric) if earlier else check
    changed = {number: merged.pop(wording) for wording, number in numbers.items()}
    return [*merged.values()], {n: check for n, check in changed.items() if check != stored[n]}


def _joined(earlier: Check, later: Check, rubric: Rubric) -> Check:
    which = f"the statement {later.statement!r} with the explanation {later.explanation!r}"
    spelling = dict(zip(later.concepts, earlier.concepts, strict=True))
    answers = [replace(one, concept=spelling.get(one.concept, "")) for one in later.expected]
    if _plain(later.explanation) != _plain(earlier.explanation):  # A pair, the other way round.
        answers = [replace(one, value=for_the_other(int(one.value))) for one in answers]
    if not (further := [one for one in answers if one not in earlier.expected]):
        return earlier
    # Nobody could pass both.
    if {one.question for one in further} & {one.question for one in earlier.expected}:
        raise UserError(f"Two checks give different answers for {which}. Keep one of them.")
    if later.references and later.references != earlier.references:
        raise UserError(f"Two checks give different references for {which}. Keep one of them.")
    return vet(replace(earlier, expected=(*earlier.expected, *further)), rubric)


def set_expected(connection: Connection, study: int, checks: Mapping[int, Check]) -> None:
    """The checks are by the number of each one's statement."""
    for statement, check in checks.items():
        connection.execute(
            update(items)
            .filter_by(study=study, statement=statement)
            .where(items.c.expected.is_not(None))
            .values(expected=as_stored(check.expected))
        )


def check_disguise(checks: Iterable[Check], rubric: Rubric, among: Iterable[Statement]) -> None:
    """Refuse a check that annotators could tell from the real items by its references."""
    usual = {bool(statement.references) for statement in among}
    for check in checks:
        if rubric.shows_references(check.kind) and bool(check.references) not in usual:
            fault = "has a reference, and no" if check.references else "has no reference, and every"
            raise UserError(
                f"The check {check.statement!r} {fault} statement of the study has one, so "
                f"annotators could recognise it. {'Remove it' if check.references else 'Add one'}."
            )


def _wording(check: Check) -> tuple[str, ...]:
    # Annotators get a pair in either order.
    explanations = sorted(map(_plain, (check.explanation, check.other_explanation or "")))
    return _plain(check.statement), *explanations, *map(_plain, check.concepts)


def _plain(text: str) -> str:
    return fold(text).rstrip(".")


def list_checks(database: Database, name: str | int) -> dict[Check, int]:
    """Each check, and how many people have answered it."""
    with database.reading() as connection:
        study = find_study(connection, name).id
        checks = stored_checks(connection, study)
        counts = connection.execute(
            select(items.c.statement, func.count())
            .select_from(items.join(tasks))
            .where(items.c.study == study, items.c.expected.is_not(None), tasks.c.state == "done")
            .group_by(items.c.statement)
        )
        answers = dict(counts.all())
        return {check: answers.get(number, 0) for number, check in checks.items()}


def check_results(connection: Connection, study: Study) -> list[CheckResult]:
    """One for each check that someone has met. Skipping a check fails it."""
    of_checks = items.c.study == study.id, items.c.expected.is_not(None)
    checks = connection.execute(select(*items.c["number", "expected"]).where(*of_checks))
    expected = {check.number: check.expected for check in checks}

    def stored(table: Table, *names: str) -> Result[*tuple[Any, ...]]:
        query = select(*table.c["annotator", "item", *names]).filter_by(study=study.id)
        return connection.execute(
            query.where(table.c.item.in_(expected)).order_by("annotator", "item")
        )

    answers = stored(schema.judgments, "criterion", "concept", "value")
    given = {tuple(question): value for *question, value in answers}

    def passed(annotator: int, item: int) -> bool:
        return all(
            study.rubric.by_name[name].scale.agrees(value, right)
            for name, concept, right in expected[item]
            if (value := given.get((annotator, item, name, concept))) is not None
        )

    return [
        CheckResult(annotator, item, state == "done" and passed(annotator, item), state != "done")
        for annotator, item, state in stored(tasks, "state")
        if state in ("done", "skipped")
    ]


def remove_check(database: Database, name: str | int, check: Check) -> None:
    """Its answers go too: a check with the wrong answer would fail every careful annotator."""
    with database.writing() as connection:
        study = find_study(connection, name, lock=True).id
        # By its wording, since the number of a removed check may be given to the next.
        numbers = {stored: number for number, stored in stored_checks(connection, study).items()}
        if (number := numbers.get(check)) is None:
            raise UserError("The study has no such check.")
        its_items = connection.scalars(
            select(items.c.number).filter_by(study=study, statement=number)
        ).all()
        for table in reversed(schema.STUDY_TABLES):
            if table is not schema.practice_answers and "item" in table.c:
                theirs = table.c.study == study, table.c.item.in_(its_items)
                connection.execute(delete(table).where(*theirs))
        for table in (outputs, items):
            connection.execute(delete(table).filter_by(study=study, statement=number))
        connection.execute(delete(statements).filter_by(study=study, number=number))
