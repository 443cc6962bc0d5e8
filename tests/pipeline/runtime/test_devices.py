import pytest
import torch

from commonwhy.core.errors import ModelUnavailableError, UserError
from commonwhy.pipeline.quantised import linear
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime import devices
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.out_of_memory import in_parts_that_fit
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.nli import NliScorer, NliValidator
from tests.support.tiny import NONSENSE, SENSIBLE, STATEMENTS

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


def machine(monkeypatch, cards, mps, broken=()):
    ones = torch.ones

    def ones_on(*shape, device):
        if device in broken:
            raise RuntimeError(f"{NO_KERNEL}\nFor debugging consider...")
        return ones(*shape)

    monkeypatch.setattr(torch.cuda, "device_count", lambda: cards)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(torch, "ones", ones_on)
    monkeypatch.setattr(devices.shutil, "which", lambda _: None)


@pytest.mark.parametrize(
    ("cards", "mps", "broken", "chosen"),
    [
        (1, True, (), "cuda"),
        (0, True, (), "mps"),
        (0, False, (), "cpu"),
        (1, False, ("cuda",), "cpu"),
        (2, False, ("cuda",), "cuda:1"),
    ],
)
def test_the_fastest_device_that_works_is_chosen(monkeypatch, caplog, cards, mps, broken, chosen):
    machine(monkeypatch, cards, mps, broken)
    assert str(devices.choose_device()) == chosen
    why = [f"Running on {chosen}: cuda doesn't work ({NO_KERNEL})."]
    assert caplog.messages == (why if broken else [])


def test_a_named_device_is_never_swapped_for_another(monkeypatch):
    machine(monkeypatch, 1, False, ["cuda"])
    with pytest.raises(UserError, match="cuda doesn't work: CUDA error: no kernel"):
        devices.choose_device("cuda")
    with pytest.raises(UserError, match="no device 'cuda:7'"):
        devices.choose_device("cuda:7")


def test_a_card_that_this_torch_cannot_see_is_mentioned(monkeypatch, caplog):
    machine(monkeypatch, 0, False)
    monkeypatch.setattr(devices.shutil, "which", lambda name: name)
    monkeypatch.setattr(torch.version, "cuda", None)
    assert devices.choose_device().type == "cpu"
    assert "this build of torch has no CUDA" in caplog.text


def test_without_the_private_operators_plain_layers_give_the_plain_result(monkeypatch, tiny_system):
    expected = open_system(str(tiny_system), Runtime("cpu", plain=True)).validate([NONSENSE])
    monkeypatch.setattr(torch.ops, "onednn", object(), raising=False)
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    monkeypatch.setattr(linear, "_operators_work", linear._operators_work.__wrapped__)
    found = open_system(str(tiny_system), Runtime("cpu")).validate([NONSENSE])
    assert found == pytest.approx(expected, abs=1e-4)


def test_a_batch_that_does_not_fit_is_run_in_parts(monkeypatch, tiny_system):
    system = open_system(str(tiny_system), Runtime("cpu"))
    texts = [statement.text for statement in STATEMENTS[:7]]
    expected, score, most = system.validate(texts), NliValidator.score, 2

    def score_few(self, statements):
        if len(statements) > most:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")
        return score(self, statements)

    monkeypatch.setattr(NliValidator, "score", score_few)
    assert system.validate(texts) == pytest.approx(expected, abs=1e-3)
    most = 0
    with pytest.raises(ModelUnavailableError, match=r"even for one text.*light 4"):
        system.explain(texts)


@pytest.mark.parametrize("error", [RuntimeError("shapes differ"), UserError("I ran out of memory")])
def test_no_other_error_is_taken_for_a_lack_of_memory(error):
    calls = []

    def fail(items):
        calls.append(items)
        raise error

    with pytest.raises(type(error), match=str(error)):
        list(in_parts_that_fit(fail, [1, 2], "cuda"))
    assert calls == [[1, 2]]


def test_a_model_that_does_not_fit_is_named(monkeypatch, tiny_system):
    def load(*_):
        raise RuntimeError("MPS backend out of memory (MPS allocated: 8.1 GB)")

    monkeypatch.setattr(NliValidator, "load", load)
    runtime = Runtime()
    runtime.device = torch.device("mps")
    with pytest.raises(ModelUnavailableError, match=r"on mps to load validator.*--device cpu"):
        open_system(str(tiny_system), runtime).validate([NONSENSE])


def test_on_mps_loads_and_calls_share_one_lock_and_no_load_is_inside_a_call(
    monkeypatch, tiny_system
):
    """A load inside a call would deadlock with a load that waits for that call."""
    events = []

    class Lock:
        depth = 0

        def __enter__(self):
            self.depth += 1

        def __exit__(self, *_):
            self.depth -= 1

    def recorded(kind, name):
        method = getattr(kind, name)
        monkeypatch.setattr(
            kind, name, lambda *given: events.append((name, lock.depth)) or method(*given)
        )

    lock, runtime = Lock(), Runtime()
    runtime.device = torch.device("mps")
    monkeypatch.setattr("commonwhy.pipeline.runtime.runtime._ON_MPS", lock)
    monkeypatch.setattr(runtime, "placed", lambda model: model.eval())
    for kind in (NliValidator, NliScorer):
        recorded(kind, "load")
        recorded(kind, "score")
    open_system(str(tiny_system), runtime).rate([Reason(NONSENSE, SENSIBLE)])
    assert events == [("load", 1), ("load", 1), ("score", 3), ("score", 3)]
