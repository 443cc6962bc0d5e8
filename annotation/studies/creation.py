"""Vet a design, and freeze it into a study."""

import math
import random
import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlalchemy import select

from commonwhy.annotation.rubrics.guidelines import default_guidelines
from commonwhy.annotation.rubrics.rubric import Rubric, as_stored
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import (
    DEFAULT_PASS_MARK,
    Check,
    Design,
    PracticeItem,
    Settings,
    Study,
)
from commonwhy.annotation.store.studies import (
    MAX_GUIDELINES_LENGTH,
    check_guidelines,
    check_name,
    find_study,
    get_study,
    system_names,
)
from commonwhy.annotation.studies.checks import merge_checks, set_expected, stored_checks, vet
from commonwhy.annotation.studies.hidden import drafting
from commonwhy.annotation.studies.item_rows import ItemRows, Row
from commonwhy.annotation.studies.practice import apply_pass_mark
from commonwhy.annotation.studies.rounds import copy_round
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.statements import Statement
from commonwhy.core.text import MAX_EXPLANATION_LENGTH, check_text

MAX_RATERS = 1000
MAX_SEED = 2**31 - 1
# The report compares every pair of systems.
MAX_SYSTEMS = 50
# Each two make a screen, and a rater gets all of a statement's screens: 45 with ten systems.
MAX_COMPARED_SYSTEMS = 10
MAX_PAIRS = 200_000
MAX_PRACTICE_ITEMS = 100


def sample_statements(
    statements: Sequence[Statement], size: int | None, seed: int
) -> list[Statement]:
    if size is None:
        return list(statements)
    if not 1 <= size <= len(statements):
        raise UserError(f"The sample must be from 1 to {len(statements):,} statements, not {size}.")
    # Drawn by id, so that sorting the file doesn't change the sample.
    chosen = set(random.Random(seed).sample(sorted(item.id for item in statements), size))
    return [item for item in statements if item.id in chosen]


def check_settings(settings: Settings) -> Settings:
    if not 1 <= settings.raters <= MAX_RATERS:
        raise UserError(f"Raters for each output must be from 1 to {MAX_RATERS:,}.")
    if not 0 <= settings.seed <= MAX_SEED:
        raise UserError(f"The seed must be from 0 to {MAX_SEED}.")
    if not 0 < settings.reservation_minutes <= 60 * 24 * 365:
        raise UserError("A reservation must last more than 0 minutes, and at most a year.")
    if settings.statements_each is not None and not 1 <= settings.statements_each <= MAX_SEED:
        raise UserError("Statements for each annotator must be at least 1.")
    if settings.pass_mark is not None and not 0 <= settings.pass_mark <= 1:
        raise UserError("The pass mark is a share of the practice items, from 0 to 1.")
    guidelines = settings.guidelines.strip() or default_guidelines(settings.rubric)
    return replace(
        settings,
        guidelines=check_guidelines(guidelines),
        consent=check_text(settings.consent, "The consent text", MAX_GUIDELINES_LENGTH),
    )


def check_system_names(names: Iterable[str]) -> None:
    counts = Counter(check_name(name, "A system's label").casefold() for name in names)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise UserError(f"Two systems have the name {name_some(repeated)}. Give each its own.")
    if len(counts) > MAX_SYSTEMS:
        raise UserError(f"A study takes at most {MAX_SYSTEMS} systems, not {len(counts):,}.")


def check_plan(rubric: Rubric, systems: int, statements: int, earlier: Study | None = None) -> None:
    """What can be refused before any output is made. `systems` counts the earlier round's too."""
    if earlier and not earlier.is_blind:
        raise UserError(f"{earlier.name!r} is not blind, so its answers go into no next round.")
    if earlier and rubric != earlier.rubric:
        raise UserError(
            f"A new round keeps the answers of {earlier.name!r}, so it must keep its rubric too."
        )
    if not (compared := rubric.asked_of("pair")):
        return
    if not 2 <= systems <= MAX_COMPARED_SYSTEMS:
        raise UserError(
            f"{compared[0].name} compares each two systems, so the study takes 2 to "
            f"{MAX_COMPARED_SYSTEMS} of them, not {systems}."
        )
    if (pairs := math.comb(systems, 2) * statements) > MAX_PAIRS:
        raise UserError(
            f"{systems} systems and {statements:,} statements make {pairs:,} pairs; the limit is "
            f"{MAX_PAIRS:,}. Take a sample of the statements."
        )


