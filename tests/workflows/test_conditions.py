import hashlib
import json
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from sqlalchemy import select

import commonwhy
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.studies import get_study, study_statements
from commonwhy.core.cells import join_concepts
from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.core.warnings import collecting_warnings
from commonwhy.data.concept_sources import check_system, concepts_from
from commonwhy.files.statements import split_concepts
from commonwhy.pipeline.cards import read_card
from commonwhy.pipeline.catalog import find_system
from commonwhy.workflows.study.further import further_outputs, systems_run_here
from tests.support import read_rows, tiny, write_rows
from tests.support.chat import mock_server

TABLE = pd.DataFrame(
    {
        "id": ["a", "b"],
        "statement": ["Fish climb trees.", "He drank a stone."],
        "reference1": ["Fish have fins, not legs.", "A stone is solid."],
        "reference2": ["A leg is needed, and fins are for water.", "Stones are hard and solid."],
        "My words": ["gill|scale", "rock"],
    }
)


def predict(statement, k):
    return statement.lower().strip(".").split()[-k:]


def write(statement, concepts):
    return f"Think of {' and '.join(concepts) or 'nothing'}."


def own(**given):
    return commonwhy.load(None, **{"conceptor": predict, "generator": write, "name": "A", **given})


def stored(database, name="s"):
    """Each system's details, and its outputs as explanation, concepts and details."""
    study, outputs = get_study(database, name).id, schema.outputs
    with database.reading() as connection:

        def rows(table):
            return connection.execute(select(table).filter_by(study=study).order_by("number")).all()

        items = {None: None, **{row.number: row for row in rows(schema.items)}}
        systems, found = rows(schema.systems), rows(outputs)
    return {one.name: one.details for one in systems}, {
        system.name: [
            (
                items[row.explanation_item].explanation,
                getattr(items[row.concepts_item], "concepts", []),
                row.details or {},
            )
            for row in found
            if row.system == system.number
        ]
        for system in systems
    }


def contrasts(database, name="s"):
    found = get_study(database, name).details.get("contrasts", [])
    return [(one["system"], one["against"], one["default"]) for one in found]


def test_each_condition_gives_its_concepts_and_is_compared_with_none(sqlite):
    sources = "none, Random,predicted,gold,my_words"
    commonwhy.create_study("s", TABLE, systems=own(), concepts_from=sources)
    details, outputs = stored(sqlite)
    concepts = {name: [one[1] for one in found] for name, found in outputs.items()}
    assert [len(set(one)) for one in concepts.pop("A+random")] == [3, 3]
    assert concepts == {
        "A+none": [[], []],
        "A+predicted": [["fish", "climb", "trees"], ["drank", "a", "stone"]],
        "A+gold": [["fins", "legs", "needed"], ["solid", "hard"]],
        "A+my_words": [["gill", "scale"], ["rock"]],
    }
    assert outputs["A+my_words"][1] == ("Think of rock.", ["rock"], {"written_from": ["rock"]})
    assert contrasts(sqlite) == [(name, "A+none", True) for name in list(outputs)[1:]]
    assert (details["A+gold"]["system"], details["A+gold"]["condition"]) == ("A", "gold")
    assert details["A+gold"]["functions"]["generator"] == {
        "name": "test_conditions.py:write",
        "sha256": hashlib.sha256(Path(__file__).read_bytes()).hexdigest(),
    }


def test_random_concepts_depend_on_the_seed_and_the_statement_alone():
    one = Statement("1", "Water is dry.")
    drawn = [concepts_from("random", one, 20, seed) for seed in range(200)]
    assert len(set(drawn)) == 200
    assert not {"water", "dry"} & {word for found in drawn for word in found}
    assert concepts_from("random", Statement("2", one.text, ("It is wet.",)), 20, 7) == drawn[7]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"concepts_from": "glod"}, "no column 'glod'.* are 'My words'"),
        ({"concepts_from": [3]}, "Give concepts_from as names"),
        ({"concepts_from": "gold", "statements": TABLE[["statement"]]}, "statements have none"),
        ({"concepts_from": "gold", "statements": TABLE.assign(Gold="x")}, "Rename the column"),
        ({"concepts_from": "c", "statements": TABLE.assign(c="a, b")}, "for id 'a': Join"),
        ({"concepts_from": "predicted", "systems": "paper-t5"}, "paper-t5 has no conceptor"),
        *(
            ({"concepts_from": source, "systems": "paper-t5"}, "system paper-t5 has no conceptor")
            for source in ("gold", "random", "My words")
        ),
        ({"concepts_from": "none", "systems": []}, "only for a system that is run here"),
        ({"compare": "A:B"}, "'A:B' is not. The systems are 'A'"),
        ({"compare": [("A", "A")]}, "two of the study's systems"),
    ],
)
def test_a_wrong_condition_or_contrast_is_refused_before_anything_runs(sqlite, options, cause):
    system = own(generator=lambda *_: pytest.fail("It ran."))
    with pytest.raises(UserError, match=cause):
        commonwhy.create_study("s", **{"statements": TABLE, "systems": system, **options})


