"""Pseudonyms, who is to be paid, and rounds."""

import json

import pytest

from benchmarks.harness.studies import (
    EVERY_KIND,
    Annotator,
    answers_by_output,
    check,
    make_study,
    statements,
    system,
)
from commonwhy.annotation.analysis.snapshot import take_snapshot
from commonwhy.annotation.judging import assignment
from commonwhy.annotation.rubrics.guidelines import default_guidelines
from commonwhy.annotation.rubrics.rubric import Question
from commonwhy.annotation.rubrics.scales import WON
from commonwhy.annotation.store.records import Design, PracticeItem
from commonwhy.annotation.studies.creation import create_study
from commonwhy.annotation.studies.importing import Judgment, import_judgments
from commonwhy.annotation.studies.participants import list_participants, midway
from commonwhy.annotation.studies.practice import allow_another_try, practice_results
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.importing import import_file

CHECK = check("Fish fly.", "Fish swim.", True)


def snapshot_of(database, name="study"):
    with database.reading() as connection:
        return take_snapshot(connection, name)


def next_round(database, systems=(), **design):
    return create_study(database, Design("next", "", [], systems, **design), like="study")


def test_a_pseudonym_is_no_function_of_the_id_and_survives_rounds_and_copies(database, tmp_path):
    for name in ("study", "other"):
        make_study(database, 1, name)
        Annotator(database, "5f3a", name).finish()
    next_round(database)
    import_file(database, "copy", *export_study(database, "study", tmp_path, only=["study.json"]))
    found = {
        name: list_participants(database, name)[0] for name in ("study", "other", "next", "copy")
    }
    assert found["study"] == found["copy"]
    assert found["study"].pseudonym == found["next"].pseudonym != found["other"].pseudonym
    assert (found["copy"].status, found["next"].status) == ("finished", "not started")


def test_answers_under_a_pseudonym_are_those_of_its_owner(sqlite):
    make_study(sqlite, 1)
    Annotator(sqlite, "5f3a").finish()
    before = list_participants(sqlite, "study")
    given = Judgment("", "000", "alpha", before[0].pseudonym, Question("Reasonable"), 1)
    counts = import_judgments(sqlite, "study", [given])
    assert (counts.added, counts.unchanged, list_participants(sqlite, "study")) == (0, 1, before)


def test_a_round_inherits_answers_unless_it_is_judged_afresh(database):
    make_study(database, 1)
    Annotator(database, "ana").finish()
    twin = system("twin", statements(1), (), words="ateb")
    next_round(database, [twin, system("new", statements(1), ())])
    assert len(Annotator(database, "bo", "next").finish()) == 1
    inherited = {(row.system, row.inherited) for row in answers_by_output(database, "next")}
    assert inherited == {(1, True), (2, True), (3, True), (4, False)}

    study = create_study(database, Design("fresh", "", [], [twin], afresh=True), like="study")
    assert (answers_by_output(database, "fresh"), study.details) == ([], {"afresh": True})
    assert len(Annotator(database, "ana", "fresh").finish()) == 3
    snapshot = snapshot_of(database, "fresh")
    assert (set(snapshot.systems["round"]), set(snapshot.answers["inherited"])) == ({2}, {False})
    with pytest.raises(UserError, match="Only a later round"):
        create_study(database, Design("first", "", statements(1), [twin], afresh=True))


def test_the_side_that_was_chosen_is_known(sqlite):
    make_study(sqlite, 2, rubric=EVERY_KIND, raters=2)
    for name in ("ana", "bo"):
        Annotator(sqlite, name).finish()
    pairs = [row for row in answers_by_output(sqlite, "study") if row.other_output]
    assert sorted(row.value for row in pairs) == [0, 0, WON, WON]
    assert {row.value_as_shown for row in pairs} == {WON}


def test_a_skipped_check_is_failed_and_counts_against_the_code(database):
    make_study(
        database, 1, systems=lambda of: [system("a", of, ()), system("b", of, ())], checks=[CHECK]
    )
    ana = Annotator(database, "ana")
    ana.answer()
    while item := ana.item():
        screen = ana.send(item, skip_reason="no time")
    assert screen.completion_code is None
    (found,) = list_participants(database, "study")
    assert (found.checks_passed, found.checks_met, found.status) == (0, 1, "mid-way")
    assert snapshot_of(database).check_results["passed"].tolist() == [False]


@pytest.mark.parametrize(("quota", "most_counted"), [(6, 1000), (None, 1000), (None, 5)])
def test_the_total_gives_no_check_away(sqlite, monkeypatch, quota, most_counted):
    monkeypatch.setattr(assignment, "MOST_COUNTED", most_counted)
    make_study(sqlite, 8, checks=[CHECK], statements_each=quota)
    ana, steps = Annotator(sqlite, "ana"), {}
    screen = ana.screen()
    while (following := ana.answer(item=screen.item)).item:
        step = following.answered + following.left - screen.answered - screen.left
        steps.setdefault(following.left_is_a_floor, set()).add(step)
        screen = following
    assert steps[False] == {0}
    assert steps.get(True, {1}) == {1}


@pytest.mark.parametrize("quota", [2, None])
def test_no_code_while_the_share_is_only_reserved_by_others(database, clock, quota):
    study = make_study(database, 4, systems=lambda of: [system("a", of, ())], statements_each=quota)
    ana = Annotator(database, "ana")
    for name in ("ana", "bo", "cy", "di"):
        Annotator(database, name).item()
    screen = ana.answer()
    assert (screen.item, screen.waiting, screen.completion_code) == (None, True, None)
    assert midway(database, "study") == ["ana", "bo", "cy", "di"]
    clock.time += 31 * 60
    ana.finish()
    assert ana.screen().completion_code == study.completion_code
    assert midway(database, "study") == ["bo", "cy", "di"]


def test_a_failed_practice_stays_on_record(sqlite):
    make_study(sqlite, 1, practice=[PracticeItem(**vars(CHECK))])
    ana = Annotator(sqlite, "ana")
    ana.answer(False)
    assert list_participants(sqlite, "study")[0].status == "failed practice"
    allow_another_try(sqlite, "study", "ana")
    ana.answer(True)
    assert practice_results(sqlite, "study")[0].failures == 1
    assert snapshot_of(sqlite).annotators["failed_practices"].tolist() == [1]


def test_someone_who_was_only_invited_is_in_no_export(sqlite, tmp_path):
    make_study(sqlite, 1, consent="I agree.")
    Annotator(sqlite, "invited")
    (path,) = export_study(sqlite, "study", tmp_path, only=["study.json"])
    assert json.loads(path.read_text())["annotators"]["rows"] == []
    assert snapshot_of(sqlite).annotators.empty
    assert import_file(sqlite, "study", path) == "This study is here already."


def test_guidelines_for_a_users_rubric_claim_nothing_of_the_statements():
    assert "common sense" not in default_guidelines(EVERY_KIND)
