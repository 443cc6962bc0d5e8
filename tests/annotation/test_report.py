import json
import random
from contextlib import closing

import pytest

from benchmarks.harness.studies import CONCEPTS, Annotator, check, make_study, statements, system
from commonwhy.annotation.analysis.annotators import latest_remarks
from commonwhy.annotation.analysis.frames import records, where
from commonwhy.annotation.report.latex import latex_table
from commonwhy.annotation.report.methods import methods_paragraph
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Design, Output, SystemOutputs
from commonwhy.annotation.store.studies import list_studies
from commonwhy.annotation.studies.creation import create_study
from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.files.statements import read_statements
from commonwhy.files.study.outputs import read_outputs
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.importing import import_file
from commonwhy.workflows.study.reporting import study_report
from tests.support import read_rows, write_rows
from tests.support.reports import figure, sections

CRITERIA = ("Correct", "Reasonable", "Dependent", "Relevant")
HEADER = ["id", "system", "annotator", "criterion", "concept", "value"]
# Fang and Zhang's Table 7, as counts of yes among 150 concepts or 50 explanations.
PAPER = {"T5-small": (None, 20, None, None), "w/ KG": (22, 22, 18, 38), "w/ BERT": (27, 26, 20, 44)}


@pytest.fixture
def take(database, tmp_path):
    def import_rows(rows, name="study", **options):
        path = write_rows(tmp_path / "judged.csv", [HEADER, *rows])
        return import_file(database, name, path, **options)

    return import_rows


def reasonable(item, annotator, value, name="alpha"):
    return [f"{item:03}", name, annotator, "Reasonable", "", value]


@pytest.fixture
def paper(database, take):
    def systems(of):
        return [system(name, of, CONCEPTS if counts[0] else ()) for name, counts in PAPER.items()]

    make_study(database, 50, systems=systems)
    rows = []
    for name, (correct, good, dependent, relevant) in PAPER.items():
        rows += [reasonable(n, "one", int(n < good), name) for n in range(50)]
        for n in range(150 if correct else 0):
            yes = {
                "Correct": n < correct,
                "Dependent": n < dependent,
                "Relevant": n >= 150 - relevant,
            }
            rows += [[f"{n // 3:03}", name, "one", c, CONCEPTS[n % 3], int(yes[c])] for c in yes]
    take(rows)
    return rows


def test_the_papers_counts_give_its_table_7(database, paper, tmp_path):
    export_study(database, "study", tmp_path, private=True)
    summary = read_rows(tmp_path / "summary.csv")
    assert list(summary[0])[:5] == ["Model", *CRITERIA]
    assert [[row[c] and round(float(row[c]), 3) for c in CRITERIA] for row in summary] == [
        ["", 0.4, "", ""],
        [0.147, 0.44, 0.12, 0.253],
        [0.18, 0.52, 0.133, 0.293],
    ]
    assert (summary[1]["Correct_yes"], summary[1]["Correct_n"]) == ("22", "150")
    assert r"w/ BERT & 0.180 {\scriptsize [" in (tmp_path / "table.tex").read_text()
    gaps = {(r["criterion"], r["first"]): r for r in read_rows(tmp_path / "differences.csv")}
    gap = gaps["Reasonable", "w/ KG"]
    assert (gap["difference"], gap["p"], gap["p_holm"]) == ("-0.08", "0.0732818", "0.146564")
    assert gap["finding"] == "not distinguishable with 50 statements"


def test_one_rater_leaves_agreement_undefined_and_the_methods_say_what_happened(database, paper):
    report = study_report(database, "study")
    agreement = sections(report)["Agreement"]
    assert {tuple(row[1:]) for row in agreement.rows} == {("0", *["undefined"] * 3)}
    methods = methods_paragraph(report)
    assert "1 rater gave 1,050 answers" in methods
    assert "imported from a file" in methods
    assert "saw no system names" not in methods
    by_correctness = records(where(report.analysis.by_concept, system="w/ BERT"))
    assert [(rate.total, rate.n) for rate in by_correctness] == [(9, 9), (17, 41)]
    assert list(sections(report)) == [
        "study",
        "Paired differences",
        "Agreement",
        "Reasonable, by whether a concept was Correct",
        "Automatic scores",
        "Automatic scores: paired differences",
        "Who ranks as people do",
        "Systems",
    ]


