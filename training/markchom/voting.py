"""The paper's ensemble."""

from collections import Counter
from collections.abc import Sequence


def vote(members: Sequence[Sequence[float]]) -> int:
    """The option that most members put first. A tie goes to the higher mean probability."""
    votes = Counter(list(member).index(max(member)) for member in members)
    return max(votes, key=lambda option: (votes[option], sum(m[option] for m in members), -option))
