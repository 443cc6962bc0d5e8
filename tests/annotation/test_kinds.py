"""Scales, pairs and texts, from a study's creation to its stored judgments."""

from collections import Counter
from dataclasses import asdict, replace

import pytest
from sqlalchemy import select

from benchmarks.harness.studies import (
    EVERY_KIND,
    PAPER,
    Annotator,
    answers_by_output,
    answers_to,
    make_study,
    statements,
    system,
)
from commonwhy.annotation.analysis.annotators import latest_remarks
from commonwhy.annotation.analysis.frames import records
from commonwhy.annotation.rubrics.rubric import Answer, Rubric
from commonwhy.annotation.rubrics.scales import LOST, TIE, WON
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.annotation.store.records import Check, Design, Output, PracticeItem, Settings
from commonwhy.annotation.store.studies import find_study, get_study, list_studies, overview
from commonwhy.annotation.studies.checks import list_checks, remove_check
from commonwhy.annotation.studies.creation import add_checks, check_plan, create_study
from commonwhy.annotation.studies.reservations import list_reservations, release_reservation
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.reporting import study_report

PAIR_ONLY = Rubric(criterion=(EVERY_KIND.by_name["Better"],))


def stored(database, table, study="study"):
    with database.reading() as connection:
        query = select(table).filter_by(study=find_study(connection, study).id)
        return connection.execute(query.order_by(*table.primary_key)).all()


def writing(*words):
    """Systems a, b and so on, whose explanations start with these words."""
    return lambda of: [system(name, of, (), word) for name, word in zip("abc", words, strict=False)]


def prefers_later_letters(item):
    return item.kind != "pair" or item.explanation > item.other_explanation


def preferences(database, study="study"):
    """How many judgments have each first system, second system, value and side."""
    names = {row.number: row.name for row in stored(database, schema.systems, study)}
    of = {row.number: names.get(row.system) for row in stored(database, schema.outputs, study)}
    return Counter(
        (of[row.output], of[row.other_output], row.value, row.shown_first)
        for row in answers_by_output(database, study)
        if row.other_output
    )


def next_round(database, systems=(), practice=(), name="next", like="study", **changes):
    settings = replace(get_study(database, like).settings, **changes)
    return create_study(database, Design(name, "", [], systems, settings, (), practice), like)


def test_pairs_come_between_the_explanations_and_the_concepts_and_name_no_system(sqlite):
    make_study(sqlite, 2, rubric=Rubric(criterion=(*PAPER.criteria, *PAIR_ONLY.criteria)))
    ana = Annotator(sqlite, "ana")
    seen = ana.finish()
    assert [item.kind for item in seen] == ["explanation", "explanation", "pair", "concepts"] * 2
    assert not any(name in str(asdict(item)) for item in seen for name in ("alpha", "beta"))
    pair = ana.back(ana.back())
    assert pair.after_reveal
    ana.answer(False, pair)
    changed = [
        row.criterion for row in stored(sqlite, schema.judgments) if row.changed_after_reveal
    ]
    assert changed == ["Better"]


def test_a_preference_says_who_won_and_sides_are_balanced_over_systems_and_raters(database):
    make_study(database, 4, systems=writing("x", "z", "y"), rubric=PAIR_ONLY, raters=2)
    ana, bo = (Annotator(database, name).finish(prefers_later_letters) for name in ("ana", "bo"))
    for seen in (ana, bo):
        sides = Counter(item.explanation[0] + item.other_explanation[0] for item in seen)
        assert sides == dict.fromkeys(["xy", "yx", "xz", "zx", "yz", "zy"], 2)
    assert {(one.explanation, one.other_explanation) for one in ana} == {
        (one.other_explanation, one.explanation) for one in bo
    }
    winners = ("a", "b", LOST), ("a", "c", LOST), ("b", "c", WON)
    assert preferences(database) == {(*one, side): 4 for one in winners for side in (True, False)}
    progress = overview(database, "study")
    assert (progress.items_done, progress.items_wanted) == (24, 24)


