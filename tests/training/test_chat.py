import pytest
import torch

import commonwhy
from commonwhy.core.words import gist
from commonwhy.data.comve import Comve
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.runtime.tokens import load_tokenizer
from commonwhy.training.data import read_rows
from commonwhy.training.recipes import find_recipe
from commonwhy.training.tasks import chat
from tests.support import write_rows
from tests.support.chat import small_chat_folder
from tests.support.decoders import tiny_decoder
from tests.support.tiny import NONSENSE, STATEMENTS


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("base"), load_tokenizer(small_chat_folder())
    tokenizer.save_pretrained(folder)
    with torch.no_grad():
        model = tiny_decoder(folder, "llama", vocab_size=len(tokenizer), initializer_range=0.2)
    return folder, model, tokenizer


@torch.no_grad()
def test_a_batch_in_one_row_has_the_loss_of_its_facts_alone(base):
    _, model, tokenizer = base
    task = chat.ChatTask(model, tokenizer, find_recipe("generator", "chat").settings, [], [])
    facts = [
        chat.Fact(Query(NONSENSE, ("big",)), "It is too big."),
        chat.Fact(Query(NONSENSE), "Nothing that large fits in there."),
        chat.Fact(Query(STATEMENTS[1].text, ("big",)), "It is too big."),
    ]
    total = count = 0
    for prompt, answer in map(task._prompt_and_answer, facts):
        labels = torch.tensor([[-100] * len(prompt) + answer])
        total += model(torch.tensor([prompt + answer]), labels=labels).loss.item() * len(answer)
        count += len(answer)
    assert task.loss([facts[:2], facts[2:]]).item() == pytest.approx(total / count, rel=1e-4)


def test_a_chat_model_learns_its_facts(run, base, tiny_comve, tmp_path, monkeypatch):
    rows = [["id", "concept", "fact"], *([one.id, "", "No."] for one in STATEMENTS)]
    monkeypatch.setattr(chat, "FACTS", write_rows(tmp_path / "facts.csv", rows))
    places = ["--base-model", base[0], "--data", tiny_comve, "--output", tmp_path / "mine"]
    budget = ["--dev-size", 2, "--epochs", 12, "--learning-rate", 0.03]
    run("train", "generator", "--recipe", "chat", "--device", "cpu", *places, *budget)
    assert commonwhy.load(tmp_path / "mine").explain(NONSENSE).explanation == "No."


def test_every_fact_has_its_statement_and_none_is_of_dev_or_test(comve):
    data = Comve(comve)
    facts = [fact for group in chat.read_facts(data) for fact in group]
    assert len(facts) == len(read_rows(chat.FACTS))
    apart = {gist(one.text) for split in ("dev", "test") for one in data.statements(split)}
    assert not apart & {gist(fact.query.statement) for fact in facts}
