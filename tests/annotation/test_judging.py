import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import event

from benchmarks.harness.studies import Annotator, answers_to, check, make_study, statements, system
from commonwhy.annotation.analysis.frames import records, where
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.store import studies
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Design
from commonwhy.annotation.studies.checks import list_checks, remove_check
from commonwhy.annotation.studies.creation import add_checks, create_study
from commonwhy.annotation.studies.hidden import delete_study
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.reporting import study_report
from tests.support import read_rows
from tests.support.reports import column


@pytest.fixture
def exported(database, tmp_path):
    def rows(name="judgments.csv"):
        (path,) = export_study(database, "study", tmp_path / "export", only=[name], private=True)
        return read_rows(path)

    return rows


def test_a_statements_explanations_come_before_its_concepts_and_references(database):
    make_study(database, 4)
    seen = Annotator(database, "ana").finish()
    assert [bool(item.concepts) for item in seen] == [False, False, True] * 4
    assert [bool(item.references) for item in seen] == [False, False, True] * 4
    assert all(len({item.statement for item in seen[n : n + 3]}) == 1 for n in (0, 3, 6, 9))


def test_each_annotator_has_an_order_of_their_own_that_survives_a_reload(database):
    make_study(database, 8, raters=2)
    ana = Annotator(database, "Ana")
    assert ana.item() == Annotator(database, " ana ").item()
    orders = [ana.finish(), Annotator(database, "bo").finish()]
    assert [item.statement for item in orders[0]] != [item.statement for item in orders[1]]
    assert {item.explanation.split()[0] for item in orders[0][::3]} == {"ahpla", "ateb"}


def test_progress_counts_up_and_the_end_shows_the_code(database):
    study, ana = make_study(database, 2), Annotator(database, "ana")
    screens = [ana.screen(), *(ana.answer() for _ in range(6))]
    assert [(screen.answered, screen.left) for screen in screens] == [(n, 6 - n) for n in range(7)]
    assert [screen.completion_code for screen in screens] == [None] * 6 + [study.completion_code]
    assert Annotator(database, "late").screen().completion_code is None


def test_yes_no_yes_exports_one_yes_and_the_history_keeps_all_three(database, exported, clock):
    make_study(database)
    ana = Annotator(database, "ana")
    ana.answer(True)
    for value in (False, True):
        earlier = ana.back()
        clock.time += 2
        ana.answer(value, earlier)
    (row,) = exported()
    assert (row["value"], row["changed_after_reveal"], row["seconds"]) == ("1", "0", "4.0")
    assert [row["answers"][-1] for row in exported("history.csv")] == ["1", "0", "1"]


@pytest.mark.parametrize(("value", "flag"), [(False, "1"), (True, "0")])
def test_an_answer_changed_after_the_concepts_is_flagged(database, exported, value, flag):
    make_study(database)
    ana = Annotator(database, "ana")
    ana.answer()
    assert ana.answer().item.concepts
    earlier = ana.back()
    assert earlier.after_reveal
    assert ana.answer(value, earlier, comment="second thoughts").item.concepts
    flags = {row["comment"]: row["changed_after_reveal"] for row in exported()}
    assert flags == {"": "0", "second thoughts": flag}


def test_a_replayed_submit_stores_once_and_skips_no_item(database, exported):
    make_study(database)
    ana = Annotator(database, "ana")
    item = ana.item()
    with ThreadPoolExecutor(4) as pool:
        screens = list(pool.map(lambda _: ana.answer(True, item), range(4)))
    assert {(s.answered, s.item.key, s.refusal) for s in screens} == {(1, ana.item().key, None)}
    assert len(exported("history.csv")) == 1


def test_a_stale_tab_neither_overwrites_nor_lands_on_another_item(database, exported):
    make_study(database)
    ana = Annotator(database, "ana")
    stale = ana.item()
    following = ana.answer(True).item
    screen = ana.answer(False, stale)
    assert "another tab" in screen.refusal
    assert (screen.item.key, screen.item.answers) == (stale.key, answers_to(stale, True))
    assert ana.item() == following
    assert [row["value"] for row in exported()] == ["1"]


