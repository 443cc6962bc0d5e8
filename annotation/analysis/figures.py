"""A report's figures, as plain records that pass between processes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.annotation.store.records import Study
from commonwhy.core.intervals import ALPHA
from commonwhy.core.text import counted

MOST_REMARKS = 200
MOST_TEXTS = 200
MEASURES = {"yes-no": "Share of yes", "scale": "Mean", "pair": "Share of pairs won"}


def figure_range(criterion: Criterion) -> tuple[int, int]:
    """The least and the most that its figure can be."""
    return (0, 1) if criterion.kind == "pair" else (criterion.scale.low, criterion.scale.high)


@dataclass(frozen=True)
class Rate:
    """A share of yes, a mean on a scale, or a share of pairs won, with its 95% interval."""

    # The sum over what was asked, with raters averaged: of yeses, of points on the scale, or of
    # wins, a tie being half of one.
    yes: float
    asked: int
    statements: int
    low: float
    high: float

    @property
    def value(self) -> float:
        return self.yes / self.asked


@dataclass(frozen=True)
class Comparison:
    """The first system's figure less the second's.

    For a pair criterion only their own pairs count: the share that the first won less the second's.
    """

    criterion: str
    first: str
    second: str
    statements: int  # Judged for either system.
    difference: float
    low: float
    high: float
    p: float
    p_holm: float
    statements_needed: int
    # Who judged the two: the "same" people, "different" ones, whose variance the test then has
    # too, or different ones and "too few" to estimate it.
    raters: str

    @property
    def verdict(self) -> str:
        sample = counted(self.statements, "statement")
        if self.raters == "too few" and self.p_holm >= ALPHA:
            return (
                "no finding: different people judged the two systems, and too few to tell a kind "
                "rater from a better system"
            )
        allowing = ", allowing for their different raters" if self.raters != "same" else ""
        if self.p_holm >= ALPHA:
            corrected = " after Holm's correction" if self.p < ALPHA else ""
            return f"not distinguishable with {sample}{corrected}{allowing}"
        better, worse = (self.first, self.second)[:: 1 if self.difference > 0 else -1]
        return f"{better} is higher than {worse} on {sample}{allowing}"


@dataclass(frozen=True)
class Agreement:
    """None reads "undefined"."""

    shared: int  # Questions with two raters or more.
    alpha: float | None
    ac1: float | None
    raw: float | None


@dataclass(frozen=True)
class Matchup:
    """The pairs of two systems. A count is a fraction where raters disagreed."""

    criterion: str
    first: str
    second: str
    wins: float  # The first's.
    ties: float
    losses: float
    alike: int  # The ties that nobody was asked about, because both read the same.
    rate: Rate  # The first's.


@dataclass(frozen=True)
class SideChosen:
    """How often the text that was shown first won, tied and lost."""

    first: int
    tied: int
    second: int
    p: float  # Of the exact sign test for no favourite side.

    @property
    def pairs(self) -> int:
        return self.first + self.tied + self.second

    @property
    def finding(self) -> str:
        side, count = (
            ("first", self.first) if self.first >= self.second else ("second", self.second)
        )
        return f"chose the side shown {side} in {count:,} of {counted(self.pairs, 'pair')}"


@dataclass(frozen=True)
class Standing:
    system: str
    rank: int  # Equal strengths share one.
    strength: float  # In log-odds. The strengths add up to 0.
    # The model's chance that it is preferred to another of the systems, picked at random.
    chance: float
    low: float
    high: float


@dataclass(frozen=True)
class Ranking:
    """A Bradley-Terry ranking, strongest first. It is empty if groups of systems never met."""

    standings: Sequence[Standing]
    tempered: bool  # Whether ties were imagined, because some systems never lost to the rest.


@dataclass(frozen=True)
class SystemRow:
    """Each mapping is by criterion."""

    name: str
    version: str
    round: int
    rates: Mapping[str, Rate | None]
    # With the raters' median in place of their mean. It is the majority's answer, if there is one.
    majority: Mapping[str, Rate | None]
    # With the ruling where there is one, else the majority. Only for criteria that have a ruling.
    ruled: Mapping[str, Rate | None]
    # The share of each answer, from the lowest up. Only for scales that this system was judged on.
    distributions: Mapping[str, Sequence[Rate]]


@dataclass(frozen=True)
class Condition:
    """A criterion's figure for the outputs with and without a concept that got a yes to another."""

    criterion: str
    concept_criterion: str
    systems: Mapping[str, tuple[Rate | None, Rate | None]]


