import pytest

import commonwhy
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.system import System
from tests.support import read_rows, write_rows
from tests.support.serving import launch_two
from tests.support.tiny import NONSENSE, RUSSIAN, SENSIBLE, STATEMENTS, WRONG_REASONS


@pytest.fixture
def hundred(tmp_path):
    rows = [[f"{n:03}", f"{STATEMENTS[n % 20].text} {n}"] for n in range(100)]
    return write_rows(tmp_path / "in.csv", [["id", "statement"], *rows])


@pytest.mark.parametrize("command", ["explain", "validate"])
def test_another_language_is_named_in_the_verdict(run, tiny_system, tmp_path, command):
    given = write_rows(tmp_path / "in.csv", [["statement"], [RUSSIAN], [NONSENSE]])
    run(command, "--input", given, "--output", tmp_path / "out.csv", "--system", tiny_system)
    rows = read_rows(tmp_path / "out.csv")
    verdicts = [(row["nonsense_verdict"], bool(row["nonsense_probability"])) for row in rows]
    assert verdicts == [("not English", False), ("nonsense", True)]


def test_a_pair_gets_a_label_only_if_that_is_a_finding(run, tiny_system, tmp_path):
    both = [SENSIBLE, f"{SENSIBLE} {SENSIBLE}"]
    pairs = [[SENSIBLE, NONSENSE], [RUSSIAN, NONSENSE], [NONSENSE, NONSENSE], both]
    given, out = write_rows(tmp_path / "in.csv", [["sent0", "sent1"], *pairs]), tmp_path / "out.csv"
    run("validate", "--input", given, "--output", out, "--system", tiny_system)
    assert [(row["label"], bool(row["likelier"]), row["doubt"]) for row in read_rows(out)] == [
        ("1", True, ""),
        ("", False, "Only statements in English can be compared."),
        ("", False, "The two statements are the same."),
        ("", True, "Both statements seem to make sense."),
    ]


def test_a_file_keeps_its_columns_and_a_bad_row_its_place(run, refused, tiny_system, tmp_path):
    rows = [["Statement", "note"], [NONSENSE, "=1+1"], ["???", "b"], [SENSIBLE, "NA"]]
    given, out = write_rows(tmp_path / "in.csv", rows), tmp_path / "out.csv"
    run("explain", "--input", given, "--output", out, "--system", tiny_system)
    first, bad, last = read_rows(out)
    results = "nonsense_probability nonsense_verdict concepts explanation explanation_score"
    threshold = find_system(str(tiny_system)).cards["judge"].settings.threshold
    assert list(first) == f"id Statement note {results} convincing written_from error".split()
    assert first["convincing"] == str(float(first["explanation_score"]) >= threshold)
    assert first["written_from"] == first["concepts"]
    assert (first["nonsense_verdict"], last["nonsense_verdict"]) == ("nonsense", "sensible")
    rated = commonwhy.load(tiny_system).rate(NONSENSE, first["explanation"])
    assert float(first["explanation_score"]) == pytest.approx(rated, abs=0.02)
    assert (first["id"], first["note"], first["concepts"].count("|")) == ("1", "'=1+1", 2)
    assert ("no words" in bad["error"], bad["explanation"]) == (True, "")
    assert float(last["nonsense_probability"]) < 0.5
    assert "is the input" in refused("explain", "--input", given, "--output", given)
    assert "already has the column" in refused("explain", "--input", out, "--output", given)
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", "out.csv"}


@pytest.mark.parametrize(("command", "subtask"), [("validate", "A"), ("choose", "B")])
def test_a_submission_is_the_task_s_file(run, tiny_system, tiny_comve, tmp_path, command, subtask):
    dev, out = tiny_comve / "ALL data/Dev Data", tmp_path / "out.csv"
    files = ["--input", dev / f"subtask{subtask}_dev_data.csv", "--output", out]
    run(command, *files, "--system", tiny_system, "--format", "comve")
    assert out.read_text() == (dev / f"subtask{subtask}_gold_answers.csv").read_text()


def test_reasons_keep_their_letters_beside_empty_cells(run, refused, tiny_system, tmp_path):
    header = ["statement", *(f"Reason {n}" for n in range(1, 6))]
    rows = [
        [NONSENSE, WRONG_REASONS[0], "", "", SENSIBLE, ""],
        [NONSENSE, SENSIBLE, "", "", "", ""],
        [RUSSIAN, SENSIBLE, NONSENSE, "", "", ""],
    ]
    given, out = write_rows(tmp_path / "in.csv", [header, *rows]), tmp_path / "out.csv"
    command = ["choose", "--input", given, "--output", out, "--system", tiny_system]
    run(*command)
    assert [(row["label"], row["error"]) for row in read_rows(out)] == [
        ("D", ""),
        ("", "Give 2 to 5 reasons, not 1."),
        ("", ""),
    ]
    assert "English" in read_rows(out)[-1]["doubt"]
    write_rows(given, [[*header, "reason6"], rows[0]])
    assert "limit of 5" in refused(*command)


def test_a_stopped_run_resumes_but_for_the_part_that_changed(
    run, tiny_system, hundred, tmp_path, monkeypatch
):
    def command(name):
        return [
            "validate",
            "--input",
            hundred,
            "--output",
            tmp_path / name,
            "--system",
            tiny_system,
        ]

    verdicts, seen, stop_at = System.verdicts, [], [64]

    def counting(system, texts):
        if len(seen) == stop_at[0]:
            raise RuntimeError("stopped")
        seen.extend(texts)
        return verdicts(system, texts)

    run(*command("unbroken.csv"))
    monkeypatch.setattr(System, "verdicts", counting)
    for name in ("resumed.csv", "changed.csv"):
        seen.clear()
        with pytest.raises(RuntimeError, match="stopped"):
            run(*command(name))
        assert not (tmp_path / name).exists()
    stop_at[0] = None
    run(*command("resumed.csv"))
    assert len(seen) == 100
    assert read_rows(tmp_path / "resumed.csv") == read_rows(tmp_path / "unbroken.csv")
    hundred.write_text(hundred.read_text().replace(" 40", " forty"))
    run(*command("changed.csv"))
    assert len(seen) == 100 + 32 + 36


def test_two_processes_write_the_rows_that_one_does(run, hundred, tmp_path):
    common = ["explain", "--input", hundred, "--system", "paper-t5", "--output"]
    run(*common, tmp_path / "one.csv")
    assert launch_two(*common, tmp_path / "two.csv").stderr.count("Wrote") == 1
    assert read_rows(tmp_path / "two.csv") == read_rows(tmp_path / "one.csv")