def test_a_prompt_that_leaves_the_concepts_out_is_refused(sqlite, tmp_path):
    (tmp_path / "deaf.toml").write_text('like = "best"\nprompt = "Why? {statement}"')
    with pytest.raises(UserError, match="concepts can't reach it"):
        commonwhy.create_study("s", TABLE, systems=tmp_path / "deaf.toml", concepts_from="random")


def test_contrasts_keep_their_times_in_the_next_round(sqlite):
    systems = [own(name="hf:a"), own(name="hf:b")]
    commonwhy.create_study("s", TABLE, systems=systems, compare=["hf:b:hf:a", ("hf:a", "hf:b")])
    with collecting_warnings() as warnings:
        commonwhy.create_study("t", like="s", systems=own(), concepts_from=["none", "gold"])
    assert contrasts(sqlite, "t") == [("hf:b", "hf:a", False), ("A+gold", "A+none", True)]
    earlier, later = get_study(sqlite, "t").details["contrasts"]
    assert [earlier] == get_study(sqlite, "s").details["contrasts"]
    assert earlier["declared_at"] < later["declared_at"]
    assert warnings == []


def test_a_failed_statement_is_an_empty_output_and_the_archive_keeps_all_but_paths(
    sqlite, tmp_path
):
    def reading(statement, concepts):
        return "**Fish** swim." if "Fish" in statement else (tmp_path / "key.txt").read_text()

    commonwhy.create_study("s", TABLE, systems=own(generator=reading), concepts_from="none,gold")
    details, outputs = stored(sqlite)
    assert [one[0] for one in outputs["A+gold"]] == ["Fish swim.", ""]
    assert details["A+gold"]["condition"] == "gold"
    commonwhy.export_study("s", tmp_path / "export", private=True)
    assert "raised FileNotFoundError" in read_rows(tmp_path / "export/outputs.csv")[-1]["error"]
    for path in filter(Path.is_file, (tmp_path / "export").rglob("*")):
        assert tmp_path.name.encode() not in path.read_bytes()
        assert str(Path(__file__).parent).encode() not in path.read_bytes()
    assert details["A+gold"]["fingerprint"] in (tmp_path / "export/study.json").read_text()


def test_further_statements_get_the_same_systems_and_conditions(sqlite):
    from_file = {"theirs": TABLE.assign(explanation="No.")}
    options = {"concepts_from": "random,My words", "seed": 5}
    commonwhy.create_study("s", TABLE, from_file, systems=own(), **options)
    study = get_study(sqlite, "s")
    with sqlite.reading() as connection:
        last = study_statements(connection, study.id)[1:]

    def further(*given):
        running = [one._running for one in given]
        with further_outputs(sqlite, study, last, running, pytest.fail, len) as systems:
            return {one.name: one.outputs["b"].explanation for one in systems}

    names = systems_run_here(sqlite, study)
    assert further(own()) == {name: stored(sqlite)[1][name][1][0] for name in names}
    assert names == ["A+random", "A+My words"]
    with pytest.raises(UserError, match="ran A, which is not a bundled system"):
        further()
    with pytest.raises(UserError, match="code of A have changed"):
        further(own(generator=predict))


def test_a_file_takes_its_concepts_from_a_source_and_a_bad_cell_is_its_rows_error(run, tmp_path):
    (tmp_path / "mine.toml").write_text(f"generator = {json.dumps(f'{__file__}:write')}")
    rows = [["statement", "ref1", "concepts"], ["Fish walk.", "Fins swim.", "leg|foot"]]
    given = write_rows(tmp_path / "in.csv", [*rows, ["Ice burns.", "It is cold.", "a, b"]])

    def explained(*options):
        places = ["--input", given, "--output", tmp_path / "out.csv"]
        run("explain", *places, "--system", tmp_path / "mine.toml", "--concepts-from", *options)
        return [row["explanation"] or row["error"][:17] for row in read_rows(tmp_path / "out.csv")]

    assert explained("concepts") == ["Think of leg and foot.", "Join the concepts"]
    write_rows(given, [row[:2] for row in rows])
    assert explained("gold", "-k", 1) == ["Think of fins."]
    assert explained("none") == ["Think of nothing."]
    assert explained("random") == explained("random") != explained("random", "--seed", 1)


