"""A study's report and its export. The server runs these in a child process."""

import io
import time
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, TextIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sqlalchemy import Connection

from commonwhy.annotation.analysis.build import build_report
from commonwhy.annotation.analysis.cases import Cases, cases_of
from commonwhy.annotation.analysis.figures import Report
from commonwhy.annotation.analysis.privacy import fit_to_publish
from commonwhy.annotation.analysis.questions import average_raters, numeric_answers
from commonwhy.annotation.analysis.snapshot import Snapshot, take_snapshot
from commonwhy.annotation.report.cases import CasePage, page_of_cases
from commonwhy.annotation.report.chart import chart_pdf
from commonwhy.annotation.report.datasheet import datasheet
from commonwhy.annotation.report.latex import latex_methods, latex_table
from commonwhy.annotation.report.methods import methods_paragraph
from commonwhy.annotation.report.sheets import Sheets
from commonwhy.annotation.report.sheets.sheet import Sheet
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.studies.archive import write_archive
from commonwhy.annotation.studies.pending import reading_study
from commonwhy.core.atomic import replacing_together
from commonwhy.core.errors import UserError
from commonwhy.core.warnings import warn
from commonwhy.files.writing import CSV_ENCODING, write_rows
from commonwhy.workflows.study.earlier_export import holds_a_copy, spare_name, stamped, was_edited

Writer = Callable[[IO[bytes]], object]

# It is written only in a private export, or when it is asked for by name.
_COPY = "study.json"
_browsed: dict[tuple[str, str, str], Cases] = {}


def study_report(
    database: Database, name: str, target: float = 0.1, split: str | None = None
) -> Report:
    with reading_study(database, name) as connection:
        snapshot = take_snapshot(connection, name)
    return build_report(snapshot, target, split)


def find_cases(
    database: Database, name: str, chosen: str, search: str, page: int, moment: str = ""
) -> CasePage:
    """Calls that give the same `moment` read the study once, so that browsing is quick."""
    key = database.location, name, moment
    if not (moment and key in _browsed):
        _browsed.clear()
        with reading_study(database, name) as connection:
            snapshot = take_snapshot(connection, name)
        given = numeric_answers(snapshot)
        _browsed[key] = cases_of(snapshot, average_raters(snapshot, given[~given["excluded"]]))
    return page_of_cases(_browsed[key], chosen, search, page)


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
        sheets = Sheets(snapshot_for_export(connection, name, private))
        writers = _writers(connection, sheets, only, private)
        outdated = [
            file_name
            for stem, sheet in sheets.optional.items()
            if only is None
            and (file_name := f"{stem}.csv") not in writers
            and _was_exported(folder / file_name, sheet)
        ]
        warnings = list(_keep_edited_drafts(folder, writers))
        if only is None and not private and holds_a_copy(folder / _COPY, sheets.snapshot.study):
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
        sheets = Sheets(snapshot_for_export(connection, name, private))
        writers = _writers(connection, sheets, None if whole else [file_name], private)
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


def snapshot_for_export(connection: Connection, name: str, private: bool) -> Snapshot:
    snapshot = take_snapshot(connection, name)
    return snapshot if private else fit_to_publish(snapshot)


def _writers(
    connection: Connection, sheets: Sheets, only: Collection[str] | None, private: bool
) -> dict[str, Writer]:
    """What writes each of the study's files, once."""
    snapshot = sheets.snapshot

    def text(content: Callable[[], str]) -> Writer:
        return lambda file: file.write(content().encode())

    writers = {f"{stem}.csv": _table(sheet) for stem, sheet in sheets.always.items()}
    for stem, sheet in sheets.optional.items():
        if (only is None or f"{stem}.csv" in only) and (filled := _if_it_has_rows(sheet())):
            writers[f"{stem}.csv"] = _table(filled)
    writers |= {
        "table.tex": text(lambda: latex_table(sheets.report)),
        "chart.pdf": lambda file: file.write(chart_pdf(sheets.report)),
        "methods.txt": text(lambda: methods_paragraph(sheets.report) + "\n"),
        "methods.tex": text(lambda: stamped(latex_methods(sheets.report), ".tex")),
        "datasheet.md": text(lambda: stamped(datasheet(sheets.report, snapshot), ".md")),
        "guidelines.md": text(lambda: snapshot.study.guidelines + "\n"),
    }
    if private or only:
        writers[_COPY] = _streamed("utf-8", partial(write_archive, connection, snapshot.study))
    return {name: writer for name, writer in writers.items() if only is None or name in only}


def _keep_edited_drafts(folder: Path, writers: dict[str, Writer]) -> Iterator[str]:
    """Change the writers so that no edit is lost, and say what becomes of each draft."""
    sheet, methods = folder / "datasheet.md", folder / "methods.tex"
    if sheet.name in writers and was_edited(sheet):
        writers[new := spare_name(sheet, "new")] = writers.pop(sheet.name)
        yield f"{sheet} may hold your answers, so it is kept. Today's figures are in {new}."
    # A paper reads this one in beside the table, so it must never fall behind it.
    if methods.name in writers and was_edited(methods):
        edited = methods.read_bytes()
        writers[kept := spare_name(methods, "edited")] = lambda file: file.write(edited)
        yield f"{methods} is up to date again. The earlier one may hold your edits, and is {kept}."


def _if_it_has_rows(sheet: Sheet) -> Callable[[], Sheet] | None:
    rows = iter(sheet.rows)
    first = next(rows, None)
    return None if first is None else lambda: Sheet(sheet.header, chain([first], rows))


def _table(sheet: Callable[[], Sheet]) -> Writer:
    return _streamed(CSV_ENCODING, lambda file: write_rows(file, *sheet()))


def _streamed(encoding: str, write: Callable[[TextIO], None]) -> Writer:
    def writer(binary: IO[bytes]) -> None:
        file = io.TextIOWrapper(binary, encoding, newline="")
        write(file)
        file.detach()

    return writer


def _was_exported(path: Path, sheet: Callable[[], Sheet]) -> bool:
    """A file of the user's may have the same name, but hardly the same first line."""
    try:
        with path.open("rb") as file:
            header = f"{','.join(sheet().header)}\r\n".encode(CSV_ENCODING)
            return file.read(len(header)) == header
    except OSError:
        return False
