"""Imports, new studies and deletions take many transactions, and still look like one."""

import json
import tracemalloc
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from sqlalchemy import func, select

from benchmarks.harness.studies import Annotator, make_study, system
from commonwhy.annotation.rubrics.rubric import Question
from commonwhy.annotation.store import database as database_module
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.studies import list_studies, overview
from commonwhy.annotation.studies import hidden, importing
from commonwhy.annotation.studies.importing import Judgment, import_judgments
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.importing import import_file
from tests.support.reports import count_answers, figure

STORED_COPY = Path(__file__).parent.parent / "formats" / "study-1.json"


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def _small_turns(monkeypatch):
    monkeypatch.setattr(database_module, "_TURN_SECONDS", 0)
    monkeypatch.setattr(database_module, "_PAUSE_SECONDS", 0)
    for module in (importing, hidden):
        monkeypatch.setattr(module, "ROWS_AT_ONCE", 2)


@contextmanager
def before_transaction(database, number, happening):
    """Let something happen just before that writing transaction, counted from 0."""
    begun = []

    def writing():
        begun.append(1)
        if len(begun) == number + 1:
            happening()
        return type(database).writing(database)

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        patch.setattr(database, "writing", writing)
        yield


def kill():
    raise Killed


def rated(name="ana", value=1):
    return [Judgment("", f"{n:03}", "a", name, Question("Reasonable"), value) for n in range(3)]


def small_study(database, name="study"):
    return make_study(database, 3, name, lambda of: [system("a", of, ())])


def rows_in(database, table):
    with database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(table))


@pytest.mark.parametrize(("turn", "kept"), [(0, 0), (1, 3), (3, 3)])
def test_a_killed_import_is_all_there_or_not_at_all(database, turn, kept):
    small_study(database)
    with before_transaction(database, turn, kill):
        import_judgments(database, "study", rated())
    assert rows_in(database, schema.judgments) < 3
    assert overview(database, "study").importing == bool(kept)
    assert count_answers(database) == kept
    assert overview(database, "study").importing == bool(kept), "a report writes nothing"
    assert import_judgments(database, "study", rated()).added == 3 - kept
    assert overview(database, "study").items_done == 3


def test_listing_the_studies_tells_of_a_killed_import(sqlite, run):
    small_study(sqlite)
    with before_transaction(sqlite, 2, kill):
        import_judgments(sqlite, "study", rated())
    assert "judged (an import is not yet counted)" in run("study", "list")


@pytest.mark.parametrize("turn", [0, 1])
def test_an_answer_saved_during_an_import_gets_through_and_stands(database, turn):
    small_study(database)
    ana = Annotator(database, "ana")
    with before_transaction(database, turn, lambda: ana.answer(False)):
        import_judgments(database, "study", rated())
    rate = figure(database, "a")
    assert (rate.total, rate.n, ana.item()) == (2, 3, None)


def test_a_copy_made_while_an_import_is_unpacked_is_that_of_the_whole(sqlite, tmp_path):
    small_study(sqlite)
    with before_transaction(sqlite, 2, kill):
        import_judgments(sqlite, "study", rated())
    (path,) = export_study(sqlite, "study", tmp_path, only=["study.json"])
    import_judgments(sqlite, "study", rated())
    assert import_file(sqlite, "study", path) == "This study is here already."


def test_an_item_that_was_on_screen_during_an_import_is_saved_once_and_stands(database):
    small_study(database)
    ana = Annotator(database, "ana")
    on_screen = ana.item()
    import_judgments(database, "study", rated())
    assert [ana.answer(False, on_screen).refusal for _ in range(2)] == [None, None]
    assert "another tab" in ana.answer(True, on_screen).refusal
    rate = figure(database, "a")
    assert (rate.total, rate.n, rows_in(database, schema.history)) == (2, 3, 4)


def test_skipping_an_item_that_an_import_has_answered_shows_that_answer(sqlite):
    small_study(sqlite)
    ana = Annotator(sqlite, "ana")
    on_screen = ana.item()
    import_judgments(sqlite, "study", rated())
    screen = ana.send(on_screen, skip_reason="unclear")
    assert "imported" in screen.refusal
    assert [answer.value for answer in screen.item.answers] == [True]


