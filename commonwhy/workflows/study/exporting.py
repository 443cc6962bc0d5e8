"""A study's export. The server runs it in a child process."""

import io
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, TextIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pandas as pd
from sqlalchemy import Connection

from commonwhy.annotation.analysis.privacy import fit_to_publish
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.analysis.snapshot import take_snapshot
from commonwhy.annotation.report.chart import chart_pdf
from commonwhy.annotation.report.datasheet import datasheet
from commonwhy.annotation.report.latex import latex_methods, latex_scores, latex_table
from commonwhy.annotation.report.methods import methods_paragraph
from commonwhy.annotation.report.tables import ALWAYS, OPTIONAL, Table
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.studies.archive import write_archive
from commonwhy.annotation.studies.pending_imports import reading_study
from commonwhy.core.atomic import replacing_together
from commonwhy.core.errors import UserError
from commonwhy.core.warnings import warn
from commonwhy.files.writing import CSV_ENCODING, write_rows
from commonwhy.workflows.study.earlier_export import (
    holds_a_copy,
    spare_name,
    stamp_of_plain_methods,
    stamped,
    was_edited,
)

Writer = Callable[[IO[bytes]], object]

_TEXTS: dict[str, Callable[[Report], str]] = {
    "table.tex": latex_table,
    "scores.tex": latex_scores,
    "methods.txt": lambda report: methods_paragraph(report) + "\n",
    "methods.tex": lambda report: stamped(
        latex_methods(report) + stamp_of_plain_methods(methods_paragraph(report)), ".tex"
    ),
    "datasheet.md": lambda report: stamped(datasheet(report), ".md"),
    "guidelines.md": lambda report: report.study.guidelines + "\n",
}
# It is written only in a private export, or when it is asked for by name.
_COPY = "study.json"
_ROWS_AT_ONCE = 50_000


def export_study(
    database: Database,
    name: str,
    folder: Path,
    only: Collection[str] | None = None,
    *,
    private: bool = False,
) -> list[Path]:
    """Write the files in place of an earlier export's, and return their paths."""
    with reading_study(database, name) as connection:
        report, writers = _writers(connection, name, only, private)
        warnings = list(_keep_edited_drafts(folder, writers))
        outdated = [] if only else list(_outdated_tables(folder, report, writers))
        if not (only or private) and holds_a_copy(folder / _COPY, report.study):
            outdated.append(_COPY)
            warnings.append(
                f"{folder} held a private export. It is now fit to publish, without {_COPY}. "
                "For your own record, export with --private into another folder."
            )
        with replacing_together(folder, list(writers), outdated) as staging:
            for file_name, writer in writers.items():
                with (staging / file_name).open("wb") as file:
                    writer(file)
    for message in warnings:
        warn(message)
    return [folder / file_name for file_name in writers]


def export_one(database: Database, name: str, file_name: str) -> bytes:
    """One file of the export, all of them as export.zip, or the private ones as private.zip.

    It is made in memory, so that no failure can leave annotators' answers in a temporary folder.
    """
    content, private = io.BytesIO(), file_name == "private.zip"
    whole = private or file_name == "export.zip"
    with reading_study(database, name) as connection:
        _, writers = _writers(connection, name, None if whole else [file_name], private)
        if whole:
            with ZipFile(content, "w") as archive:
                for member, writer in writers.items():
                    # Without an entry of its own, a member is dated 1980.
                    entry = ZipInfo(member, time.localtime()[:6])
                    entry.compress_type = ZIP_DEFLATED
                    with archive.open(entry, "w") as file:
                        writer(file)
        elif writers:
            writers[file_name](content)
        else:
            raise UserError(f"This study's export has no file {file_name!r}.")
    return content.getvalue()


def _writers(
    connection: Connection, name: str, only: Collection[str] | None, private: bool
) -> tuple[Report, dict[str, Writer]]:
    """The report, and what writes each of its files. They all show one moment."""
    snapshot = take_snapshot(connection, name)
    report = Report(snapshot if private else fit_to_publish(snapshot))

    def table(of: Table) -> Writer:
        return _streamed(CSV_ENCODING, lambda file: _write_table(file, of(report)))

    def text(of: Callable[[Report], str]) -> Writer:
        return lambda file: file.write(of(report).encode())

    writers = {f"{stem}.csv": table(of) for stem, of in ALWAYS.items()}
    for stem, of in OPTIONAL.items():
        if (only is None or f"{stem}.csv" in only) and len(rows := of(report)):
            writers[f"{stem}.csv"] = _streamed(CSV_ENCODING, partial(_write_table, table=rows))
    writers |= {file_name: text(of) for file_name, of in _TEXTS.items()}
    writers["chart.pdf"] = lambda file: file.write(chart_pdf(report))
    if private or only:
        writers[_COPY] = _streamed("utf-8", partial(write_archive, connection, report.study))
    return report, {name: one for name, one in writers.items() if only is None or name in only}


def _keep_edited_drafts(folder: Path, writers: dict[str, Writer]) -> Iterator[str]:
    """Change the writers so that no edit is lost, and say what becomes of each draft."""
    sheet = folder / "datasheet.md"
    if sheet.name in writers and was_edited(sheet):
        writers[new := spare_name(sheet, "new")] = writers.pop(sheet.name)
        yield f"{sheet} may hold your answers, so it is kept. Today's figures are in {new}."
    # A paper reads these in beside the table, so they must never fall behind it.
    for methods in (folder / "methods.tex", folder / "methods.txt"):
        if methods.name in writers and was_edited(methods):
            writers[kept := spare_name(methods, "edited")] = _copy_of(methods)
            yield f"{methods} is up to date again. The earlier one may hold your edits: see {kept}."


def _copy_of(path: Path) -> Writer:
    content = path.read_bytes()
    return lambda file: file.write(content)


def _write_table(file: TextIO, table: pd.DataFrame) -> None:
    parts = (table.iloc[at : at + _ROWS_AT_ONCE] for at in range(0, len(table), _ROWS_AT_ONCE))
    columns = ([cells.tolist() for _, cells in part.items()] for part in parts)
    write_rows(
        file, list(table.columns), (row for part in columns for row in zip(*part, strict=True))
    )


def _streamed(encoding: str, write: Callable[[TextIO], None]) -> Writer:
    def writer(binary: IO[bytes]) -> None:
        file = io.TextIOWrapper(binary, encoding, newline="")
        write(file)
        file.detach()

    return writer


def _outdated_tables(folder: Path, report: Report, written: Collection[str]) -> Iterator[str]:
    """A file of the user's may have the same name, but hardly the same first line."""
    for stem, table in OPTIONAL.items():
        if (name := f"{stem}.csv") not in written:
            with suppress(OSError), (folder / name).open("rb") as file:
                header = f"{','.join(table(report).columns)}\r\n".encode(CSV_ENCODING)
                if file.read(len(header)) == header:
                    yield name
