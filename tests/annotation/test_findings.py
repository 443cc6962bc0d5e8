"""The findings in words."""

from itertools import combinations

import pandas as pd

from commonwhy.annotation.report.findings import findings


def gaps(figures, pairs=None, raters="same"):
    """A gap is significant from 0.2."""
    rows = []
    for first, second in pairs or combinations(figures, 2):
        gap = figures[first] - figures[second]
        higher, lower = (first, second) if gap > 0 else (second, first)
        rows.append((first, second, gap, abs(gap) >= 0.2, higher, lower))
    columns = ["first", "second", "difference", "significant", "higher", "lower"]
    return pd.DataFrame(rows, columns=columns).assign(statements=50, raters=raters)


def test_a_finding_names_the_higher_system_and_subjects_without_one_are_merged():
    level, apart = gaps({"p": 0.5, "q": 0.6}), gaps({"p": 0.25, "q": 0.75})
    subjects = {"A": level, "B": apart, "C": level, "D": apart, "E": level.head(0)}
    assert findings(subjects, 2, False, preferences=["D"]) == [
        ("A and C", ["p and q are not distinguishable with 50 statements."]),
        ("B", ["q is higher than p by 0.50."]),
        ("D", ["q is preferred to p."]),
    ]


def test_many_findings_are_told_by_the_higher_system():
    many = gaps(dict(zip("abcdefgh", [0.1, 0.1, 0.25, 0.25, 0.25, 0.25, 0.4, 0.9], strict=True)))
    ((_, said),) = findings({"A": many}, 2, False)
    assert said == [
        "h is higher than 7 other systems.",
        "g is higher than a and b.",
        "9 of 28 comparisons show a difference.",
    ]


def test_no_finding_speaks_only_of_the_comparisons_that_were_made():
    level = dict.fromkeys("pqr", 0.5)
    ((_, said),) = findings({"A": gaps(level, ["qp", "rp"])}, 2, True)
    assert said == ["None of 2 declared comparisons shows a difference with 50 statements."]
    ((_, (only,)),) = findings({"A": gaps(level, raters="too few")}, 2, False)
    assert only.startswith("3 of 3 comparisons can't be made: different people")
