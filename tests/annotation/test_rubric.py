import re
from pathlib import Path

import pytest

from benchmarks.harness.studies import EVERY_KIND, PAPER
from commonwhy.annotation.rubrics.rubric import PRESETS, Answer, Rubric
from commonwhy.annotation.rubrics.scales import LOST, TIE, WON
from commonwhy.core.errors import UserError

YES_NO = '[[criterion]]\nname = "True"\nquestion = "Is it?"\nkind = "yes-no"\n'
SECOND = f'{YES_NO}[[criterion]]\nname = "Clear"\nquestion = "Is it?"\n'


def scale(labels):
    return Rubric.from_toml(f'{SECOND}kind = "scale"\nscale = {labels}').by_name["Clear"].scale


def test_the_papers_rubric_asks_what_the_release_asked():
    assert list(PAPER.by_name) == ["Correct", "Reasonable", "Dependent", "Relevant"]
    assert PAPER.questions_for("explanation", (), True) == [("Reasonable", "")]
    for has_references, asked in ((True, ["Correct"]), (False, [])):
        expected = [(name, "ice") for name in (*asked, "Relevant", "Dependent")]
        assert PAPER.questions_for("concepts", ["ice"], has_references) == expected
    short = PAPER.without_concepts()
    assert (list(short.by_name), short.preset, EVERY_KIND.preset) == (["Reasonable"], "paper", None)
    assert Rubric.named("comve").primary.scale.values == range(4)


@pytest.mark.parametrize("rubric", [*map(Rubric.named, PRESETS), EVERY_KIND])
def test_a_rubric_comes_back_from_its_toml_and_its_json(rubric):
    assert Rubric.from_toml(rubric.to_toml()) == Rubric.from_json(rubric.to_json()) == rubric


def test_the_manuals_rubrics_are_valid():
    page = (Path(__file__).parents[2] / "docs/reference/rubrics.md").read_text(encoding="utf-8")
    rubrics = map(Rubric.from_toml, re.findall(r"```toml\n(.*?)```", page, re.DOTALL))
    kinds = {criterion.kind for rubric in rubrics for criterion in rubric.criteria}
    assert kinds == {"yes-no", "scale", "pair", "text"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", r"no criteria.*\[\[criterion\]\]"),
        (YES_NO.replace("[[criterion]]", "[criterion]"), "no criteria"),
        ("name = Clear", "not valid TOML.*line 1"),
        ("#" * 100_001, "limit"),
        (YES_NO * 21, "21 entries; the limit is 20"),
        (YES_NO + YES_NO.replace("True", "t rue"), "same name: 'True', 't rue'"),
        (YES_NO.replace("True", "System"), "criterion 1: the name 'System' is that of a column"),
        (YES_NO.replace("True", " "), "criterion 1, name: it is empty"),
        (YES_NO.replace("True", r"a\u0000"), "criterion 1, name: it holds bytes"),
        (YES_NO.replace("yes-no", "text"), "needs a yes-no, scale or pair criterion"),
        (SECOND, "criterion 2, kind: it is missing"),
        (SECOND + 'kind = "likert"', "criterion 2, kind: it should be 'yes-no', 'scale'"),
        (SECOND + 'knid = "pair"', "criterion 2, knid: there is no such setting"),
        (SECOND + 'kind = "scale"', "2 to 10 labels"),
        (SECOND + 'kind = "scale"\nscale = 5', "scale: it should be a list"),
        (SECOND + 'kind = "scale"\nscale = ["Bad", "bad"]', "same label twice"),
        (SECOND + 'kind = "scale"\nscale = [0, 50, 100]', "'50' would be stored as 1"),
        (SECOND + 'kind = "scale"\nscale = [1, 2]\nstart = 0', "start must be 1"),
        (SECOND + 'kind = "pair"\nscale = ["A", "B"]', 'only for kind = "scale"'),
        (SECOND + 'kind = "pair"\neach_concept = true', "each_concept is only for"),
        (SECOND + 'kind = "yes-no"\noptional = true', "optional is only for"),
        (SECOND + 'kind = "yes-no"\nexcludes = "Tru"', "'Clear' excludes 'Tru'"),
    ],
    ids=range(22),
)
def test_a_mistake_in_a_rubric_is_named(text, cause):
    with pytest.raises(UserError, match=f"mine.toml .*{cause}"):
        Rubric.from_toml(text, "mine.toml")


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["3: solid", "2: fair", "1: weak", "0: unrelated"], "'2: fair' would be stored as 4"),
        (["1: poor", "3: fair", "5: good"], "'3: fair' would be stored as 2"),
        (["poor (1)", "good (5)"], r"'good \(5\)' would be stored as 2"),
        (["Bad", "2 - fair"], "'2 - fair' would be stored as 1"),
        (["0 stars", "0.5 stars"], "'0.5 stars' would be stored as 1"),
    ],
)
def test_a_label_is_stored_as_its_own_number_or_refused(labels, cause):
    with pytest.raises(UserError, match=f"{cause}. Numbered labels must count up by one"):
        scale(labels)


def test_only_a_labels_own_number_sets_the_start():
    assert scale(["poor (1)", "fair", "good (3)"]).values == range(1, 4)
    assert scale(["3-4 errors", "1-2 errors", "100% right"]).values == range(3)


def test_a_cell_is_read_by_its_label_or_its_number():
    words = scale('["No", "Weak no", "Weak yes", "Yes"]')
    assert [words.parse(cell) for cell in ("weak  NO", "3", "2.0", "0,0")] == [1, 3, 2, 0]
    for cell in ("4", "1.5", "nan", "maybe", ""):
        with pytest.raises(UserError, match="from 0 to 3"):
            words.parse(cell)
    numbered = scale('["-1: worse", "0: the same", "+1: better"]')
    assert (numbered.values, numbered.parse("+1: Better")) == (range(-1, 2), 1)
    pair = EVERY_KIND.by_name["Better"].scale
    assert [pair.parse(cell) for cell in ("A", "Tie", "second")] == [WON, TIE, LOST]
    with pytest.raises(UserError, match="'first', 'second' and 'tie'"):
        pair.parse("1")


def test_a_check_on_a_scale_is_passed_on_the_right_side_of_the_middle():
    five = scale("[1, 2, 3, 4, 5]")
    passing = {right: [one for one in five.values if five.agrees(one, right)] for right in (1, 3)}
    assert passing == {1: [1, 2], 3: [3]}
    assert not EVERY_KIND.by_name["Better"].scale.agrees(TIE, WON)


@pytest.mark.parametrize(
    "given",
    [
        {"True": 1},
        {"True": 1, "Clear": ""},
        {"True": 1, "Clear": 0},
        {"True": 1, "Clear": "3"},
        {"True": 2, "Clear": 3},
        {"True": 1, "Clear": 3, "Fix": 1},
        {"True": 1, "Clear": 3, "Fix": "x" * 2001},
        {"True": 1, "Clear": 3, "Better": WON},
    ],
    ids=range(8),
)
def test_answers_that_do_not_fit_are_refused(given):
    asked = EVERY_KIND.questions_for("explanation", (), True)
    with pytest.raises(UserError):
        EVERY_KIND.check_answers(asked, [Answer(name, "", value) for name, value in given.items()])
