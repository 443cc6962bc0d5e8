"""Turn the stored labels of the two model-labelled studies into figures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from commonwhy.core.words import find_concept
from commonwhy.metrics.measures import Measure
from commonwhy.training.experiments.blind_study import LABELS, BlindStudy, labelled_rows
from commonwhy.training.experiments.context import Context, figures_of, paired_lead, percent
from commonwhy.training.experiments.fang_study import FURTHER_LABELS, THEIR_SYSTEM, FangStudy
from commonwhy.training.experiments.records import Figure, Measurement


def run_blind_study(_step: BlindStudy, _context: Context) -> Measurement:
    labels, figures = defaultdict(list), {}
    for row in labelled_rows(LABELS):
        labels[row["statements"], row["system"]].append(int(row["reasonable"]))
    for (statements, system), its in labels.items():
        figures[f"{system}:{statements}"] = percent(its)
        if system != "best":
            both = (Measure.mean(one, "") for one in (labels[statements, "best"], its))
            figures[f"{system}:{statements}_lead"] = paired_lead(*both)
    return Measurement(figures=figures)


def run_fang_study(_step: FangStudy, context: Context) -> Measurement:
    references = {one.id: one.references for one in context.comve.statements("test")}
    blind = {
        (row["id"], row["system"]): row
        for row in labelled_rows(LABELS)
        if row["statements"] == "test"
    }
    shares = defaultdict(list)
    for further in labelled_rows(FURTHER_LABELS):
        row = blind[further["id"], further["system"]] | further
        for criterion, share in judged_shares(row, references[row["id"]]).items():
            shares[criterion, row["system"]].append(share)
    measures = {key: Measure.mean(found, "") for key, found in shares.items()}
    figures: dict[str, Figure] = {}
    for (criterion, system), measure in measures.items():
        prefix = f"{criterion}:{system}:"
        figures |= figures_of({"rate": measure}, prefix)
        if system != THEIR_SYSTEM:
            figures[f"{prefix}lead"] = paired_lead(measures[criterion, THEIR_SYSTEM], measure)
    return Measurement(figures=figures)


def judged_shares(row: Mapping[str, str], references: Sequence[str]) -> dict[str, float]:
    """One output's share of yes for each criterion. A concept is never Correct and Relevant."""
    shares = {criterion: float(row[criterion]) for criterion in ("explains", "reasonable")}
    if not row["concepts"]:
        return shares
    concepts, on_topic = row["concepts"].split("|"), set(row["on_topic"].split("|"))
    correct = {one for one in concepts if any(find_concept(one, text) for text in references)}
    return shares | {
        "correct": fmean(one in correct for one in concepts),
        "dependent": fmean(bool(find_concept(one, row["explanation"])) for one in concepts),
        "relevant": fmean(one in on_topic - correct for one in concepts),
    }
