"""`tests/formats` holds a made-up study as each format stored it. Never edit those files."""

import json
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import func, inspect, select

from benchmarks.harness.studies import PAPER, Annotator, answers_by_output, check, make_study
from commonwhy.annotation.access.credentials import hash_token, identify
from commonwhy.annotation.access.joining import follow_link
from commonwhy.annotation.judging.form import current_screen
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Design
from commonwhy.annotation.store.schema import STUDY_TABLES, metadata
from commonwhy.annotation.store.studies import get_study, list_studies, set_open
from commonwhy.annotation.store.upgrade import VERSION_TABLE, alembic_config, bring_up_to_date
from commonwhy.annotation.studies.checks import list_checks
from commonwhy.annotation.studies.creation import create_study
from commonwhy.annotation.studies.hidden import delete_study
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.importing import import_file
from commonwhy.workflows.study.reporting import study_report
from tests.support.formats import STORED, execute, store_in_format
from tests.support.reports import figure

FORMATS = [
    script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()
]


def assert_whole(database):
    assert (figure(database).figure, figure(database, "beta").figure) == (1, 0)
    assert figure(database, criterion="Correct").n == 3
    assert len(Annotator(database, "ana").finish()) == 3


@pytest.mark.parametrize("revision", FORMATS)
def test_each_format_opens_whole_and_is_copied_before_an_upgrade(tmp_path, revision):
    execute(tmp_path / "old.db", (STORED / f"{revision}.sql").read_text())
    with closing(Database(str(tmp_path / "old.db"))) as database:
        assert_whole(database)
    kept = []
    for copy in tmp_path.glob("*.backup"):
        with closing(sqlite3.connect(copy)) as connection:
            kept += connection.execute(
                f"SELECT *, (SELECT count(*) FROM judgments WHERE study = 1) FROM {VERSION_TABLE}"
            )
    assert kept == ([] if revision == FORMATS[0] else [(revision, 11)])


# As the release stored them. Ana came by her personal link, now revoked, and then by the study
# link. The worker has saved the last item that was reserved for them.
FORMAT_2_VISITORS = f"""
INSERT INTO annotators VALUES (1, 2, 'worker', 'worker', 1, NULL);
INSERT INTO tasks VALUES (1, 2, 1, 1, 'key', 1, 'done', 1, 1, NULL);
INSERT INTO links VALUES (1, 'hash', 'personal', 'ana', 1, 1, 0, 1),
    (2, '{hash_token("crowd")}', 'study', 'Study link', 1, NULL, 0, 0);
INSERT INTO sessions VALUES ('{hash_token("of ana")}', 2, 1, 2e9),
    ('{hash_token("of the worker")}', 2, 2, 2e9);
"""


# Two checks, and a save whose concept looks like the end of an answer.
ODD_ANSWERS = [["Correct", 'a", true]', True], ["Relevant", "b\\", False]]
FORMAT_2_CHECKS = f"""
INSERT INTO statements VALUES (1, 3, NULL, 'Fish fly.', '[]'), (1, 4, NULL, 'Ice is hot.', '[]');
INSERT INTO items VALUES (1, 7, 3, 'explanation', 'Fish swim.', '[]', 1, 0.5, 0),
    (1, 8, 4, 'explanation', 'Hair grows.', '[]', 0, 0.6, 0);
INSERT INTO outputs VALUES (1, 5, 3, NULL, 7, NULL), (1, 6, 4, NULL, 8, NULL);
INSERT INTO history VALUES (1, 1, 2, 1, '{json.dumps(ODD_ANSWERS)}', '', '', 1, 1, 'import');
"""
CHECKS = [check("Fish fly.", "Fish swim.", True), check("Ice is hot.", "Hair grows.", False)]


