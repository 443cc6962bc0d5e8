import importlib
import json
import shutil
import sys
from functools import partial

import numpy as np
import pytest

import commonwhy
from commonwhy.core.errors import UserError
from commonwhy.pipeline.catalog import BUNDLED, find_system
from commonwhy.pipeline.user_code import UserFunction
from tests.support import read_rows, tiny, write_rows

FISH = "Fish climb trees."
MINE = """
from pathlib import Path

with Path(__file__).with_name("runs.txt").open("a") as runs:
    runs.write("x")

def predict(statement, k):
    return [("fin", 0.9), ("water", 0.5), ("swim", 0.25), ("leg", 0.1)]

def write(statement, concepts):
    if "Cats" in statement:
        open("/home/someone/private notes/key.txt")
    return f"It needs {' and '.join(concepts)}."
"""
BOTH = 'conceptor = "mine.py:predict"\ngenerator = "mine.py:write"'


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "mine.toml").write_text(BOTH)
    return tmp_path / "mine.toml"


def echo(statement, concepts):
    return f"Think of {', '.join(concepts)}."


def test_a_system_file_names_both_stages_and_its_code_runs_once_and_only_when_needed(mine):
    system = commonwhy.load(mine)
    assert not mine.with_name("runs.txt").exists()
    found = system.explain(FISH, k=2)
    assert [(one.text, one.probability) for one in found.concepts] == [("fin", 0.9), ("water", 0.5)]
    assert (found.explanation, found.system) == ("It needs fin and water.", "mine")
    assert system.explain(FISH, concepts=["gills"]).explanation == "It needs gills."
    assert mine.with_name("runs.txt").read_text() == "x"


def test_a_judge_picks_among_a_functions_candidates(tiny_system):
    texts = [tiny.SENSIBLE, *tiny.WRONG_REASONS]

    def write(statement, concepts):
        return texts

    system = commonwhy.load(tiny_system, conceptor=lambda text, k: ["size"], generator=write)
    found = system.explain(tiny.NONSENSE)
    assert found.system == "tiny-lambda-write"
    assert found.explanation == texts[np.argmax(system.rate([tiny.NONSENSE] * 3, texts))]
    assert sorted(one.text for one in found.candidates) == sorted(texts)
    assert commonwhy.load(None, generator=write).explain(FISH).explanation == texts[0]


@pytest.mark.parametrize(
    ("returned", "concepts"),
    [
        ([], []),
        ((" Fin ", "fin", "", "water"), ["Fin", "water"]),
        (np.array(["a fin", "b", "c", "d"]), ["a fin", "b", "c"]),
        ([["fin", np.float32(0.5)], ("leg", 1)], ["fin", "leg"]),
    ],
)
def test_concepts_as_people_return_them(returned, concepts):
    found = commonwhy.load(None, conceptor=lambda text, k: returned).explain(FISH)
    assert [one.text for one in found.concepts] == concepts
    json.dumps(found.as_dict())


@pytest.mark.parametrize(
    ("stage", "returned", "cause"),
    [
        ("conceptor", None, "a list of concepts, not None"),
        ("conceptor", "fin", "a list of concepts, not str"),
        ("conceptor", {"fin"}, "not set"),
        ("conceptor", [(0.5, "fin")], r"not \(float, str\)"),
        ("conceptor", [("fin", 7.5)], "from 0 to 1, not 7.5"),
        ("conceptor", [("fin", float("nan"))], "from 0 to 1"),
        ("conceptor", ["a|b"], "joins concepts"),
        ("conceptor", ["x" * 51], "the limit is 50"),
        ("generator", {"text": "Fish swim."}, "not dict"),
        ("generator", ["Fish swim.", None], "must be text, not None"),
        ("generator", [], "is empty"),
        ("generator", " ", "is empty"),
        ("generator", "Fish\0swim.", "not text"),
    ],
)
def test_a_wrong_return_value_is_said_in_words(stage, returned, cause):
    system = commonwhy.load(None, **{stage: lambda *_: returned})
    with pytest.raises(UserError, match=f"test_function.py:lambda returned a wrong .*{cause}"):
        system.explain(FISH)


def test_an_exception_is_its_rows_error_and_names_no_folder(run, mine, tmp_path):
    given = write_rows(tmp_path / "in.csv", [["statement"], [FISH], ["Cats bark."], [FISH]])
    run("explain", "--input", given, "--output", tmp_path / "out.csv", "--system", mine)
    first, second, third = read_rows(tmp_path / "out.csv")
    assert first["explanation"] == third["explanation"] == "It needs fin and water and swim."
    assert second["error"] == (
        "The function mine.py:write raised FileNotFoundError on line 12: "
        "[Errno 2] No such file or directory: 'key.txt'."
    )


def test_a_function_that_exits_ends_only_its_statement():
    with pytest.raises(UserError, match="raised SystemExit"):
        commonwhy.load(None, generator=lambda *_: sys.exit(3)).explain(FISH)


