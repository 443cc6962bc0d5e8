from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.runtime import hub
from commonwhy.pipeline.runtime.models import load_base
from commonwhy.pipeline.runtime.tokens import load_tokenizer
from commonwhy.pipeline.stages.conceptor import MaskedConceptor
from commonwhy.pipeline.stages.conceptor_settings import ConceptorSettings
from tests.support.tiny import NONSENSE


def test_words_keep_their_order_when_every_sigmoid_rounds_to_one():
    card = find_system("paper-bert").cards["conceptor"]
    base = hub.fetch(card.base_model, card.base_revision)
    model, tokenizer = load_base("conceptor", base), load_tokenizer(base)

    def top(shift):
        settings = ConceptorSettings(probability="sigmoid", shift=shift)
        return MaskedConceptor(model, tokenizer, settings).extract([NONSENSE], 5)[0].concepts

    plain, saturated = top(0), top(100)
    assert [one.probability for one in saturated] == [1] * 5
    assert [one.text for one in saturated] == [one.text for one in plain]
