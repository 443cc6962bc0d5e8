"""Imports of judgments and whole studies. The server runs these in a child process."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from commonwhy.annotation.store.annotators import annotator_names
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.studies import find_study, study_statements, system_names
from commonwhy.annotation.studies.importing import (
    Imported,
    import_judgments,
    import_model_judgments,
)
from commonwhy.annotation.studies.restoring import restore_archive
from commonwhy.core.errors import UserError
from commonwhy.core.text import counted
from commonwhy.core.warnings import collecting_warnings
from commonwhy.files.judgments import Expected, JudgmentRows, is_study_copy
from commonwhy.files.layouts import plain_heading
from commonwhy.files.reading import TextFile
from commonwhy.files.rows import TableSource


def import_file(
    database: Database,
    name: str,
    source: TableSource,
    overwrite: bool = False,
    columns: Mapping[str, str] | None = None,
    model_rater: bool = False,
) -> str:
    """Take in a study.json or a table of judgments, and say what came of it.

    `columns` has the table's headings by ours. With `model_rater`, its annotators are models.
    """
    # A child process can reach the page only through what it returns.
    with collecting_warnings() as warnings:
        if isinstance(source, Path) and not (columns or model_rater) and is_study_copy(source):
            study = restore_archive(database, name, TextFile(source).as_utf8())
            said = [f"Imported the study {name!r}." if study else "This study is here already."]
        else:
            rows = JudgmentRows(source, _expected(database, name, columns or {}, model_rater))
            take = import_model_judgments if model_rater else import_judgments
            said = list(_outcome(take(database, name, rows, overwrite), rows, model_rater))
    return " ".join([*said, *warnings])


def column_names(texts: Iterable[str]) -> dict[str, str]:
    """Read what a user types to name a table's columns, each as OURS=THEIRS."""
    columns: dict[str, str] = {}
    for text in filter(str.strip, texts):
        ours, _, theirs = map(str.strip, text.partition("="))
        if not (ours and theirs):
            raise UserError(f"Name a column as OURS=THEIRS, such as id=Input.id, not as {text!r}.")
        if plain_heading(ours) in map(plain_heading, columns):
            raise UserError(f"Two columns are named as {ours!r}. Keep one.")
        columns[ours] = theirs
    return columns


def _expected(
    database: Database, name: str, columns: Mapping[str, str], by_model: bool
) -> Expected:
    with database.reading() as connection:
        study = find_study(connection, name)
        systems = system_names(connection, study.id)
        known = {statement.id for statement in study_statements(connection, study.id)}
    known.update(systems, annotator_names(database, name))
    return Expected(study.rubric, systems, known, columns, by_model)


def _outcome(done: Imported, rows: JudgmentRows, by_model: bool) -> Iterator[str]:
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