def test_two_interleaved_annotators_stay_apart(database, exported):
    make_study(database, raters=2)
    ana, bo = Annotator(database, "ana"), Annotator(database, "bo")
    with pytest.raises(UserError, match="not yours"):
        bo.answer(item=ana.item())
    for _ in range(9):
        ana.answer(True)
        bo.answer(False)
    given = Counter(
        (r["annotator"], r["value"]) for r in exported() if r["criterion"] == "Reasonable"
    )
    assert given == {("ana", "1"): 6, ("bo", "0"): 6}


def test_a_reservation_expires_and_the_item_goes_to_someone_else(database, clock, exported):
    make_study(database, 1)
    dropout, other = Annotator(database, "dropout"), Annotator(database, "other")
    held = dropout.item()
    clock.time += 29 * 60
    assert other.item() is None
    clock.time += 61
    assert len(other.finish()) == 3
    assert "someone else" in dropout.answer(True, held).refusal
    assert {row["annotator"] for row in exported()} == {"other"}


def test_a_late_answer_is_kept_while_nobody_has_taken_the_item(database, clock):
    make_study(database, 1, raters=2)
    slow = Annotator(database, "slow")
    held = slow.item()
    clock.time += 3600
    Annotator(database, "quick").finish()
    screen = slow.answer(True, held)
    assert (screen.refusal, screen.answered, screen.left) == (None, 1, 2)
    assert screen.item.revision == 0


def test_nobody_is_asked_reasonable_after_seeing_the_concepts(database, clock):
    make_study(database, 1)
    ana, bo, cy = (Annotator(database, name) for name in ("ana", "bo", "cy"))
    ana.answer(), ana.answer()
    clock.time += 3600
    assert [bool(item.concepts) for item in bo.finish()] == [True]
    set_exclusion(database, "study", "ana", "careless")
    assert bo.item() is None
    assert len(cy.finish()) == 2


def test_with_three_raters_each_output_gets_three_different_people(database, exported):
    make_study(database, 6, raters=3)
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda name: Annotator(database, name).finish(), "abcde"))
    raters = Counter((r["id"], r["system"], r["criterion"], r["concept"]) for r in exported())
    assert Counter(raters.values()) == {3: 6 * 11}
    assert studies.overview(database, "study").items_done == 6 * 3 * 3


def test_the_same_explanation_is_asked_once_and_counts_once_in_agreement(database, exported):
    make_study(database, 2, raters=2, systems=lambda of: [system(n, of, (), "same") for n in "ab"])
    assert [len(Annotator(database, name).finish()) for name in ("ana", "bo")] == [2, 2]
    assert Counter(row["system"] for row in exported()) == {"a": 4, "b": 4}
    agreement = study_report(database, "study").analysis.agreement
    assert column(agreement, "shared", criterion="Reasonable") == [2]


def test_a_skip_needs_a_reason_and_frees_the_item(database, exported):
    make_study(database, 1)
    ana = Annotator(database, "ana")
    skipped = ana.item()
    with pytest.raises(UserError, match="reason to skip is empty"):
        ana.send(skipped, skip_reason=" ")
    assert ana.send(skipped, skip_reason="garbled").answered == 1
    assert exported() == []
    assert exported("history.csv")[0]["skip_reason"] == "garbled"
    assert len(ana.finish()) == 2
    assert [item.explanation for item in Annotator(database, "bo").finish()] == [
        skipped.explanation
    ]


def test_a_blank_is_never_saved_and_correct_rules_out_relevant(database, exported):
    make_study(database, 1)
    ana = Annotator(database, "ana")
    ana.answer()
    item = ana.answer().item
    with pytest.raises(UserError, match="every question"):
        ana.send(item, answers=answers_to(item)[1:])
    with pytest.raises(UserError, match="both Correct and Relevant"):
        ana.send(item, answers=tuple(Answer(*a.question, True) for a in answers_to(item)))
    assert len(exported()) == 2


