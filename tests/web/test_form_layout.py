"""What the form draws for a rubric, and the guidelines that come with it."""

import pytest

from benchmarks.harness.studies import EVERY_KIND, PAPER
from commonwhy.annotation.rubrics.guidelines import default_guidelines
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.web.form.layout import groups_of
from commonwhy.web.rendering import markdown


def rubric_of(*criteria):
    return Rubric.from_data({"criterion": [{"question": "So?", **one} for one in criteria]})


def buttons(rubric, kind, has_references=True):
    """For each group, what each key says and stores."""
    return [
        {one.key: (one.text, *one.values) for one in group.buttons}
        for group in groups_of(rubric, kind, has_references)
    ]


def test_the_papers_keys():
    yes_no = {"y": ("Yes", 1), "n": ("No", 0)}
    assert buttons(PAPER, "explanation") == [yes_no]
    assert buttons(PAPER, "concepts") == [
        {"c": ("Correct", 1, 0), "r": ("Relevant", 0, 1), "x": ("Neither", 0, 0)},
        yes_no,
    ]
    assert buttons(PAPER, "concepts", has_references=False) == [
        {"r": ("Relevant", 1), "x": ("Not relevant", 0)},
        yes_no,
    ]


def test_a_pair_has_a_tie_and_a_text_has_no_buttons():
    assert buttons(EVERY_KIND, "pair") == [{"1": ("First", 2), "t": ("Tie", 1), "2": ("Second", 0)}]
    assert buttons(EVERY_KIND, "explanation")[-1] == {}


@pytest.mark.parametrize(
    ("start", "keys"), [(0, "0123"), (1, "1234567890"), (-2, "12345"), (2, "234567890"), (9, "123")]
)
def test_each_point_of_a_scale_has_its_own_digit(start, keys):
    labels = list("abcdefghij"[: len(keys)])
    rubric = rubric_of({"name": "Q", "kind": "scale", "scale": labels, "start": start})
    assert buttons(rubric, "explanation") == [
        {key: (labels[place], start + place) for place, key in enumerate(keys)}
    ]


@pytest.mark.parametrize(("names", "keys"), [(("Bad", "Sad"), "adx"), (("好", "坏"), "acx")])
def test_rival_criteria_take_no_key_that_does_something_else(names, keys):
    first, second = ({"name": name, "kind": "yes-no"} for name in names)
    (group,) = buttons(rubric_of(first, {**second, "excludes": names[0]}), "explanation")
    assert "".join(group) == keys


def test_only_the_papers_rubric_gets_the_papers_guidelines():
    assert "**Dependent**" in default_guidelines(PAPER)
    first_step = default_guidelines(PAPER.without_concepts())
    assert "Toasters are cold." in first_step
    assert not any(word in first_step for word in ("concept", "Step"))
    for rubric in (Rubric.named("comve"), EVERY_KIND):
        text = default_guidelines(rubric)
        assert all(one.question in text for one in rubric.criteria)
        assert not any(word in text for word in ("toaster", "reasonable", "concept"))


def test_a_question_shows_in_the_guidelines_as_typed():
    rubric = rubric_of({"name": "a_b*", "kind": "yes-no", "question": "Is *[it](x)*\n# `so`?"})
    shown = markdown(default_guidelines(rubric))
    assert "<li><strong>a_b*</strong>: Is *[it](x)* # `so`?</li>" in shown
