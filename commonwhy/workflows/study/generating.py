"""Run systems over a study's statements as a batch does, so that a stopped run resumes."""

import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Lock

from commonwhy import __version__
from commonwhy.annotation.store.records import Output, SystemOutputs
from commonwhy.core.errors import BadTextError, UserError, name_by_cause
from commonwhy.core.progress import Notify
from commonwhy.core.statements import Statement
from commonwhy.core.text import counted, storable
from commonwhy.core.warnings import warn
from commonwhy.files.statements import require_ids
from commonwhy.files.writing import writing_text
from commonwhy.pipeline.runtime.processes import ProcessGroup
from commonwhy.pipeline.steps import Options
from commonwhy.pipeline.system import System
from commonwhy.pipeline.trace import Trace
from commonwhy.workflows.batch import kept
from commonwhy.workflows.batch.jobs import explaining_work
from commonwhy.workflows.batch.parts import Inputs, Parts, Results
from commonwhy.workflows.study.cleaning import fit_outputs
from commonwhy.workflows.study.conditions import Arm, KnownConcepts

# How the version of a system that commonwhy ran begins, in every release.
RUN_HERE = re.compile(r"commonwhy \S+ on ")


@contextmanager
def generating(
    arms: Sequence[tuple[Arm, KnownConcepts | None]],
    statements: Sequence[Statement],
    progress: Notify,
    strip: bool,
    to_ask_again: str = "",
) -> Iterator[list[SystemOutputs]]:
    """The outputs stay in the cache until the block has ended well, with the study stored.

    An arm that comes with no concepts predicts its own. `to_ask_again` ends the warning that a
    server gave no reply.
    """
    # A slip in a user's file must not come to light only after hours of other systems.
    for arm, _ in arms:
        for stage in arm.system.spec.functions:
            arm.system.stages.load(stage)
    with ExitStack() as held:
        generated = [
            held.enter_context(_running(*arm, statements, progress, to_ask_again)) for arm in arms
        ]
        yield [fit_outputs(one, strip) for one in generated]


@contextmanager
def _running(
    arm: Arm,
    known_concepts: KnownConcepts | None,
    statements: Sequence[Statement],
    progress: Notify,
    to_ask_again: str,
) -> Iterator[SystemOutputs]:
    system, name, ids = arm.system, arm.name, [statement.id for statement in statements]
    if known_concepts is not None:
        require_ids(ids, known_concepts, f"{name}'s list of concepts")
    inputs = [(one.text, *(known_concepts or {}).get(one.id, ())) for one in statements]

    def run(rows: Sequence[Inputs]) -> list[Results]:
        predicted = None if known_concepts is None else [row[1:] for row in rows]
        traces = system.run([row[0] for row in rows], Options(verdicts=False), predicted)
        scores = system.judge_scores(traces)
        provenance.note()
        return list(map(_results, traces, scores))

    work = explaining_work(system, inputs, run, "study", name, known_concepts is None)
    parts = Parts(work, kept.folder_for(work.fingerprint))
    provenance = _Provenance(system, parts.folder)
    with parts.held(ProcessGroup()):
        parts.finish(
            lambda done, total: progress(f"Running {name}: {done} of {total} statements"),
            ProcessGroup(),
        )
        rows = dict(zip(ids, parts.rows(), strict=True))
        version = f"commonwhy {__version__} on {provenance}"
        failed = [(item, row.error) for item, row in rows.items() if row.error]
        if rows and len(failed) == len(rows):
            raise UserError(f"{name} explained no statement. {name_by_cause(failed)}")
        if any(row.ask_again for row in rows.values()):
            unanswered = counted(len(failed), "statement")
            warn(f"{name} gave no reply to {unanswered}. {to_ask_again}".strip())
        outputs = {
            item: _output(*row.results)
            if row.results
            else _failure(system, row.error, text, None if known_concepts is None else concepts)
            for (item, row), (text, *concepts) in zip(rows.items(), inputs, strict=True)
        }
        yield SystemOutputs(name, version, outputs, arm.details)


class _Provenance:
    """A system can say what ran only while it is loaded, so each run notes that on disk."""

    def __init__(self, system: System, folder: Path) -> None:
        self._system, self._folder = system, folder
        self._path = folder / f"{secrets.token_hex(4)}.provenance"
        self._noted, self._noting = "", Lock()

    def note(self) -> None:
        with self._noting:
            if (now := self._system.stages.provenance()) != self._noted:
                with writing_text(self._path) as file:
                    file.write(now)
                self._noted = now

    def __str__(self) -> str:
        runs = {path.read_text("utf-8") for path in self._folder.glob("*.provenance")}
        return "; in another run, on ".join(sorted(runs))


def _results(trace: Trace, judge_score: float | None) -> Results:
    assert trace.generation
    explanation = trace.generation.explanation
    original = dict(trace.generation.originals).get(explanation)
    written_from = trace.generation.concepts
    known = {
        "judge_score": judge_score,
        "convincing": trace.convincing,
        "written_from": written_from if trace.concepts else None,
        "fallback": True if trace.concepts and not written_from else None,
    }
    details = {name: value for name, value in known.items() if value is not None}
    return explanation, trace.concepts, original and storable(original), details


def _output(
    explanation: str, concepts: Sequence[str], original: str | None, details: dict[str, object]
) -> Output:
    return Output(explanation, tuple(concepts), original=original, details=details)


def _failure(system: System, error: str, statement: str, concepts: Sequence[str] | None) -> Output:
    """It is judged and scored as an empty output, since leaving it out would flatter the system."""
    spec = system.spec
    if concepts is None and spec.has("conceptor"):
        # The generator's failure must not count against the conceptor.
        with suppress(BadTextError):
            concepts = system.concepts(statement)
    details: dict[str, object] = {"judge_score": 0} if spec.has("judge") else {}
    if concepts and spec.picks and spec.falls_back:
        details["fallback"] = True
    return Output("", tuple(concepts or ()), provenance={"error": error}, details=details)
