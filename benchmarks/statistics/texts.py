"""ROUGE and BLEU of made-up texts. A study draws its items from a population with known scores."""

import logging
from dataclasses import replace

import numpy as np
from sacrebleu import BLEU
from sacrebleu.significance import PairedTest

from benchmarks.statistics.figures import outcome
from commonwhy.core.intervals import ALPHA, Tally
from commonwhy.metrics.bleu import sacre_bleu
from commonwhy.metrics.measures import ONE_WORD, compare

ITEMS = 2000
SKILL = 0.45  # The share of the reference's words that the weaker system keeps.
PEER_DRAWS = 500


class Population:
    """Each reference has 5 to 14 words, and is easier or harder for all systems."""

    def __init__(self, generator):
        self._generator, self._ease = generator, generator.normal(0, 0.2, ITEMS)
        self._words = [self._any_words(length) for length in generator.integers(5, 15, ITEMS)]
        self.references = [[" ".join(words)] for words in self._words]

    def written(self, gain=0):
        chances = SKILL + gain + self._ease + self._generator.normal(0, 0.15, ITEMS)
        texts = []
        for words, chance in zip(self._words, chances, strict=True):
            kept = self._generator.random(len(words)) < chance
            said = np.where(kept, words, self._any_words(len(words)))
            texts.append(" ".join(said[: len(words) - self._generator.integers(3)]))
        return texts

    def _any_words(self, count):
        return [f"w{rank}" for rank in self._generator.zipf(1.2, count) % 5000]


def simulate_rouge(ours, theirs, statements, trials, generator, equal=False):
    """For `equal` systems, a coin says which of an item's two texts is whose."""
    scores = np.array([ours.rows, theirs.rows])
    items = generator.integers(ITEMS, size=(trials, statements))
    side = generator.integers(2, size=items.shape) * equal
    truths = [scores.mean()] * 2 if equal else scores.mean(axis=1)
    return outcome(
        Tally.of(scores[side, items]), Tally.of(scores[1 - side, items]), truths, ONE_WORD
    )


def simulate_bleu(population, gain, statements, trials, generator):
    """How often commonwhy, sacreBLEU's randomization and its bootstrap name a winner."""
    logging.getLogger("sacrebleu").setLevel(logging.ERROR)
    systems = population.written(gain), population.written()
    measures = [sacre_bleu(texts, population.references, 4) for texts in systems]
    found = []
    for items in generator.integers(ITEMS, size=(trials, statements)):
        ours = compare(*(replace(one, rows=one.rows[items]) for one in measures)).p
        named = [(str(n), [texts[item] for item in items]) for n, texts in enumerate(systems)]
        metrics = {"BLEU": BLEU(references=[[population.references[item][0] for item in items]])}
        tests = (PairedTest(named, metrics, None, kind, PEER_DRAWS) for kind in ("ar", "bs"))
        found.append([ours, *(test()[1]["BLEU"][1].p_value for test in tests)])
    return np.mean(np.less(found, ALPHA), axis=0)
