import re

import pytest
from sqlalchemy import select

from benchmarks.harness.studies import EVERY_KIND, Annotator, check, make_study, system
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.annotation.studies.rulings import browse_disputes, list_disputes, set_ruling
from commonwhy.core.errors import UserError
from commonwhy.web.rendering import render


def rows(database, table):
    with database.reading() as connection:
        return connection.execute(select(table).order_by(*table.primary_key)).all()


def ruled(database):
    return {(row.criterion, row.concept): row.value for row in rows(database, schema.rulings)}


def at_odds(database, count=1, **design):
    """Ana says yes to everything, and Bo no."""
    make_study(database, count, raters=2, **design)
    Annotator(database, "ana").finish()
    Annotator(database, "bo").finish(lambda item: False)


def test_a_ruling_is_made_changed_and_withdrawn_beside_the_answers(database):
    def twins(of):
        return [system(name, of, ("ice",), "Same") for name in ("alpha", "beta")]

    at_odds(database, systems=twins, checks=[check("Fish fly.", "Fish swim.", True)])
    answers = rows(database, schema.judgments), rows(database, schema.history)
    disputes = {one.choice.title: one for one in list_disputes(database, "study")}
    assert {title: [vote[:2] for vote in one.votes] for title, one in disputes.items()} == {
        "Reasonable": [("ana", "Yes"), ("bo", "No")],
        "Correct or Relevant": [("ana", "Correct"), ("bo", "Neither")],
        "Dependent": [("ana", "Yes"), ("bo", "No")],
    }
    assert not re.search("alpha|beta", repr(disputes))
    key = disputes["Correct or Relevant"].key
    assert set_ruling(database, "study", key, "correct") == "Correct"
    assert set_ruling(database, "study", key, "Relevant", "No reference has it.") == "Relevant"
    with pytest.raises(UserError, match="'Yes' is not one of 'Correct', 'Relevant', 'Neither'"):
        set_ruling(database, "study", key, "Yes")
    set_ruling(database, "study", disputes["Dependent"].key, "no")
    kept = {("Dependent", "ice"): 0}
    assert ruled(database) == {("Correct", "ice"): 0, ("Relevant", "ice"): 1, **kept}
    page = browse_disputes(database, "study", key, "here")
    assert (page.total, page.ruled) == (3, 2)
    assert (page.dispute.ruling, page.dispute.note) == ("Relevant", "No reference has it.")
    assert set_ruling(database, "study", key, None) is None
    assert ruled(database) == kept
    assert (rows(database, schema.judgments), rows(database, schema.history)) == answers


def test_a_pair_is_disputed_by_who_won_and_not_by_the_side_shown(database):
    make_study(database, 4, raters=2, rubric=EVERY_KIND)

    def prefers(start):
        return lambda item: item.kind != "pair" or item.explanation.startswith(start(item))

    Annotator(database, "ana").finish(prefers(lambda item: "ahpla"))
    Annotator(database, "bo").finish(
        prefers(lambda item: "ahpla" if "0" in item.statement else "ateb")
    )
    disputes = list(list_disputes(database, "study"))
    assert sorted(one.item.statement[10] for one in disputes) == ["1", "2", "3"]
    sides = ["First" if one.item.explanation.startswith("ahpla") else "Second" for one in disputes]
    assert [one.votes[0].answer for one in disputes] == sides
    assert set(sides) == {"First", "Second"}
    set_ruling(database, "study", disputes[0].key, "First")
    assert ruled(database) == {("Better", ""): 2}


def test_free_texts_differ_without_a_dispute_and_a_scale_takes_its_number(sqlite):
    make_study(sqlite, 1, raters=2, rubric=EVERY_KIND)
    for name, clear in (("ana", 2), ("bo", 3)):
        rater = Annotator(sqlite, name)
        given = (Answer("True", "", 1), Answer("Clear", "", clear), Answer("Fix", "", name))
        while item := rater.item():
            rater.send(item, answers=(Answer("Better", "", 1),) if item.kind == "pair" else given)
    disputes = list(list_disputes(sqlite, "study"))
    assert [one.choice.title for one in disputes] == ["Clear", "Clear"]
    set_ruling(sqlite, "study", disputes[0].key, "5")
    assert ruled(sqlite) == {("Clear", ""): 5}


def test_the_order_hides_the_system_and_browsing_skips_what_is_ruled(sqlite):
    at_odds(sqlite, 20, systems=lambda of: [system("alpha", of, ()), system("beta", of, ())])
    disputes = list(list_disputes(sqlite, "study"))
    assert {one.item.explanation[:4] for one in disputes[::2]} == {"ahpl", "ateb"}
    keys = [one.key for one in disputes]
    for key in (keys[0], keys[2], keys[-1]):
        set_ruling(sqlite, "study", key, "Yes")
    moves = [("", "here"), (keys[2], "unruled"), (keys[-1], "unruled"), (keys[0], "previous")]
    assert [browse_disputes(sqlite, "study", *move).number for move in moves] == [2, 4, 2, 40]


def test_an_excluded_rater_makes_no_dispute_but_a_ruling_stays_within_reach(sqlite):
    at_odds(sqlite)
    first, second, *_ = list_disputes(sqlite, "study")
    set_ruling(sqlite, "study", first.key, "Yes")
    set_exclusion(sqlite, "study", "bo", "careless")
    assert [(one.key, len(one.votes)) for one in list_disputes(sqlite, "study")] == [(first.key, 1)]
    with pytest.raises(UserError, match="has no disagreement"):
        set_ruling(sqlite, "study", second.key, "Yes")
    set_ruling(sqlite, "study", first.key, None)
    assert browse_disputes(sqlite, "study", first.key, "next").dispute is None


def test_ruling_from_the_command_line(sqlite, run, refused):
    at_odds(sqlite, systems=lambda of: [system("alpha", of, (), "Cold.\n\x1b[2J")])
    key, *lines = run("study", "disputes", "study").splitlines()
    assert lines[1] == r"  Explanation: 'Cold.\n\x1b[2J 000'"
    assert lines[3:6] == ["  Answers: Yes | No", "  'ana' said Yes", "  'bo' said No"]
    assert "either an answer or --withdraw" in refused("study", "rule", "study", key)
    assert "no ruling on this" in refused("study", "rule", "study", key, "--withdraw")
    assert "no disagreement 'x'" in refused("study", "rule", "study", "x", "yes")
    assert run("study", "rule", "study", key, "no", "--note", "False.") == "Ruled 'No'.\n"
    assert run("study", "disputes", "study") == "1 disagreement, 0 without a ruling.\n"
    assert "Ruled No, 'False.'" in run("study", "disputes", "study", "--all")
    run("study", "rule", "study", key, "--withdraw")
    assert ruled(sqlite) == {}


def test_a_rater_who_saw_a_pair_the_other_way_round_is_marked(database):
    make_study(database, 2, raters=2, rubric=EVERY_KIND)
    # Each prefers the one that they see first, and the second rater sees the pair turned.
    for name in ("ana", "bo"):
        Annotator(database, name).finish()
    disputes = list(list_disputes(database, "study"))
    assert [[(vote.answer, vote.sides) for vote in one.votes] for one in disputes] == 2 * [
        [("First", ""), ("Second", "saw them the other way round")]
    ]
    page = render("dispute.html", page=browse_disputes(database, "study", "", "here"))
    assert page.count("(saw them the other way round)") == 1
