import json
import random
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

from benchmarks.harness.server import ROOT, wait_until
from commonwhy.core.statements import Statement
from commonwhy.core.words import new_content_words
from commonwhy.data.comve import Comve, ReasonQuestion
from commonwhy.pipeline.cards import read_card, weights_hash
from commonwhy.pipeline.catalog import NAMED_SYSTEMS, find_system
from commonwhy.pipeline.quantised.linear import is_x86
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.runtime.models import load_base
from commonwhy.pipeline.runtime.processes import ProcessGroup
from commonwhy.pipeline.runtime.tokens import load_tokenizer
from commonwhy.pipeline.stages.seq2seq.inputs import generator_input
from commonwhy.training.corpus import comve_corpus
from commonwhy.training.loop import Checkpoints, fit
from commonwhy.training.precision import FrozenInt8Linear
from commonwhy.training.recipes import RECIPES, Lora, find_recipe
from commonwhy.training.tasks.conceptor import dev_precision
from commonwhy.training.tasks.generator import (
    Example,
    GeneratorTask,
    PackedExample,
    steerable_example,
    typical_reference,
)
from commonwhy.training.tasks.negation import affirmed, denied
from commonwhy.training.tasks.scorer import made_option
from tests.support import write_rows
from tests.support.serving import launch_two
from tests.support.tiny import NONSENSE, STATEMENTS, training_arguments


