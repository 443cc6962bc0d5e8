import errno
import io
import shutil
import zipfile
from pathlib import Path

import pytest

from benchmarks.harness.studies import Annotator, make_study
from commonwhy.core.errors import UserError
from commonwhy.workflows.study import exporting
from commonwhy.workflows.study.exporting import export_one, export_study


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def folder(sqlite, tmp_path):
    """An export that is out of date, beside a file of the user's."""
    make_study(sqlite)
    export_study(sqlite, "study", tmp_path / "export")
    (tmp_path / "export/notes.txt").write_text("mine")
    Annotator(sqlite, "ana").finish()
    return tmp_path / "export"


def test_a_kill_at_any_step_leaves_no_new_file_beside_an_old_one(sqlite, folder, monkeypatch):
    """Before each move, the folder is copied as a kill would leave it."""
    old, moments, move = contents(folder), [], Path.replace

    def copy_and_move(source, target):
        moments.append(shutil.copytree(folder, folder.with_name(f"killed-{len(moments)}")))
        return move(source, target)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", copy_and_move)
        export_study(sqlite, "study", folder)
    new = contents(folder)
    assert new.keys() == {*old, "rank_agreement.csv"}
    assert new["table.tex"] != old["table.tex"]
    assert len(moments) >= 14
    for moment in moments:
        left = {name: data for name, data in contents(moment).items() if name[0] != "."}
        assert left.items() <= old.items() or left.items() <= new.items()
        assert "summary.csv" not in left or left in (old, new)
    export_study(sqlite, "study", moments[10])
    assert contents(moments[10]) == new


def test_a_full_disk_leaves_the_earlier_export(sqlite, folder, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    old = contents(folder)
    monkeypatch.setattr(exporting, "chart_pdf", fill_the_disk)
    with pytest.raises(UserError, match=r"No space left on device\. No file there was changed"):
        export_study(sqlite, "study", folder)
    assert contents(folder) == old


def test_a_file_that_cannot_be_moved_leaves_the_earlier_export(sqlite, folder, monkeypatch):
    old, move = contents(folder), Path.replace

    def move_unless_open(source, target):
        if folder / "judgments.csv" in (source, target):
            raise PermissionError(errno.EACCES, "The file is open in another program")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", move_unless_open)
    with pytest.raises(UserError, match="open in another program"):
        export_study(sqlite, "study", folder)
    assert contents(folder) == old


def test_a_second_export_to_a_folder_is_refused_while_the_first_runs(sqlite, folder, monkeypatch):
    def export_again(_):
        with pytest.raises(UserError, match="Another command is writing"):
            export_study(sqlite, "study", folder)
        return b"the first"

    monkeypatch.setattr(exporting, "chart_pdf", export_again)
    export_study(sqlite, "study", folder)
    assert (folder / "chart.pdf").read_text() == "the first"


def test_a_download_has_the_bytes_of_the_folders_files(sqlite, folder):
    written = {path.name: path.read_bytes() for path in export_study(sqlite, "study", folder)}
    archive = zipfile.ZipFile(io.BytesIO(export_one(sqlite, "study", "export.zip")))
    assert {name: archive.read(name) for name in archive.namelist()} == written
    assert export_one(sqlite, "study", "summary.csv") == written["summary.csv"]


def test_a_filled_in_draft_is_never_lost(sqlite, folder, caplog):
    def fill_in(name, words):
        (folder / name).write_bytes((folder / name).read_bytes() + words)
        return (folder / name).read_bytes()

    sheet, methods = fill_in("datasheet.md", b"We paid well."), fill_in("methods.tex", b"\xe9")
    plain = fill_in("methods.txt", b"Two raters were careless.")
    for _ in range(2):
        export_study(sqlite, "study", folder)
    second = fill_in("datasheet-new.md", b"Very well.")
    export_study(sqlite, "study", folder)
    files = contents(folder)
    assert (files["datasheet.md"], files["datasheet-new.md"]) == (sheet, second)
    assert files["datasheet-new-2.md"] == export_one(sqlite, "study", "datasheet.md")
    assert (files["methods-edited.tex"], files["methods-edited.txt"]) == (methods, plain)
    assert not any("edited-2" in name for name in files)
    assert files["methods.tex"] == export_one(sqlite, "study", "methods.tex")
    assert "datasheet-new.md" in caplog.text


def test_a_draft_whose_line_ends_alone_changed_is_replaced(sqlite, folder):
    sheet = folder / "datasheet.md"
    sheet.write_bytes(sheet.read_bytes().replace(b"\n", b"\r\n"))
    assert sheet in export_study(sqlite, "study", folder)
