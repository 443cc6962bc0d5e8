"""`tests/formats/shared-texts` is a study in format 3, with the files that its release exported.

Its systems wrote the same texts, its imports differ for them, and its last import was killed.
"""

import csv
import json
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from benchmarks.harness.studies import Annotator, answers_by_output, make_study
from commonwhy.annotation.access.credentials import issue_link, list_links
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.studies.participants import list_participants
from commonwhy.annotation.studies.pending_imports import finish_imports
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.importing import import_file
from tests.support.formats import STORED, execute, store_in_format
from tests.support.reports import count_answers

SHARED_TEXTS = STORED / "shared-texts"
KILLED_UPGRADE = """
import os, sys
from sqlalchemy import Engine, event
from commonwhy.annotation.store.database import Database

@event.listens_for(Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *rest):
    if "DROP TABLE old_judgments" in statement:
        os.kill(os.getpid(), 9)

Database(sys.argv[1])
"""


@pytest.fixture
def format_3(location, tmp_path):
    execute(tmp_path / "source.db", (SHARED_TEXTS / "0003.sql").read_text())
    store_in_format("0003", location, tmp_path / "source.db")
    return location


def kill_an_upgrade(location):
    killed = subprocess.run([sys.executable, "-c", KILLED_UPGRADE, location], check=False)
    assert killed.returncode == -signal.SIGKILL


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_exports_as_released(database, folder):
    names = ["judgments.csv", "history.csv"]
    for path in export_study(database, "second", folder, names, private=True):
        released = table(SHARED_TEXTS / path.name)
        assert [{name: row[name] for name in released[0]} for row in table(path)] == released


def test_format_3_opens_whole_after_a_killed_upgrade(format_3, tmp_path):
    kill_an_upgrade(format_3)
    with closing(Database(format_3)) as database:
        assert_exports_as_released(database, tmp_path / "while pending")
        finish_imports(database)
        assert_exports_as_released(database, tmp_path / "finished")


def test_format_2_opens_whole_after_a_killed_upgrade(location, tmp_path):
    execute(tmp_path / "source.db", (STORED / "0002.sql").read_text())
    store_in_format("0002", location, tmp_path / "source.db")
    kill_an_upgrade(location)
    with closing(Database(location)) as database:
        assert len(answers_by_output(database, "study")) == 11


def test_an_upgrade_keeps_who_finished_and_forgets_who_declined(format_3):
    with closing(Database(format_3)) as database, database.reading() as connection:
        first, second = (list_participants(database, name) for name in ("first", "second"))
        assert [(one.name, one.status) for one in first] == [
            ("bo", "not started"),
            ("paid-id", "finished"),
        ]
        assert [one.pseudonym for one in first] == [one.pseudonym for one in second]
        tables = schema.metadata.tables.values()
        assert "declined-id" not in str([connection.execute(select(one)).all() for one in tables])
    if database.is_sqlite:
        assert b"declined-id" not in Path(format_3).read_bytes()


@pytest.mark.parametrize("private", [False, True])
def test_an_export_changes_nothing_in_its_own_study(sqlite, tmp_path, private):
    import_file(sqlite, "second", SHARED_TEXTS / "study-2.json")
    (path,) = export_study(sqlite, "second", tmp_path, only=["judgments.csv"], private=private)
    assert ("paid-id" in path.read_text()) == private
    assert import_file(sqlite, "second", path).startswith(
        "Added 0 answers, changed 0, and found 30"
    )
    assert (
        import_file(sqlite, "second", SHARED_TEXTS / "study-2.json")
        == "This study is here already."
    )


def test_a_version_2_copy_opens_whole_and_goes_through_version_3(database, tmp_path):
    import_file(database, "old", SHARED_TEXTS / "study-2.json")
    (copy,) = export_study(database, "old", tmp_path, only=["study.json"])
    assert json.loads(copy.read_text())["version"] == 3
    assert "declined-id" not in copy.read_text()
    import_file(database, "second", copy)
    assert_exports_as_released(database, tmp_path / "export")


@pytest.mark.parametrize(
    ("revision", "version", "name"), [("0002", 1, "study"), ("0003", 2, "kinds")]
)
def test_an_earlier_copy_changes_nothing_in_its_own_upgraded_study(
    tmp_path, revision, version, name
):
    execute(tmp_path / "old.db", (STORED / f"{revision}.sql").read_text())
    with closing(Database(str(tmp_path / "old.db"))) as database:
        said = import_file(database, name, STORED / f"study-{version}.json")
    assert said == "This study is here already."


def test_a_version_2_copy_tells_who_had_finished(sqlite):
    for name, version in (("midway", 1), ("done", 2)):
        import_file(sqlite, name, STORED / f"study-{version}.json")
    statuses = [list_participants(sqlite, name)[0].status for name in ("midway", "done")]
    assert statuses == ["mid-way", "finished"]


@pytest.mark.parametrize("room", [0.5, 1.01], ids=["during the copy", "during the upgrade"])
def test_an_upgrade_on_a_full_disk_says_so_and_leaves_nothing(tmp_path, room):
    path = tmp_path / "old.db"
    execute(path, (SHARED_TEXTS / "0003.sql").read_text())
    before, limit = path.read_bytes(), int(room * path.stat().st_size)
    ended = subprocess.run(
        [sys.executable, "-m", "commonwhy", "study", "list", "--db", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert "could not be upgraded, and is unchanged" in ended.stderr
    assert "Traceback" not in ended.stderr
    assert not list(tmp_path.glob("*backup*"))
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("SELECT * FROM commonwhy_version").fetchall() == [("0003",)]
    assert path.read_bytes() == before


def test_a_backup_of_a_live_database_has_its_newest_answers(database, location, tmp_path, run):
    study = make_study(database, 1)
    issue_link(database, "personal", "ana", "study")
    Annotator(database, "ana").finish()
    run("backup", tmp_path / "kept" / "copy.db", "--db", location)
    assert list((tmp_path / "kept").iterdir()) == [tmp_path / "kept" / "copy.db"]
    with closing(Database(str(tmp_path / "kept" / "copy.db"))) as copy:
        assert count_answers(copy) == count_answers(database) == 11
        assert list_links(copy, study.id) == list_links(database, study.id)
        assert make_study(copy, 1, "next").id > study.id


def test_a_backup_overwrites_nothing_and_needs_a_database(sqlite, tmp_path, refused):
    assert "exists already" in refused("backup", sqlite.name)
    assert "no database" in refused("backup", tmp_path / "copy.db", "--db", tmp_path / "typo.db")
    assert not any(Path(tmp_path, name).exists() for name in ("copy.db", "typo.db"))


def test_a_backup_does_not_upgrade_the_database_that_it_copies(tmp_path, run):
    execute(tmp_path / "old.db", (SHARED_TEXTS / "0003.sql").read_text())
    run("backup", tmp_path / "copy.db", "--db", tmp_path / "old.db")
    for name in ("old.db", "copy.db"):
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            assert connection.execute("SELECT * FROM commonwhy_version").fetchall() == [("0003",)]
