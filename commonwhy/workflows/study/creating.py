"""Make a study from statements, our systems and other people's files."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Check, Design, PracticeItem, Settings, Study
from commonwhy.annotation.store.studies import (
    check_name,
    find_study,
    require_unused,
    study_statements,
    system_names,
)
from commonwhy.annotation.studies.checks import check_disguise, merge_checks
from commonwhy.annotation.studies.creation import (
    check_plan,
    check_settings,
    check_system_names,
    create_study,
)
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.core.statements import Statement
from commonwhy.files.study.known_answers import read_checks, read_practice
from commonwhy.files.study.outputs import read_outputs
from commonwhy.pipeline.system import System
from commonwhy.workflows.study.cleaning import fit_outputs
from commonwhy.workflows.study.conditions import (
    arms_of,
    as_conditions,
    with_concepts,
)
from commonwhy.workflows.study.contrasts import declare_contrasts
from commonwhy.workflows.study.generating import generating
from commonwhy.workflows.study.inputs import (
    Tables,
    as_list,
    as_markdown,
    as_rubric,
    check_types,
    given_tables,
)
from commonwhy.workflows.study.options import StudyOptions
from commonwhy.workflows.study.sources import MODEL_WRITTEN, Source, comve_source, file_source
from commonwhy.workflows.study.statement_warnings import (
    warn_of_missing_references,
    warn_of_sensible,
)

PAPER_SYSTEMS = ("paper-t5", "paper-kg", "paper-bert")
PAPER_SAMPLE = 50
# A study is put together in memory, at about 2.5 kB an output.
MAX_OUTPUTS = 500_000
_TO_ASK_AGAIN = "To ask again for these alone, delete the study and create it again."


def sample_source() -> Source:
    return file_source(MODEL_WRITTEN)


def make_study(
    database: Database,
    options: StudyOptions,
    open_system: Callable[[Any], System],
    progress: Notify,
    data: Path | None = None,
    validator: System | None = None,
) -> Study:
    """Everything that can be wrong is checked before a model runs or a row is stored.

    `open_system` gets each of `options.systems`, and `data` is ComVE's folder. `validator` looks
    for statements that make sense, but only if it is in memory already.
    """
    options = check_types(options)
    _check_combination(options)
    with database.reading() as connection:
        require_unused(connection, check_name(options.name, "The study's name"))
        like = find_study(connection, options.like) if options.like else None
        # A live study gives only its statements, to a first round.
        earlier = like if like and like.is_blind else None
        _check_round(options, is_round=earlier is not None)
        earlier_systems = system_names(connection, earlier.id) if earlier else ()
        earlier_statements = study_statements(connection, like.id) if like else []
    tables = given_tables(options)
    if like:
        source = Source(like.source, earlier_statements)
    elif tables.statements:
        source = file_source(tables.statements, tables.references)
    else:
        source = comve_source(options.comve or "test", data)
    settings = _settings(options, earlier)
    rubric = settings.rubric
    systems = _systems(options, open_system)
    arms = arms_of(systems, as_conditions(options.concepts_from))
    added = [*(arm.name for arm in arms), *(label for label, _ in tables.outputs)]
    names = [check_name(name, "A system's label") for name in (*earlier_systems, *added)]
    check_system_names(names)
    declared = earlier.details.get("contrasts", []) if earlier else []
    contrasts = declare_contrasts(options.compare, names, arms, declared, database.now())

    size = PAPER_SAMPLE if options.preset and options.sample is None else options.sample
    drawn = source.sample(size, settings.seed)
    statements = drawn.statements
    check_size(len(statements), len(added))
    check_plan(rubric, len(names), len(statements), earlier)
    checks, practice = _known_answers(tables, rubric, statements)
    from_files = [
        fit_outputs(read_outputs(table, label, statements, source.statements), options.strip)
        for label, table in tables.outputs
    ]
    warn_of_missing_references(rubric, statements)

    known = with_concepts(arms, statements, settings.seed, from_preset=bool(options.preset))
    preset = earlier.details.get("preset") if earlier else options.preset
    details = {"contrasts": contrasts, "preset": preset}
    with generating(known, statements, progress, options.strip, _TO_ASK_AGAIN) as generated:
        judged = generated + from_files
        if not earlier:
            warn_of_sensible(statements, judged, systems, validator, progress)
        design = Design(
            options.name,
            drawn.description,
            statements,
            judged,
            settings,
            checks,
            practice,
            afresh=options.afresh,
            details={name: value for name, value in details.items() if value},
        )
        return create_study(database, design, earlier.name if earlier else None)


def check_size(statements: int, systems: int) -> None:
    if (outputs := statements * systems) > MAX_OUTPUTS:
        raise UserError(
            f"These statements and systems make {outputs:,} outputs; the limit is "
            f"{MAX_OUTPUTS:,}. Take a sample of the statements."
        )


def _check_combination(options: StudyOptions) -> None:
    has_file = options.statements is not None
    sources = sum(map(bool, [has_file, options.comve, options.preset, options.like]))
    if options.preset and sources > 1:
        raise UserError("A preset brings its own statements.")
    if sources != 1 or (options.references is not None and not has_file):
        raise UserError(
            "Give one of the options statements (with any references), comve, preset and like."
        )


def _check_round(options: StudyOptions, is_round: bool) -> None:
    if is_round and options.sample is not None:
        raise UserError("A new round keeps the earlier study's statements, so it takes no sample.")
    if options.afresh and not is_round:
        raise UserError("Only a next round can be judged afresh. Name the earlier study in like.")


def _settings(options: StudyOptions, earlier: Study | None) -> Settings:
    """The options that are stored with the study, which have the names of its settings."""
    values = {one.name: getattr(options, one.name) for one in fields(Settings)}
    given = {name: value for name, value in values.items() if value is not None}
    for name in given.keys() & {"guidelines", "consent"}:
        given[name] = as_markdown(name, given[name])
    if "rubric" in given:
        given["rubric"] = as_rubric(given["rubric"])
    defaults = earlier.settings if earlier else Settings()
    settings = replace(defaults, **given)
    # Only a new round has a reason for an empty one: to drop the earlier round's.
    if "consent" in given and not settings.consent.strip() and not earlier:
        raise UserError("The consent text is empty, so nobody would be asked for consent.")
    if "pass_mark" in given and options.practice is None and defaults.pass_mark is None:
        raise UserError("A pass mark is for a practice round. Give a file of practice items too.")
    rubric = settings.rubric if options.concepts else settings.rubric.without_concepts()
    # 0 lifts a limit, also one that an earlier round had.
    limit = settings.statements_each or None
    return check_settings(replace(settings, rubric=rubric, statements_each=limit))


def _systems(options: StudyOptions, open_system: Callable[[Any], System]) -> list[System]:
    systems = list(map(open_system, as_list(options.systems)))
    if options.preset:
        others = [system for system in systems if system.spec.name not in PAPER_SYSTEMS]
        systems = [*map(open_system, PAPER_SYSTEMS), *others]
    return systems


def _known_answers(
    tables: Tables, rubric: Rubric, statements: Sequence[Statement]
) -> tuple[Sequence[Check], Sequence[PracticeItem]]:
    given = read_checks(tables.checks, rubric) if tables.checks else []
    checks, _ = merge_checks(given, rubric, {})
    check_disguise(checks, rubric, statements)
    return checks, read_practice(tables.practice, rubric) if tables.practice else []
