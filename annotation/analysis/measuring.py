"""Put all of a study's outputs through the metrics."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from commonwhy.annotation.analysis.snapshot import Snapshot
from commonwhy.core.statements import Statement
from commonwhy.core.stripping import without_thinking
from commonwhy.metrics.bleu import official_bleu
from commonwhy.metrics.concepts import concept_precision, concept_use
from commonwhy.metrics.measures import Measure
from commonwhy.metrics.negations import bare_negations
from commonwhy.metrics.rouge import rouge_l
from commonwhy.metrics.tokenizing import spaced

COPY = 0  # The number of a system that would copy each statement.


def scored_texts(snapshot: Snapshot) -> pd.DataFrame:
    """The outputs by number, and COPY's under negative ones.

    A statement's rows stand together, since the metrics remember only the latest references.
    """
    statements, items = snapshot.real_statements, snapshot.items
    outputs = snapshot.outputs.dropna(subset="system")
    written = outputs[["statement", "system", "details"]].assign(
        explanation=outputs["explanation_item"].map(items["explanation"]).map(without_thinking),
        concepts=outputs["concepts_item"].map(items["concepts"]),
    )
    copied = {"statement": statements.index, "system": COPY, "explanation": statements["text"]}
    texts = pd.concat([written, pd.DataFrame(copied).set_axis(-statements.index)])
    texts = texts.astype({"statement": int, "system": int}).sort_values(["statement", "system"])
    texts = texts.join(statements[["text", "references", "has_references"]], on="statement")
    return texts.assign(has_concepts=texts["concepts"].notna())


def measure_texts(texts: pd.DataFrame) -> dict[str, Measure]:
    """Each has a row for each of the texts, which is NaN where there is no such score."""

    def over(chosen: "pd.Series[bool]", metric: Callable[..., Measure], *columns: str) -> Measure:
        measure = metric(*(texts.loc[chosen, column].tolist() for column in columns))
        rows = np.full((len(texts), *measure.rows.shape[1:]), np.nan)
        rows[chosen.to_numpy()] = measure.rows
        return replace(measure, rows=rows)

    referenced, written = texts["has_references"], texts["system"] != COPY
    conceived = texts.groupby("system")["has_concepts"].transform("any")
    noted = texts["details"].notna()
    return {
        "bleu": over(referenced, _bleu, "explanation", "references"),
        "rouge_l": over(referenced, rouge_l, "explanation", "references"),
        "concept_precision": over(
            referenced & conceived, _precision, "concepts", "text", "references"
        ),
        "concept_use": over(texts["has_concepts"], concept_use, "concepts", "explanation"),
        "bare_negations": over(written, bare_negations, "explanation", "text"),
        "judge_score": over(noted, _judge_score, "details"),
        "fallbacks": over(noted & texts["has_concepts"], _fallbacks, "details"),
    }


def _bleu(explanations: Sequence[str], references: Sequence[Sequence[str]]) -> Measure:
    return official_bleu(
        list(map(spaced, explanations)), [list(map(spaced, texts)) for texts in references]
    )


def _precision(
    concepts: Sequence[Any], statements: Sequence[str], references: Sequence[Sequence[str]]
) -> Measure:
    gold = [Statement("", *item) for item in zip(statements, map(tuple, references), strict=True)]
    return concept_precision([one if isinstance(one, list) else () for one in concepts], gold)


def _judge_score(details: Sequence[Mapping[str, Any]]) -> Measure:
    scores = [one.get("judge_score", math.nan) for one in details]
    return Measure.mean(scores, "that of the judge which picked the explanation")


def _fallbacks(details: Sequence[Mapping[str, Any]]) -> Measure:
    """Most systems never fall back, and a study of those has no such score."""
    fell_back = [bool(one.get("fallback")) for one in details]
    return Measure.mean(
        fell_back if any(fell_back) else [math.nan] * len(details),
        "the explanation was written without its concepts",
    )
