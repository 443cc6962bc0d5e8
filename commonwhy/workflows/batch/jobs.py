"""What can be done to each row of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from commonwhy.core.cells import join_concepts
from commonwhy.core.errors import UserError
from commonwhy.core.language import looks_foreign
from commonwhy.core.statements import Statement
from commonwhy.core.words import repeats
from commonwhy.data import concept_sources
from commonwhy.data.comve import OPTION_LABELS
from commonwhy.data.concept_sources import GOLD, PREDICTED, Concepts
from commonwhy.files.layouts import plain_heading
from commonwhy.files.rows import TableSource
from commonwhy.files.statements import (
    QUESTIONS,
    STATEMENTS,
    STATEMENTS_OR_PAIRS,
    own_columns,
    references_by_row,
)
from commonwhy.files.tables import Table, read_table_with_faults
from commonwhy.pipeline.concept_choice import DEFAULT_K
from commonwhy.pipeline.results import Choice
from commonwhy.pipeline.steps import Options, Selection
from commonwhy.pipeline.system import System
from commonwhy.pipeline.templates import Template
from commonwhy.pipeline.trace import Trace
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
    concepts_from: str | None = None,
    seed: int = 0,
) -> Job:
    """`seed` is for random concepts."""
    options = Options(k, template, verdicts=not submission, select=select)
    source = concept_sources.source_name(concepts_from or PREDICTED)
    # The file has that column already, if it is the source.
    unneeded = "concepts" if plain_heading(source) == "concepts" else None
    writes = ("explanation",) if submission else tuple(one for one in _EXPLAINED if one != unneeded)

    def run(rows: Sequence[Inputs]) -> list[Results]:
        known = None if source == PREDICTED else [row[1:] for row in rows]
        traces = system.run([row[0] for row in rows], options, known)
        scores = [None] * len(traces) if submission else system.judge_scores(traces)
        return [[cells[name] for name in writes] for cells in map(_explained, traces, scores)]

    system.spec.require_unedited()
    if submission:
        system.spec.require("generator")
    if concepts_from:
        concept_sources.check_system(source, system.spec)
    table, inputs = _with_concepts(read_table_with_faults(path, STATEMENTS), source, k, seed)
    work = explaining_work(system, inputs, run, options, writes, source == PREDICTED)
    return Job(table, writes, work)


def _explained(trace: Trace, score: float | None) -> dict[str, object]:
    written_from = trace.generation.concepts if trace.generation else ()
    cells = (
        trace.nonsense_probability,
        trace.verdict,
        join_concepts(trace.concepts),
        trace.explanation,
        score,
        trace.convincing,
        join_concepts(written_from),
    )
    return dict(zip(_EXPLAINED, cells, strict=True))


def _with_concepts(table: Table, source: str, k: int, seed: int) -> tuple[Table, list[Inputs]]:
    """Each statement is followed by its concepts. A cell that can't be read is its row's fault."""
    if source == PREDICTED:
        return table, _inputs(table, "statement")
    references = references_by_row(table) if source == GOLD else [()] * len(table.rows)
    texts = table.texts("statement")
    statements = list(map(Statement, table.unchecked_ids(), texts, references, own_columns(table)))
    concept_sources.check_statements(source, statements)
    rows, found = [], list[tuple[Statement, Concepts]]()
    for row, one in zip(table.rows, statements, strict=True):
        try:
            if not row.fault:
                found.append((one, concept_sources.concepts_from(source, one, k, seed)))
            rows.append(row)
        except UserError as error:
            rows.append(row._replace(fault=str(error)))
    concept_sources.warn_of_gaps(source, [one.id for one, concepts in found if not concepts])
    return replace(table, rows=rows), [(one.text, *concepts) for one, concepts in found]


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


def _inputs(table: Table, *keys: str) -> list[Inputs]:
    rows = zip(table.rows, zip(*map(table.texts, keys), strict=True), strict=True)
    return [inputs for row, inputs in rows if not row.fault]