def test_format_2_keeps_every_cell_and_gets_the_papers_rubric(location, tmp_path, clock):
    execute(tmp_path / "source.db", (STORED / "0002.sql").read_text() + FORMAT_2_CHECKS)
    before = store_in_format("0002", location, tmp_path / "source.db")
    with closing(Database(location, clock)) as database, database.reading() as connection:
        by_output = answers_by_output(database, "study")
        rows = before.pop("judgments")
        kept = [column for column in rows[0] if column != "study"]
        assert sorted([getattr(one, name) for name in kept] for one in by_output) == sorted(
            [row[name] for name in kept] for row in rows
        )
        for name, rows in before.items():
            kept = [column for column in rows[0] if column != "expected"]
            after = connection.execute(select(*metadata.tables[name].c[*kept])).all()
            assert len(after) == len(rows)
            assert all(tuple(row[column] for column in kept) in after for row in rows)
        saves = connection.scalars(select(metadata.tables["history"].c.answers))
        assert {type(value) for answers in saves for *_, value in answers} == {int}
        assert list(list_checks(database, "study")) == CHECKS
        assert get_study(database, "study").rubric == PAPER
        if database.is_sqlite:
            assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
            assert connection.exec_driver_sql("PRAGMA foreign_key_check").all() == []


def test_format_2_keeps_its_answers_browsers_and_earned_codes(location, tmp_path, clock):
    execute(tmp_path / "source.db", (STORED / "0002.sql").read_text() + FORMAT_2_VISITORS)
    store_in_format("0002", location, tmp_path / "source.db")
    with closing(Database(location, clock)) as database:
        assert Annotator(database, "ana").screen().completion_code is None
        assert_whole(database)
        (worker,) = identify(database, "of ana", "of the worker")[1]
        with pytest.raises(UserError, match="another browser"):
            follow_link(database, "crowd", "worker")
        set_open(database, "study", False)
        assert follow_link(database, "crowd", "worker", "of the worker")[1] == "of the worker"
        assert current_screen(database, worker.seat).completion_code == "CW46A9FC"


@pytest.mark.parametrize("missing", [1, 100, 4096, 5000])
def test_a_database_that_is_cut_short_is_refused_untouched(tmp_path, missing):
    path = tmp_path / "cut.db"
    with closing(Database(str(path))) as database:
        make_study(database)
    path.write_bytes(cut := path.read_bytes()[:-missing])
    with pytest.raises(UserError, match=r"damaged|malformed"):
        Database(str(path))
    assert path.read_bytes() == cut


def test_a_damaged_cell_gets_a_message(sqlite):
    make_study(sqlite)
    execute(sqlite.name, "UPDATE items SET concepts = '[\"ic'")
    with pytest.raises(UserError, match="is damaged"):
        study_report(sqlite, "study")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me@/lab?host={}&password=hunter2",
        "postgresql://me@/lab?host={}&sslpassword=hunter2",
        "postgresql://me:hunter2@/lab?host={}",
        "postgresql://me:my@hunter2@/lab?host={}",
        "postgresql://me@/lab?host={}&password=my@hunter2",
        "host={} password=hunter2",
    ],
)
def test_no_message_shows_the_databases_password(tmp_path, url):
    with pytest.raises(UserError) as refusal:
        Database(url.format(tmp_path))
    assert "hunter2" not in str(refusal.value)


def test_a_version_1_copy_imports(database):
    import_file(database, "study", STORED / "study-1.json")
    assert_whole(database)


def test_a_version_1_copy_keeps_its_checks(sqlite, tmp_path):
    copy = json.loads((STORED / "study-1.json").read_text())
    for number, one in enumerate(CHECKS, start=7):
        yes = bool(one.expected[0].value)
        copy["statements"]["rows"].append([number, None, one.statement, []])
        copy["items"]["rows"].append(
            [number, number, "explanation", one.explanation, [], yes, 0, 0]
        )
        copy["outputs"]["rows"].append([number, number, None, number, None])
    (tmp_path / "study.json").write_text(json.dumps(copy))
    import_file(sqlite, "study", tmp_path / "study.json")
    assert list(list_checks(sqlite, "study")) == CHECKS


def test_every_table_goes_through_a_copy_a_round_and_a_deletion(database, tmp_path):
    def exported(name):
        (path,) = export_study(database, name, tmp_path / name, only=["study.json"])
        return json.loads(path.read_text(encoding="utf-8"))

    copy = json.loads((STORED / "study-3.json").read_text(encoding="utf-8"))
    assert all(copy[table.name]["rows"] for table in STUDY_TABLES)
    import_file(database, "kinds", STORED / "study-3.json")
    assert exported("kinds") == copy
    assert import_file(database, "kinds", STORED / "study-3.json") == "This study is here already."
    settings = get_study(database, "kinds").settings
    create_study(database, Design("next", "", [], [], settings), like="kinds")
    differing = {part for part, rows in exported("next").items() if rows != copy[part]}
    assert differing == {"study", "tasks", "annotators"}
    for name in ("kinds", "next"):
        delete_study(database, name)
    with database.reading() as connection:
        assert not any(connection.scalar(select(func.count(one.c.study))) for one in STUDY_TABLES)