def check_a_column_gives_the_predicted_outputs(database, system, **options):
    system = commonwhy.load(system, **options)
    texts = [one.text for one in tiny.STATEMENTS[:5]]
    commonwhy.create_study("plain", pd.DataFrame({"statement": texts}), systems=system)
    (plain,) = stored(database, "plain")[1].values()
    table = pd.DataFrame({"statement": texts, "own": ["|".join(one[1]) for one in plain]})
    commonwhy.create_study("s", table, systems=system, concepts_from="predicted,own,none")
    predicted, from_the_column, without = stored(database)[1].values()
    assert plain == predicted == from_the_column != without
    assert len({one[0] for one in plain}) > 1
    return predicted, without


@pytest.mark.full
@pytest.mark.parametrize("name", ["best", "light"])
def test_a_column_gives_the_predicted_outputs_of_the_large_systems(sqlite, name):
    check_a_column_gives_the_predicted_outputs(sqlite, name)


def test_a_column_gives_the_predicted_outputs_of_paper_bert(sqlite, paper_bert):
    check_a_column_gives_the_predicted_outputs(sqlite, paper_bert)


def test_a_column_gives_the_predicted_outputs_of_paper_kg(sqlite, tmp_path):
    graph = tiny.write_graph(tmp_path / "graph.tsv")
    check_a_column_gives_the_predicted_outputs(sqlite, "paper-kg", graph=graph)


def test_paper_t5_has_no_concepts_so_none_gives_its_own_outputs(sqlite):
    commonwhy.create_study("plain", TABLE, systems="paper-t5")
    commonwhy.create_study("s", TABLE, systems="paper-t5", concepts_from="none")
    assert stored(sqlite)[1]["paper-t5+none"] == stored(sqlite, "plain")[1]["paper-t5"]


def test_a_column_gives_the_predicted_outputs_of_a_steered_chat_model(
    sqlite, tmp_path, tiny_system
):
    """With the prompts, the bonus and the fallback of best, and a model that writes at random."""
    folder = tiny.write_doubting_system(tmp_path / "chat", tiny_system)
    # It would never end a reply otherwise.
    ends = {"eos_token_id": list(range(2, 50_000, 5))}
    (folder / "chat/generation_config.json").write_text(json.dumps(ends))
    settings = read_card(folder / "generator").settings.model_dump()
    tiny.with_card(folder / "generator", settings=settings | {"examples": []})
    check_a_column_gives_the_predicted_outputs(sqlite, folder, conceptor=predict)


def test_a_server_is_asked_the_same_in_each_condition_and_a_winning_fallback_is_recorded(
    sqlite, tmp_path, tiny_system, monkeypatch
):
    def answer(question, _request):
        is_fallback = "Key word" not in question
        return f"Plain {len(question)}." if is_fallback else f"Poor {question.split()[-2]}."

    def scores(_judge, reasons, *_):
        return [0.9 if one.text.startswith("Plain") else 0.1 for one in reasons]

    monkeypatch.setattr("commonwhy.pipeline.stages.picking.LogisticJudge.scores", scores)
    path = tmp_path / "remote.toml"
    path.write_text(f'like = {json.dumps(str(tiny_system))}\ngenerator = "openai:mock"')
    with mock_server(answer) as (env, requests):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        predicted, without = check_a_column_gives_the_predicted_outputs(
            sqlite, path, conceptor=predict
        )
    # For each of five statements, two prompts and the fallback, which is also what none asks.
    assert len(set(map(repr, requests))) == 15
    assert without[0][2] == {"judge_score": 0.9, "convincing": True}
    assert predicted[0][2] == {**without[0][2], "written_from": [], "fallback": True}
    assert (
        "Given concepts, remote-predict also had more candidates for the judge to pick from (up to "
        "one from each of its prompts and a fallback written with no concepts if none "
        "convinced it), so"
    ) in commonwhy.read_report("s").methods
    assert "more candidates" not in commonwhy.read_report("plain").methods


def test_a_chat_model_needs_no_conceptor_to_be_given_concepts():
    check_system("gold", find_system("hf:some/model"))