@pytest.mark.parametrize(
    ("code", "setting", "cause"),
    [
        ("def write(:", 'generator = "mine.py:write"', "Running mine.py raised SyntaxError"),
        ("import no_such", 'generator = "mine.py:write"', "ModuleNotFoundError on line 1"),
        ("write = 3", 'generator = "mine.py:write"', "no function mine.py:write"),
        ("", 'generator = "other.py:write"', "no file .*other.py"),
        ("", 'conceptor = "mine.py"', "conceptor must be FILE.py:FUNCTION"),
        ("", 'generator = "mine.py:write"\nbonus = 1', "needs a chat generator"),
    ],
)
def test_a_wrong_file_names_the_cause(mine, code, setting, cause):
    mine.with_suffix(".py").write_text(code)
    mine.write_text(setting)
    with pytest.raises(UserError, match=cause):
        commonwhy.load(mine).explain(FISH)


def test_a_file_may_import_its_neighbours_and_define_dataclasses(mine):
    mine.with_name("my_wording.py").write_text("TEXT = 'Fish swim.'")
    mine.with_suffix(".py").write_text(
        "from __future__ import annotations\nimport dataclasses, my_wording\n"
        "@dataclasses.dataclass\nclass Writer:\n    text: str\n"
        "    def write(self, statement, concepts): return self.text\n"
        "writer = Writer(my_wording.TEXT)\nif __name__ == '__main__': raise SystemExit",
        encoding="utf-8-sig",
    )
    system = commonwhy.load(None, generator=f"{mine.with_suffix('.py')}:writer.write")
    assert system.explain(FISH).explanation == "Fish swim."


def test_a_file_never_runs_the_neighbour_of_another(mine):
    def explained(version):
        folder = mine.with_name(version)
        folder.mkdir()
        (folder / "my_version.py").write_text(f"TEXT = 'It is {version}.'")
        (folder / "a.py").write_text("import my_version\nwrite = lambda *_: my_version.TEXT")
        return commonwhy.load(None, generator=f"{folder / 'a.py'}:write").explain(FISH).explanation

    assert explained("old") == "It is old."
    with pytest.raises(UserError, match=r"beside a my_version\.py, but another system"):
        explained("new")


@pytest.mark.parametrize("named", ["mine.py:write", {"name": "write", "path": "mine.py"}])
def test_a_card_cannot_name_code(mine, named):
    folder = mine.with_name("theirs")
    shutil.copytree(BUNDLED / "baseline", folder)
    settings = {"stage": "generator", "kind": "function", "function": named}
    tiny.with_card(folder / "generator", settings=settings)
    with pytest.raises(UserError, match="a card can't name code"):
        find_system(str(folder))


def test_other_code_shares_no_saved_work(mine):
    def identity(system):
        return system._running.stages.identity()

    before = commonwhy.load(mine)
    assert identity(commonwhy.load(mine)) == identity(before)
    mine.with_suffix(".py").write_text(MINE.replace("needs", "lacks"))
    assert identity(commonwhy.load(mine)) != identity(before)
    assert before.explain(FISH, k=1).explanation == "It needs fin."
    with pytest.raises(UserError, match=r"mine\.py was edited after it was read"):
        before._running.spec.require_unedited()
    twins = [commonwhy.load(None, generator=partial(echo)) for _ in range(2)]
    assert identity(twins[0]) != identity(twins[1])


def test_own_code_never_passes_for_a_bundled_system():
    assert commonwhy.load(generator=echo).name == "best-echo"
    assert commonwhy.load("light", generator=echo, name="best").name == "best (own)"


def test_the_values_bound_to_a_function_are_in_its_hash():
    def tagged(tag):
        return lambda *_: tag

    class Writer:
        def __init__(self, tag):
            self.tag, self.model, self.loop = tag, object(), []
            self.loop.append(self.loop)

        def __call__(self, *_):
            return self.tag

    makers = [
        lambda tag: partial(echo, tag=tag, model=object()),
        lambda tag: partial(echo, {"tags": [tag]}),
        lambda tag: partial(tagged(tag)),
        lambda tag: lambda *_, tag=tag: tag,
        lambda tag: Writer(tag).__call__,
        tagged,
        Writer,
    ]
    for make in makers:
        first, again, other = (UserFunction.of(make(tag)).sha256 for tag in ("T0", "T0", "T1"))
        assert first == again != other


@pytest.mark.parametrize("edit", [("needs", "lacks"), ("0.9", "0.8"), ("def write", "def (")])
def test_a_module_edited_since_its_import_is_refused_until_it_is_reloaded(mine, monkeypatch, edit):
    path = mine.with_name("edited.py")
    path.write_text(MINE)
    monkeypatch.syspath_prepend(path.parent)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    module = importlib.import_module("edited")
    try:
        assert commonwhy.load(None, generator=module.write).name == "write"
        path.write_text(MINE.replace(*edit))
        with pytest.raises(UserError, match=r"edited\.py was edited after it was imported"):
            commonwhy.load(None, generator=module.write)
        path.write_text(MINE.replace("needs", "wants").replace("predict", "renamed"))
        system = commonwhy.load(None, generator=importlib.reload(module).write)
        assert system.explain(FISH, concepts=["fins"]).explanation == "It wants fins."
    finally:
        del sys.modules["edited"]
