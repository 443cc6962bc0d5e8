"""A study's automatic scores, its declared comparisons, and who ranks as people do."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import commonwhy
from benchmarks.harness.studies import EVERY_KIND, Annotator, statements, system
from commonwhy.annotation.analysis.frames import indexed
from commonwhy.annotation.report.datasheet import datasheet
from commonwhy.annotation.report.latex import latex_scores, latex_table
from commonwhy.annotation.report.methods import methods_paragraph
from commonwhy.annotation.store.records import Design, Output, Settings, SystemOutputs
from commonwhy.annotation.studies.creation import create_study
from commonwhy.data.comve import Comve
from commonwhy.workflows.study.reporting import study_report
from tests.support.reports import column, sections


def add(database, systems, ids, model_rater=False, **columns):
    given = pd.DataFrame({"id": ids, "system": systems, "annotator": "ana", **columns})
    commonwhy.add_answers("study", given, db=database.location, model_rater=model_rater)


def study_of(database, texts, systems, contrasts=(), declared_at=0, **settings):
    declared = [
        {"system": one, "against": other, "declared_at": declared_at, "default": False}
        for one, other in contrasts
    ]
    details = {"contrasts": declared} if declared else {}
    design = Design("study", "made up", texts, systems, Settings(**settings), details=details)
    create_study(database, design)
    return study_report(database, "study")


def writing(name, texts, write, concepts=lambda _: (), details=None, **noted):
    outputs = {one.id: Output(write(one), tuple(concepts(one)), details=noted) for one in texts}
    return SystemOutputs(name, "v1", outputs, details or {})


@pytest.mark.parametrize("referenced", [30, 22])
def test_the_scores_are_those_of_score_on_the_exported_outputs(
    sqlite, comve, run, tmp_path, referenced
):
    dev = Comve(comve).statements("dev")[:30]
    third = {one.id: one.references[2] for one in dev}
    texts = [
        replace(one, references=one.references[:2] * (at < referenced))
        for at, one in enumerate(dev)
    ]

    def some_words(one):
        return [*third[one.id].lower().split()[-2:], "cold"] if int(one.id) % 5 else []

    systems = [
        writing("person", texts, lambda one: third[one.id], some_words),
        writing("denier", texts, lambda one: f"<think>No.</think> Not so: {one.text}", some_words),
        writing("plain", texts, lambda one: third[one.id].lower() * (int(one.id) % 7 > 0)),
    ]
    study_of(sqlite, texts, systems)
    commonwhy.export_study("study", tmp_path, db=sqlite.location)
    outputs, gold, plain = (tmp_path / f"{name}.csv" for name in ("outputs", "statements", "plain"))
    pd.read_csv(outputs).query("system == 'plain'").to_csv(plain, index=False)
    files = ["--predictions", outputs, "--gold", gold, "--statements", gold, "--against", plain]
    scored = json.loads(run("score", "c", *files, "--json"))

    scores = pd.read_csv(tmp_path / "scores.csv")
    assert list(scores)[:5] == ["system", "measure", "value", "low", "high"]
    without = ["bleu", "rouge_l", "bare_negations", "copy_bleu", "copy_rouge_l"]
    assert column(scores, "measure", system="plain") == without
    assert len(scores) == 7 + 7 + 5
    for row in scores.itertuples():
        theirs = scored[f"{outputs}:{row.system}"]
        expected = [theirs[row.measure], *theirs[f"{row.measure}_interval"]]
        assert [row.value, row.low, row.high] == pytest.approx(expected, abs=1e-6)
    gaps = pd.read_csv(tmp_path / "score_differences.csv").query("second == 'plain'")
    assert len(gaps) == 6
    for gap in gaps.itertuples():
        theirs, name = scored[f"{outputs}:{gap.first}"], gap.measure
        ends = theirs[f"{name}_difference_interval"]
        expected = [theirs[f"{name}_difference"], *ends, theirs[f"{name}_p"]]
        assert [gap.difference, gap.low, gap.high, gap.p] == pytest.approx(expected, rel=1e-5)


def test_each_output_has_its_own_scores_before_anyone_has_judged(sqlite):
    texts = statements(2, ("Ice is very cold",))
    said = {"000": Output("Ice is very cold", ("ice", "colds", "sun", "odd"))}
    systems = [SystemOutputs("ours", "", said | {"001": Output("Statement 1 is not odd.")})]
    report = study_of(sqlite, texts, systems)
    scores = report.scores.by_output.to_dict("list")
    assert scores.pop("concept_precision") == pytest.approx([25, np.nan], nan_ok=True)
    assert scores.pop("concept_use") == pytest.approx([50, np.nan], nan_ok=True)
    assert scores.pop("bleu") == pytest.approx([100, 100 * (1 / 5 / 5 / 4 / 3) ** 0.25])
    assert scores == {"rouge_l": [100, pytest.approx(200 / 9)], "bare_negations": [0, 100]}
    table = sections(report)["Automatic scores"]
    assert [row[0] for row in table.rows] == ["ours", "Copying the statement"]
    assert "not judged by people" in table.note
    assert report.rank_agreement.empty


def test_without_references_a_study_has_the_scores_that_need_none(sqlite):
    texts = statements(3, ())
    report = study_of(sqlite, texts, [system("alpha", texts), system("beta", texts, ())])
    assert column(report.scores.figures, "measure") == ["concept_use", *["bare_negations"] * 2]
    assert report.scores.copying.empty
    assert "Copying" not in latex_scores(report)


def test_only_one_judges_scores_are_compared_and_fallbacks_are_counted(sqlite):
    texts = statements(30)

    def judged(name, judge, **noted):
        return writing(name, texts, lambda _: name, lambda _: ["ice"], {"judge": judge}, **noted)

    systems = [
        judged("a", "x", judge_score=0.9),
        judged("b", "x", judge_score=0.4, fallback=True),
        judged("c", "y", judge_score=0.1),
    ]
    report = study_of(sqlite, texts, systems)
    figures, gaps = report.scores.figures, report.scores.differences
    assert column(figures, "value", measure="judge_score") == pytest.approx([90, 40, 10])
    assert column(figures, "value", measure="fallbacks") == [0, 100, 0]
    assert column(gaps, "finding", measure="judge_score") == ["a is higher than b on 30 statements"]
    assert r"90.0 {\scriptsize [" in latex_scores(report)
    assert "Judge" not in latex_table(report)


@pytest.mark.parametrize("contrasts", [(), [("b", "a"), ("d", "c")]])
def test_holm_counts_only_the_declared_comparisons(sqlite, contrasts):
    texts, names = statements(40), list("abcdefgh")
    study_of(sqlite, texts, [system(name, texts) for name in names], contrasts)
    for name in names:
        yes = np.arange(40) < (28 if name == "b" else 20 if name == "a" else 24)
        add(sqlite, name, [one.id for one in texts], Reasonable=yes.astype(int))
    report = study_report(sqlite, "study")
    gaps, table = report.analysis.differences, sections(report)["Paired differences"]
    if not contrasts:
        assert (len(gaps), len(table.rows), len(table.folded)) == (28, 0, 28)
        assert "No two systems differ" in latex_table(report)
        assert "No comparisons were declared" in methods_paragraph(report)
        return
    assert gaps["difference"].tolist() == [0.2, 0]
    assert gaps["p_holm"].tolist() == [2 * gaps["p"][0], 1]
    assert gaps["finding"][0] == "b is higher than a on 40 statements"
    assert set(
        zip(*(report.scores.differences[one] for one in ("first", "second")), strict=False)
    ) == {*contrasts}
    assert "None of them has e, f, g and h" in table.note
    assert "No test was made but the 2 declared comparisons" in latex_table(report)
    assert "We declared 2 comparisons (b against a; d against c)" in datasheet(report)
    assert "imported answers may have been given earlier" in methods_paragraph(report)
    explored = commonwhy.read_report("study", sqlite.location, all_pairs=True)
    assert len(explored.differences) == 28
    assert "In place of the declared comparisons" in explored.methods


@pytest.mark.parametrize(("declared_at", "when"), [(0, "before"), (1e12, "after")])
def test_the_methods_say_when_the_comparisons_were_declared(sqlite, declared_at, when):
    texts = statements(4)
    systems = [system(name, texts, ()) for name in ("ab", "cd")]
    report = study_of(sqlite, texts, systems, [("cd", "ab")], declared_at, rubric=EVERY_KIND)
    assert "This was done before any answer." in methods_paragraph(report)
    Annotator(sqlite, "ana").finish(lambda item: item.explanation.startswith("dc"))
    report = study_report(sqlite, "study")
    assert f"This was done {when} the first answer." in methods_paragraph(report)
    gaps = report.analysis.differences
    assert gaps[["first", "difference"]].to_numpy().tolist() == [["cd", 1], ["cd", 4], ["cd", 1]]


def test_scores_and_models_rank_outputs_and_systems_as_scipy_finds(sqlite):
    generator, texts, names = np.random.default_rng(0), statements(30, ("a b c d e f",)), "wxyz"
    lengths = generator.integers(1, 4, (4, 30)) + np.arange(4)[:, None]
    people = np.clip(lengths + generator.integers(-2, 2, (4, 30)), 1, 5)[[1, 0, 2, 3]]
    model = np.clip(people + generator.integers(-1, 2, (4, 30)), 1, 5)
    systems = [
        writing(
            name,
            texts,
            lambda one, at=at: "a b c d e f "[: 2 * lengths[at, int(one.id)]] + "wxyz"[at],
        )
        for at, name in enumerate(names)
    ]
    study_of(sqlite, texts, systems, rubric=EVERY_KIND)
    whose = np.repeat(list(names), 30), [one.id for one in texts] * 4
    add(sqlite, *whose, Clear=people.ravel())
    add(sqlite, *whose, model_rater=True, annotator="llm", Clear=model.ravel())
    report = study_report(sqlite, "study")
    found = indexed(report.rank_agreement, "name")
    for name, values in (("rouge_l", 2 * lengths / (lengths + 7)), ("llm", model)):
        one = found[name]
        assert one.rho == pytest.approx(stats.spearmanr(people.ravel(), values.ravel()).statistic)
        assert one.tau == pytest.approx(stats.kendalltau(people.mean(1), values.mean(1)).statistic)
        assert one.low < one.rho < one.high
        assert (one.criterion, one.outputs, one.systems, one.pairs) == ("Clear", 120, 4, 6)
    rows = {row[0]: row[1] for row in sections(report)["Who ranks as people do"].rows}
    assert rows["ROUGE-L"].endswith("on 120 outputs\nsystems: 5 of 6")
    assert rows["Model rater llm"].endswith("systems: 6 of 6")


def test_a_score_is_held_against_a_preference_by_its_difference(sqlite):
    texts = statements(8, ("Ice is cold.",))
    systems = [
        writing(name, texts, lambda one, at=at: "Ice is cold." if int(one.id) % 2 == at else "No.")
        for at, name in enumerate("ab")
    ]
    study_of(sqlite, texts, systems, rubric=EVERY_KIND)
    Annotator(sqlite, "ana").finish(lambda item: item.explanation != "No.")
    found = indexed(study_report(sqlite, "study").rank_agreement, "name", "criterion")
    assert (found["rouge_l", "Better"].rho, found["rouge_l", "Better"].outputs) == (1, 8)
    assert found["bare_negations", "Better"].rho == -1
    assert found["rouge_l", "Better"].low < 0.9
