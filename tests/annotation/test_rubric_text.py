import pytest

from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.annotation.rubrics.rubric_text import with_criterion, without_criterion
from commonwhy.core.errors import UserError

FLUENT = {"name": "Fluent", "question": 'Is it "good"?\n[[criterion]]', "kind": "yes-no"}


def test_a_criterion_is_added_replaced_in_its_place_and_removed():
    text = with_criterion("# Ours", {"name": "Fix", "question": "Mend it.", "kind": "text"})
    text = with_criterion(text, FLUENT)
    assert '"text"\n\n[[criterion]]' in text
    text = with_criterion(text, {**FLUENT, "name": "fix", "kind": "scale", "scale": ["1", "2"]})
    first, second = Rubric.from_toml(text).criteria
    assert (first.name, first.scale.values, second.question) == (
        "fix",
        range(1, 3),
        FLUENT["question"],
    )
    assert text.startswith("# Ours")
    left = without_criterion(text, " FIX ")
    assert Rubric.from_toml(left).criteria == (second,)
    again = with_criterion(without_criterion(left, "Fluent"), FLUENT)
    assert Rubric.from_toml(again).criteria == (second,)


@pytest.mark.parametrize(
    ("text", "changes", "cause"),
    [
        ("", {"name": ""}, "a name and a question"),
        ("", {"kind": "scale", "scale": ["Bad"]}, "2 to 10 labels"),
        ("name = ", {}, "not valid TOML"),
        ("criterion = 3", {}, "Begin each criterion"),
    ],
)
def test_a_mistake_is_named(text, changes, cause):
    with pytest.raises(UserError, match=cause):
        with_criterion(text, FLUENT | changes)
