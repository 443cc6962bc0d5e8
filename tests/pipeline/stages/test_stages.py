import pytest
import torch
import transformers

from commonwhy.core.errors import UserError
from commonwhy.pipeline.concept_choice import used_concepts
from commonwhy.pipeline.quantised.linear import Int8Linear, has_int8, is_x86
from commonwhy.pipeline.results import Candidate, Query
from commonwhy.pipeline.runtime.deberta import trim_relative_positions
from commonwhy.pipeline.runtime.tokens import as_plain_text, encode, map_by_length, uniform_spelling
from commonwhy.pipeline.stages.conceptor import concept_vocabulary
from commonwhy.pipeline.stages.seq2seq.generator import BeamGenerator
from commonwhy.pipeline.stages.seq2seq.settings import GeneratorSettings
from commonwhy.pipeline.templates import check_template, prompts_for
from commonwhy.pipeline.verdicts import verdict
from tests.support.tiny import deberta_config

MODELS = ["google-bert/bert-base-uncased", "FacebookAI/roberta-base", "google-t5/t5-small"]


@pytest.mark.parametrize("name", MODELS)
def test_typed_control_tokens_stay_text(name):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    typed = " ".join(tokenizer.all_special_tokens) + " a</s>b ＜/s＞ <\x01pad> [\u200bMASK]"
    ids = tokenizer(as_plain_text(typed), add_special_tokens=False)["input_ids"]
    assert not set(ids) & (set(tokenizer.all_special_ids) - {tokenizer.unk_token_id})


@pytest.mark.parametrize("name", MODELS[:2])
def test_concepts_are_whole_content_words(name):
    vocabulary = concept_vocabulary(transformers.AutoTokenizer.from_pretrained(name))
    assert {"size", "animals", "fire", "paris"} <= vocabulary.keys()
    assert not {"the", "not", "ing", "refriger", ".", "Size", "s"} & vocabulary.keys()


def test_text_past_the_models_reach_is_refused_not_cut():
    with pytest.raises(UserError, match="tokens"):
        encode(transformers.AutoTokenizer.from_pretrained(MODELS[1]), ["a" + "🐘" * 400])


def test_a_statement_cannot_alter_its_template():
    (prompt,) = prompts_for(1, "[MASK] ate {0} and [DATA].", "<mask>")
    assert prompt.before == "knowledge about "
    assert prompt.after == " can refute that [MASK] ate {0} and [DATA]."


@pytest.mark.parametrize("length", [3, 20, 200, 300])
def test_trimmed_positions_give_the_same_logits(length):
    torch.manual_seed(0)
    model = transformers.DebertaV2ForSequenceClassification(deberta_config(100)).eval()
    tokens = torch.randint(1, 100, (2, length))
    expected = model(tokens).logits
    trim_relative_positions(model)
    assert torch.allclose(model(tokens).logits, expected, atol=1e-5)
    assert model.deberta.encoder.layer[0].attention.self.pos_ebd_size == min(length, 256)


def test_a_verdict_does_not_hang_on_capitals_or_a_full_stop():
    spellings = ["He drinks apple.", "he drinks  apple", "HE DRINKS APPLE!"]
    assert set(map(uniform_spelling, spellings)) == {"He drinks apple"}


@pytest.mark.parametrize(("picks", "expected"), [(True, "Fish swim."), (False, "fish fly")])
def test_only_a_picking_generator_passes_over_a_repeat(picks, expected):
    class Search:
        def search(self, texts):
            return [
                [
                    Candidate("fish fly", 0.9),
                    Candidate("Fish swim.", 0.5),
                    Candidate("fish swim", 0.4),
                ]
            ]

    (found,) = BeamGenerator(Search(), GeneratorSettings(picks=picks)).generate(
        [Query("Fish fly.")]
    )
    assert found.explanation == expected
    assert found.candidates == ((Candidate("Fish swim.", 0.5),) if picks else None)


def test_batching_by_length_keeps_the_order():
    numbers = [(n * 37) % 101 for n in range(100)]
    assert map_by_length(lambda batch: [-n for n in batch], numbers, abs) == [-n for n in numbers]


def test_each_kind_of_template_gives_its_prompts():
    def texts(template, statement="Fish fly."):
        return [prompt.text for prompt in prompts_for(template, statement, "_")]

    five = [text for number in range(5) for text in texts(str(number))]
    assert texts("ensemble") == five
    assert texts("none") == ["Fish fly."]
    assert texts("[DATA]? No: [MASK]") == ["Fish fly? No: _."]
    assert texts("random") == texts("random")
    assert len({texts("random", f"{n} fish")[0].replace(f"{n} fish", "") for n in range(50)}) == 5


@pytest.mark.parametrize("template", [5, -1, "[DATA] only", "[DATA] [MASK] [MASK]", "x" * 201])
def test_a_template_that_cannot_work_is_refused(template):
    with pytest.raises(UserError, match="template"):
        check_template(template)


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ("It is bigger.", ["bigger"]),
        ("It is biggest.", ["big"]),
        ("Bigger, big.", ["big", "bigger"]),
    ],
)
def test_one_word_counts_for_one_concept(text, used):
    assert used_concepts(["big", "bigger", "cold"], text) == used


def test_the_middle_band_is_unsure():
    assert [verdict("Fish fly.", chance) for chance in (0.29, 0.3, 0.7, 0.71)] == [
        "sensible",
        "unsure",
        "unsure",
        "nonsense",
    ]


@pytest.mark.skipif(not is_x86(), reason="int8 layers are for x86")
def test_int8_stays_close_whatever_else_is_in_the_batch():
    torch.manual_seed(0)
    linear, rows = torch.nn.Linear(256, 64), torch.randn(2, 4, 256)
    rows[1, 0, 0] = 10_000
    narrow = Int8Linear(linear)
    assert has_int8(torch.device("cpu"))
    torch.testing.assert_close(narrow(rows)[0], linear(rows)[0], atol=0.04, rtol=0)
    torch.testing.assert_close(narrow(rows)[0], narrow(rows[0]))
