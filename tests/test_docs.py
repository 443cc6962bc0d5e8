import os
import re
import shutil
import subprocess
import sys

import httpx
import pandas as pd
import pytest

from benchmarks.harness.server import Server
from commonwhy.training.experiments.catalog import find_tables, steps_of
from commonwhy.training.experiments.records import Results
from docs.refresh import CSV_FOLDER, DOCS, refreshed, write_csv_files
from tests.support import read_rows

ROOT = DOCS.parent
PAGES = sorted([*DOCS.rglob("*.md"), *ROOT.glob("*.md"), ROOT / "benchmarks/README.md"])


def read(path):
    return path.read_text(encoding="utf-8")


def anchors(path):
    prose = re.sub(r"```.*?```", "", read(path), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_docs_show_the_bundled_results(tmp_path):
    assert sum(read(page).count("<!-- table ") for page in PAGES) >= 3
    assert list(map(refreshed, PAGES)) == list(map(read, PAGES))
    fresh = {path.name: read_rows(path) for path in write_csv_files(tmp_path)}
    assert {path.name: read_rows(path) for path in CSV_FOLDER.iterdir()} == fresh


def test_no_stored_result_of_the_papers_is_taken_for_one_of_other_settings():
    steps = steps_of(find_tables(["markchom", "fang"]))
    assert {step.name for step in steps if Results().get(step) is None} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_links_lead_somewhere_and_tables_have_at_most_six_columns(page):
    text = read(page)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for rule in re.findall(r"^\|[-:| ]+\|$", text, re.MULTILINE):
        assert rule.count("|") - 1 <= 6


def test_the_readme_lists_every_page():
    readme = read(ROOT / "README.md")
    pages = [page.relative_to(ROOT).as_posix() for page in DOCS.rglob("*.md")]
    assert [page for page in pages if f"]({page})" not in readme] == []


def test_the_benchmarks_page_lists_every_benchmark():
    listed = re.findall(r"`((?:faults|quality|speed)\.\w+)", read(ROOT / "benchmarks/README.md"))
    files = (ROOT / "benchmarks").glob("*/[a-z]*.py")
    folders = ("faults", "quality", "speed")
    assert set(listed) == {f"{f.parent.name}.{f.stem}" for f in files if f.parent.name in folders}


def add_lines(path, diff):
    """Each line with a plus goes after the line that the diff shows above it."""
    lines = read(path).splitlines()
    for above, added in re.findall(r"^ (.*)\n\+(.*)", diff, re.MULTILINE):
        lines.insert(lines.index(above) + 1, added)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A copy of the source, with everything that the architecture page adds."""
    copy = tmp_path_factory.mktemp("extended")
    unneeded = shutil.ignore_patterns("*.safetensors", "model_*.csv")
    for folder in ("commonwhy", "pipeline", "training", "annotation"):
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True, ignore=unneeded)
    shutil.copy(ROOT / "app.py", copy)
    page = read(DOCS / "background/architecture.md")
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.DOTALL):
        (copy / name).write_text(code, encoding="utf-8")
    for name, diff in re.findall(r"```diff\n# (\S+)\n(.*?)```", page, re.DOTALL):
        add_lines(copy / name, diff)
    (copy / "toy/validator").mkdir(parents=True)
    (copy / "toy/validator/card.json").write_text(re.search(r"```json(.*?)```", page, re.DOTALL)[1])
    return copy


def importing_from(copy):
    return {**os.environ, "PYTHONPATH": str(copy)}


def printed(copy, *arguments):
    command, env = [sys.executable, *arguments], importing_from(copy)
    done = subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_toy_stage_gives_a_verdict(extended):
    statement = "He put an elephant into the fridge."
    said = printed(extended, "-m", "commonwhy", "explain", statement, "--system", "toy")
    assert "probability of nonsense 0.953" in said


TOY_STUDY = """
import pandas as pd
import commonwhy

table = pd.DataFrame({"id": [1, 2], "statement": ["Fish walk.", "Cats bark."]})
outputs = {"ours": table.assign(explanation=["Fish swim.", "Cats say meow."])}
rubric = [{"name": "Sure", "question": "Is it true?", "kind": "unsure"}]
commonwhy.create_study("toy", table, outputs, rubric=rubric, db="toy.db")
answers = table.assign(system="ours", annotator="rater 1", Sure=["Unsure", "Yes"])
commonwhy.add_answers("toy", answers, db="toy.db")
commonwhy.export_study("toy", "export", db="toy.db")
"""


def test_the_toy_criterion_and_the_toy_table_reach_the_export(extended):
    printed(extended, "-c", TOY_STUDY)
    assert pd.read_csv(extended / "export/summary.csv")["Sure"].tolist() == [1.5]
    lengths = pd.read_csv(extended / "export/lengths.csv")
    assert lengths.to_dict("records") == [{"system": "ours", "letters": 12}]
    assert "as no, unsure or yes" in read(extended / "export/methods.txt")


def test_the_toy_page_counts_words(extended):
    env = importing_from(extended)
    with (
        Server(extended / "page.db", "--no-models", env=env, checkout=extended) as server,
        httpx.Client(base_url=f"{server.url}/count", timeout=120) as page,
    ):
        listeners = page.get("/config").json()["dependencies"]
        (index,) = (found["id"] for found in listeners if found["api_name"] == "count")
        session = {"session_hash": "reader"}
        call = {"fn_index": index, "data": ["Fish climb trees."], **session}
        page.post("/gradio_api/queue/join", json=call).raise_for_status()
        with page.stream("GET", "/gradio_api/queue/data", params=session) as events:
            assert "Words: 3" in next(e for e in events.iter_lines() if "process_completed" in e)
