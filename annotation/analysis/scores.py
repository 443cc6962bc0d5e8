"""A study's automatic scores, which need no answer. Each is that of `commonwhy score`, 0 to 100."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.contrasts import Contrasts
from commonwhy.annotation.analysis.differences import with_findings
from commonwhy.annotation.analysis.frames import frame_of
from commonwhy.annotation.analysis.measuring import COPY, measure_texts, scored_texts
from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.metrics.bleu import sentence_bleu
from commonwhy.metrics.measures import Measure, compare

# Their labels, by their names in the tables.
MEASURES = {
    "bleu": "BLEU",
    "rouge_l": "ROUGE-L",
    "concept_precision": "Concept precision",
    "concept_use": "Concept use",
    "bare_negations": "Bare negations",
    "judge_score": "Judge's score",
    "fallbacks": "Fallbacks",
}
LOWER_IS_BETTER = ("bare_negations", "fallbacks")
# With no declared contrasts, the tests would otherwise grow with the square of the systems.
MOST_SYSTEMS_COMPARED = 12

_FIGURE = ("value", "low", "high", "n")


@dataclass(frozen=True)
class Scores:
    """What the study's data doesn't allow has no row."""

    snapshot: Snapshot
    contrasts: Contrasts

    @cached_property
    def by_output(self) -> pd.DataFrame:
        """By the outputs' numbers, with a column for each measure that any of them has."""
        texts = self._texts
        columns = {
            name: sentence_bleu(one.rows) if one.corpus else 100 * one.rows
            for name, one in self._measures.items()
        }
        scores = pd.DataFrame(columns, texts.index)
        # Such an output lowers its system's precision, but has none of its own.
        scores["concept_precision"] = scores["concept_precision"].where(texts["has_concepts"])
        return scores[texts["system"] != COPY].dropna(axis="columns", how="all").sort_index()

    @cached_property
    def figures(self) -> pd.DataFrame:
        rows = (
            (system, name, *_figure(measure))
            for number, system in self.snapshot.system_names.items()
            for name, measure in self._by_system.get(number, {}).items()
        )
        return frame_of(rows, "system", "measure", *_FIGURE)

    @cached_property
    def copying(self) -> pd.DataFrame:
        """What the statements themselves would score."""
        measures = self._by_system.get(COPY, {})
        return frame_of(
            ((name, *_figure(measures[name])) for name in measures), "measure", *_FIGURE
        )

    @property
    def are_compared(self) -> bool:
        return self.contrasts.declared or len(self.snapshot.systems) <= MOST_SYSTEMS_COMPARED

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Over the statements that have the score for both systems."""
        rows = self._differences() if self.are_compared else ()
        columns = ("measure", "first", "second", "difference", "low", "high", "p", "statements")
        return with_findings(frame_of(rows, *columns), ["measure"])

    @cached_property
    def judges(self) -> dict[int, str | None]:
        """By system. Different judges' scores are on different scales."""
        details: dict[Any, Any] = self.snapshot.systems["details"].dropna().to_dict()
        return {
            number: details.get(number, {}).get("judge") for number in self.snapshot.system_names
        }

    def _differences(self) -> Iterator[Sequence[object]]:
        for name in MEASURES:
            for systems, (one, other) in self.contrasts.numbers.items():
                ours, theirs = (self._by_system.get(each, {}).get(name) for each in (one, other))
                if name == "judge_score" and self.judges[one] != self.judges[other]:
                    continue
                if ours and theirs and (both := int((ours.scored & theirs.scored).sum())):
                    gap = compare(ours, theirs)
                    yield name, *systems, gap.value, *gap.interval, gap.p, both

    @cached_property
    def _texts(self) -> pd.DataFrame:
        return scored_texts(self.snapshot)

    @cached_property
    def _measures(self) -> dict[str, Measure]:
        return measure_texts(self._texts)

    @cached_property
    def _by_system(self) -> dict[int, dict[str, Measure]]:
        """Each has a row for every statement. As in `score`, any with references stand for all."""
        statements = self.snapshot.real_statements
        if statements["has_references"].any():
            statements = statements[statements["has_references"]]
        places = statements.index.get_indexer(pd.Index(self._texts["statement"]))
        systems, found = self._texts["system"].to_numpy(int), dict[int, dict[str, Measure]]()
        for system in np.unique(systems).tolist():
            its, found[system] = (systems == system) & (places >= 0), {}
            for name, measure in self._measures.items():
                rows = np.full((len(statements), *measure.rows.shape[1:]), np.nan)
                rows[places[its]] = measure.rows[its]
                if not np.isnan(rows).all():
                    found[system][name] = replace(measure, rows=rows)
            if not self._texts.loc[its, "has_concepts"].any():
                found[system].pop("concept_precision", None)
        return found


def _figure(measure: Measure) -> tuple[float, float, float, int]:
    return measure.value, *measure.interval, int(measure.scored.sum())
