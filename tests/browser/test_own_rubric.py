"""A study with consent, practice and a criterion of each kind, from its files to its export."""

from statistics import mean

import pytest
from playwright.sync_api import expect

from commonwhy.annotation.access.credentials import issue_link
from commonwhy.annotation.studies.practice import allow_another_try
from tests.support import read_rows, write_rows
from tests.support.pages import expect_done, part, press

RUBRIC = """
criterion = [
    {name = "Sound", question = "Is it <b>true</b>?", kind = "yes-no"},
    {name = "Clear", question = "Clear?", kind = "scale", scale = ["No", "Half", "Yes"], start = 1},
    {name = "Better", question = "Which is better?", kind = "pair"},
    {name = "Fix", question = "How would you put it?", kind = "text", optional = true},
]
"""
PRACTICE = [
    ["statement", "explanation", "other_explanation", "Sound", "Clear", "Better", "feedback"],
    ["Stones sing.", "Stones are soft.", "", "no", "3", "", "Clear, but <i>false</i>."],
    ["Cats bark.", "Cats purr.", "Dogs bark, and cats meow.", "", "", "second", "It says more."],
]
OUTPUTS = {
    "Fish swim.": ("1", "ours"),
    "Fish are blue.": ("1", "theirs"),
    "Ice is cold.": ("2", "ours"),
    "Ice is not hot.": ("2", "theirs"),
}
# What each annotator thinks of each output: Sound, Clear and Fix. The text is full of keys.
VIEWS = {
    "ana": [(1, 3, ""), (0, 1, "By far 1 fish may not"), (1, 2, ""), (1, 1, "")],
    "bo": [(1, 2, "Fins"), (0, 2, ""), (0, 3, ""), (1, 3, "")],
}
WINNERS = {("ana", "1"): "ours", ("ana", "2"): "tie", ("bo", "1"): "ours", ("bo", "2"): "theirs"}


@pytest.fixture
def join(running, visit, run, tmp_path, monkeypatch):
    server, database = running
    monkeypatch.setenv("COMMONWHY_DB", database.name)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rubric.toml").write_text(RUBRIC)
    (tmp_path / "consent.md").write_text("We **keep** your <u>answers</u>.")
    write_rows(tmp_path / "practice.csv", PRACTICE)
    write_rows(tmp_path / "in.csv", [["id", "statement"], [1, "Fish fly."], [2, "Ice is hot."]])
    for system in ("ours", "theirs"):
        rows = [[id, text] for text, (id, by) in OUTPUTS.items() if by == system]
        write_rows(tmp_path / f"{system}.csv", [["id", "explanation"], *rows])
    run(
        *"study create own --statements in.csv --outputs ours=ours.csv --outputs theirs=theirs.csv "
        "--raters 2 --rubric rubric.toml --consent consent.md --practice practice.csv".split()
    )
    return lambda name: visit(f"{server.url}/join/{issue_link(database, 'personal', name, 'own')}")


def practise(page, number, keys, verdict):
    expect(part(page, "progress")).to_have_text(f"Practice item {number} of 2")
    press(page, *keys)
    expect(part(page, "feedback")).to_contain_text(verdict)
    expect(part(page, "lesson")).to_have_text(PRACTICE[number][-1])
    press(page, "Enter")


def pass_the_practice(page):
    practise(page, 1, ["n", "3", "Enter"], "That is right")
    practise(page, 2, ["2"], "2 of 2 right, so you have passed")


def judge(page, name):
    """Return each answer given, as judgments.csv should have it."""
    given = []
    for done in range(6):
        expect_done(page, done)
        text = part(page, "explanation").inner_text()
        id, system = OUTPUTS[text]
        if part(page, "other-explanation").is_visible():
            winner = WINNERS[name, id]
            press(page, {system: "1", "tie": "t"}.get(winner, "2"))
            given.append((id, "ours", name, "Better", winner))
            continue
        sound, clear, fix = VIEWS[name][list(OUTPUTS).index(text)]
        press(page, "ny"[sound], str(clear))
        page.keyboard.type(fix)
        press(page, "Enter")
        answers = {"Sound": str(sound), "Clear": str(clear), "Fix": fix}
        given += [(id, system, name, *answer) for answer in answers.items() if answer[1]]
    expect(part(page, "code")).to_contain_text("CW")
    return given


def test_two_annotators_finish_by_keyboard_and_the_export_has_their_answers(
    running, join, run, tmp_path
):
    ana = join("ana")
    expect(part(ana, "consent")).to_have_text("We keep your <u>answers</u>.")
    expect(part(ana, "guidelines")).to_contain_text("Sound: Is it <b>true</b>?")
    expect(part(ana, "guidelines")).not_to_contain_text("toaster")
    press(ana, "a")
    pass_the_practice(ana)
    given = judge(ana, "ana")

    bo = join("bo")
    expect(part(bo, "consent")).to_be_visible()
    press(bo, "d")
    expect(part(bo, "declined")).to_be_visible()
    bo = join("bo")
    expect(part(bo, "consent")).to_be_visible()
    press(bo, "a")
    practise(bo, 1, ["y", "3", "Enter"], "Not quite")
    practise(bo, 2, ["2"], "1 of 2 right, and the study asks for 2")
    expect(part(bo, "end")).to_contain_text("If you would like another try")
    expect(part(bo, "code")).to_be_hidden()
    allow_another_try(running[1], "own", "bo")
    bo.reload()
    pass_the_practice(bo)
    given += judge(bo, "bo")

    run("study", "export", "own", "--output", "export", "--private")
    columns = ("id", "system", "annotator", "criterion", "value")
    exported = read_rows(tmp_path / "export/judgments.csv")
    assert sorted(tuple(row[name] for name in columns) for row in exported) == sorted(given)
    summary = read_rows(tmp_path / "export/summary.csv")
    assert [row["Model"] for row in summary] == ["ours", "theirs"]
    for row in summary:
        for name in ("Sound", "Clear"):
            values = [int(one[4]) for one in given if (one[1], one[3]) == (row["Model"], name)]
            assert float(row[name]) == mean(values)
        shares = [{row["Model"]: 1, "tie": 0.5}.get(winner, 0) for winner in WINNERS.values()]
        assert float(row["Better"]) == mean(shares)
