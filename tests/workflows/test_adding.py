"""`study add`."""

import io
from collections import Counter

import pandas as pd
import pytest

import commonwhy
from benchmarks.harness.studies import EVERY_KIND, Annotator, answers_by_output
from commonwhy.annotation.access.credentials import issue_link, list_links
from commonwhy.annotation.analysis.snapshot import take_snapshot
from commonwhy.annotation.store.studies import get_study, overview, set_open
from commonwhy.annotation.studies.item_rows import ItemRows
from commonwhy.annotation.studies.restoring import restore_archive
from commonwhy.core.errors import UserError
from commonwhy.core.warnings import collecting_warnings
from commonwhy.workflows.study import adding
from commonwhy.workflows.study.exporting import export_one
from tests.support import write_rows
from tests.support.live import live_study


def table(numbers):
    return pd.DataFrame({"id": numbers, "statement": [f"Statement {n} is odd." for n in numbers]})


def outputs_for(statements, systems=("alpha", "beta")):
    return {
        name: statements.assign(explanation=name[::-1] + " " + statements["statement"])
        for name in systems
    }


def pilot(database, count=2, **options):
    statements = table(range(1, count + 1))
    commonwhy.create_study(
        "study", statements, outputs_for(statements), db=database.location, **options
    )
    return get_study(database, "study")


def add(database, statements, outputs=None, name="study", **options):
    outputs = outputs_for(statements) if outputs is None else outputs
    return commonwhy.add_statements(name, statements, outputs, db=database.location, **options)


def snapshot(database, name="study"):
    with database.reading() as connection:
        return take_snapshot(connection, name)


def test_a_pilot_keeps_its_answers_links_and_codes(database):
    study = pilot(database, raters=2)
    issue_link(database, "personal", "ana", study.id)
    ana, bo = Annotator(database, "ana"), Annotator(database, "bo")
    ana.finish()
    on_screen = bo.item()
    answers, links = answers_by_output(database, "study"), list_links(database, study.id)

    said = add(database, table(range(1, 6)))
    assert said.startswith("Added 3 statements to “study”, which now has 5.")
    assert "1 annotator who had finished" in said
    assert answers_by_output(database, "study") == answers
    assert list_links(database, study.id) == links
    assert ana.screen().completion_code == study.completion_code
    assert {item.statement for item in ana.finish()} == set(table([3, 4, 5])["statement"])
    assert not bo.answer(item=on_screen).refusal
    bo.finish()
    found = overview(database, "study")
    assert (found.items_done, found.items_wanted) == (20, 20)
    methods = commonwhy.read_report("study", database.location).methods
    assert "on 5 statements (with 3 more after judging had begun" in methods
    assert snapshot(database).items.groupby("statement")["shuffle"].first().is_unique

    copy = export_one(database, "study", "study.json")
    assert restore_archive(database, "copy", io.BytesIO(copy)).source.startswith("with 3 more")


def test_a_quota_holds_until_it_is_raised(sqlite):
    pilot(sqlite, statements_each=2)
    ana = Annotator(sqlite, "ana")
    ana.finish()
    set_open(sqlite, "study", False)
    said = add(sqlite, table([3, 4]))
    assert "It is closed" in said
    assert "leaves nothing more for 1 annotator" in said
    set_open(sqlite, "study", True)
    assert ana.finish() == []
    with pytest.raises(UserError, match="has had 2 statements"):
        add(sqlite, table([5]), statements_each=1)
    assert "leaves nothing" not in add(sqlite, table([5]), statements_each=3)
    assert len({item.statement for item in ana.finish()}) == 1


def test_added_pairs_are_balanced_in_any_round_and_order_of_files(sqlite):
    pilot(sqlite, rubric=EVERY_KIND)
    third = outputs_for(table([1, 2]), ["gamma"])
    commonwhy.create_study("next", outputs=third, like="study")
    more = table(range(3, 9))
    with pytest.raises(UserError, match="outputs of 'gamma' came from files"):
        add(sqlite, more, name="next")
    add(sqlite, more, outputs_for(more, ["gamma", "beta", "alpha"]), name="next")

    grown = snapshot(sqlite, "next")
    systems = grown.outputs["system"]
    sides = Counter(
        (systems[pair.output], systems[pair.other_output], pair.flipped)
        for pair in grown.pairs.itertuples()
    )
    assert sides == {(*two, side): 4 for two in ((1, 2), (1, 3), (2, 3)) for side in (True, False)}
    assert len(Annotator(sqlite, "ana", "next").finish()) == 8 * 6
    assert overview(sqlite, "study").statements == 2