def create_study(database: Database, design: Design, like: str | None = None) -> Study:
    """With `like`, the study is that one's next round, and the design's systems are added to it."""
    earlier = get_study(database, like) if like else None
    if design.afresh and not earlier:
        raise UserError("Only a later round can be judged afresh. Name the earlier study.")
    settings = _settings(design, earlier)
    practice = _practice_rows(design.practice, settings.rubric)
    if earlier and practice == _stored_practice(database, earlier):
        practice = []
    with drafting(
        database,
        name=check_name(design.name, "The study's name"),
        created_at=database.now(),
        is_open=True,
        source=design.source,
        # The letters keep a spreadsheet from reading it as a number.
        completion_code=f"CW{secrets.token_hex(3).upper()}",
        round=earlier.round + 1 if earlier else 1,
        details={**design.details, **({"afresh": True} if design.afresh else {})},
        **vars(settings),
    ) as draft:
        study = draft.study
        if earlier:
            copy_round(draft, earlier, new_practice=bool(practice), afresh=design.afresh)
            if study.pass_mark != earlier.pass_mark:
                draft.write([study], apply_pass_mark)
        with database.reading() as connection:
            added_rows = ItemRows(connection, study)
            added_rows.add_statements([] if earlier else design.statements)
            names = [*system_names(connection, study.id), *(one.name for one in design.systems)]
            if not names:
                raise UserError("A study needs at least one system or file of outputs.")
            check_system_names(names)
            check_plan(study.rubric, len(names), len(added_rows.statements), earlier)
            added_rows.add_systems(design.systems)
            stored = stored_checks(connection, study.id)
            added, widened = merge_checks(design.checks, study.rubric, stored)
            for check in added:
                added_rows.add_check(check)
        if not earlier and not any(item["vacancies"] for item in added_rows.new[schema.items]):
            raise UserError(
                "The rubric asks nothing of these outputs: each pair reads the same, "
                "or its criteria need references that the statements lack."
            )
        for table, rows in (*added_rows.new.items(), (schema.practice_items, practice)):
            draft.insert(table, rows)
        if earlier:
            draft.write(
                [widened], lambda connection, some: set_expected(connection, study.id, some)
            )
    return study


def add_checks(database: Database, name: str | int, checks: Sequence[Check]) -> int:
    """Return how many of them were new, or gave a stored check a further right answer."""
    with database.writing() as connection:
        study = find_study(connection, name, lock=True)
        added_rows = ItemRows(connection, study)
        added, widened = merge_checks(checks, study.rubric, stored_checks(connection, study.id))
        set_expected(connection, study.id, widened)
        for check in added:
            added_rows.add_check(check)
        added_rows.insert()
        return len(added) + len(widened)


def _settings(design: Design, earlier: Study | None) -> Settings:
    settings = check_settings(design.settings)
    if not (design.practice or (earlier and earlier.pass_mark is not None)):
        return replace(settings, pass_mark=None)
    mark = DEFAULT_PASS_MARK if settings.pass_mark is None else settings.pass_mark
    return replace(settings, pass_mark=mark)


def _stored_practice(database: Database, study: Study) -> list[Row]:
    columns = [column for column in schema.practice_items.c if column.name != "study"]
    query = select(*columns).filter_by(study=study.id).order_by("number")
    with database.reading() as connection:
        return [row._asdict() for row in connection.execute(query)]


def _practice_rows(practice: Sequence[PracticeItem], rubric: Rubric) -> list[Row]:
    if len(practice) > MAX_PRACTICE_ITEMS:
        raise UserError(
            f"A study takes at most {MAX_PRACTICE_ITEMS} practice items, not {len(practice):,}."
        )
    return [
        {
            **vars(item),
            "number": number,
            "references": list(item.references),
            "expected": as_stored(item.expected),
            "feedback": check_text(item.feedback, "The feedback", MAX_EXPLANATION_LENGTH),
        }
        for number, item in enumerate((vet(given, rubric) for given in practice), start=1)
    ]
