import io
from collections import Counter

import pytest

from benchmarks.harness.studies import Annotator
from commonwhy.annotation.access.credentials import log_in
from commonwhy.annotation.store.studies import list_studies
from tests.support import read_rows, tiny, write_rows

STATEMENTS = [["id", "statement"], ["007", "Fish fly."], ["NA", "Ice is hot."]]
OUTPUTS = [["007", "Fish swim."], ["NA", "Ice is cold."]]


@pytest.fixture
def create(tmp_path, sqlite):
    def arguments(outputs=OUTPUTS, statements=STATEMENTS):
        return [
            *("study", "create", "s", "--statements", write_rows(tmp_path / "s.csv", statements)),
            *("--outputs", f"mine={write_rows(tmp_path / 'mine.csv', outputs)}"),
        ]

    return arguments


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (OUTPUTS[:1], "no row for id 'NA'"),
        ([["7", "a"], OUTPUTS[1]], "no row for id '007'. It has other ids: '7'"),
        ([*OUTPUTS, OUTPUTS[0]], "repeated id '007'"),
        ([["007", ""], ["NA", ""]], "has no explanations"),
        ([["007", "Fish swim", " not fly."], OUTPUTS[1]], "line 1: 3 values for 2 columns"),
        (
            [["id", "statement", "explanation"], ["007", "Ice is hot.", "a"], ["NA", "", "b"]],
            "another statement for id '007'",
        ),
    ],
)
def test_bad_ids_are_named_before_anything_is_stored(refused, create, sqlite, outputs, cause):
    assert cause in refused(*create(outputs))
    assert list_studies(sqlite) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--sample", 3], "from 1 to 2"),
        (["--raters", 0], "Raters"),
        (["--seed", -1], "seed"),
        (["--like", "other"], "Give one of"),
        (["--outputs", "no-label.csv"], "LABEL=FILE"),
        (["--outputs", "Mine=other.csv"], "Two systems"),
        (["--rubric", "likert"], "neither a file nor one of 'paper', 'comve'"),
        (["--pass-mark", 0.5], "Give a file of practice items"),
    ],
)
def test_bad_options_are_named(refused, create, options, cause):
    assert cause in refused(*create(), *options)


def test_more_outputs_than_the_limit_need_a_sample(run, refused, create, monkeypatch):
    monkeypatch.setattr("commonwhy.workflows.study.creating.MAX_OUTPUTS", 1)
    assert "make 2 outputs; the limit is 1" in refused(*create())
    assert "1 statement," in run(*create(), "--sample", 1)


def test_a_study_is_listed_closed_reopened_and_deleted(run, refused, create, sqlite, monkeypatch):
    run(*create([*OUTPUTS, ["spare", "Left out."]]))
    assert "already a study" in refused(*create())
    Annotator(sqlite, "ana", "s").answer()
    assert run("study", "list").startswith(
        "s: open, round 1, 2 statements, 1 rater an output, 1 of 2"
    )
    assert "closed" in run("study", "close", "s")
    assert "open" in run("study", "reopen", "s")
    assert list_studies(sqlite)[0].is_open
    run("study", "exclude", "s", "ana", "--reason", "too fast")
    assert "too fast" in run("study", "report", "s")
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    with pytest.raises(AssertionError):
        run("study", "delete", "s")
    assert len(list_studies(sqlite)) == 1
    run("study", "delete", "s", "--yes")
    assert "no study 's'" in refused("study", "report", "s")


def test_a_seeded_sample_of_comve_with_a_system_and_a_peer(
    run, sqlite, tiny_comve, tiny_system, tmp_path
):
    test = tiny_comve / "ALL data/Test Data"
    theirs = write_rows(tmp_path / "theirs.csv", [[s.id, "It is not so."] for s in tiny.STATEMENTS])
    peer = ["--outputs", f"bart={theirs}", "--sample", 5]
    files = ["--statements", test / "subtaskC_test_data.csv"]
    files += ["--references", test / "subtaskC_gold_answers.csv"]
    run("study", "create", "files", *files, *peer, "--system", tiny_system)
    run("study", "create", "split", "--comve", "test", "--data", tiny_comve, *peer)
    run("study", "create", "reseeded", *files, *peer, "--seed", 1)
    drawn = {}
    for name in ("files", "split", "reseeded"):
        run("study", "export", name, "--private", "--output", tmp_path / name)
        drawn[name] = read_rows(tmp_path / name / "statements.csv")
    assert drawn["files"] == drawn["split"] != drawn["reseeded"]
    outputs = read_rows(tmp_path / "files/outputs.csv")
    assert [(row["system"], row["concepts"].count("|")) for row in outputs] == [
        *[("tiny", 2)] * 5,
        *[("bart", 0)] * 5,
    ]
    assert "conceptor: " in (tmp_path / "files/study.json").read_text()


