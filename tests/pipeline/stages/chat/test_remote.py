import itertools
import json
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest

import commonwhy
from benchmarks.harness.server import wait_until
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.runtime.served import ServedSystems
from commonwhy.pipeline.stages.chat.remote import RemoteModel
from tests.support import read_rows, write_rows
from tests.support.chat import KEY, completion, failure, mock_server, small_chat_folder
from tests.support.serving import free_port
from tests.support.tiny import NONSENSE, SENSIBLE

FACT = "Stones are too hard to chew."


@pytest.fixture
def serve(monkeypatch):
    """Start a mock that answers so, and return the list of its requests."""
    with ExitStack() as stack:

        def start(answer):
            env, requests = stack.enter_context(mock_server(answer))
            for name, value in env.items():
                monkeypatch.setenv(name, value)
            return requests

        yield start


def system_file(folder, *lines):
    path = folder / "mine.toml"
    path.write_text("\n".join(['generator = "openai:mock"', *lines]))
    return path


@pytest.mark.parametrize(
    "reply",
    [
        f"  {FACT}\n",
        f"<think>Hm. It is a stone.</think>\n\n{FACT}",
        f"The template opened this thought.</think>{FACT}",
        completion(f"{FACT} They are also", "length"),
        f"<thinking>Hm.</thinking>{FACT}",
        completion([{"type": "thinking", "thinking": [{"text": "Hm."}]}, {"text": FACT}]),
    ],
)
def test_a_reply_is_its_whole_sentences_without_the_thought(serve, reply):
    requests = serve(lambda *_: reply)
    found = commonwhy.load("openai:mock").explain("I eat stones.")
    assert (found.explanation, found.system) == (FACT, "openai:mock")
    assert (found.concepts, found.nonsense_probability, found.candidates) == (None, None, None)
    (request,) = requests
    assert (request["model"], request["temperature"]) == ("mock", 0)
    assert request["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("reply", "cause", "calls"),
    [
        (failure(401, f"Incorrect API key: {KEY}"), "refused the key", 1),
        (failure(429, "Slow down"), "rate limit", 9),
        (failure(200, "The provider is busy", code=429), "rate limit", 9),
        (failure(429, "Pay up", code="insufficient_quota"), "quota is used up", 1),
        (failure(200, "The provider is down", code=502), "The provider is down", 3),
        (completion("Stones are hard.", "error"), "broke off", 2),
        (failure(400, "No such setting"), "could not run mock.*No such setting", 2),
        (failure(404, f"No model for {KEY}"), "could not run mock.*No model", 1),
        (None, "did not answer within 0.2 seconds", 3),
        ((200, {"hello": 1}), "no chat reply", 1),
        (completion(["a list"]), "no chat reply", 1),
        ("", "reply was empty", 1),
        (completion(None), "reply was empty", 1),
        (completion("Stones are too", "length"), "cut off", 1),
        (completion("<think>Well. Let me see.", "length"), "cut off", 1),
    ],
)
def test_a_failure_is_named_and_never_shows_the_key(serve, tmp_path, reply, cause, calls):
    requests = serve(lambda *_: reply)
    system = commonwhy.load(system_file(tmp_path, f"timeout = {0.2 if reply is None else 30}"))
    with pytest.raises(commonwhy.UserError, match=cause) as raised:
        system.explain("I eat stones.")
    assert KEY not in "".join(traceback.format_exception(raised.value))
    wait_until(lambda: len(requests) >= calls, 10)
    assert len(requests) == calls


def test_a_rate_limit_that_names_no_wait_gets_two_minutes(monkeypatch):
    waits = []
    stop = SimpleNamespace(is_set=lambda: False, wait=waits.append)
    with mock_server(lambda *_: failure(429, "Slow down"), retry_after_ms="") as (env, _):
        monkeypatch.setenv("OPENAI_BASE_URL", env["OPENAI_BASE_URL"])
        model = RemoteModel("mock", find_system("openai:mock").cards["generator"].settings)
        with pytest.raises(commonwhy.UserError, match="rate limit"):
            model.reply(["Why?"], print, abandoned=stop)
    assert 120 <= sum(waits) <= 150


