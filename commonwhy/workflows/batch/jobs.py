"""What can be done to each row of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from commonwhy.core.errors import UserError
from commonwhy.core.language import looks_foreign
from commonwhy.core.words import repeats
from commonwhy.data.comve import OPTION_LABELS
from commonwhy.files.rows import TableSource
from commonwhy.files.statements import QUESTIONS, STATEMENTS, STATEMENTS_OR_PAIRS
from commonwhy.files.tables import Table, read_table_with_faults
from commonwhy.pipeline.concept_choice import DEFAULT_K
from commonwhy.pipeline.results import Choice, Explanation, Reason
from commonwhy.pipeline.steps import Options, Selection
from commonwhy.pipeline.system import System
from commonwhy.pipeline.templates import Template
from commonwhy.workflows.batch.parts import Inputs, Results, Work

# With a large generator, a CPU takes seconds for each row, and progress waits for a whole part.
_ROWS_EXPLAINED_AT_ONCE_ON_A_CPU = 4
_VERDICT = ("nonsense_probability", "nonsense_verdict")
_EXPLAINED = (
    *_VERDICT,
    "concepts",
    "explanation",
    "explanation_score",
    "convincing",
    "written_from",
)


@dataclass(frozen=True)
class Job:
    table: Table
    writes: tuple[str, ...]  # In a submission, the last is the task's answer.
    work: Work  # For the table's rows that have no fault.


def explaining(
    path: TableSource,
    system: System,
    k: int = DEFAULT_K,
    template: Template | None = None,
    select: Selection = "scorer",
    submission: bool = False,
) -> Job:
    options = Options(k, template, verdicts=not submission, select=select)

    def run(rows: Sequence[Inputs]) -> list[Results]:
        explained = system.explain([text for (text,) in rows], options)
        if submission:
            return [(found.explanation,) for found in explained]
        return [
            (
                found.nonsense_probability,
                found.nonsense_verdict,
                "|".join(concept.text for concept in found.concepts or ()),
                found.explanation,
                score,
                found.convincing,
                "|".join(found.written_from or ()),
            )
            for found, score in zip(explained, _scores(system, explained, select), strict=True)
        ]

    if submission:
        system.spec.require("generator")
    table = read_table_with_faults(path, STATEMENTS)
    writes = ("explanation",) if submission else _EXPLAINED
    return Job(table, writes, explaining_work(system, _inputs(table, "statement"), run, options))


def explaining_work(
    system: System,
    inputs: Sequence[Inputs],
    run: Callable[[Sequence[Inputs]], list[Results]],
    *settings: object,
) -> Work:
    """In parts of the size that suits the system's generator."""
    work = Work(inputs, run, (system.stages.identity(), *settings))
    if system.spec.sends_to:
        return replace(work, remote=True)
    large = system.spec.picks or any(c.settings.kind == "chat" for c in system.spec.cards.values())
    slow = large and system.stages.runtime.device.type == "cpu"
    return replace(work, rows_at_once=_ROWS_EXPLAINED_AT_ONCE_ON_A_CPU) if slow else work


def validating(path: TableSource, system: System, submission: bool = False) -> Job:
    def run_pairs(rows: Sequence[Inputs]) -> list[Results]:
        pairs = [(first, second) for first, second in rows]
        choices = zip(pairs, system.compare(pairs), strict=True)
        return [(one.index,) if submission else _labelled(pair, one) for pair, one in choices]

    def run_singles(rows: Sequence[Inputs]) -> list[Results]:
        traces = system.verdicts([text for (text,) in rows])
        return [(trace.nonsense_probability, trace.verdict) for trace in traces]

    system.spec.require("validator")
    table = read_table_with_faults(path, STATEMENTS_OR_PAIRS)
    settings = (system.stages.identity(), "validate", submission)
    if table.has("sent0") and table.has("sent1"):
        writes = ("label",) if submission else ("label", "likelier", "doubt")
        return Job(table, writes, Work(_inputs(table, "sent0", "sent1"), run_pairs, settings))
    if submission:
        raise UserError("--format comve needs pairs, in the columns sent0 and sent1.")
    return Job(table, _VERDICT, Work(_inputs(table, "statement"), run_singles, settings))


def choosing(path: TableSource, system: System, submission: bool = False) -> Job:
    def run(rows: Sequence[Inputs]) -> list[Results]:
        # An empty cell is no reason, and the others keep their letters.
        offered = [
            {label: text for label, text in zip(OPTION_LABELS, row[1:], strict=True) if text}
            for row in rows
        ]
        questions = [(row[0], list(one.values())) for row, one in zip(rows, offered, strict=True)]
        choices = zip(offered, system.choose(questions), strict=True)
        labels = [(list(reasons)[choice.index], choice.doubt) for reasons, choice in choices]
        if submission:
            return [(label,) for label, _ in labels]
        return [(None if doubt else label, doubt) for label, doubt in labels]

    system.spec.require("scorer")
    table = read_table_with_faults(path, QUESTIONS)
    if table.has(f"reason{len(OPTION_LABELS) + 1}"):
        raise UserError(f"{table.name} has more reasons than the limit of {len(OPTION_LABELS)}.")
    reasons = [f"reason{number + 1}" for number in range(len(OPTION_LABELS))]
    settings = (system.stages.identity(), "choose", submission)
    writes = ("label",) if submission else ("label", "doubt")
    return Job(table, writes, Work(_inputs(table, "statement", *reasons), run, settings))


def _labelled(pair: tuple[str, str], choice: Choice) -> Results:
    """The label if it is a finding, the forced choice if it means anything, and the doubt."""
    if not choice.doubt:
        return choice.index, choice.index, ""
    meaningless = repeats(*pair) or any(map(looks_foreign, pair))
    return None, None if meaningless else choice.index, choice.doubt


def _scores(
    system: System, explained: list[Explanation], select: Selection
) -> Sequence[float | None]:
    """The judge's score for each explanation, if the system has a judge."""
    if system.spec.picks and select == "scorer":
        return [found.candidates[0].score if found.candidates else None for found in explained]
    if system.spec.has("judge") and system.spec.has("generator"):
        return system.rate([Reason(one.statement, one.explanation or "") for one in explained])
    return [None] * len(explained)


def _inputs(table: Table, *keys: str) -> list[Inputs]:
    rows = zip(table.rows, zip(*map(table.texts, keys), strict=True), strict=True)
    return [inputs for row, inputs in rows if not row.fault]