def test_a_new_round_asks_only_about_the_new_system(run, create, sqlite, tmp_path):
    run(*create(), "--hints")
    Annotator(sqlite, "ana", "s").finish()
    added = write_rows(tmp_path / "new.csv", [OUTPUTS[0], ["NA", "Ice melts."]])
    run("study", "create", "t", "--like", "s", "--outputs", f"new={added}")
    (asked,) = Annotator(sqlite, "ana", "t").finish(lambda item: False)
    assert asked.explanation == "Ice melts."
    run("study", "export", "t", "--output", tmp_path)
    summary = [
        (r["Model"], r["Reasonable"], r["round"]) for r in read_rows(tmp_path / "summary.csv")
    ]
    assert summary == [("mine", "1.0", "1"), ("new", "0.5", "2")]
    assert {row["hints"] for row in read_rows(tmp_path / "judgments.csv")} == {"1"}
    assert "new (round 2)" in run("study", "report", "t")


def test_a_round_that_is_judged_afresh_asks_about_everything(run, refused, create, sqlite):
    assert "Only a next round" in refused(*create(), "--afresh")
    run(*create())
    Annotator(sqlite, "ana", "s").finish()
    assert "2 of 2 items judged" in run("study", "create", "kept", "--like", "s")
    assert "0 of 2 items judged" in run("study", "create", "again", "--like", "s", "--afresh")
    assert len(Annotator(sqlite, "ana", "again").finish()) == 2


def test_outputs_are_stripped_unless_that_is_switched_off(run, create, sqlite):
    for flags, shown in (([], "No."), (["--strip"], "No."), (["--no-strip"], "**No.**")):
        run(*create([["007", "**No.**"], ["NA", "**No.**"]]), *flags)
        assert Annotator(sqlite, "ana", "s").item().explanation == shown
        run("study", "delete", "s", "--yes")


def test_each_file_is_read_under_the_names_given_for_its_columns(run, refused, create, sqlite):
    command = create([["doc", "reply"], *OUTPUTS], [["doc", "claim"], *STATEMENTS[1:]])
    command += ["--column=id=doc", "--column=statement=claim"]
    assert "no column 'answer'" in refused(*command, "--column=explanation=answer")
    run(*command, "--column=explanation=reply")
    asked = {(one.statement, one.explanation) for one in Annotator(sqlite, "ana", "s").finish()}
    assert asked == {("Fish fly.", "Fish swim."), ("Ice is hot.", "Ice is cold.")}


def test_other_machines_need_a_password(run, refused, sqlite, monkeypatch):
    assert "needs a password" in refused("serve", "--no-models", "--host", "0.0.0.0")
    monkeypatch.setattr("sys.stdin", io.StringIO("short\nlong enough\n"))
    assert "at least 8" in refused("password")
    run("password")
    assert log_in(sqlite, "long enough", "here")


def test_ids_that_are_off_by_one_are_refused_even_in_a_sample(refused, create):
    statements = [["statement"], *([f"Fish {number} flies."] for number in range(1, 21))]
    outputs = [[number, "Fish swim."] for number in range(20)]
    assert "'20'. It has other ids: '0'." in refused(*create(outputs, statements), "--sample", 2)


def test_other_spellings_of_reference_and_concept_columns_are_read(run, refused, create, tmp_path):
    statements = [["statement", "Ref-2", "ref 1"], ["Fish fly.", "second", "first"]]
    listed = [["id", "explanation", "concepts"], [1, "Fish swim.", "fin, water"]]
    assert "Join the concepts with |" in refused(*create(listed, statements))
    run(
        *create([["id", "explanation", "concept1", "concept2"], [1, "x", "fin", "sea"]], statements)
    )
    run("study", "export", "s", "--output", tmp_path / "out")
    assert read_rows(tmp_path / "out/outputs.csv")[0]["concepts"] == "fin|sea"
    assert read_rows(tmp_path / "out/statements.csv")[0]["reference1"] == "first"