def test_importing_a_file_twice_changes_nothing(database, paper, take, tmp_path):
    before = [
        path.read_bytes() for path in export_study(database, "study", tmp_path / "a", private=True)
    ]
    assert take(paper).startswith("Added 0 answers, changed 0, and found 1,050")
    import_file(database, "study", tmp_path / "a/judgments.csv")
    assert (
        import_file(database, "study", tmp_path / "a/study.json") == "This study is here already."
    )
    assert [
        path.read_bytes() for path in export_study(database, "study", tmp_path / "b", private=True)
    ] == before
    assert Annotator(database, "late").item() is None


def test_raters_are_averaged_within_an_output_in_any_order(database, take):
    rows = [reasonable(0, name, 1) for name in "abc"] + [reasonable(1, "a", 0)]
    rows += [reasonable(2, "a", 1), reasonable(2, "b", 0)]
    shown = []
    for name in ("study", "shuffled"):
        make_study(database, name=name)
        take(random.Random(name).sample(rows, len(rows)), name)
        shown.append([one.rows for one in sections(study_report(database, name)).values()])
    assert shown[0] == shown[1]
    assert figure(database).figure == 0.5


def test_an_excluded_annotator_is_shown_both_ways_and_nothing_is_deleted(database, take, tmp_path):
    make_study(database, 1)
    take([reasonable(0, "a", 1), reasonable(0, "b", 1), reasonable(0, "c", 0)])
    before = study_report(database, "study")
    assert list(before.annotators["agreement"]) == [0.5, 0.5, 0]
    set_exclusion(database, "study", "C", "failed the checks")
    report = study_report(database, "study")
    assert figure(database).figure == 1
    assert report.with_excluded.figures.equals(before.analysis.figures)
    assert list(report.annotators["agreement"]) == [1, 1, 0]
    export_study(database, "study", tmp_path, private=True)
    assert [row["excluded"] for row in read_rows(tmp_path / "judgments.csv")] == ["0", "0", "1"]
    set_exclusion(database, "study", "c", None)
    assert sections(study_report(database, "study")) == sections(before)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (reasonable(9, "a", 1), "no statement with the id '009'"),
        (reasonable(0, "a", 1, "gamma"), "no system 'gamma'"),
        (reasonable(0, "a", 2), "neither 1"),
        (reasonable(0, "", 1), "name is empty"),
        (["000", "alpha", "a", "Fluent", "", 1], "'Fluent' is not one of"),
        (["000", "alpha", "a", "Correct", "moon", 1], "not among this output's concepts"),
        (["000", "beta", "a", "Correct", "ice", 1], "no concepts"),
        (["000", "alpha", "A", "correct", "Ice", "no"], "contradicts judged.csv, line 2"),
        (["000", "alpha", "a", "Relevant", "ice", 1], "both Correct and Relevant"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(sqlite, tmp_path, row, cause):
    make_study(sqlite)
    path = write_rows(
        tmp_path / "judged.csv", [HEADER, ["000", "alpha", "a", "Correct", "ice", 1], row]
    )
    with pytest.raises(UserError, match=rf"judged.csv, line \d: .*{cause}"):
        import_file(sqlite, "study", path)
    assert study_report(sqlite, "study").annotators.empty


def test_an_import_replaces_an_answer_only_on_request_and_never_reads_a_blank_as_no(database, take):
    make_study(database)
    assert "1 row with no value" in take([reasonable(0, "a", 1), reasonable(1, "a", "")])
    with pytest.raises(UserError, match="--overwrite"):
        take([reasonable(0, "a", 0)])
    assert "changed 1" in take([reasonable(0, "a", 0)], overwrite=True)
    rate = figure(database)
    assert (rate.total, rate.n) == (0, 1)


def test_awkward_text_survives_export_and_import(database, tmp_path):
    awkward = '=SUM(A1), "café"\r\n🐘'
    texts = [Statement("-1", awkward, ("'quoted",))]
    outputs = SystemOutputs("@50% & a_b", "", {"-1": Output(awkward, ("+x",))})
    for name in ("study", "again"):
        create_study(database, Design(name, "", texts, [outputs]))
    ana = Annotator(database, "=ana")
    ana.answer(comment=awkward), ana.answer()
    export_study(database, "study", tmp_path, private=True)
    assert read_statements(tmp_path / "statements.csv") == texts
    assert read_outputs(tmp_path / "outputs.csv", "x", texts, texts).outputs == outputs.outputs
    import_file(database, "again", tmp_path / "judgments.csv")
    export_study(database, "again", tmp_path / "again", private=True)
    columns = [*HEADER, "comment"]
    first, second = (
        read_rows(folder / "judgments.csv") for folder in (tmp_path, tmp_path / "again")
    )
    assert [[row[c] for c in columns] for row in first] == [
        [row[c] for c in columns] for row in second
    ]
    assert {row["comment"] for row in first} == {"", f"'{awkward}"}
    assert r"@50\% \& a\_b &" in latex_table(study_report(database, "study"))


def test_another_installation_imports_the_copy_to_the_same_report(database, clock, tmp_path):
    make_study(database, 5, raters=2, checks=[check("Fish fly.", "Fish swim.", True)])
    chooser = random.Random(0)
    for name in ("ana", "bo"):
        Annotator(database, name).finish(
            lambda _: setattr(clock, "time", clock.time + 1.1) or chooser.random() < 0.6
        )
    set_exclusion(database, "study", "bo", "too fast")
    pending = Annotator(database, "cy").answer().item
    originals = export_study(database, "study", tmp_path / "a", private=True)
    with closing(Database(str(tmp_path / "other.db"), clock)) as other:
        make_study(other, name="unrelated")
        import_file(other, "study", tmp_path / "a/study.json")
        here, there = study_report(database, "study"), study_report(other, "study")
        assert sections(there) == sections(here)
        copies = export_study(other, "study", tmp_path / "b", private=True)
        assert [path.read_bytes() for path in copies] == [path.read_bytes() for path in originals]
        assert Annotator(other, "cy").item() == pending


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda copy: copy.update(version=99), "newer"),
        (lambda copy: copy.update(version="1"), "part 'version'"),
        (lambda copy: copy.pop("version"), "part 'version'"),
        (lambda copy: copy.pop("format"), "not a study.json"),
        (lambda copy: copy.pop("items"), "part 'items'"),
        (lambda copy: copy["statements"]["rows"][0].pop(), "part 'statements'"),
        (lambda copy: copy["statements"]["rows"].pop(), "damaged"),
    ],
)
def test_a_damaged_copy_is_refused_whole(sqlite, tmp_path, damage, cause):
    make_study(sqlite)
    (path,) = export_study(sqlite, "study", tmp_path, only=["study.json"])
    copy = json.loads(path.read_text())
    damage(copy)
    path.write_text(json.dumps(copy))
    with pytest.raises(UserError, match=cause):
        import_file(sqlite, "copy", path)
    assert len(list_studies(sqlite)) == 1


