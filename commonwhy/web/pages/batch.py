"""Batch: run a system over an uploaded file."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from threading import Event

import gradio as gr
from filelock import FileLock, Timeout
from tqdm import tqdm

from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.core.text import MAX_CONCEPTS
from commonwhy.core.warnings import warn
from commonwhy.pipeline.cards import Stage
from commonwhy.pipeline.concept_choice import DEFAULT_K, check_k
from commonwhy.pipeline.runtime.processes import ProcessGroup
from commonwhy.pipeline.system import System
from commonwhy.web.frame import PRIVATE, html
from commonwhy.web.panels.actions import Form
from commonwhy.web.progress import Steps, on_job, with_progress
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require
from commonwhy.workflows.batch import jobs, kept
from commonwhy.workflows.batch.parts import Progress, StoppedError
from commonwhy.workflows.batch.running import Outcome, parts_folder, run_job

_ROWS_SHOWN = 10
_ABOUT = (
    "CSV, Excel, JSON, or text with one statement a line; up to 20 MB. Explain needs the "
    "column statement. Validate takes that, or sent0 and sent1. Choose takes statement and "
    "reason1 up to reason5. The run goes on if you leave. Run the same file again to get its "
    "results, to go on after a stop, or to ask a server again for the rows that failed."
)
_STOPPED_OTHERS = "Stopped what was left running. Run the same file again to go on."


def lay_out(site: Site, _blocks: gr.Blocks) -> None:
    served = site.require_systems()
    # The runs under way, each with the visit that began it and its way to tell that visit.
    stops: dict[Event, tuple[str | None, Notify]] = {}

    def run(form: Form, request: gr.Request) -> Steps:
        upload, task, name, k, picking = (form[field] for field in asked)
        shown, stop = "", Event()

        def stoppable(progress: Notify) -> str:
            stops[stop] = request.session_hash, progress
            try:
                return work(progress)
            except StoppedError as stopped:
                return str(stopped)
            finally:
                del stops[stop]

        def work(progress: Notify) -> str:
            nonlocal shown
            if not upload:
                raise UserError("Upload a file first.")
            job, stages = _job(task, Path(upload), served.get(name), int(k or 0), picking)
            key = kept.key_of(job)
            output = kept.folder_for(key) / kept.RESULTS
            progress("Waiting for an earlier run of this file")
            with _in_turn(output, stop):
                if not output.is_file() or parts_folder(output).exists():
                    served.ready(name, stages, progress)
                    run_job(job, output, False, _with_time_left(progress), ProcessGroup(), stop)
            header, *rows = kept.read_results(output)
            places = (job.table.place(row.number) for row in job.table.rows)
            failures = [
                f"{place}: {row[-1]}" for place, row in zip(places, rows, strict=True) if row[-1]
            ]
            for failure in failures[:_ROWS_SHOWN]:
                warn(failure)
            file_name = f"{Path(upload).stem}-results.csv"
            shown = render(
                "batch.html", header=header, rows=rows[:_ROWS_SHOWN], key=key, file_name=file_name
            )
            return f"Finished: {Outcome(len(rows), failures)}."

        yield {results: ""}
        outcome = yield from with_progress(stoppable, message)
        return {**outcome, results: shown}

    def stop_running(request: gr.Request) -> object:
        """This visit's run or, as after a reload, those that were left going."""
        require(request, "researcher")
        under_way = dict(stops)
        own = [stop for stop, (visit, _) in under_way.items() if visit == request.session_hash]
        for stop in own or under_way:
            stop.set()
            _, tell = under_way[stop]
            tell("Stopping after the rows under way")
        if own:
            return gr.skip()
        return notice(_STOPPED_OTHERS if under_way else "Nothing is running.", "done")

    with gr.Column(elem_classes="card"):
        html(render("panel.html", title="Run a system over a file", text=_ABOUT))
        with gr.Row():
            upload = gr.File(label="File", height=200, min_width=260, elem_id="batch-file")
            with gr.Column(min_width=260):
                task = gr.Radio(["Explain", "Validate", "Choose"], value="Explain", label="Task")
                system = gr.Radio(list(served.systems), value=served.default, label="System")
                k = gr.Slider(1, MAX_CONCEPTS, DEFAULT_K, step=1, label="Concepts (k)")
                picking = gr.Checkbox(True, label="Pick among candidates (better, and slower)")
        with gr.Row():
            button, stop_button = gr.Button("Run", variant="primary", scale=3), gr.Button("Stop")
    message, results = html(), html(elem_id="batch-results")
    asked = [upload, task, system, k, picking]
    on_job(button, run, asked, [results], message, concurrency_limit=None)
    stop_button.click(stop_running, None, message, **PRIVATE)


def _in_turn(output: Path, stop: Event) -> AbstractContextManager[object]:
    """Wait for an earlier run of the same file."""
    while not stop.is_set():
        with suppress(Timeout):
            return FileLock(output.with_suffix(".lock")).acquire(timeout=0.3)
    raise StoppedError


def _job(
    task: str, path: Path, system: System, k: int, picking: bool
) -> tuple[jobs.Job, Sequence[Stage]]:
    """The job, and the stages that it runs."""
    if task == "Validate":
        return jobs.validating(path, system), ("validator",)
    if task == "Choose":
        return jobs.choosing(path, system), ("scorer",)
    job = jobs.explaining(path, system, check_k(k), select="scorer" if picking else "first")
    return job, system.spec.explaining_stages


def _with_time_left(tell: Notify) -> Progress:
    first: tuple[int, float] | None = None

    def progress(done: int, total: int) -> None:
        nonlocal first
        first = first or (done, time.monotonic())
        message = f"{done:,} of {total:,} rows"
        if done > first[0]:
            seconds = (time.monotonic() - first[1]) * (total - done) / (done - first[0])
            message += f", about {tqdm.format_interval(seconds)} left"
        tell(message)

    return progress
