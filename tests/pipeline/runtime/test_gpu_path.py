"""A GPU's code on the CPU: the same classes, in 16 bits."""

import json
import shutil
import threading
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from benchmarks.speed import gpu, stand_ins
from benchmarks.speed.gpu import TEXTS, in_precision
from commonwhy.core.errors import NotFiniteError
from commonwhy.data.comve import Comve
from commonwhy.metrics.calibration import expected_calibration_error
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.runtime import devices
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.chat.local import TransformersModel
from commonwhy.pipeline.stages.graph.conceptor import Selector
from commonwhy.pipeline.stages.markchom.heads import mlp
from commonwhy.pipeline.stages.markchom.stage import HEAD_FILE, HeadStage
from commonwhy.pipeline.stages.seq2seq.generator import TorchBeamSearch
from commonwhy.pipeline.steps import Options
from tests.support.chat import small_chat_system
from tests.support.tiny import training_arguments, with_card

FP32, BF16, FP16 = torch.float32, torch.bfloat16, torch.float16


def scale_weights(path, factor):
    save_file({name: one * factor for name, one in load_file(path).items()}, path)


def compare_calibration(name, pairs):
    """The probabilities, the accuracy and the calibration error in fp32 and in bf16."""
    texts = [text for pair in pairs for text in (pair.sensible, pair.nonsense)]
    labels, found = [0, 1] * len(pairs), []
    for dtype in (FP32, BF16):
        with in_precision("cpu", dtype) as runtime:
            validator = open_system(name, runtime).stages.load("validator")
            chances = torch.tensor(validator.nonsense_logits(texts)).sigmoid().numpy()
        accuracy = np.mean((chances > 0.5) == labels)
        found.append((chances, accuracy, expected_calibration_error(chances, labels)))
        print(f"{dtype}: accuracy {accuracy:.4f}, calibration error {found[-1][2]:.4f}")
    (exact, accuracy, error), (rounded, rounded_accuracy, rounded_error) = found
    print(f"A probability moves by {np.abs(rounded - exact).mean():.4f} on average.")
    assert exact.std() > 0.1
    assert 0 < np.abs(rounded - exact).mean() < 0.02
    assert rounded_accuracy == pytest.approx(accuracy, abs=0.025)
    assert rounded_error == pytest.approx(error, abs=0.025)


def test_a_validator_stays_calibrated_in_bf16(tiny_system, tiny_comve):
    compare_calibration(str(tiny_system), Comve(tiny_comve).pairs("dev"))


@pytest.mark.full
def test_the_validator_of_best_stays_calibrated_in_bf16(comve):
    compare_calibration("best", Comve(comve).pairs("dev")[:200])


def test_a_real_conceptor_and_t5_agree_in_bf16(paper_bert):
    found = []
    for dtype in (FP32, BF16):
        with in_precision("cpu", dtype) as runtime:
            system = open_system(str(paper_bert), runtime)
            found.append(system.run(TEXTS[:4], Options()))
        search = system.stages.load("generator")._search
        assert isinstance(search, TorchBeamSearch)
        assert search._model.dtype == system.stages.load("conceptor")._model.dtype == dtype
    pairs = list(zip(*found, strict=True))
    assert all(len({*exact.concepts} & {*rounded.concepts}) >= 2 for exact, rounded in pairs)
    assert sum(one.generation.explanation == two.generation.explanation for one, two in pairs) >= 2


def test_a_real_chat_model_agrees_in_16_bits():
    card, found = find_system(small_chat_system()).cards["generator"], {}
    settings = card.settings.model_copy(update={"examples": (), "max_new_tokens": 1})
    for dtype in (FP32, BF16, FP16):
        with in_precision("cpu", dtype) as runtime:
            model = runtime.load_chat_model(card, settings, print)
        assert isinstance(model, TransformersModel)
        assert model._model.dtype == dtype
        found[dtype] = np.array(model.first_word_logits(TEXTS[:2], ["Yes", "No", "The"]))
    assert found[BF16] == pytest.approx(found[FP32], abs=0.5)
    assert found[FP16] == pytest.approx(found[FP32], abs=0.1)