@dataclass(frozen=True)
class Analysis:
    criteria: Sequence[str]
    systems: Sequence[SystemRow]
    differences: Sequence[Comparison]
    agreement: Mapping[str, Agreement]  # Rulings never enter it.
    matchups: Sequence[Matchup]
    rankings: Mapping[str, Ranking]  # By pair criterion, once it has an answer.
    condition: Condition | None
    sides: Mapping[str, SideChosen]  # By pair criterion, where the sides are known.
    # Answers about outputs that a system shares with another, which wait for its own to be judged.
    held_back: int


@dataclass(frozen=True)
class Group:
    """The statements that have one value in the column that splits the report."""

    value: str
    statements: int
    rates: Mapping[str, Mapping[str, Rate | None]]  # By system, then criterion.
    differences: Sequence[Comparison]  # Holm's correction spans all the groups.


@dataclass(frozen=True)
class Split:
    column: str
    groups: Sequence[Group]
    compared: bool  # False if there were too many pairs of systems to test.


@dataclass(frozen=True)
class Estimate:
    """Prediction-powered: the figure that people would give, had they judged everything."""

    value: float
    low: float
    high: float
    trust: float  # The weight that the model got, from 0 to 1.


@dataclass(frozen=True)
class ModelCriterion:
    """A model rater on one criterion. Unusable replies enter no figure."""

    questions: int  # All that the study has.
    usable: int
    unusable: int
    rates: Mapping[str, Rate | None]  # The model's own, by system.
    with_people: Agreement  # Of its answer with each included person's.
    among_people: Agreement  # On the same questions.
    # By system, where it replied to every question and people answered some but not all.
    estimates: Mapping[str, Estimate]
    # Why the people's part may not be a random one, which those estimates need. Whole sentences.
    doubts: Sequence[str]
    withheld: Sequence[str]  # The systems that get none, because of an earlier round's answers.
    side: SideChosen | None


@dataclass(frozen=True)
class ModelRater:
    name: str
    source: str  # "judge" or "import".
    model: str
    revision: str
    decoding: Mapping[str, object]
    criteria: Mapping[str, ModelCriterion]  # Those that it replied to.

    @property
    def usable(self) -> int:
        return sum(found.usable for found in self.criteria.values())

    @property
    def unusable(self) -> int:
        return sum(found.unusable for found in self.criteria.values())


@dataclass(frozen=True)
class AnnotatorRow:
    name: str
    items: int
    skipped: int
    median_seconds: float | None
    checks_passed: int
    checks_answered: int
    agreement: float | None
    exclusion_reason: str | None


@dataclass(frozen=True)
class Remark:
    id: str | None  # None for an attention check.
    explanation: str
    annotator: str
    skip_reason: str
    comment: str


@dataclass(frozen=True)
class FreeText:
    criterion: str
    id: str
    systems: Sequence[str]  # Several, if they wrote the same.
    explanation: str
    annotator: str
    text: str


@dataclass(frozen=True)
class Report:
    study: Study
    # The criterion behind each name in `analysis.criteria`. One that is another question without
    # references has a second name, where a study has both kinds of statement.
    criteria: Mapping[str, Criterion]
    target: float
    statements: int
    statements_with_references: int
    checks: int
    practice_items: int
    stripped_outputs: int
    # These count included annotators, and an answer that systems share once.
    judged_statements: int
    explanations_short_of_raters: int
    concepts_short_of_raters: int
    pairs_short_of_raters: int
    raters: int
    answers: int
    imported_answers: int
    hinted_answers: int
    changed_answers: int
    rulings: int
    # These count excluded annotators too.
    consented: int
    practice_finished: int
    practice_passed: int
    passed_on_a_retry: int
    failed_practices: int
    analysis: Analysis
    with_excluded: Analysis | None
    annotators: Sequence[AnnotatorRow]
    sides_by_annotator: Mapping[str, SideChosen]  # Over all the pair criteria.
    remarks: Sequence[Remark]
    texts: Sequence[FreeText]  # The latest MOST_TEXTS of each criterion, by included annotators.
    models: Sequence[ModelRater]  # No other field holds anything that a model said.
    columns: Sequence[str]  # The statements' extra columns, which can split the report.
    split: Split | None

    @property
    def sample(self) -> str:
        """The statements that the figures rest on, in words."""
        judged = (
            "" if self.judged_statements == self.statements else f"{self.judged_statements:,} of "
        )
        return judged + counted(self.statements, "statement")