def test_whoever_replaces_an_excluded_rater_gets_their_sides(sqlite):
    make_study(sqlite, 1, rubric=PAIR_ONLY, raters=2)
    (ana,), (bo,) = (Annotator(sqlite, name).finish() for name in ("ana", "bo"))
    set_exclusion(sqlite, "study", "bo", "careless")
    assert Annotator(sqlite, "cy").item().explanation == bo.explanation != ana.explanation


def test_outputs_that_read_the_same_tie_unasked_and_share_their_pairs(sqlite):
    make_study(sqlite, 1, systems=writing("x", "z", "x"), rubric=PAIR_ONLY)
    (item,) = Annotator(sqlite, "ana").finish(prefers_later_letters)
    x_first = item.explanation[0] == "x"
    assert preferences(sqlite) == {("a", "b", LOST, x_first): 1, ("b", "c", WON, not x_first): 1}
    assert [row[1:3] for row in stored(sqlite, schema.pairs) if row.item is None] == [(1, 3)]


def test_a_pair_is_saved_once_and_comes_back_with_the_same_sides(database):
    make_study(database, 1, systems=writing("x", "y", "z"), rubric=PAIR_ONLY, raters=2)
    for name in ("ana", "bo"):
        rater = Annotator(database, name)
        item = rater.item()
        assert [rater.answer(True, item).answered for _ in range(2)] == [1, 1]
        assert "another tab" in rater.answer(False, item).refusal
        rater.finish()
        last = rater.back()
        again = rater.back(rater.back(last))
        assert (again.explanation, again.answers) == (
            item.explanation,
            (Answer("Better", "", WON),),
        )
        rater.send(again, answers=(Answer("Better", "", TIE),))
    judgments = answers_by_output(database, "study")
    assert (len(judgments), len(stored(database, schema.history))) == (6, 8)
    assert Counter(row.value == TIE for row in judgments) == {True: 2, False: 4}
    assert all(row.value in (TIE, WON if row.shown_first else LOST) for row in judgments)


def test_a_scale_and_a_text_are_saved_once_and_an_emptied_text_is_withdrawn(database):
    make_study(database, 1, rubric=EVERY_KIND)
    ana, answers = Annotator(database, "ana"), (Answer("True", "", 1), Answer("Clear", "", 4))

    def standing():
        return {row.criterion: (row.value, row.text) for row in stored(database, schema.judgments)}

    item = ana.item()
    for _ in range(2):
        assert ana.send(item, answers=(Answer("Fix", "", " 42 "), *answers)).refusal is None
    assert standing() == {"True": (1, None), "Clear": (4, None), "Fix": (None, "42")}
    earlier = ana.back()
    assert earlier.answers == (*answers, Answer("Fix", "", "42"))
    ana.send(earlier, answers=(*answers, Answer("Fix", "", " ")))
    assert (set(standing()), len(stored(database, schema.history))) == ({"True", "Clear"}, 2)


def test_an_item_with_only_an_optional_text_can_be_left_empty(sqlite):
    make_study(sqlite, 1, rubric=Rubric(criterion=EVERY_KIND.criteria[2:]))
    ana = Annotator(sqlite, "ana")
    assert (ana.send(ana.item()).answered, stored(sqlite, schema.judgments)) == (1, [])


def test_the_concepts_step_can_be_left_out_of_every_round(sqlite):
    make_study(sqlite, 2, rubric=PAPER.without_concepts())
    assert [item.kind for item in Annotator(sqlite, "ana").finish()] == ["explanation"] * 4
    next_round(sqlite, [system("gamma", statements(2))])
    assert [item.kind for item in Annotator(sqlite, "ana", "next").finish()] == ["explanation"] * 2
    progress = overview(sqlite, "next")
    assert (progress.items_done, progress.items_wanted) == (6, 6)