def test_the_benchmark_runs_on_stand_ins(like_best, tmp_path, capsys):
    chat = tmp_path / "cache" / "models--lab--chat" / "snapshots" / "any"
    shutil.copytree(like_best / "chat", chat, ignore=shutil.ignore_patterns("*.safetensors"))
    stand_ins.main([str(tmp_path / "cache")])
    system = shutil.copytree(like_best, tmp_path / "system")
    settings = find_system(str(system)).cards["generator"].settings.model_dump()
    settings |= {"max_new_tokens": 2, "examples": settings["examples"][:1]}
    with_card(system / "generator", base_model=str(chat), settings=settings)
    gpu.main([str(system), "--device", "cpu", "--batch", "2", "--repeats", "1"])
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()[1:]))
    assert [row["card"] for row in rows] == ["with bf16", "without bf16"]
    for row in rows:
        stages = row["stages"]
        assert stages["generator"]["single"] > 0
        assert all(stages[name]["off_by"] < 0.05 for name in ("validator", "conceptor", "scorer"))
        assert 0 < stages["second opinion"]["off_by"] < 0.2


def test_no_model_is_loaded_with_kernels_from_the_hub(
    like_best, tiny_bases, tiny_comve, run, tmp_path, monkeypatch
):
    asked = {}

    def note(model, use_kernels, *_):
        asked.setdefault(type(model).__name__, set()).add(use_kernels)

    monkeypatch.setattr(transformers.PreTrainedModel, "set_use_kernels", note)
    with in_precision("cpu", BF16) as runtime:
        system = open_system(str(like_best), runtime)
        for stage in system.spec.cards:
            system.stages.load(stage)
    training = training_arguments("generator", tiny_bases, tiny_comve, tmp_path)
    run(*training, "--no-concepts", "--max-steps", 1, "--dev-size", 1)
    assert list(asked.values()) == [{False}] * 4


def test_choosing_cuda_turns_off_the_attention_of_cudnn(monkeypatch):
    monkeypatch.setattr(devices, "_find_device", torch.device)
    torch.backends.cuda.enable_cudnn_sdp(True)
    devices.choose_device("cuda")
    assert not torch.backends.cuda.cudnn_sdp_enabled()


def test_a_chat_model_that_overflows_in_fp16_is_an_error(like_best, tmp_path):
    chat = shutil.copytree(like_best / "chat", tmp_path / "chat")
    scale_weights(chat / "model.safetensors", 100)
    with in_precision("cpu", FP16) as runtime, pytest.raises(NotFiniteError, match="--device cpu"):
        open_system(f"hf:{chat}", runtime).explain(TEXTS[:1])


@pytest.mark.parametrize("quantises", [True, False])
@pytest.mark.parametrize("stage", ["validator", "conceptor", "generator", "scorer"])
def test_every_stage_refuses_numbers_that_are_not_finite(stage, quantises, tiny_system, tmp_path):
    folder = shutil.copytree(tiny_system, tmp_path / "system")
    scale_weights(folder / stage / "adapter_model.safetensors", torch.nan)
    runtime = Runtime("cpu")
    runtime.quantises = quantises
    call = gpu.stage_calls(open_system(str(folder), runtime))[stage]
    with pytest.raises(NotFiniteError, match=f"The {stage} gave numbers that are not finite"):
        call(1)


def test_so_do_the_small_networks_of_the_papers(tmp_path):
    broken = np.full((1, 1), np.inf, dtype=np.float32)
    with pytest.raises(NotFiniteError):
        Selector([broken] * 4, {}).probabilities(broken)
    save_file(mlp(4).state_dict(), tmp_path / HEAD_FILE)
    embed = Mock(width=4, return_value=torch.full((1, 3, 4), torch.nan))
    with pytest.raises(NotFiniteError):
        HeadStage(tmp_path, "mean", list, embed).nonsense_logits(TEXTS[:1])


def test_training_stops_when_it_diverges(tiny_bases, tiny_comve, refused, tmp_path):
    training = training_arguments("validator", tiny_bases, tiny_comve, tmp_path)
    assert "Training diverged" in refused(*training, "--learning-rate", 1e30)


def test_on_mps_a_model_rater_waits_for_the_stages(like_best, monkeypatch):
    on_mps, turn_on = threading.Lock(), Runtime.turn_on
    monkeypatch.setattr(Runtime, "turn_on", lambda self, _: turn_on(self, torch.device("mps")))
    card = find_system(str(like_best)).cards["generator"]
    settings = card.settings.model_copy(update={"examples": (), "max_new_tokens": 2})
    monkeypatch.setattr("commonwhy.pipeline.runtime.runtime._ON_MPS", on_mps)
    with in_precision("cpu", BF16) as runtime:
        model = runtime.load_chat_model(card, settings, print)
    held = []
    model._model.register_forward_pre_hook(lambda *_: held.append(on_mps.locked()))
    model.reply(TEXTS[:1])
    assert held == [True, True]