def test_the_validator_learns_and_its_card_says_how(tiny_system):
    card = read_card(tiny_system / "validator")
    assert card.dev_score["pair_accuracy"] == 100
    assert (card.recipe, card.seed, card.weights) == ("best", 0, "lora")
    assert card.command.startswith("commonwhy train validator --recipe best --seed 0")
    assert card.data.endswith("and 5 model-written pairs, twice each")


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(
    tiny_system, tiny_bases, tiny_comve, tmp_path, refused
):
    arguments = training_arguments("validator", tiny_bases, tiny_comve, tmp_path)
    command = [sys.executable, "-m", "commonwhy", *arguments, "--checkpoint-seconds", "0"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as process:
        wait_until((tmp_path / "validator/unfinished/checkpoint.pt").exists)
        process.kill()
    assert not (tmp_path / "validator/card.json").exists()
    assert "other settings" in refused(*arguments, "--seed", "1")

    resumed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "Resuming at step" in resumed.stderr
    broken, unbroken = (
        load_file(folder / "validator/adapter_model.safetensors")
        for folder in (tmp_path, tiny_system)
    )
    torch.testing.assert_close(broken, unbroken)
    assert "already holds" in refused(*arguments)


@pytest.mark.parametrize("system", NAMED_SYSTEMS)
def test_a_bundled_card_has_the_settings_of_its_recipe(system):
    trained = {s: card for s, card in find_system(system).cards.items() if card.weights != "none"}
    assert trained
    for stage, card in trained.items():
        recipe = asdict(find_recipe(stage, card.recipe))
        shared = recipe.keys() & card.hyperparameters.keys()
        assert len(shared) > 8
        assert {name: card.hyperparameters[name] for name in shared} == {
            name: recipe[name] for name in shared
        }
        assert card.base_model == recipe["base_model"]


def test_the_weights_that_did_best_on_dev_are_kept(tmp_path):
    recipe = find_recipe("conceptor", "paper")
    model = torch.nn.Linear(1, 1)
    model.device = torch.device("cpu")
    scores, weights = iter([1, 5, 2, 3, 4]), []

    class Task:
        examples = range(8)
        length = abs

        def loss(self, batch):
            return model.weight.sum()

        def evaluate(self):
            weights.append(model.weight.item())
            return next(scores), {}, recipe.settings

    progress = fit(
        model, Task(), recipe, 0, Checkpoints(tmp_path / "checkpoint.pt", ""), ProcessGroup()
    )
    assert len(set(weights)) == 5
    assert (progress.best_step, model.weight.item()) == (2, weights[1])


@pytest.mark.parametrize(
    ("same", "other", "warned"), [(18, 2, True), (10, 10, False), (3, 0, False)]
)
def test_a_conceptor_that_ignores_the_statement_is_pointed_out(capsys, same, other, warned):
    tops = [["people", "water"]] * same + [["people", f"word{n}"] for n in range(other)]
    found = [SimpleNamespace(concepts=[SimpleNamespace(text=w) for w in top]) for top in tops]
    dev_precision(SimpleNamespace(extract=lambda texts, k: found), [STATEMENTS[0]] * len(tops))
    assert ("the same concepts (people, water)" in capsys.readouterr().err) == warned


def test_the_papers_recipe_trains_all_weights_into_a_working_system(
    run, tiny_bases, tiny_comve, tmp_path
):
    for stage in ("conceptor", "generator"):
        arguments = training_arguments(stage, tiny_bases, tiny_comve, tmp_path)
        run(*arguments, "--recipe", "paper", "--epochs", 1, "--dev-size", 2)
        assert read_card(tmp_path / stage).weights == "full"
    found = json.loads(run("explain", NONSENSE, "--system", tmp_path, "--json"))
    assert len(found["concepts"]) == 3
    assert isinstance(found["explanation"], str)


@pytest.mark.parametrize(
    ("stage", "options", "cause"),
    [
        ("generator", [], "no conceptor"),
        ("validator", ["--recipe", "graph"], "no recipe 'graph'"),
        ("validator", ["--template", "1"], "takes no --template"),
        ("conceptor", ["--template", "why"], "no template why"),
        ("conceptor", ["--data-share", "0"], "nothing to train on"),
        ("conceptor", ["--start-from", "paper-t5"], "has no conceptor with this recipe's"),
        ("generator", ["--start-from", "best"], "Flan-T5 generator is in light"),
        ("conceptor", ["--start-from", "best"], "has no conceptor with this recipe's"),
        ("conceptor", ["--start-from", "best", "--recipe", "paper"], "recipe with adapters"),
    ],
)
def test_mistakes_are_named(refused, tiny_bases, tiny_comve, tmp_path, stage, options, cause):
    assert cause in refused(*training_arguments(stage, tiny_bases, tiny_comve, tmp_path), *options)


def test_missing_data_names_the_command_that_gets_it(refused, tiny_bases, tmp_path):
    arguments = training_arguments("validator", tiny_bases, "nowhere", tmp_path)
    assert "commonwhy data comve" in refused(*arguments)


@pytest.mark.parametrize(
    ("stage", "recipe", "config", "rate"),
    [
        ("conceptor", "cpu", {"model_type": "roberta", "hidden_size": 1024}, 3e-4),
        ("conceptor", "best", {"model_type": "bert", "hidden_size": 1024}, 3e-4),
        ("conceptor", "cpu", {"model_type": "distilbert", "dim": 768}, 1e-3),
        ("conceptor", "paper", {"model_type": "roberta", "hidden_size": 1024}, 2e-5),
        ("generator", "cpu", {"model_type": "t5", "d_model": 1024}, 3e-4),
        ("generator", "best", {"model_type": "t5", "d_model": 1024}, 1e-3),
        ("validator", "cpu", {"model_type": "bert", "hidden_size": 1024}, 1e-3),
    ],
)
def test_a_large_base_model_learns_more_slowly_whatever_its_name(
    run, tiny_comve, tmp_path, monkeypatch, stage, recipe, config, rate
):
    rates = []

    def record(started, *_):
        rates.append(started.recipe.learning_rate)
        return SimpleNamespace(dev_score={})

    monkeypatch.setattr("commonwhy.training.stages.train_stage", record)
    (tmp_path / "config.json").write_text(json.dumps(config))
    command = ["train", stage, "--recipe", recipe, "--base-model", tmp_path, "--output", tmp_path]
    run(*command, "--data", tiny_comve)
    run(*command, "--data", tiny_comve, "--learning-rate", 0.01)
    assert rates == [rate, 0.01]


def test_packed_references_have_the_loss_of_separate_pairs(tiny_bases):
    model = load_base("generator", tiny_bases / "generator").eval()
    tokenizer = load_tokenizer(tiny_bases / "generator")
    texts = [one.references[0] for one in STATEMENTS[:5]]
    packed = [
        PackedExample(Query(NONSENSE), texts[0], (texts[1], "No </s> way", texts[2])),
        Example(Query("Fish fly", ("water",)), texts[3]),
    ]
    apart = [Example(one.query, text) for one in packed for text in one.references]
    losses = [
        GeneratorTask(model, tokenizer, find_recipe("generator", name), [], []).loss(batch)
        for name, batch in (("adapters", packed), ("paper", apart))
    ]
    torch.testing.assert_close(*losses)


def test_steerable_examples_prefer_a_reason_and_vary_the_concepts():
    statement = Statement("1", "Fish fly.", ("Fish do not fly.", "Fish have no wings."))
    query, chooser = Query("Fish fly.", ("water", "air")), random.Random(0)
    examples = [steerable_example(statement, query, chooser) for _ in range(200)]
    assert {example.reference for example in examples} == {"Fish have no wings."}
    assert {(example.query.concepts, example.query.given) for example in examples} == {
        ((), False),
        (("water", "air"), False),
        (("wings",), True),
        (("wings", "water"), True),
    }


def test_the_typical_reference_is_the_reason_worded_most_like_the_rest():
    references = ("Only birds soar.", "Fish have no wings to fly.", "Fish do not fly.")
    assert typical_reference(Statement("1", "Fish fly.", references)) == references[1]


@pytest.mark.skipif(not is_x86(), reason="int8 layers are for x86")
def test_a_frozen_int8_layer_passes_on_the_gradient_of_its_fp32_twin():
    torch.manual_seed(0)
    linear, target = torch.nn.Linear(96, 64).requires_grad_(False), torch.randn(2, 5, 64)
    rows = torch.randn(2, 5, 96, requires_grad=True)
    exact, rounded = (
        torch.autograd.grad((layer(rows) - target).square().sum(), rows)[0]
        for layer in (linear, FrozenInt8Linear(linear))
    )
    assert (rounded - exact).norm() < 0.02 * exact.norm()


def test_facts_are_learnt_on_top_of_a_trained_generator(
    run, tiny_system, tiny_bases, tiny_comve, tmp_path, monkeypatch
):
    facts = write_rows(tmp_path / "facts.csv", [["id", "fact"], [STATEMENTS[0].id, "It is big."]])
    monkeypatch.setattr("commonwhy.training.corpus._FACTS", facts)
    arguments = training_arguments("generator", tiny_bases, tiny_comve, tmp_path)
    options = ["--recipe", "facts", "--no-concepts", "--start-from", tiny_system]
    run(*arguments, *options, "--learning-rate", 0)
    before, after = (folder / "generator" for folder in (tiny_system, tmp_path))
    assert weights_hash(after) == weights_hash(before)
    card = read_card(after)
    assert card.data.startswith(read_card(before).data)
    assert "1 model-written facts" in card.data
    asked = Query("FISH FLY", ("water",), as_fact=True)
    assert generator_input(asked, card.settings).endswith("wrong? Fish fly. Tags: water")
    assert generator_input(asked, read_card(before).settings).startswith("Why is this wrong? FISH")


def test_a_scorer_goes_on_from_a_validator_in_that_adapters_shape(
    run, tiny_bases, tiny_comve, tmp_path, monkeypatch
):
    narrow = replace(find_recipe("validator", "best"), lora=Lora(rank=2, top_share=0.5))
    monkeypatch.setattr("commonwhy.training.recipes.RECIPES", (*RECIPES, narrow))
    run(*training_arguments("validator", tiny_bases, tiny_comve, tmp_path), "--max-steps", 2)
    options = ["--start-from", tmp_path, "--learning-rate", 0, "--max-steps", 1]
    run(*training_arguments("scorer", tiny_bases, tiny_comve, tmp_path), *options)
    validator, scorer = tmp_path / "validator", tmp_path / "scorer"
    assert weights_hash(scorer) == weights_hash(validator)
    assert read_card(scorer).hyperparameters["lora"] == asdict(narrow.lora)
    assert read_card(scorer).data.startswith(read_card(validator).data)


def test_the_model_written_facts_are_of_training_statements_only(comve):
    corpus = comve_corpus(Comve(comve))
    assert len(corpus.facts) > 3000
    train = {statement.id: statement.text for statement in corpus.train}
    assert corpus.facts.keys() <= train.keys()
    # Dev and test use the same ids, so only its words show which statement a fact is about.
    on_topic = sum(
        new_content_words(fact, train[key]) != new_content_words(fact, "")
        for key, fact in corpus.facts.items()
    )
    assert on_topic > 0.95 * len(corpus.facts)


def test_two_processes_train_what_one_does(tiny_system, tiny_bases, tiny_comve, tmp_path):
    done = launch_two(*training_arguments("conceptor", tiny_bases, tiny_comve, tmp_path))
    assert done.stdout.count("Wrote") == 1
    two, one = (
        torch.cat([weight.flatten() for weight in load_file(path).values()]).float()
        for path in (
            folder / "conceptor/adapter_model.safetensors" for folder in (tmp_path, tiny_system)
        )
    )
    torch.testing.assert_close(two, one, atol=2e-3, rtol=0)
    assert not (tmp_path / "conceptor/unfinished").exists()


def test_a_user_s_own_file_trains_a_system(run, refused, tiny_bases, tmp_path):
    rows = [[one.text, text] for one in STATEMENTS for text in one.references]
    own = write_rows(tmp_path / "own.csv", [["Statement", "Explanation"], *rows])
    common = ["--recipe", "cpu", "--statements", own, "--output", tmp_path / "mine"]
    template = ["--template", "ensemble", "--loss", "softmax"]
    run("train", "conceptor", "--base-model", tiny_bases / "conceptor", *common, *template)
    run("train", "generator", "--base-model", tiny_bases / "generator", *common)
    assert read_card(tmp_path / "mine/generator").data.startswith("own.csv: 54 pairs")
    found = json.loads(run("explain", "Fish fly.", "--system", tmp_path / "mine", "--json"))
    assert found["prompt"].count("<mask>") == 5
    shutil.rmtree(tmp_path / "mine/generator")
    assert "has a conceptor" in refused("train", "generator", "--no-concepts", *common)
    assert "needs pairs or options" in refused("train", "validator", *common)
    write_rows(own, [["statement"], ["Fish fly."]])
    assert "no explanation for id '1'" in refused("train", "conceptor", *common)


@pytest.mark.parametrize(
    ("sentence", "without", "with_not"),
    [
        ("Fish can fly.", None, "Fish cannot fly."),
        ("He ate a phone", None, "He cannot eat a phone"),
        ("The ferry crossed the road.", None, "The ferry cannot cross the road."),
        ("Fish can’t fly.", "Fish can fly.", None),
        ("Dogs do not lay eggs.", "Dogs lay eggs.", None),
        ("There is nothing to buy.", None, None),
        ("Ice isn't hot.", "Ice is hot.", None),
    ],
)
def test_negation_by_rule(sentence, without, with_not):
    assert (affirmed(sentence), denied(sentence)) == (without, with_not)


def test_the_scorer_gets_each_kind_of_made_option():
    fish = ReasonQuestion("1", "Fish can fly.", ("Fish are wet.", "Fish are wingless."), 1)
    other, chooser = (
        ReasonQuestion("2", "Ice is hot.", ("Ice is frozen.", "Ice is clear."), 0),
        random.Random(0),
    )
    assert {made_option(fish, other, chooser) for _ in range(100)} == {
        "Fish can fly.",
        "Fish cannot fly.",
        "Ice is frozen.",
        "Fish are not wingless.",
    }