def test_references_are_shown_with_a_criterion_that_needs_them(sqlite):
    criterion = {"name": "Same", "question": "Is it?", "kind": "yes-no", "needs_references": True}
    settings = Settings(rubric=Rubric.from_data({"criterion": [criterion]}))
    first, second = statements(2)
    texts = [first, replace(second, references=())]
    create_study(sqlite, Design("study", "", texts, [system("a", texts)], settings))
    assert [item.references for item in Annotator(sqlite, "ana").finish()] == [first.references]
    with pytest.raises(UserError, match="asks nothing"):
        create_study(sqlite, Design("empty", "", texts[1:], [system("a", texts)], settings))


def test_a_new_system_is_paired_with_the_earlier_ones_and_a_twin_takes_their_answers(database):
    make_study(database, 2, systems=writing("x", "z"), rubric=PAIR_ONLY)
    Annotator(database, "ana").finish(prefers_later_letters)
    texts = statements(2)
    next_round(database, [system("twin", texts, (), "x"), system("new", texts, (), "y")])
    seen = Annotator(database, "ana", "next").finish(prefers_later_letters)
    assert len(seen) == 4
    assert all("y" in item.explanation + item.other_explanation for item in seen)
    winners = [("a", "b", LOST), ("b", "twin", WON)]
    winners += [("a", "new", LOST), ("b", "new", WON), ("twin", "new", LOST)]
    assert preferences(database, "next") == {
        (*one, side): 1 for one in winners for side in (True, False)
    }
    with pytest.raises(UserError, match="must keep its rubric"):
        next_round(database, name="third", rubric=EVERY_KIND)


@pytest.mark.parametrize(
    ("systems", "count", "cause"),
    [(1, 1, "2 to 10 of them, not 1"), (11, 1, "not 11"), (10, 5000, "225,000 pairs")],
)
def test_the_number_of_pairs_has_a_limit(systems, count, cause):
    check_plan(PAPER, systems, count)
    with pytest.raises(UserError, match=cause):
        check_plan(PAIR_ONLY, systems, count)


def test_checks_of_every_kind_look_like_real_items_and_can_be_removed(database):
    checks = [
        Check("Fish fly.", "Fish swim.", (Answer("Clear", "", 5),)),
        Check("Ice is hot.", "Ice is frozen.", (Answer("Better", "", WON),), "Hair grows."),
        Check("Ants sing.", "Ants are mute.", (Answer("Correct", "ant", 1),), None, ("Ants dig.",)),
    ]
    rubric = Rubric(criterion=(*EVERY_KIND.criteria, *PAPER.criteria))
    make_study(database, 1, checks=checks[:1], rubric=rubric, raters=2)
    assert add_checks(database, "study", checks) == 2
    firsts = set()
    for name in ("ana", "bo"):
        seen = Annotator(database, name).finish(lambda item: item.explanation != "Hair grows.")
        assert Counter(item.kind for item in seen) == {"explanation": 3, "pair": 2, "concepts": 2}
        firsts |= {item.explanation for item in seen if item.statement == "Ice is hot."}
    assert firsts == {"Ice is frozen.", "Hair grows."}
    assert {(None, None, WON, True), (None, None, WON, False)} < preferences(database).keys()
    assert list_checks(database, "study") == dict.fromkeys(checks, 2)
    for check in checks:
        remove_check(database, "study", check)
    assert (len(stored(database, schema.outputs)), overview(database, "study").items_done) == (2, 8)


@pytest.mark.parametrize(
    ("expected", "other", "cause"),
    [
        ({}, None, "No right answer"),
        ({"Funny": 1}, None, "'Funny' is not one of"),
        ({"Clear": 6}, None, "from 1 to 5"),
        ({"Fix": "Fish swim."}, None, "free text"),
        ({"Better": WON}, None, "two explanations"),
        ({"Better": WON, "True": 1}, "Hair grows.", "True needs an item of its own"),
        ({"Better": WON}, "Fish swim.", "Both explanations"),
    ],
)
def test_a_check_or_practice_item_must_fit_the_rubric(sqlite, expected, other, cause):
    answers = tuple(Answer(name, "", value) for name, value in expected.items())
    item = PracticeItem("Fish fly.", "Fish swim.", answers, other)
    for place in ("checks", "practice"):
        with pytest.raises(UserError, match=cause):
            make_study(sqlite, rubric=EVERY_KIND, **{place: [item]})
    assert list_studies(sqlite) == []


