import pytest

from commonwhy.pipeline.concept_choice import check_concepts, split_typed_concepts
from commonwhy.pipeline.verdicts import doubt_about_pair, verdict


@pytest.mark.parametrize(
    ("typed", "concepts"),
    [
        ("big; far", ("big", "far")),
        ("Big, big,BIG|far\n", ("Big", "far")),
        ("1,000 cars, 2,3", ("1,000 cars", "2", "3")),
    ],
)
def test_typed_concepts_are_split_as_people_write_lists(typed, concepts):
    assert check_concepts(split_typed_concepts(typed)) == concepts


@pytest.mark.parametrize(
    ("first", "alone", "doubt"),
    [
        (0.5, [0.01, 0.01], "Both statements seem to make sense."),
        (0.95, [0.2, 0.01], "Both statements seem to make sense."),
        (0.8, [0.99, 0.96], "Both statements seem to be against common sense."),
        (0.55, [0.5, 0.45], "The two are too close to call."),
        (0.99, [0.6, 0.01], ""),
    ],
)
def test_a_choice_between_two_statements_is_a_finding_only_when_they_differ(first, alone, doubt):
    verdicts = [verdict("Fish fly.", chance) for chance in alone]
    assert doubt_about_pair(["Fish fly.", "Fish swim."], (first, 1 - first), verdicts) == doubt