def test_of_two_imports_at_once_the_later_changes_nothing(database):
    small_study(database)
    with (
        before_transaction(database, 0, lambda: import_judgments(database, "study", rated())),
        pytest.raises(UserError, match="Another import"),
    ):
        import_judgments(database, "study", rated(value=False))
    assert figure(database, "a").total == 3


def test_what_a_kill_leaves_of_a_copy_or_a_deletion_is_unseen_and_erased(database, tmp_path, clock):
    small_study(database)
    import_judgments(database, "study", rated())
    (path,) = export_study(database, "study", tmp_path, only=["study.json"])
    with before_transaction(database, 9, kill):
        import_file(database, "copy", path)
    with before_transaction(database, 3, kill):
        hidden.delete_study(database, "study")
    assert (list_studies(database), rows_in(database, schema.statements)) == ([], 6)
    clock.time += 2 * 3600
    import_file(database, "copy", path)
    assert count_answers(database, "copy") == 3
    assert (rows_in(database, schema.studies), rows_in(database, schema.statements)) == (1, 3)


@pytest.mark.parametrize(
    ("part", "column", "value", "limit"),
    [
        ("statements", "text", "x" * 501, "500"),
        ("statements", "id", "x" * 101, "100"),
        ("statements", "references", ["x" * 2001], "2,000"),
        ("items", "explanation", "x" + " " * 2000, "2,000"),
        ("items", "concepts", ["x" * 51], "50"),
        ("items", "concepts", list("abcdefghijklmnopqrstu"), "20"),
        ("systems", "name", "x" * 101, "100"),
        ("annotators", "name", "x" * 101, "100"),
        ("judgments", "comment", "x" * 2001, "2,000"),
        ("history", "skip_reason", "x" * 2001, "2,000"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_copy_is_held_to_the_limits_on_length(sqlite, tmp_path, part, column, value, limit):
    copy = json.loads(STORED_COPY.read_text())
    copy[part]["rows"][0][copy[part]["columns"].index(column)] = value
    (tmp_path / "study.json").write_text(json.dumps(copy))
    with pytest.raises(UserError, match=f"'{part}'.*'{column}'.*the limit is {limit}"):
        import_file(sqlite, "copy", tmp_path / "study.json")
    assert list_studies(sqlite) == []


def test_a_copy_is_never_decoded_whole(sqlite, tmp_path):
    path = tmp_path / "study.json"
    path.write_text(json.dumps(["🙂" + "x" * 2000] * 4000, ensure_ascii=False), "utf-8")
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=r"not a study\.json"):
            import_file(sqlite, "copy", path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size * 1.5


@pytest.mark.parametrize(
    ("content", "size", "cause"),
    [
        (b'{"format": "' + b"x" * 2**21, None, "longer than the limit of 1 MB"),
        (b"{", 501 * 2**20, "larger than the limit of 500 MB"),
        (b"", None, "not valid JSON"),
    ],
)
def test_a_copy_that_cannot_be_read_gets_its_cause(sqlite, tmp_path, content, size, cause):
    with (tmp_path / "study.json").open("wb") as file:
        file.write(content)
        file.truncate(size)
    with pytest.raises(UserError, match=cause):
        import_file(sqlite, "copy", tmp_path / "study.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_copy_that_a_tool_has_reordered_imports(sqlite, tmp_path, encoding):
    copy = json.loads(STORED_COPY.read_text())
    (tmp_path / "study.json").write_text(json.dumps(copy, sort_keys=True, indent=2), encoding)
    import_file(sqlite, "study", tmp_path / "study.json")
    assert import_file(sqlite, "study", STORED_COPY) == "This study is here already."


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_postgresql_knows_the_size_of_a_new_study(database):
    small_study(database, "earlier")
    study = make_study(database, 100)
    with database.reading() as connection:
        explain = f"EXPLAIN (FORMAT JSON) SELECT * FROM items WHERE study = {study.id}"
        assert connection.exec_driver_sql(explain).scalar()[0]["Plan"]["Plan Rows"] == 300
