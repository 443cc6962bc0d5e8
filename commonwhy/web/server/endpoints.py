"""The named HTTP endpoints: /explain, /validate and /choose. They are public interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from typing import Any

import gradio as gr
from gradio.events import api

from commonwhy.api.systems import System
from commonwhy.core.errors import UserError
from commonwhy.core.text import counted
from commonwhy.pipeline.concept_choice import DEFAULT_K
from commonwhy.web.frame import RUNS_MODELS
from commonwhy.web.server.site import Site
from commonwhy.web.server.visitors import require

# One call must not hold the models for long.
MOST_STATEMENTS = 32


def add_endpoints(site: Site) -> None:
    served, most = site.require_systems(), 1 if site.is_demo else MOST_STATEMENTS

    @contextmanager
    def calling(request: gr.Request, system: str | None, statement: object) -> Iterator[System]:
        require(request, "researcher", "guest")
        try:
            if isinstance(statement, list) and len(statement) > most:
                raise UserError(f"A call takes at most {counted(most, 'statement')}.")
            yield System(served.get(str(system or served.default)))
        except UserError as error:
            raise gr.Error(str(error), print_exception=False) from error

    def explain(
        request: gr.Request,
        statement: Any,
        system: str | None = None,
        k: int = DEFAULT_K,
        concepts: list[str] | None = None,
        select: Any = "scorer",
    ) -> Any:
        """The verdict, concepts and explanation of a statement, or of each in a list."""
        with calling(request, system, statement) as chosen:
            return _plain(chosen.explain(statement, k=k, concepts=concepts, select=select))

    def validate(
        request: gr.Request, statement: Any, other: Any = None, system: str | None = None
    ) -> Any:
        """The probability of nonsense; or, with `other`, which of the two is the nonsense."""
        with calling(request, system, statement) as chosen:
            return _plain(chosen.validate(statement, other))

    def choose(request: gr.Request, statement: Any, reasons: Any, system: str | None = None) -> Any:
        """Which of two to five reasons shows why the statement is against common sense."""
        with calling(request, system, statement) as chosen:
            return _plain(chosen.choose(statement, reasons))

    turns = {name: RUNS_MODELS[name] for name in ("concurrency_id", "concurrency_limit")}
    for endpoint in (explain, validate, choose):
        api(endpoint, api_name=endpoint.__name__, **turns)


def _plain(result: Any) -> Any:
    if isinstance(result, list):
        return [_plain(item) for item in result]
    return asdict(result) if is_dataclass(result) and not isinstance(result, type) else result
