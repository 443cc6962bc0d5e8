"""The real conceptor and generator of paper-bert."""

import copy
from concurrent.futures import ThreadPoolExecutor

import pytest

from commonwhy.core.words import find_concept, is_concept_word, words
from commonwhy.metrics.bleu import official_bleu
from commonwhy.metrics.concepts import concept_precision
from commonwhy.pipeline.catalog import BUNDLED, NAMED_SYSTEMS, find_system
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.models import load_trained
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import load_tokenizer
from commonwhy.pipeline.stages.seq2seq.generator import BeamGenerator, TorchBeamSearch
from commonwhy.pipeline.steps import Options
from tests.support.tiny import STATEMENTS

ELEPHANT = "He put an elephant into the fridge."
TEXTS = [statement.text for statement in STATEMENTS]


@pytest.fixture(scope="module")
def system(paper_bert):
    return open_system(str(paper_bert), Runtime("cpu"))


def test_concepts_are_new_distinct_words_in_falling_order(system):
    (found,) = system.stages.load("conceptor").extract([ELEPHANT], k=20)
    texts = [concept.text for concept in found.concepts]
    probabilities = [concept.probability for concept in found.concepts]
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0 < probabilities[-1] < probabilities[0] < 1
    assert len(set(texts) - set(words(ELEPHANT))) == 20
    assert all(map(is_concept_word, texts))


def test_the_filters_and_the_ensemble(system):
    conceptor = copy.copy(system.stages.load("conceptor"))

    def top(kind, template=0, k=20):
        conceptor.settings = conceptor.settings.model_copy(update={"filter": kind})
        (found,) = conceptor.extract([ELEPHANT], k, template)
        return {concept.text: concept.probability for concept in found.concepts}

    assert not all(map(is_concept_word, top("none")))
    new = top("new")
    assert not any(find_concept(text, ELEPHANT) for text in new)
    assert [len(find_concept(text, " ".join(new))) for text in new] == [1] * 20
    word, probability = next(iter(top("content", "ensemble").items()))
    each = [top("content", number, 200)[word] for number in range(5)]
    assert probability == pytest.approx(sum(each) / 5, rel=1e-3)
    assert top("content", "none") != top("content")


def test_the_trained_conceptor_finds_words_of_the_references(system):
    concepts = [
        [concept.text for concept in found.concepts]
        for found in system.stages.load("conceptor").extract(TEXTS, 3)
    ]
    assert concept_precision(concepts, STATEMENTS).value > 5


def test_the_template_changes_the_prompt_and_the_probabilities(system):
    (first,), (last,) = (
        system.stages.load("conceptor").extract([ELEPHANT], 3, template=number) for number in (0, 4)
    )
    assert last.prompts[0].text == f"knowledge about [MASK] disproves statement that {ELEPHANT}"
    assert first.concepts != last.concepts


def test_other_concepts_can_change_the_explanation(system):
    own = [found.explanation for found in system.explain(TEXTS)]
    given = [
        found.explanation for found in system.explain(TEXTS, Options(concepts=["big", "heavy"]))
    ]
    assert all(own)
    assert own != given


def test_typed_control_tokens_reach_no_model(system):
    typed = "A [MASK] ate <mask> </s> {0} <script>."
    (found,) = system.explain([typed])
    assert found.statement == typed
    assert typed[:-1] in found.prompt
    assert len(found.concepts) == 3


def test_calls_at_once_each_get_their_own_answer(system):
    alone = [system.explain([text]) for text in TEXTS[:6]]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda text: system.explain([text]), TEXTS[:6])) == alone


def test_int8_writes_much_what_torch_writes(system):
    card = system.spec.cards["generator"]
    base = hub.fetch(card.base_model, card.base_revision)
    model = load_trained(system.spec.saved("generator").folder, card, base)
    plain = BeamGenerator(
        TorchBeamSearch(model, load_tokenizer(base), card.settings), card.settings
    )
    queries = [Query(text, ("food", "big")) for text in TEXTS]
    expected = [[found.explanation] for found in plain.generate(queries)]
    assert (
        official_bleu(
            [found.explanation for found in system.stages.load("generator").generate(queries)],
            expected,
        ).value
        > 50
    )


def test_the_bundle_is_small_and_every_card_pins_its_base():
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*") if path.is_file()) < 60e6
    cards = [card for name in NAMED_SYSTEMS for card in find_system(name).cards.values()]
    cards = [card for card in cards if (card.settings.stage, card.weights) != ("judge", "none")]
    assert [len(card.base_revision) for card in cards] == [40] * len(cards)
