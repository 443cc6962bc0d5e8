"""All the measures of generated explanations."""

from collections.abc import Sequence

from commonwhy.core.statements import Statement
from commonwhy.core.words import repeats
from commonwhy.metrics.bleu import References, official_bleu, sacre_bleu
from commonwhy.metrics.concepts import Concepts, concept_precision, concept_recall, concept_use
from commonwhy.metrics.measures import Measure
from commonwhy.metrics.meteor import has_wordnet, meteor
from commonwhy.metrics.negations import bare_negations
from commonwhy.metrics.rouge import rouge, rouge_l
from commonwhy.metrics.tokenizing import spaced


def measure_explanations(
    predictions: Sequence[str],
    references: References,
    statements: Sequence[str] | None = None,
    concepts: Concepts | None = None,
) -> dict[str, Measure]:
    """METEOR is left out without WordNet, and the concepts without their statements."""
    ours, theirs = list(map(spaced, predictions)), [list(map(spaced, one)) for one in references]
    measures = {
        "bleu": official_bleu(ours, theirs),
        "bleu_3": sacre_bleu(ours, theirs, 3),
        "bleu_4": sacre_bleu(ours, theirs, 4),
        **rouge(predictions, references),
    }
    if has_wordnet():
        measures["meteor"] = meteor(ours, theirs)
    if statements is None:
        return measures
    # BLEU rewards copying on this task, so the copy's score stands beside it.
    measures["copy_bleu"] = official_bleu(list(map(spaced, statements)), theirs)
    measures["copy_rouge_l"] = rouge_l(statements, references)
    measures["repeats"] = Measure.mean(
        list(map(repeats, predictions, statements)), "the statement, case and punctuation aside"
    )
    measures["bare_negations"] = bare_negations(predictions, statements)
    if concepts and any(concepts):
        gold = [
            Statement("", *item) for item in zip(statements, map(tuple, references), strict=True)
        ]
        measures["concept_precision"] = concept_precision(concepts, gold)
        measures["concept_precision_union"] = concept_precision(concepts, gold, union=True)
        measures["concept_recall"] = concept_recall(concepts, gold)
        measures["concept_use"] = concept_use(concepts, predictions)
    return measures