def test_a_temperature_that_is_refused_in_words_alone_is_left_out(serve):
    refusal = failure(400, "`temperature` is deprecated for this model.", param=None)
    serve(lambda _, request: refusal if "temperature" in request else FACT)
    assert commonwhy.load("openai:mock").explain("I eat stones.").explanation == FACT


def test_a_rate_limit_that_passes_is_waited_out(serve):
    replies = iter([failure(429, "Slow down"), FACT])
    serve(lambda *_: next(replies))
    assert commonwhy.load("openai:mock").explain("I eat stones.").explanation == FACT


def test_calls_overlap_within_a_batch_and_between_threads(serve):
    together = threading.Barrier(3, timeout=30)
    serve(lambda question, _: together.wait() * "" + f"About {question[-2]}.")
    system, texts = commonwhy.load("openai:mock"), [f"I eat stone {n}." for n in "abc"]
    with ThreadPoolExecutor(2) as pool:
        found = itertools.chain(*pool.map(system.explain, [texts[:2], texts[2:]]))
    assert [one.explanation for one in found] == ["About a.", "About b.", "About c."]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "The model's reply was empty."),
        (failure(400, "Filtered.", code="content_filter"), "refused the request: Filtered."),
        (failure(403, "Flagged."), "refused the request: Flagged."),
        ((200, {"choices": [{"finish_reason": "content_filter"}]}), "withheld the reply."),
        (completion("Mud is dirt. It", "content_filter"), "stopped the reply half-way."),
        ((200, {"choices": [{"message": {"refusal": "I won't."}}]}), "refused: I won't."),
    ],
)
def test_in_a_file_a_failure_costs_one_row_and_a_rerun_asks_only_for_it(
    serve, run, tmp_path, reply, cause
):
    failing = {"mud"}
    requests = serve(lambda question, _: reply if any(w in question for w in failing) else FACT)
    rows = [["statement"], ["I eat stones."], ["I eat mud."], ["I eat nails."]]
    files = ["--input", write_rows(tmp_path / "in.csv", rows), "--output", tmp_path / "out.csv"]
    run("explain", "--system", "openai:mock", *files)
    written = read_rows(tmp_path / "out.csv")
    assert [row["explanation"] for row in written] == [FACT, "", FACT]
    assert written[1]["error"].endswith(cause)
    failing.clear()
    requests.clear()
    run("explain", "--system", "openai:mock", *files)
    assert [row["explanation"] for row in read_rows(tmp_path / "out.csv")] == [FACT] * 3
    assert len(requests) == 1
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", "out.csv"}


def test_a_study_records_the_model_and_how_it_was_asked_but_no_key(serve, run, sqlite, tmp_path):
    def reasoning_model(_question, request):
        refused = {"temperature", "max_tokens"} & set(request)
        return failure(400, "Unsupported", param=min(refused)) if refused else FACT

    serve(reasoning_model)
    mine = system_file(tmp_path, 'prompt = "Why not? {statement}"', "max_new_tokens = 500")
    statements = write_rows(tmp_path / "in.csv", [["statement"], ["I eat stones."]])
    run("study", "create", "pilot", "--statements", statements, "--system", mine)
    run("study", "export", "pilot", "--private", "--output", tmp_path / "export")
    exported = {
        path.name: path.read_bytes() for path in (tmp_path / "export").iterdir() if path.is_file()
    }
    assert not any(KEY.encode() in content for content in exported.values())
    systems = json.loads(exported["study.json"])["systems"]
    system = dict(zip(systems["columns"], *systems["rows"], strict=True))
    recorded = json.loads(system["version"].partition("generator: ")[2])
    assert (recorded["model"], recorded["revision"]) == ("mock", "mock-2026")
    assert recorded["prompts"] == ["Why not? {statement}"]
    assert (recorded["temperature"], recorded["max_completion_tokens"]) == (None, 500)


@pytest.mark.parametrize("convincing", [True, False])
def test_a_server_between_our_stages_falls_back_only_if_no_concept_convinces(
    serve, tiny_system, tmp_path, monkeypatch, convincing
):
    scores = {FACT: 0.9 if convincing else 0.1, SENSIBLE: 0.8}
    monkeypatch.setattr(
        "commonwhy.pipeline.stages.picking.LogisticJudge.scores",
        lambda _, reasons, *stages: [scores[reason.text] for reason in reasons],
    )
    requests = serve(lambda question, _: FACT if "Key word" in question else SENSIBLE)
    found = commonwhy.load(system_file(tmp_path, f"like = '{tiny_system}'")).explain(NONSENSE)
    from_concepts = (FACT, (found.concepts[0].text,))
    written = [(one.text, one.concepts) for one in found.candidates]
    assert written == ([from_concepts] if convincing else [(SENSIBLE, ()), from_concepts])
    assert (found.explanation, found.convincing) == (written[0][0], True)
    assert len(requests) == (2 if convincing else 3)
    assert found.written_from == written[0][1]