@pytest.mark.parametrize(
    ("part", "column", "value", "cause"),
    [
        ("judgments", "criterion", "Funny", "'Funny', which is not in its rubric"),
        ("judgments", "value", 9, "'9' is n"),
        ("rulings", "value", 9, "'9' is n"),
        ("history", "answers", [["Clear", "", "five"]], "at Clear"),
        ("outputs", "provenance", {"model": "\0"}, "bytes that are not text"),
    ],
)
def test_a_copy_must_fit_its_rubric(sqlite, tmp_path, part, column, value, cause):
    copy = json.loads((STORED / "study-2.json").read_text(encoding="utf-8"))
    copy[part]["rows"][0][copy[part]["columns"].index(column)] = value
    (tmp_path / "study.json").write_text(json.dumps(copy))
    with pytest.raises(UserError, match=f"'{part}'.*{cause}"):
        import_file(sqlite, "copy", tmp_path / "study.json")


def constraints_and_indexes(connection):
    """With what Alembic doesn't compare: primary keys, checks, and an index's condition."""
    found = inspect(connection)
    return {
        name: (
            found.get_pk_constraint(name)["constrained_columns"],
            {(one["name"], one["sqltext"]) for one in found.get_check_constraints(name)},
            {
                (one["name"], *map(str, one.get("dialect_options", {}).values()))
                for one in found.get_indexes(name)
            },
        )
        for name in metadata.tables
    }


def test_the_migrations_build_the_schema_of_a_new_database(database):
    with database.writing() as connection:
        new = constraints_and_indexes(connection)
        metadata.drop_all(connection)
        command.stamp(alembic_config(connection), "base")
        command.upgrade(alembic_config(connection), "head")
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
        assert constraints_and_indexes(connection) == new


def test_a_newer_database_is_refused(database, location):
    with database.writing() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(UserError, match="newer commonwhy"):
        Database(location)


def marked_as(revision):
    return f"CREATE TABLE {VERSION_TABLE} AS SELECT '{revision}' AS version_num"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (marked_as("9"), "newer"),
        (marked_as("0001"), r"before the first release.*0\.1\.0"),
        (marked_as("abc"), "not a commonwhy database"),
        ("CREATE TABLE studies (title)", "not a commonwhy database"),
        ("CREATE TABLE alembic_version (version_num)", "not a commonwhy database"),
        (b"id,statement\n1,Fish fly.\n", "not a database"),
        (b"x", "not a commonwhy database"),
    ],
)
def test_a_file_that_is_not_ours_to_open_is_left_untouched(tmp_path, content, cause):
    path = tmp_path / "theirs.db"
    path.write_bytes(content) if isinstance(content, bytes) else execute(path, content)
    before = path.read_bytes()
    with pytest.raises(UserError, match=cause):
        Database(str(path))
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_servers_that_start_together_share_one_new_database(location):
    def start(_):
        with closing(Database(location)) as database:
            return list_studies(database)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(start, range(3))) == [[]] * 3


def test_a_new_file_opens_while_another_server_is_checking_its_format(tmp_path, monkeypatch):
    path = tmp_path / "new.db"
    other = sqlite3.connect(path, isolation_level=None, check_same_thread=False)

    def then_let_the_other_in(engine):
        bring_up_to_date(engine)
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.3, other.close).start()

    monkeypatch.setattr(f"{Database.__module__}.bring_up_to_date", then_let_the_other_in)
    with closing(Database(str(path))) as database, database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


@pytest.mark.parametrize("url", ["mysql://localhost/studies", "sqlite://"])
def test_other_kinds_of_database_are_refused(url):
    with pytest.raises(UserError, match="SQLite file or a postgresql"):
        Database(url)
