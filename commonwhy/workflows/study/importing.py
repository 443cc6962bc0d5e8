"""Imports of judgments and whole studies. The server runs these in a child process."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from commonwhy.annotation.store.annotators import annotator_names
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import ImportCounts
from commonwhy.annotation.store.studies import find_study, study_statements, system_names
from commonwhy.annotation.studies.importing import (
    import_judgments,
    import_model_judgments,
)
from commonwhy.annotation.studies.placing import StudyTexts, study_texts
from commonwhy.annotation.studies.restoring import restore_archive
from commonwhy.core.text import counted
from commonwhy.core.warnings import collecting_warnings
from commonwhy.files.column_names import GivenNames, parse_column_names
from commonwhy.files.reading import json_as_utf8
from commonwhy.files.rows import TableSource
from commonwhy.files.study.judgments import ImportTarget, JudgmentRows, is_study_copy


def import_file(
    database: Database,
    name: str,
    source: TableSource,
    overwrite: bool = False,
    columns: GivenNames = None,
    model_rater: bool = False,
) -> str:
    """Take in a study.json or a table of judgments, and say what came of it.

    With `model_rater`, its annotators are models.
    """
    named = parse_column_names(columns)
    # A child process can reach the page only through what it returns.
    with collecting_warnings() as warnings:
        if isinstance(source, Path) and not (named or model_rater) and is_study_copy(source):
            study = restore_archive(database, name, json_as_utf8(source))
            said = [f"Imported the study {name!r}." if study else "This study is here already."]
        else:
            rows = JudgmentRows(source, _target(database, name, named, model_rater))
            take = import_model_judgments if model_rater else import_judgments
            said = list(_outcome(take(database, name, rows, overwrite), rows, model_rater))
    return " ".join([*said, *warnings])


def _target(
    database: Database, name: str, named: Mapping[str, str], by_model: bool
) -> ImportTarget:
    with database.reading() as connection:
        study = find_study(connection, name)
        systems = system_names(connection, study.id)
        known = {statement.id for statement in study_statements(connection, study.id)}
    known.update(systems, annotator_names(database, name))

    def load_texts() -> StudyTexts:
        with database.reading() as connection:
            return study_texts(connection, study.id)

    return ImportTarget(study.rubric, systems, known, named, by_model, load_texts)


def _outcome(done: ImportCounts, rows: JudgmentRows, by_model: bool) -> Iterator[str]:
    yield (
        f"Added {counted(done.added, 'model rating' if by_model else 'answer')}, "
        f"changed {done.changed:,}, and found {done.unchanged:,} already there."
    )
    if done.unusable:
        yield f"Counted {counted(done.unusable, 'value')} as unusable."
    if rows.blank:
        yield f"Passed over {counted(rows.blank, 'row')} with no value."
    if rows.texts:
        yield f"Passed over {counted(rows.texts, 'free text')}: a model's are not kept."
    if done.identical:
        yield (
            f"Passed over {counted(done.identical, 'comparison')} of two outputs that read the "
            "same. Such a pair counts as a tie."
        )
    if done.inconsistent and by_model:
        yield (
            f"Passed over {counted(done.inconsistent, 'rating')} that gave a text another value "
            "than an earlier row did."
        )
    elif done.inconsistent:
        yield (
            f"{counted(done.inconsistent, 'answer')} gave one text different values under two "
            "systems; both are kept, and agreement counts the first."
        )