def test_a_fallback_that_gets_no_reply_leaves_the_candidates(
    serve, tiny_system, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        "commonwhy.pipeline.stages.picking.LogisticJudge.scores",
        lambda _, reasons, *stages: [0.8 if one.text == SENSIBLE else 0.1 for one in reasons],
    )
    serve(lambda asked, _: FACT if "Key word" in asked else SENSIBLE * (NONSENSE in asked))
    system = commonwhy.load(system_file(tmp_path, f"like = '{tiny_system}'"))
    found = [(one.explanation, one.convincing) for one in system.explain(["Fish walk.", NONSENSE])]
    assert found == [(FACT, False), (SENSIBLE, True)]


def test_visitors_choose_only_among_what_was_named_at_the_start(serve):
    serve(lambda *_: FACT)
    served = ServedSystems("paper-t5", "openai:mock")
    assert list(served.systems)[:3] == ["paper-t5", "openai:mock", "best"]
    for name in ("openai:dearer", "hf:gpt2"):
        with pytest.raises(commonwhy.UserError, match="no system"):
            served.get(name)


def test_with_no_key_and_no_address_nothing_is_sent(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(commonwhy.UserError, match="needs OPENAI_API_KEY"):
        commonwhy.load("openai:mock").explain("I eat stones.")


def test_a_real_server_answers(monkeypatch, tmp_path):
    folder, port = small_chat_folder(), free_port()
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(folder)]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]

    def is_up():
        assert server.poll() is None
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success
        except httpx.TransportError:
            return False

    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    path = tmp_path / "served.toml"
    path.write_text(f"generator = 'openai:{folder}'\nmax_new_tokens = 40\ntimeout = 300")
    with subprocess.Popen(command) as server:
        try:
            wait_until(is_up, 300)
            found = commonwhy.load(path).explain("The goldfish climbed a tree.")
        finally:
            server.kill()
    assert "fish" in found.explanation.lower()


def test_a_study_keeps_its_replies_through_a_stop_and_a_filter(
    serve, run, refused, sqlite, tmp_path, caplog
):
    failing = {"nails": failure(401, "No."), "mud": completion("", "content_filter")}
    requests = serve(lambda text, _: next((failing[w] for w in failing if w in text), FACT))
    rows = [["statement"], ["I eat stones."], ["I eat mud."], ["I eat nails."]]
    options = ["--statements", write_rows(tmp_path / "in.csv", rows), "--system", "openai:mock"]
    assert "refused the key" in refused("study", "create", "pilot", *options)
    del failing["nails"]
    run("study", "create", "pilot", *options)
    assert len(requests) == 3 + 2
    assert "For '2': The server's content filter withheld the reply." in caplog.text
    first, second, third = commonwhy.read_report("pilot").outputs.sort_values("id")["explanation"]
    assert (first, FACT in second, third) == (FACT, False, FACT)
    failing.clear()
    run("study", "create", "whole", *options)
    assert len(requests) == 3 + 2 + 1
    assert set(commonwhy.read_report("whole").outputs["explanation"]) == {FACT}


@pytest.mark.parametrize("picks", [False, True])
def test_a_study_keeps_the_thinking_of_a_system_that_it_ran(
    serve, run, sqlite, tiny_system, tmp_path, picks
):
    reply = f"<think>One fact is enough.</think>\n**{FACT}**"
    serve(lambda *_: reply)
    system = system_file(tmp_path, f"like = '{tiny_system}'") if picks else "openai:mock"
    statements = write_rows(tmp_path / "in.csv", [["statement"], [NONSENSE]])
    run("study", "create", "pilot", "--statements", statements, "--system", system)
    (output,) = commonwhy.read_report("pilot").outputs.itertuples()
    assert (output.explanation, output.original_explanation) == (FACT, reply)