def test_without_references_correct_is_left_out(database, exported):
    texts = statements(1, references=())
    create_study(database, Design("study", "", texts, [system("a", texts)]))
    Annotator(database, "ana").finish()
    assert {row["criterion"] for row in exported()} == {"Reasonable", "Dependent", "Relevant"}
    assert exported("summary.csv")[0]["Correct"] == ""


@pytest.mark.parametrize("hints", [False, True])
def test_hints_are_an_option_that_the_export_records(database, exported, hints):
    make_study(database, 1, systems=lambda of: [system("a", of, words="Rivers")], hints=hints)
    first, second = Annotator(database, "ana").finish()
    matches = {hint.question for hint in second.hints if hint.value}
    assert matches == ({("Correct", "ice"), ("Dependent", "river")} if hints else set())
    assert first.hints == second.answers == ()
    assert {row["hints"] for row in exported()} == {str(int(hints))}


def test_everyone_gets_the_checks_and_no_system_is_scored_on_them(database, exported):
    make_study(database, 4, checks=[check("Fish fly.", "Fish fly.", False)], statements_each=2)
    add_checks(database, "study", [check("Ice is hot.", "Ice is frozen.", True)] * 2)
    seen = Annotator(database, "yes-sayer").finish()
    assert len(seen) == 2 * 3 + 2
    assert seen[0].statement.startswith("Statement")
    Annotator(database, "careful").finish(lambda item: item.explanation != "Fish fly.")
    report = study_report(database, "study")
    assert [(row.checks_passed, row.checks_answered) for row in records(report.annotators)] == [
        (2, 2),
        (1, 2),
    ]
    assert column(report.analysis.figures, "total", criterion="Reasonable") == [4, 4]
    assert (len(exported()), len(exported("checks.csv"))) == (4 * 11, 4)


def test_a_closed_study_takes_no_answer_until_it_is_reopened(database):
    make_study(database)
    ana = Annotator(database, "ana")
    item = ana.item()
    studies.set_open(database, "study", False)
    assert ana.screen().closed
    with pytest.raises(UserError, match="closed"):
        ana.answer(True, item)
    studies.set_open(database, "study", True)
    assert ana.answer(True, item).answered == 1


def test_guidelines_freeze_when_judging_begins(database):
    make_study(database)
    Annotator(database, "preview").item()
    studies.set_guidelines(database, "study", "Be strict.")
    Annotator(database, "ana").answer()
    with pytest.raises(UserError, match="frozen"):
        studies.set_guidelines(database, "study", "Be kind.")
    assert studies.get_study(database, "study").guidelines == "Be strict."


def test_deleting_a_study_leaves_the_others(database, exported):
    for name in ("study", "other"):
        make_study(database, 1, name)
        last = Annotator(database, "ana", name)
        last.finish()
    delete_study(database, "other")
    make_study(database, 1, "other")
    assert len(exported()) == 11
    with pytest.raises(UserError, match="deleted"):
        last.item()


def test_20_annotators_submit_at_once_during_exports(database, exported):
    make_study(database, 2, raters=20)

    def work(name):
        annotator = Annotator(database, name)
        item = annotator.item()
        for _ in range(6):
            item = annotator.answer(True, item).item

    with ThreadPoolExecutor(20) as pool:
        working = [pool.submit(work, f"rater {number}") for number in range(20)]
        while not all(future.done() for future in working):
            exported()
    assert [future.exception() for future in working] == [None] * 20
    assert len(exported("history.csv")) == 120


def test_a_new_rounds_output_that_reads_like_an_earlier_one_takes_its_answers(database):
    make_study(database, 2, raters=2)
    for name in ("ana", "bo"):
        Annotator(database, name).finish(lambda item: name == "ana")  # noqa: B023
    twin = system("twin", statements(2), words="ahpla")
    settings = studies.get_study(database, "study").settings
    create_study(database, Design("next", "", [], [twin], settings), like="study")
    assert Annotator(database, "cy", "next").item() is None
    report = study_report(database, "next")
    alpha, _, added = records(report.snapshot.systems)
    old, new = (where(report.analysis.figures, system=one.name) for one in (alpha, added))
    assert list(new["figure"]) == list(old["figure"])
    assert (column(new, "figure", criterion="Correct"), added.round) == ([0.5], 2)


