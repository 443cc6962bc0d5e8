import pytest

from commonwhy.core.words import is_bare_negation
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.results import Candidate, Reason
from commonwhy.pipeline.stages.picking import LogisticJudge
from commonwhy.pipeline.steps import best_of

STATEMENT = "A horse can sleep in a drawer."
# What a validator and a scorer might say: the logits of nonsense, and of being the reason.
LOGITS = {
    "A horse cannot sleep in a drawer.": (-5, 4),
    "A horse is smaller than a drawer.": (4, 3),
    "Horses eat hay.": (-5, -5),
    "A horse is too big for a drawer.": (-4, 3),
    "A drawer is not a stable.": (-4, 3),
}


class Judge:
    def nonsense_logits(self, statements):
        return [LOGITS[text][0] for text in statements]

    def reason_logits(self, reasons):
        return [LOGITS[reason.text][1] for reason in reasons]


def pick(texts):
    judge = LogisticJudge(find_system("light").cards["judge"].settings)
    scores = judge.scores([Reason(STATEMENT, text) for text in texts], Judge(), Judge())
    return best_of(list(map(Candidate, texts, scores)), judge.threshold)


def test_the_true_reason_beats_a_bare_negation_a_falsehood_and_an_aside():
    picked = pick(list(LOGITS))
    assert (picked.explanation, picked.convincing) == ("A horse is too big for a drawer.", True)
    assert picked.candidates[0].score > picked.candidates[-1].score


def test_a_fact_beats_a_denial_that_the_models_like_as_much():
    picked = pick(["A drawer is not a stable.", "A horse is too big for a drawer."])
    assert picked.explanation == "A horse is too big for a drawer."


def test_it_says_when_no_candidate_is_convincing():
    assert pick(list(LOGITS)[:3]).convincing is False


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("Horses can't sleep in drawers", True),
        ("a horse can sleep in a drawer", False),
        ("A drawer is small.", False),
        ("Horses sleep in drawers", True),
        ("A drawer can sleep in a horse.", False),
        ("2 horses can sleep in a drawer.", False),
    ],
)
def test_bare_negations(text, bare):
    assert is_bare_negation(text, STATEMENT) is bare