def test_further_statements_refuse_other_arguments_and_code_that_cannot_be_read(sqlite):
    def tagged(statement, concepts, tag):
        return f"It is {tag}."

    def typed():
        return own(generator=eval("lambda *_: 'It is typed.'"))

    def with_tag(tag):
        return own(generator=partial(tagged, tag=tag))

    commonwhy.create_study("s", TABLE[:1], systems=with_tag("T0"))
    with pytest.raises(UserError, match="code of A have changed"):
        commonwhy.add_statements("s", TABLE[1:], systems=with_tag("T1"))
    commonwhy.add_statements("s", TABLE[1:], systems=with_tag("T0"))
    assert [one[0] for one in stored(sqlite)[1]["A"]] == ["It is T0."] * 2
    commonwhy.create_study("t", TABLE[:1], systems=typed())
    with pytest.raises(UserError, match="code of A could not be read"):
        commonwhy.add_statements("t", TABLE[1:], systems=typed())


def test_a_failed_generator_keeps_its_concepts_and_scores_nothing(
    sqlite, tmp_path, tiny_system, monkeypatch
):
    def failing(statement, concepts):
        return {"Fish climb trees.": write(statement, concepts)}[statement]

    judge = "commonwhy.pipeline.stages.picking.LogisticJudge.scores"
    monkeypatch.setattr(judge, lambda _, reasons, *__: [0.8] * len(reasons))
    system = commonwhy.load(
        tiny_system, conceptor=lambda *_: ["solid"], generator=failing, name="A"
    )
    commonwhy.create_study("s", TABLE, systems=system, concepts_from="gold,predicted")
    outputs = stored(sqlite)[1]
    assert outputs["A+gold"][1] == ("", ["solid", "hard"], {"judge_score": 0})
    assert outputs["A+predicted"][1] == ("", ["solid"], {"judge_score": 0})
    report = commonwhy.read_report("s")
    scores = report.scores.query("system == 'A+predicted'").set_index("measure")["value"]
    wanted = {"bare_negations": 0, "concept_use": 50, "concept_precision": 50}
    assert scores[[*wanted, "judge_score"]].to_dict() == {**wanted, "judge_score": 40}
    report.outputs.query("system == 'A+predicted'").to_csv(ours := tmp_path / "o.csv", index=False)
    report.statements.to_csv(gold := tmp_path / "gold.csv", index=False)
    again = commonwhy.score("c", ours, gold, statements=gold)
    assert {name: again[name] for name in wanted} == wanted


def test_an_unjudged_study_says_how_many_statements_it_has_and_scores(sqlite, tmp_path):
    unreferenced = pd.DataFrame({"id": ["c"], "statement": ["Ice burns."]})
    commonwhy.create_study("s", pd.concat([TABLE, unreferenced]), systems=own())
    commonwhy.export_study("s", tmp_path / "export")
    methods = (tmp_path / "export/methods.txt").read_text("utf-8")
    assert methods.startswith("We evaluated 1 system (A) on 3 statements")
    assert "we computed, on 2 statements, ComVE's" in methods
    assert "Automatic scores of 2 statements." in (tmp_path / "export/scores.tex").read_text()


@pytest.mark.parametrize(
    "cell",
    ["1,000", "a; b", "None", "NA", "#N/A", "<NA>", "\\N", "['a']", "[a,|b]", "c('a',)", "{'a'}"],
)
def test_concepts_that_look_like_something_else_are_read_as_written(cell):
    concepts = tuple(cell.split("|"))
    assert split_concepts([join_concepts(concepts)]) == concepts
    assert (join_concepts(["ice"]), join_concepts(["1,000", "ice"])) == ("ice", "1,000|ice")


def test_a_lone_concept_with_a_comma_is_read_back_from_an_export_and_from_results(
    sqlite, run, tmp_path
):
    (tmp_path / "mine.py").write_text("find = lambda *_: ['1,000']\nsay = lambda _, c: f'{c[0]}.'")
    system = tmp_path / "mine.toml"
    system.write_text('conceptor = "mine.py:find"\ngenerator = "mine.py:say"')
    commonwhy.create_study("s", TABLE, systems=system)
    commonwhy.export_study("s", tmp_path / "export")
    ours, gold = tmp_path / "export/outputs.csv", tmp_path / "export/statements.csv"
    assert commonwhy.score("c", ours, gold, statements=gold)["concept_use"] == 100
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    run("explain", "--input", gold, "--output", first, "--system", system)
    write_rows(first, [["statement", "c"], ["Ice burns.", read_rows(first)[0]["concepts"]]])
    run("explain", "--input", first, "--output", second, "--system", system, "--concepts-from", "c")
    assert read_rows(second)[0]["explanation"] == "1,000."
