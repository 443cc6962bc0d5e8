"""Grow a study by further statements, as from a pilot into the main study."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Study, SystemOutputs
from commonwhy.annotation.store.studies import (
    check_name,
    find_study,
    study_statements,
    system_names,
)
from commonwhy.annotation.studies.creation import check_plan, check_settings
from commonwhy.annotation.studies.growing import (
    MAX_ADDED_AT_ONCE,
    Addition,
    add_statements,
    statements_taken,
)
from commonwhy.annotation.studies.participants import list_participants
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.progress import Notify
from commonwhy.core.statements import Statement
from commonwhy.core.text import counted
from commonwhy.core.warnings import warn
from commonwhy.core.words import gist
from commonwhy.files.study.outputs import read_outputs
from commonwhy.pipeline.system import System
from commonwhy.workflows.study.cleaning import fit_outputs
from commonwhy.workflows.study.creating import check_size
from commonwhy.workflows.study.further import further_outputs, systems_run_here
from commonwhy.workflows.study.inputs import Tables, as_list, check_types, given_tables
from commonwhy.workflows.study.options import StudyOptions
from commonwhy.workflows.study.participants import finishers
from commonwhy.workflows.study.sources import Source, comve_source, file_source
from commonwhy.workflows.study.statement_warnings import (
    warn_of_missing_references,
    warn_of_sensible,
)


def add_to_study(
    database: Database,
    options: StudyOptions,
    open_system: Callable[[Any], System],
    progress: Notify,
    data: Path | None = None,
    served: Sequence[System] = (),
) -> str:
    """Return what came of it. As in `make_study`, all is checked before a model runs.

    Of the options, those of the statements and the outputs count, and `statements_each`.
    """
    options = check_types(options)
    with database.reading() as connection:
        study = find_study(connection, options.name)
        stored, names = study_statements(connection, study.id), system_names(connection, study.id)
    if not study.is_blind:
        raise UserError(f"{study.name!r} is not blind, and grows only on the Explain page.")
    tables = given_tables(options)
    source = _source(options, tables, data)
    drawn = _not_yet_in(stored, source).sample(options.sample, study.seed)
    statements = _with_free_ids(drawn, stored)
    _check_room(study, len(names), len(stored), len(statements))
    quota = _quota(database, study, options.statements_each)
    given = _named_systems(options, open_system, names)
    run_here = systems_run_here(database, study)
    from_files = [
        fit_outputs(_with_ids(one, drawn, statements), options.strip)
        for one in _read_files(tables, names, run_here, drawn, _known(source, stored))
    ]
    warn_of_missing_references(study.rubric, statements)
    with further_outputs(
        database,
        study,
        statements,
        [*served, *given],
        open_system,
        progress,
        options.strip,
        options.comve == "test",
    ) as generated:
        outputs = generated + from_files
        warn_of_sensible(statements, outputs, given, None, progress)
        add_statements(database, study.id, Addition(drawn.description, statements, outputs, quota))
    added = (
        f"Added {counted(len(statements), 'statement')} to “{study.name}”, which now has "
        f"{len(stored) + len(statements):,}. It keeps its answers and links."
    )
    return " ".join([added, *_for_its_raters(database, study, quota)])


def _source(options: StudyOptions, tables: Tables, data: Path | None) -> Source:
    if tables.statements and not options.comve:
        return file_source(tables.statements, tables.references)
    if options.comve and not (tables.statements or tables.references):
        return comve_source(options.comve, data)
    raise UserError("Give one of the options statements (with any references) and comve.")


def _not_yet_in(stored: Sequence[Statement], source: Source) -> Source:
    """Case and punctuation aside, so that nobody judges a statement twice."""
    texts = {one.id: gist(one.text) for one in stored}
    changed = [
        one.id for one in source.statements if texts.get(one.id, own := gist(one.text)) != own
    ]
    if changed and source.has_own_ids:
        raise UserError(
            f"The study has another statement for id {name_some(changed)}. A stored statement "
            "can't be changed, and a new one needs an id of its own."
        )
    taken = set(texts.values())
    new = [one for one in source.statements if gist(one.text) not in taken]
    if not new:
        raise UserError("The study has all of these statements already.")
    if len(new) == len(source.statements):
        return source
    if repeated := [
        one.id
        for one in source.statements
        if gist(one.text) in taken and texts.get(one.id) != gist(one.text)
    ]:
        warn(f"Left out id {name_some(repeated)}, which the study has under another id.")
    description = f"{source.description} that it did not have yet".strip()
    return replace(source, description=description, statements=new)


def _with_free_ids(drawn: Source, stored: Sequence[Statement]) -> list[Statement]:
    """Every file's rows are numbered from 1, and ComVE's splits share ids too."""
    stored_ids = {one.id for one in stored}
    taken = stored_ids | {one.id for one in drawn.statements}
    new_ids = {
        one.id: next(new for n in count(2) if (new := f"{one.id} ({n})") not in taken)
        for one in drawn.statements
        if one.id in stored_ids
    }
    if new_ids:
        warn(f"Where an id was taken, the statement got another: {name_some(new_ids.values())}.")
    return [replace(one, id=new_ids.get(one.id, one.id)) for one in drawn.statements]


def _with_ids(
    system: SystemOutputs, drawn: Source, stored_as: Sequence[Statement]
) -> SystemOutputs:
    renamed = zip(drawn.statements, stored_as, strict=True)
    return replace(system, outputs={new.id: system.outputs[old.id] for old, new in renamed})


def _check_room(study: Study, systems: int, stored: int, added: int) -> None:
    check_size(stored + added, systems)
    check_plan(study.rubric, systems, stored + added)
    each = systems + (math.comb(systems, 2) if study.rubric.asked_of("pair") else 0)
    if added * each > MAX_ADDED_AT_ONCE:
        raise UserError(
            f"Add at most {MAX_ADDED_AT_ONCE // each:,} statements at a time to this study, so "
            "that its annotators are not held up. Take a sample, and then another."
        )


def _quota(database: Database, study: Study, asked: int | None) -> int | None:
    if asked is None:
        return study.statements_each
    quota = check_settings(replace(study.settings, statements_each=asked or None)).statements_each
    # The methods say that nobody got more.
    if quota and quota < (most := max(statements_taken(database, study), default=0)):
        raise UserError(f"An annotator has had {most:,} statements, so the limit can't be lower.")
    return quota


def _named_systems(
    options: StudyOptions, open_system: Callable[[Any], System], names: Sequence[str]
) -> list[System]:
    systems = list(map(open_system, as_list(options.systems)))
    for system in systems:
        if not any(f"{name}+".startswith(f"{system.spec.name}+") for name in names):
            raise _no_such_system(system.spec.name, names)
    return systems


def _known(source: Source, stored: Sequence[Statement]) -> Sequence[Statement]:
    """Those that a file of outputs may have rows for. Row numbers mean nothing to the study."""
    if not source.has_own_ids:
        return source.statements
    return list({one.id: one for one in (*stored, *source.statements)}.values())


def _read_files(
    tables: Tables,
    names: Sequence[str],
    run_here: Sequence[str],
    drawn: Source,
    known: Sequence[Statement],
) -> list[SystemOutputs]:
    labels = [check_name(label, "A system's label") for label, _ in tables.outputs]
    for label in labels:
        if label not in names:
            raise _no_such_system(label, names)
        if label in run_here:
            raise UserError(f"commonwhy ran {label}, and runs it again. Leave out its outputs.")
        if labels.count(label) > 1:
            raise UserError(f"There are two files of outputs for {label}. Give one.")
    if lacking := [name for name in names if name not in (*labels, *run_here)]:
        raise UserError(
            f"The outputs of {name_some(lacking)} came from files. Give each one's outputs for "
            "the new statements too, under the same name."
        )
    return [
        read_outputs(table, label, drawn.statements, known)
        for label, (_, table) in zip(labels, tables.outputs, strict=True)
    ]


def _no_such_system(name: str, names: Sequence[str]) -> UserError:
    return UserError(
        f"The study's systems are {name_some(names)}, and not {name!r}. To add a system, start a "
        "new round."
    )


def _for_its_raters(database: Database, study: Study, quota: int | None) -> Iterator[str]:
    if not study.is_open:
        yield "It is closed, so reopen it before anyone can judge them."
    if finished := finishers(list_participants(database, study.id)):
        yield (
            f"The {counted(len(finished), 'annotator')} who had finished can go on by their link, "
            "with the completion code already earned."
        )
    if quota and (full := sum(taken >= quota for taken in statements_taken(database, study))):
        yield (
            f"The limit of {counted(quota, 'statement')} each leaves nothing more for "
            f"{counted(full, 'annotator')}."
        )