def test_an_unfinished_study_says_how_much_was_judged_and_shows_remarks(sqlite):
    make_study(sqlite, 50)
    ana = Annotator(sqlite, "ana")
    ana.send(ana.answer(comment="odd").item, skip_reason="garbled")
    report = study_report(sqlite, "study")
    assert "on 1 of 50 statements" in methods_paragraph(report)
    assert "99 explanations and 150 concepts had fewer raters" in methods_paragraph(report)
    assert "Judgments of 1 of 50 statements" in latex_table(report)
    assert {(row.skip_reason, row.comment) for row in records(latest_remarks(report.snapshot))} == {
        ("", "odd"),
        ("garbled", ""),
    }


def test_the_methods_count_a_concept_that_lacks_a_rater_or_an_answer(sqlite, tmp_path):
    make_study(sqlite, 1, raters=2, systems=lambda of: [system("alpha", of)])
    rows = [reasonable(0, name, 1) for name in "ab"]
    rows += [
        ["000", "alpha", name, criterion, concept, 0]
        for concept, names in (("ice", "ab"), ("river", "a"), ("size", "ab"))
        for name in names
        for criterion in ("Correct", "Relevant", "Dependent")
    ]
    import_file(sqlite, "study", write_rows(tmp_path / "judged.csv", [HEADER, *rows[:-1]]))
    assert ". 2 concepts had fewer raters" in methods_paragraph(study_report(sqlite, "study"))


def test_a_difference_is_that_of_the_two_rates_when_lists_of_concepts_differ(sqlite, tmp_path):
    """P wins ten short lists and loses two long ones."""
    texts = statements(12)
    lists = {"P": [["a"]] * 10 + [list("abcdefgh")] * 2, "Q": [["a", "b"]] * 12}
    systems = [
        SystemOutputs(name, "", {f"{n:03}": Output(name, tuple(its[n])) for n in range(12)})
        for name, its in lists.items()
    ]
    create_study(sqlite, Design("study", "", texts, systems))
    rows = [
        [f"{n:03}", name, "z", "Correct", concept, int(n < 10 if name == "P" else concept == "a")]
        for name, its in lists.items()
        for n in range(12)
        for concept in its[n]
    ]
    import_file(sqlite, "study", write_rows(tmp_path / "judged.csv", [HEADER, *rows]))
    (gap,) = records(study_report(sqlite, "study").analysis.differences)
    assert gap.difference == pytest.approx(10 / 26 - 12 / 24)
    assert gap.low < gap.difference < 0 < gap.high
    assert gap.finding == "not distinguishable with 12 statements"


