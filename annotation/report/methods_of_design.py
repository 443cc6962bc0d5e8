"""What a study set out to compare, and its automatic scores, in sentences for a paper."""

from collections.abc import Iterable, Iterator

from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.cells import listed
from commonwhy.core.text import counted

NOT_BLIND = (
    "Not blind: the rater chose these outputs on the Explain page, and saw each one's system, "
    "concepts and scores."
)

_MOST_NAMED = 12  # Comparisons.
_CONDITIONS = {
    "none": "no concepts",
    "random": "words drawn at random",
    "predicted": "the system's own predicted concepts",
    "gold": "content words that the references add to the statement",
}
_CANDIDATES = {
    "asks_more_with_concepts": "up to one from each of its prompts",
    "falls_back": "a fallback written with no concepts if none convinced it",
}
_SCORES = {
    "bleu": "ComVE's official corpus BLEU-4",
    "rouge_l": "ROUGE-L (F1, averaged over the references)",
    "concept_precision": "concept precision (Fang and Zhang, 2022)",
    "concept_use": "the share of its concepts that an explanation uses (in any inflection)",
    "bare_negations": "the share of explanations that add no content word to their statement",
    "judge_score": "the score of the judge that picked the explanation",
    "fallbacks": "the share of explanations written without their concepts",
}


def blindness(report: Report) -> str:
    """It is empty for a blind study."""
    return "" if report.study.is_blind else NOT_BLIND


def conditions(report: Report) -> Iterator[str]:
    if names := _conditions(report):
        given = (
            f"{_CONDITIONS.get(name, 'a column of the statements')} (+{name})" for name in names
        )
        yield (
            f"A system's conditions differed only in what its generator was given: {listed(given)}."
        )
        yield from _choice_of_candidates(report)


def _choice_of_candidates(report: Report) -> Iterator[str]:
    systems: dict[str, dict[str, None]] = {}
    for one in report.snapshot.systems["details"].dropna():
        if offered := [words for name, words in _CANDIDATES.items() if one.get(name)]:
            systems.setdefault(" and ".join(offered), {})[one["system"]] = None
    for candidates, names in systems.items():
        yield (
            f"Given concepts, {listed(names)} also had more candidates for the judge to pick from "
            f"({candidates}), so a gain over no concepts includes that of the choice."
        )


def gold_caveat(report: Report) -> str:
    return (
        "Gold concepts come from the references, which raises every score against those."
        if "gold" in _conditions(report)
        else ""
    )


def contrasts(report: Report) -> Iterator[str]:
    """Which comparisons Holm's correction counts, and when they were chosen."""
    chosen = report.contrasts
    if not chosen.declared:
        if chosen.set_aside:
            yield "In place of the declared comparisons, every two systems were compared."
        elif len(chosen.pairs) > 1:
            yield "No comparisons were declared in advance, so every two systems were compared."
        return
    count = counted(len(chosen.pairs), "comparison")
    if chosen.by_default:
        yield f"We declared {count}, by default: each condition against its system with none."
    else:
        yield f"We declared {count}{_named(chosen.pairs)}."
    yield _when_declared(report)
    if len(chosen.pairs) < len(report.snapshot.systems) * (len(report.snapshot.systems) - 1) / 2:
        yield "No other systems were compared."


def _when_declared(report: Report) -> str:
    late, counts = report.contrasts.late, report.counts
    if len(late) == len(report.contrasts.pairs):
        return "This was done after the first answer."
    if late:
        return (
            f"Of these, {len(late):,}{_named(late)} came after the first answer, the rest before."
        )
    if report.snapshot.history.empty and report.snapshot.judgments.empty:
        before = "This was done before any answer"
    else:
        before = "This was done before the first answer"
    if report.study.round > 1:
        # An earlier round may have been judged afresh too, and its answers left behind.
        before += f" that round {report.study.round} holds"
    if counts.imported_answers:
        return f"{before} was stored, but imported answers may have been given earlier."
    return f"{before}."


def scored_sample(report: Report) -> str:
    """The statements that the scores rest on. In the live study, each system has its own."""
    sizes = set(report.scores.figures.groupby("system")["n"].max())
    return "up to " * (len(sizes) > 1) + counted(int(max(sizes, default=0)), "statement")


def automatic_scores(report: Report) -> Iterator[str]:
    scores = report.scores
    names = [name for name in _SCORES if scores.figures["measure"].eq(name).any()]
    if not names:
        return
    yield (
        f"Apart from people's judgments, we computed, on {scored_sample(report)}, "
        f"{listed(_SCORES[name] for name in names)}."
    )
    if "bleu" in names:
        yield "Copying the statement is the baseline, and BLEU's interval is a Bayesian bootstrap."
    if caveat := gold_caveat(report):
        yield caveat
    if len(scores.differences):
        yield (
            "These scores were compared by a paired t-test over statements"
            + (" (BLEU by approximate randomization)" if "bleu" in names else "")
            + ", Holm-corrected within each score."
        )


def _conditions(report: Report) -> list[str]:
    details = report.snapshot.systems["details"].dropna()
    return list(dict.fromkeys(one["condition"] for one in details if "condition" in one))


def _named(pairs: Iterable[tuple[str, str]]) -> str:
    names = [" against ".join(pair) for pair in pairs]
    return f" ({'; '.join(names)})" if len(names) <= _MOST_NAMED else ""