def test_the_paper_s_preset_needs_no_graph(run, refused, sqlite, comve, tmp_path):
    command = ["study", "create", "paper", "--preset", "paper", "--data", comve]
    assert "brings its own" in refused(*command, "--comve", "dev")
    run(*command)
    run("study", "add", "paper", "--comve", "test", "--sample", 2, "--data", comve)
    run("study", "export", "paper", "--output", tmp_path)
    outputs = read_rows(tmp_path / "outputs.csv")
    assert Counter((row["system"], row["concepts"].count("|")) for row in outputs) == {
        ("paper-t5", 0): 52,
        ("paper-kg", 2): 52,
        ("paper-bert", 2): 52,
    }


FEB_RUBRIC = """
[[criterion]]
name = "Plausible"
question = "Does the explanation show why the statement is wrong?"
kind = "scale"
scale = ["No", "Weak no", "Weak yes", "Yes"]
"""


@pytest.mark.parametrize(("batch", "means"), [("gpt3", [42.16, 77.14]), ("3b", [33.40, 76.05])])
def test_feb_s_ratings_give_its_authors_means(run, sqlite, peers, tmp_path, batch, means):
    folder, rubric = peers / "feb" / batch, tmp_path / "feb.toml"
    rubric.write_text(FEB_RUBRIC)
    files = [f"--outputs={name}={folder / name}.csv" for name in ("model", "reference")]
    files += ["--statements", folder / "statements.csv", "--rubric", rubric]
    run("study", "create", "feb", *files, "--raters", 3)
    run("study", "import", "feb", folder / "ratings.csv")
    run("study", "export", "feb", "--output", tmp_path / "feb")
    summary = read_rows(tmp_path / "feb/summary.csv")
    assert [round(float(row["Plausible"]) / 3 * 100, 2) for row in summary] == means


def test_a_platform_s_results_are_imported_under_its_own_headings(run, refused, create, tmp_path):
    run(*create(), "--raters", 2)
    header = ["HITId", "WorkerId", "Input.id", "Input.system", "Answer.Reasonable", "Approve"]
    rows = [header, ["H1", "W1", "007", "mine", 1], ["H1", "W2", "007", "mine", 0]]
    command = ["study", "import", "s", write_rows(tmp_path / "mturk.csv", rows)]
    assert "--column OURS=THEIRS" in refused(*command)
    ours = ["annotator", "id", "system", "Reasonable"]
    command += [f"--column={our}={their}" for our, their in zip(ours, header[1:5], strict=True)]
    assert run(*command) == "Added 2 answers, changed 0, and found 0 already there.\n"
    assert run(*command, "--model-rater").startswith("Added 2 model ratings")


def test_a_study_takes_a_rubric_consent_and_practice(run, refused, create, sqlite, tmp_path):
    consent = tmp_path / "consent.md"
    consent.write_text(" ")
    rows = [["statement", "explanation", "Score"], ["Cats bark.", "Cats meow.", "solid"]]
    options = ["--rubric", "ComVE", "--consent", consent, "--pass-mark", 0.5]
    options += ["--practice", write_rows(tmp_path / "practice.csv", rows)]
    assert "consent text is empty" in refused(*create(), *options)
    consent.write_text("I agree.")
    run(*create(), *options)
    added = ["--outputs", f"new={write_rows(tmp_path / 'new.csv', OUTPUTS)}"]
    assert "keep its rubric" in refused("study", "create", "t", "--like", "s", "--rubric", "paper")
    run("study", "create", "t", "--like", "s", *added)
    assert [(s.rubric.preset, s.consent, s.pass_mark) for s in list_studies(sqlite)] == [
        ("comve", "I agree.", 0.5)
    ] * 2


def test_the_concepts_step_can_be_left_out(run, create, sqlite):
    outputs = [["id", "explanation", "concepts"], ["007", "**No.**", "fin"], ["NA", "No.", "ice"]]
    run(*create(outputs), "--no-concepts")
    asked = Annotator(sqlite, "ana", "s").finish()
    assert [(item.kind, item.explanation) for item in asked] == [("explanation", "No.")] * 2
