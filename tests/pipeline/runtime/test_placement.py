"""Where a generator runs, on made-up cards."""

import json

import pytest
import torch

from commonwhy.core.errors import ModelUnavailableError
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.runtime import devices, placement
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.placement import Footprint
from commonwhy.pipeline.runtime.runtime import Runtime
from tests.support.tiny import NONSENSE

SMOL_LM3 = Footprint("SmolLM3", on_gpu=6.15e9, on_cpu=1.9e9)


@pytest.fixture
def on_card(monkeypatch):
    def make_runtime(kind, gigabytes, held=0, asked="auto"):
        total, held = gigabytes * 1e9, held * 1e9
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (total - held, total))
        monkeypatch.setattr(torch.cuda, "memory_allocated", lambda _: held)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (8, 6))
        monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: total)
        monkeypatch.setattr(torch.mps, "current_allocated_memory", lambda: held)
        monkeypatch.setattr(placement, "available_memory", lambda: 16e9)
        monkeypatch.setattr(placement, "total_memory", lambda: 16e9)
        runtime = Runtime(asked)
        runtime.device = torch.device(kind)
        return runtime

    return make_runtime


@pytest.mark.parametrize("encoders_loaded", [0, 1.6])
@pytest.mark.parametrize(
    ("kind", "gigabytes", "chosen"),
    [("cuda", 8, "cpu"), ("cuda", 10, "cuda"), ("mps", 10, "cpu"), ("mps", 12, "mps")],
)
def test_auto_leaves_room_for_the_encoders_whichever_is_loaded_first(
    on_card, caplog, kind, gigabytes, chosen, encoders_loaded
):
    runtime = on_card(kind, gigabytes, encoders_loaded)
    assert [runtime.device_for(SMOL_LM3).type for _ in range(2)] == [chosen] * 2
    said = [text for text in caplog.messages if "SmolLM3 runs on the CPU" in text]
    assert len(said) == (chosen == "cpu")


def test_a_named_card_is_kept_and_a_model_too_large_for_it_is_refused(on_card):
    named = on_card("cuda", 6, asked="cuda")
    assert named.device_for(SMOL_LM3).type == "cuda"
    with pytest.raises(ModelUnavailableError, match=r"7\.4 GB of memory on cuda, which has 6\.0"):
        placement.require_capacity(SMOL_LM3, named.allowed_devices)
    placement.require_capacity(SMOL_LM3, on_card("cuda", 6).allowed_devices)


def test_a_chat_model_that_lacks_room_runs_quantised_on_the_cpu(on_card, like_best, caplog):
    card = find_system(str(like_best)).cards["generator"]
    models = [
        runtime.load_chat_model(card, card.settings, print)
        for runtime in (on_card("cuda", 1), Runtime("cpu"))
    ]
    assert models[0].provenance() == models[1].provenance()
    assert models[0].reply([NONSENSE]) == models[1].reply([NONSENSE])
    assert "chat runs on the CPU" in caplog.text


def test_a_chat_model_whose_room_was_taken_before_its_load_runs_on_the_cpu(
    on_card, like_best, monkeypatch
):
    runtime, saved = on_card("cuda", 10), find_system(str(like_best)).saved("generator")
    runtime.prepare(saved, print)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (0, 10e9))
    facts = json.loads(runtime.load(saved, print).stage.provenance())
    assert (facts["device"], facts["precision"]) == ("cpu", "8-bit weights")


def test_a_second_model_of_the_same_size_goes_to_the_cpu_and_the_first_stays(on_card, monkeypatch):
    runtime = on_card("cuda", 12)
    assert runtime.device_for(SMOL_LM3, loading=True).type == "cuda"
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (5.7e9, 12e9))
    assert runtime.device_for(SMOL_LM3, loading=True).type == "cpu"
    assert runtime.device_for(SMOL_LM3).type == "cuda"


def test_a_t5_that_lacks_room_runs_on_the_cpu(on_card, caplog):
    moved = open_system("paper-t5", on_card("cuda", 1)).explain([NONSENSE])
    assert moved == open_system("paper-t5", Runtime("cpu")).explain([NONSENSE])
    assert "t5-small runs on the CPU" in caplog.text


@pytest.mark.parametrize(("moved", "precision"), [(True, "int8"), (False, "float32")])
def test_a_study_records_how_a_t5_ran(on_card, tiny_system, moved, precision):
    runtime = on_card("cuda", 1) if moved else Runtime("cpu", plain=True)
    stages = open_system(str(tiny_system), runtime).stages
    stages.load("generator")
    recorded = stages.provenance().rpartition("generator: ")[2]
    assert json.loads(recorded) == {"device": "cpu", "precision": precision}


@pytest.mark.parametrize(
    ("kind", "recent", "expected"),
    [
        ("cuda", True, torch.bfloat16),
        ("cuda", False, torch.float16),
        ("mps", True, torch.bfloat16),
        ("mps", False, torch.float16),
    ],
)
def test_a_chat_model_gets_bf16_where_the_device_has_it(monkeypatch, kind, recent, expected):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (8, 0) if recent else (7, 5))
    monkeypatch.setattr(torch.backends.mps, "is_macos_or_newer", lambda *_: recent)
    assert devices.chat_dtype(torch.device(kind), plain=False) == expected