def test_a_round_keeps_consent_and_practice_until_they_change(sqlite):
    def person(study):
        (row,) = stored(sqlite, schema.annotators, study)
        return row.consented_at, row.practice_passed

    item = PracticeItem("Fish fly.", "Fish swim.", (Answer("Reasonable", "", 1),))
    assert make_study(sqlite, 1, "plain", pass_mark=0.5).pass_mark is None
    assert make_study(sqlite, 1, practice=[item], consent="I agree.").pass_mark == 0.8
    Annotator(sqlite, "ana")
    with sqlite.writing() as connection:
        connection.execute(schema.annotators.update().values(consented_at=1, practice_passed=True))
    assert (next_round(sqlite).pass_mark, person("next")) == (0.8, (1, True))
    next_round(sqlite, practice=[replace(item, feedback="True.")], name="third", consent="I do.")
    assert person("third") == (None, None)
    assert [row.feedback for row in stored(sqlite, schema.practice_items, "third")] == ["True."]


def test_other_columns_and_the_original_text_are_kept_but_never_shown(sqlite):
    texts = [replace(one, extra={"category": "heat"}) for one in statements(1)]
    output = Output("Ice melts.", (), "**Ice** melts.", {"model": "large"})
    only = replace(system("a", texts), outputs={"000": output})
    create_study(sqlite, Design("study", "", texts, [only]))
    item = Annotator(sqlite, "ana").item()
    assert not any(word in str(item) for word in ("heat", "**", "large"))
    next_round(sqlite)
    (statement,), (row,) = (
        stored(sqlite, one, "next") for one in (schema.statements, schema.outputs)
    )
    assert (statement.extra, row.original, row.provenance) == (
        texts[0].extra,
        output.original,
        output.provenance,
    )


def test_a_stuck_reservation_can_be_released(database, clock):
    make_study(database, 1)
    ana, bo = Annotator(database, "ana"), Annotator(database, "bo")
    held, began = ana.answer().item, clock.time
    clock.time += 60
    assert bo.item() is None
    (reservation,) = list_reservations(database, "study")
    assert tuple(vars(reservation).values()) == ("ana", "000", 2, began, began + 1800)
    assert release_reservation(database, "study", " Ana") == 2
    assert (list_reservations(database, "study"), len(bo.finish())) == ([], 2)
    assert "someone else" in ana.send(held, answers=answers_to(held)).refusal
    with pytest.raises(UserError, match="no annotator 'cy'"):
        release_reservation(database, "study", "cy")


def test_a_pair_check_in_reverse_order_is_the_same_check(sqlite):
    def pair(first, second, value):
        return Check("Fish fly.", first, (Answer("Better", "", value),), second)

    known = pair("Fish swim.", "Fish are red.", WON)
    make_study(sqlite, rubric=PAIR_ONLY, checks=[known])
    with pytest.raises(UserError, match="different answers"):
        add_checks(sqlite, "study", [pair("Fish are red.", "fish swim", WON)])
    add_checks(sqlite, "study", [pair("Fish are red.", "Fish swim.", LOST)])
    assert list(list_checks(sqlite, "study")) == [known]


def test_a_comment_on_a_pair_is_reported_with_the_order_that_its_writer_saw(sqlite):
    make_study(sqlite, 1, systems=writing("x", "y"), rubric=PAIR_ONLY, raters=2)
    seen = {}
    for name in ("ana", "bo"):
        rater = Annotator(sqlite, name)
        item = rater.item()
        rater.answer(item=item, comment="The first is vague.")
        seen[name] = f"Shown first: “{item.explanation}” Second: “{item.other_explanation}”"
    assert seen["ana"] != seen["bo"]
    remarks = records(latest_remarks(study_report(sqlite, "study").snapshot))
    assert {row.annotator: row.explanation for row in remarks} == seen