def test_row_numbers_that_are_taken_are_replaced_and_the_outputs_follow(sqlite):
    pilot(sqlite)
    more = table([7, 1, 9]).drop(columns="id")
    more.loc[1, "statement"] = "statement 1 is ODD"
    numbered = outputs_for(more.assign(id=[1, 2, 3]))
    with collecting_warnings() as warnings:
        add(sqlite, more, numbered)
    assert "Left out id '2'" in warnings[0]
    rows = commonwhy.read_report("study").outputs.query("system == 'alpha'")
    assert dict(zip(rows["id"], rows["explanation"], strict=True)) == {
        item: f"ahpla Statement {number} is odd."
        for item, number in {"1": 1, "2": 2, "1 (2)": 7, "3": 9}.items()
    }


@pytest.mark.parametrize(
    ("statements", "systems", "cause"),
    [
        (table([1, 2]), ["alpha", "beta"], "has all of these statements already"),
        (table([3]).assign(id=2), ["alpha", "beta"], "another statement for id '2'"),
        (table([3]), ["alpha"], "outputs of 'beta' came from files"),
        (table([3]), ["alpha", "beta", "gamma"], "start a new round"),
        (table([3, 4, 5]), ["alpha", "beta"], "at most 2 statements at a time"),
    ],
)
def test_a_mistake_changes_nothing(sqlite, monkeypatch, statements, systems, cause):
    monkeypatch.setattr(adding, "MAX_ADDED_AT_ONCE", 4)
    pilot(sqlite)
    before = export_one(sqlite, "study", "study.json")
    with pytest.raises(UserError, match=cause):
        add(sqlite, statements, outputs_for(statements, systems))
    assert export_one(sqlite, "study", "study.json") == before


def test_a_failure_while_storing_changes_nothing(database, monkeypatch):
    def insert_and_fail(rows, insert=ItemRows.insert):
        insert(rows)
        raise KeyboardInterrupt

    pilot(database)
    before = export_one(database, "study", "study.json")
    monkeypatch.setattr(ItemRows, "insert", insert_and_fail)
    with pytest.raises(KeyboardInterrupt):
        add(database, table([3]))
    assert export_one(database, "study", "study.json") == before


def test_two_additions_at_once_store_a_statement_once(sqlite, monkeypatch):
    def another_comes_first(*_):
        monkeypatch.setattr(adding, "warn_of_sensible", lambda *_: None)
        add(sqlite, table([3]).assign(id="other"))

    pilot(sqlite)
    monkeypatch.setattr(adding, "warn_of_sensible", another_comes_first)
    with pytest.raises(UserError, match="meanwhile"):
        add(sqlite, table([3, 4]))
    assert overview(sqlite, "study").statements == 3


def test_the_live_study_takes_none(sqlite):
    live_study(sqlite)
    with pytest.raises(UserError, match="not blind"):
        add(sqlite, table([9]), name="live")


MINE = """
def write(statement, concepts):
    return f"{statement} Think of {' and '.join(concepts) or 'nothing'}."
"""


def test_the_systems_run_again_under_their_conditions(sqlite, run, refused, tiny_comve, tmp_path):
    code, system = tmp_path / "mine.py", tmp_path / "mine.toml"
    code.write_text(MINE)
    system.write_text('generator = "mine.py:write"')
    source = ["--comve", "dev", "--data", tiny_comve]
    design = [*source, "--system", system, "--concepts-from", "none,random,gold"]
    run("study", "create", "whole", *design)
    run("study", "create", "pilot", *design, "--sample", 3)
    adding_some = ["study", "add", "pilot", *source, "--sample", 4]
    assert "not a bundled system" in refused(*adding_some)
    assert "Added 4 statements" in run(*adding_some, "--system", system)

    whole, grown = (commonwhy.read_report(name).outputs for name in ("whole", "pilot"))
    assert len(grown) == len(grown.merge(whole)) == 7 * 3
    assert "; then 4 more before judging had begun, a random sample of the" in (
        get_study(sqlite, "pilot").source
    )
    theirs = write_rows(tmp_path / "theirs.csv", [["id", "explanation"], [1, "No."]])
    assert "runs it again" in refused(*adding_some, "--outputs", f"mine+gold={theirs}")
    code.write_text(MINE.replace("Think", "Dream"))
    assert "have changed" in refused(*adding_some, "--system", system)
    assert overview(sqlite, "pilot").statements == 7