def test_a_reload_keeps_an_items_clock_running(database, clock, exported):
    make_study(database)
    ana = Annotator(database, "ana")
    ana.item()
    clock.time += 90
    ana.answer()
    assert exported()[0]["seconds"] == "90.0"


def test_a_break_does_not_end_the_last_statement_of_a_quota(database, clock):
    make_study(database, 9, statements_each=1)
    ana, bo = Annotator(database, "ana"), Annotator(database, "bo")
    begun = ana.answer().item.statement
    clock.time += 3600
    assert bo.item().statement != begun
    assert [item.statement for item in ana.finish()] == [begun] * 2


def test_checks_are_spread_over_each_annotators_share(sqlite):
    checks = [check(f"Check {letter}.", "Fish swim.", True) for letter in "abcd"]
    make_study(sqlite, 50, systems=lambda of: [system("a", of, ())], checks=checks)
    team = [Annotator(sqlite, name) for name in "abcde"]
    shown = [team[0].answer().item.statement for _ in range(13)]
    assert sum(text.startswith("Check") for text in shown) >= 3


def test_a_wrong_check_can_be_removed_with_its_answers(database, exported):
    make_study(database, 1, checks=[check("Fish fly.", "Fish swim.", False)])
    Annotator(database, "ana").finish()
    ((wrong, answers),) = list_checks(database, "study").items()
    assert answers == 1
    remove_check(database, "study", wrong)
    assert (exported("checks.csv"), len(exported())) == ([], 11)
    add_checks(database, "study", [check("Ice is hot.", "Ice is frozen.", True)])
    with pytest.raises(UserError, match="no such check"):
        remove_check(database, "study", wrong)


def test_checks_that_contradict_are_refused(sqlite):
    yes, no = check("Fish fly.", "Fish swim.", True), check("fish  fly", "Fish swim.", False)
    with pytest.raises(UserError, match="different answers"):
        make_study(sqlite, checks=[yes, no])
    make_study(sqlite, checks=[yes])
    with pytest.raises(UserError, match="different answers"):
        add_checks(sqlite, "study", [no])
    assert list(list_checks(sqlite, "study")) == [yes]


def test_judging_needs_nothing_that_sqlite_3_34_lacks(tmp_path, clock, monkeypatch):
    monkeypatch.setattr(sqlite3.dbapi2, "sqlite_version_info", (3, 34, 1))
    with closing(Database(str(tmp_path / "old.db"), clock)) as database:
        sent = []
        event.listen(database._engine, "before_cursor_execute", lambda *call: sent.append(call[2]))
        make_study(database, 1)
        Annotator(database, "dropout").item()
        clock.time += 3600
        assert len(Annotator(database, "ana").finish()) == 3
        set_exclusion(database, "study", "ana", "careless")
    assert len(sent) > 50
    assert [statement for statement in sent if "RETURNING" in statement] == []


def test_no_step_of_the_form_reads_all_of_a_studys_rows(sqlite):
    make_study(sqlite, 2, checks=[check("Fish fly.", "Fish swim.", True)])
    ana, sent = Annotator(sqlite, "ana"), {}
    event.listen(sqlite._engine, "before_cursor_execute", lambda *call: sent.update([call[2:4]]))
    for _ in range(5):
        ana.answer()
    with closing(sqlite3.connect(sqlite.name)) as connection:
        steps = {
            row[-1]
            for query, values in sent.items()
            if query.startswith("SELECT") and not query.startswith("SELECT count")
            for row in connection.execute(f"EXPLAIN QUERY PLAN {query}", values)
        }
    assert any("ix_items_checks" in step for step in steps)
    assert [step for step in steps if step.endswith("(study=?)")] == []
