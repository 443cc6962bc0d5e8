"""How a batch treats its rows, with a system that needs no model."""

import pytest

import commonwhy
from commonwhy.pipeline.catalog import SystemSpec
from commonwhy.pipeline.runtime.processes import ProcessGroup
from commonwhy.workflows.batch import jobs, kept
from commonwhy.workflows.batch.running import run_job
from tests.support import read_rows


def echo():
    return commonwhy.load(None, generator=lambda statement, concepts: statement)._running


@pytest.fixture
def explain(tmp_path):
    def run(content, name="in.csv", submission=False, progress=lambda done, total: None):
        (tmp_path / name).write_text(content)
        job = jobs.explaining(tmp_path / name, echo(), submission=submission)
        run_job(job, tmp_path / "out.csv", submission, progress, ProcessGroup())
        return tmp_path / "out.csv"

    return run


@pytest.mark.parametrize(
    ("row", "error"),
    [
        (",Cats bark.", "The id is empty"),
        ("1,Cats bark.", "Repeated id '1'"),
        ("2,Cats bark, often.", "3 values for 2 columns"),
        ('2,"Cats bark.', "This row is not valid CSV"),
        ("2,Cats bark.\0", "The statement holds bytes that are not text"),
        ("2,Cats bark" + "!" * 200_000, "The statement has 200,009 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_row_gets_an_error_and_the_others_go_on(explain, row, error):
    output = explain(f'id,statement\n1,Fish fly.\n{row}\n3,"Ice, too"\n4,It is 2"\n')
    header, *rows = kept.read_results(output)
    first, bad, *rest = (dict(zip(header, row, strict=True)) for row in rows)
    assert [row["explanation"] for row in (first, *rest)] == ["Fish fly.", "Ice, too", 'It is 2"']
    assert (bad["error"][: len(error)], bad["explanation"]) == (error, "")
    assert "Cats bark" in bad["statement"]


def test_a_line_that_is_not_json_gets_an_error_too(explain):
    output = explain('{"statement": "Fish fly."}\n{"statem\n{"statement": "Ice"}', "in.jsonl")
    assert [(row["id"], row["explanation"], row["error"][:14]) for row in read_rows(output)] == [
        ("1", "Fish fly.", ""),
        ("2", "", "Not valid JSON"),
        ("3", "Ice", ""),
    ]


def test_a_blank_row_keeps_its_place_and_its_id(explain):
    rows = read_rows(explain("statement\nFish fly.\n\nIce is hot.\n\n"))
    assert [(row["id"], row["explanation"], row["error"]) for row in rows] == [
        ("1", "Fish fly.", ""),
        ("2", "", "The row is empty."),
        ("3", "Ice is hot.", ""),
    ]


def test_a_submission_has_each_id_once(explain):
    output = explain("id,statement\n1.0,Fish fly.\n,Ice\n1.0,Cats\n2.0,a, b\n", submission=True)
    assert output.read_text() == "1,Fish fly.\n2,\n"


def test_progress_moves_after_the_first_row_and_then_every_few(explain, monkeypatch):
    # As with a large generator on a CPU.
    monkeypatch.setattr(SystemSpec, "picks", True)
    monkeypatch.setenv("COMMONWHY_DEVICE", "cpu")
    seen = []
    lines = "".join(f"{number} fish fly.\n" for number in range(14))
    explain(lines, "in.txt", progress=lambda done, total: seen.append(done))
    assert seen == [0, 1, 2, 4, 8, 12, 14]
