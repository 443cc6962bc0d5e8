"""Tiny seeded models with real tokenizers, and a ComVE folder of model-written statements."""

import json
import shutil

from commonwhy.core.words import new_content_words, words
from commonwhy.pipeline.cards import read_card
from commonwhy.pipeline.catalog import BUNDLED
from commonwhy.workflows.study.creating import sample_source
from tests.support import write_rows

STATEMENTS = sample_source().statements
NONSENSE, SENSIBLE = STATEMENTS[0].text, STATEMENTS[0].references[0]
RUSSIAN = "Я ем камни на завтрак."
WRONG_REASONS = ["Tuesday follows Monday.", "Some people like jazz."]
_OPTIONS = {
    "validator": ["--epochs", "40", "--data-share", "1", "--learning-rate", "0.02"],
    "scorer": ["--epochs", "30", "--data-share", "1", "--learning-rate", "0.02"],
    "conceptor": ["--epochs", "3", "--data-share", "1"],
    "generator": ["--epochs", "3"],
}


def write_comve(folder):
    pairs = [
        [s.id, *(s.text, s.references[0])[:: 1 - 2 * (n % 2)]] for n, s in enumerate(STATEMENTS)
    ]
    questions = [
        [s.id, s.text, *WRONG_REASONS[: n % 3], s.references[0], *WRONG_REASONS[n % 3 :]]
        for n, s in enumerate(STATEMENTS)
    ]
    data = {
        "A": [["id", "sent0", "sent1"], *pairs],
        "B": [["id", "FalseSent", "OptionA", "OptionB", "OptionC"], *questions],
        "C": [["id", "FalseSent"], *([s.id, s.text] for s in STATEMENTS)],
    }
    answers = {
        "A": [[s.id, n % 2] for n, s in enumerate(STATEMENTS)],
        "B": [[s.id, "ABC"[n % 3]] for n, s in enumerate(STATEMENTS)],
        "C": [[s.id, *s.references] for s in STATEMENTS],
    }
    for part, data_name, answers_name in (
        ("Training  Data", "data_all", "answers_all"),
        ("Dev Data", "dev_data", "gold_answers"),
        ("Test Data", "test_data", "gold_answers"),
    ):
        for subtask in "ABC":
            inside = folder / "ALL data" / part
            write_rows(inside / f"subtask{subtask}_{data_name}.csv", data[subtask])
            write_rows(inside / f"subtask{subtask}_{answers_name}.csv", answers[subtask])
    return folder


def deberta_config(vocabulary):
    import transformers

    return transformers.DebertaV2Config(
        vocab_size=vocabulary,
        hidden_size=32,
        pooler_hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.2,
        relative_attention=True,
        position_buckets=256,
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
        id2label={0: "entailment", 1: "neutral", 2: "contradiction"},
    )


def write_bases(folder):
    import torch
    import transformers

    roberta = transformers.AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    t5 = transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")
    torch.manual_seed(0)
    masked = transformers.RobertaConfig(
        vocab_size=len(roberta),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=514,
    )
    seq2seq = transformers.T5Config(
        d_model=16, d_kv=8, d_ff=32, num_layers=2, num_heads=2, decoder_start_token_id=0
    )
    validator = transformers.DebertaV2ForSequenceClassification(deberta_config(len(roberta)))
    encoder = transformers.RobertaConfig(**{**masked.to_dict(), "hidden_size": 24})
    names = transformers.RobertaForTokenClassification(masked)
    for stage, model, tokenizer in (
        ("validator", validator, roberta),
        ("encoder", transformers.RobertaModel(encoder), roberta),
        ("names", names, roberta),
        ("conceptor", transformers.RobertaForMaskedLM(masked), roberta),
        ("generator", transformers.T5ForConditionalGeneration(seq2seq), t5),
    ):
        model.save_pretrained(folder / stage)
        tokenizer.save_pretrained(folder / stage)
    return folder


def training_arguments(stage, bases, comve, output):
    base = bases / ("validator" if stage == "scorer" else stage)
    places = ["--base-model", base, "--data", comve, "--output", output]
    return ["train", stage, *map(str, places), "--device", "cpu", *_OPTIONS[stage]]


def with_card(stage_folder, **changes):
    path = stage_folder / "card.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def write_graph(path):
    """Each statement's longest word leads to its reference's, and that one on to "thing"."""
    rows = []
    for statement in STATEMENTS:
        start = max(words(statement.text), key=len)
        end = max(new_content_words(statement.references[0], statement.text), key=len)
        rows += [f"HasProperty\t{start}\t{end}\t2.0", f"IsA\t{end}\tthing\t1.0"]
    path.write_text("\n".join(rows) + "\n")
    return path


def write_doubting_system(folder, tiny_system, first_logit=1, prompt=(), **weights):
    """A validator that doubts every statement, beside a chat model that is asked for an opinion."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    tokenizer.chat_template = "{% for turn in messages %}{{ turn.content }}\n{% endfor %}"
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_attention_heads=4,
        num_hidden_layers=2,
        initializer_range=0.12,
    )
    transformers.LlamaForCausalLM(config).save_pretrained(folder / "chat")
    tokenizer.save_pretrained(folder / "chat")

    shutil.copytree(tiny_system / "validator", folder / "validator")
    shutil.copytree(tiny_system / "scorer", folder / "scorer")
    generator = shutil.copytree(BUNDLED / "best" / "generator", folder / "generator")
    settings = read_card(generator).settings.model_dump() | {"bits": 8}
    chat = {"base_model": str(folder / "chat"), "base_revision": None, "weights": "none"}
    with_card(generator, settings=settings, **chat)
    settings = read_card(BUNDLED / "best" / "validator").settings.model_dump()
    settings["first"] |= {"scale": 0, "shift": first_logit}
    settings["second"] |= {"bits": 8, **dict(prompt)}
    settings |= {"second_model": str(folder / "chat"), "second_revision": None, **weights}
    with_card(folder / "validator", settings=settings)
    return folder