def test_a_difference_is_that_of_the_two_rates_in_an_unfinished_study(sqlite, tmp_path):
    """Alpha wins the seven statements that both have, and has the lower rate."""
    make_study(sqlite, 40)
    rows = [reasonable(n, "a", int(n < 7)) for n in range(20)]
    rows += [reasonable(n, "a", int(n >= 7), "beta") for n in (*range(7), *range(20, 30))]
    import_file(sqlite, "study", write_rows(tmp_path / "judged.csv", [HEADER, *rows]))
    (gap,) = records(study_report(sqlite, "study").analysis.differences)
    assert (gap.difference, gap.statements) == (pytest.approx(7 / 20 - 10 / 17), 30)
    assert gap.p > 0.05


def test_relevant_is_reported_apart_for_statements_without_references(sqlite, tmp_path):
    texts = [*statements(2), *statements(5, ())[2:]]
    create_study(sqlite, Design("study", "", texts, [system(name, texts) for name in ("p", "q")]))
    rows = [
        [one.id, name, rater, "Relevant", "ice", int(not one.references)]
        for one in texts
        for name in "pq"
        for rater in "ab"
    ]
    import_file(sqlite, "study", write_rows(tmp_path / "judged.csv", [HEADER, *rows]))
    export_study(sqlite, "study", tmp_path)
    apart = "Relevant without references"
    summary = read_rows(tmp_path / "summary.csv")[0]
    figures = [summary[name + part] for name in ("Relevant", apart) for part in ("", "_n")]
    assert figures == ["0.0", "2", "1.0", "3"]
    gaps = read_rows(tmp_path / "differences.csv")
    assert {row["criterion"]: row["statements"] for row in gaps} == {"Relevant": "2", apart: "3"}
    assert [row["shared"] for row in read_rows(tmp_path / "agreement.csv")][-2:] == ["4", "6"]
    assert {row["criterion"] for row in read_rows(tmp_path / "judgments.csv")} == {"Relevant"}
    assert f"Relevant & {apart}" in (tmp_path / "table.tex").read_text()
    assert "cover the 2 statements with references" in (tmp_path / "methods.txt").read_text()


def test_a_round_that_is_judged_afresh_claims_no_earlier_answer(sqlite):
    make_study(sqlite, 1, "first")
    create_study(sqlite, Design("study", "", statements(1), [], afresh=True), "first")
    report = study_report(sqlite, "study")
    assert "Round 2 judged everything afresh" in methods_paragraph(report)
    assert "were kept" not in methods_paragraph(report)
    assert [row[0] for row in sections(report)["study"].rows] == ["alpha", "beta"]


def test_a_study_takes_at_most_50_systems(sqlite):
    def systems(count):
        return lambda of: [system(f"s{n}", of, ()) for n in range(count)]

    with pytest.raises(UserError, match="at most 50 systems, not 51"):
        make_study(sqlite, 1, systems=systems(51))
    make_study(sqlite, 1, systems=systems(50))
    assert len(study_report(sqlite, "study").snapshot.systems) == 50


def test_an_annotator_excluded_in_the_file_arrives_excluded(sqlite, tmp_path):
    make_study(sqlite)
    rows = [[*HEADER, "excluded"], [*reasonable(0, "a", 1), 0], [*reasonable(0, "b", 0), 1]]
    import_file(sqlite, "study", write_rows(tmp_path / "judged.csv", rows))
    assert figure(sqlite).figure == 1


def test_an_imported_answer_holds_for_systems_that_wrote_the_same(database, take):
    make_study(database, systems=lambda of: [system(name, of, (), "same") for name in "ab"])
    said = take(
        [reasonable(0, "x", 1, "a"), reasonable(1, "x", 1, "a"), reasonable(1, "x", 0, "b")]
    )
    assert "1 answer gave one text different values" in said
    rates = [figure(database, name).figure for name in "ab"]
    assert rates == [1, 0.5]
