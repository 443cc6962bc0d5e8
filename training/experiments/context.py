"""What every runner works with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.core.intervals import Tally, rate_interval
from commonwhy.core.progress import Notify
from commonwhy.data.comve import Comve
from commonwhy.metrics.explanations import measure_explanations
from commonwhy.metrics.measures import Measure, compare
from commonwhy.pipeline.runtime.processes import ProcessGroup
from commonwhy.pipeline.stages.graph.index import Graph, load_graph
from commonwhy.training.experiments.records import Figure, Results


@dataclass
class Context:
    comve: Comve
    results: Results
    device: torch.device
    processes: ProcessGroup
    graph_path: Path | None
    notify: Notify

    @cached_property
    def data(self) -> str:
        return self.comve.fingerprint()

    @cached_property
    def graph(self) -> Graph | None:
        try:
            return load_graph(self.graph_path)
        except ModelUnavailableError as error:
            if self.graph_path:
                raise
            self.notify(str(error))
            return None

    def on_test(
        self, written: Sequence[str], concepts: Sequence[Sequence[str]] | None, prefix: str = ""
    ) -> dict[str, Figure]:
        """Every metric of explanations for the test statements."""
        test = self.comve.statements("test")
        references, texts = [one.references for one in test], [one.text for one in test]
        return figures_of(measure_explanations(written, references, texts, concepts), prefix)


def figures_of(measures: Mapping[str, Measure], prefix: str = "") -> dict[str, Figure]:
    return {prefix + name: _rounded(one.value, one.interval) for name, one in measures.items()}


def paired_lead(first: Measure, second: Measure) -> Figure:
    lead = compare(first, second)
    return _rounded(lead.value, lead.interval)


def percent(yes: Sequence[float], of: Sequence[float] | None = None) -> Figure:
    """A rate with its 95% interval. Each entry is one independent item."""
    hits = np.array(yes, dtype=np.float64)
    asked = np.ones_like(hits) if of is None else np.array(of, dtype=np.float64)
    low, high = rate_interval(Tally(hits, asked))
    return _rounded(100 * float(hits.sum() / asked.sum()), (100 * low, 100 * high))


def _rounded(value: float, interval: tuple[float, float]) -> Figure:
    low, high = interval
    return Figure(value=round(value, 2), interval=(round(low, 2), round(high, 2)))
