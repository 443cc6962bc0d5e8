"""Show a long job's progress and outcome on the page."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.core.warnings import collecting_warnings
from commonwhy.web.rendering import notice


def with_progress(job: Callable[[Notify], str]) -> Iterator[str]:
    """Run `job(progress)` and yield notices, its warnings among them. It outlives a visit."""
    steps, warnings = ["Working"], list[str]()

    def run() -> str:
        with collecting_warnings(warnings):
            return job(steps.append)

    pool = ThreadPoolExecutor(1)
    running = pool.submit(run)
    pool.shutdown(wait=False)
    while wait([running], timeout=0.3).not_done:
        yield notice(steps[-1], "busy")
    try:
        outcome = notice(running.result(), "done")
    except UserError as error:
        outcome = notice(error)
    yield "".join(notice(warning, "warning") for warning in warnings) + outcome
