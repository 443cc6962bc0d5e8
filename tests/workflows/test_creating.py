from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sqlalchemy import select

from benchmarks.harness.studies import EVERY_KIND, PAPER
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.rubrics.scales import LOST
from commonwhy.annotation.store import schema
from commonwhy.annotation.store.studies import study_statements
from commonwhy.core.errors import UserError
from commonwhy.core.warnings import collecting_warnings
from commonwhy.files.rows import Rows
from commonwhy.files.statements import read_statements
from commonwhy.files.study.known_answers import read_checks, read_practice
from commonwhy.workflows.study.creating import make_study
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.importing import import_file
from commonwhy.workflows.study.options import StudyOptions

STATEMENTS = Rows("statements", ["statement", "ref1"], [["Fish fly.", "No."], ["Ice melts.", ""]])
PLAIN = Rows("plain", ["id", "explanation"], [[1, "Fish swim."], [2, "2 * 3 is 6."]])
THOUGHT = f"<think>{'Hmm. ' * 500}</think>\n**Fish** swim."
CHATTY = Rows(
    "chatty",
    ["id", "explanation", "Model", "prompt", "error"],
    [[1, THOUGHT, "r1", "Why?", None], [2, "2 * 3 is 6.", "r1", "How?", None]],
)


def create(database, outputs=PLAIN, statements=STATEMENTS, name="s", validator=None, **given):
    """Return the warnings."""
    options = StudyOptions(name, statements, {"r1": outputs}, **given)
    with collecting_warnings() as warnings:
        make_study(database, options, open_system=None, progress=len, validator=validator)
    return warnings


def outputs_of(database, study=1):
    outputs, items = schema.outputs, schema.items
    same = (items.c.study == outputs.c.study) & (items.c.number == outputs.c.explanation_item)
    query = select(items.c.explanation, outputs.c.original, outputs.c.provenance)
    query = query.join_from(outputs, items, same).where(outputs.c.study == study)
    with database.reading() as connection:
        return connection.execute(query.order_by(outputs.c.number)).all()


def test_thinking_and_markdown_are_stripped_unless_that_is_switched_off(sqlite):
    warning, _too_long = create(sqlite, CHATTY, strip=False)
    assert warning.startswith("r1 has thinking and Markdown for id '1', by which")
    assert outputs_of(sqlite)[0].explanation.startswith("<think>")
    assert len(create(sqlite, CHATTY, name="stripped")) == 1
    assert outputs_of(sqlite, 2) == [
        ("Fish swim.", THOUGHT, {"Model": "r1", "prompt": "Why?"}),
        ("2 * 3 is 6.", None, {"Model": "r1", "prompt": "How?"}),
    ]


def test_a_label_picks_its_model_from_a_file_of_several(sqlite):
    rows = [[item, f"{model} {item}", model] for model in ("gpt", "r1") for item in (1, 2)]
    create(sqlite, Rows("all", ["id", "explanation", "model"], rows))
    assert [output.explanation for output in outputs_of(sqlite)] == ["r1 1", "r1 2"]


def test_whatever_other_columns_hold_they_outlast_a_copy_of_the_study(database, tmp_path):
    header = ["", "statement", "Region", "annotator", "note", "note"]
    rows = [[0, "Fish fly.", "NA", "ana", "a\x00", "😀" * 60_000], [1, "Ice melts.", "EU"]]
    outputs = Rows("ours", ["id", "explanation", "Region"], [[1, "No.", "NA"], [2, "No.", "EU"]])
    create(database, outputs, Rows("statements", header, rows))
    (copy,) = export_study(database, "s", tmp_path, only=["study.json"])
    import_file(database, "copy", copy)
    with database.reading() as connection:
        first, second = (statement.extra for statement in study_statements(connection, 2))
    long = "😀" * 49_996 + " […]"
    assert first == {"Region": "NA", "annotator": "ana", "note": "a\ufffd", "note (6)": long}
    assert second == {"Region": "EU"}
    assert not any(output.provenance for output in outputs_of(database, 2))


def test_a_frame_s_lists_and_whole_numbers_are_read():
    frame = pd.DataFrame({"id": [11.0], "statement": ["Fish fly."]})
    frame["references"] = [np.array(["Fish swim.", "No, they don't."])]
    (statement,) = read_statements(Rows.of_frame("statements", frame))
    assert (statement.id, statement.references) == ("11", ("Fish swim.", "No, they don't."))


def validator(state, asked):
    def nonsense_logits(texts):
        asked.extend(texts)
        return [-3 if "melts" in text else 3 for text in texts]

    stages = SimpleNamespace(
        is_ready=lambda stage: (stage, state) == ("validator", "ready"),
        using=lambda _: nullcontext(SimpleNamespace(nonsense_logits=nonsense_logits)),
    )
    return SimpleNamespace(stages=stages)


def test_sensible_statements_are_named_only_by_what_is_at_hand(sqlite):
    asked = []
    assert create(sqlite, validator=validator("idle", asked)) == []
    rows = [[1, "No.", "unsure"], [2, "No.", "sensible"]]
    explained = Rows("ours", ["id", "explanation", "nonsense_verdict"], rows)
    (recorded,) = create(sqlite, explained, name="t", validator=validator("ready", asked))
    assert asked == []
    assert create(sqlite, name="u", validator=validator("ready", asked)) == [recorded]
    assert "1 statement may make sense: id '2'" in recorded
    foreign = Rows("ours", explained.header, [[1, "No.", "not English"], [2, "No.", "nonsense"]])
    assert create(sqlite, foreign, name="v") == ["Some statements don't look like English: id '1'."]


def test_practice_items_take_answers_of_every_kind():
    header = [
        "statement",
        "explanation",
        "Other explanation",
        "true",
        "Clear",
        "Better",
        "feedback",
    ]
    rows = [["Fish fly.", "Fish swim.", "", "yes", 5, "", "Good."]]
    rows += [["Fish fly.", "No.", "Fish swim.", "", "", "second", ""]]
    single, pair = read_practice(Rows("practice", header, rows), EVERY_KIND)
    assert (single.expected, single.feedback) == (
        (Answer("True", "", 1), Answer("Clear", "", 5)),
        "Good.",
    )
    assert (pair.other_explanation, pair.expected) == ("Fish swim.", (Answer("Better", "", LOST),))


def test_a_check_can_be_about_a_concept():
    header = ["statement", "explanation", "concept", "reference", "Reasonable", "Correct"]
    rows = [["Fish fly.", "No.", "fin", "Fish have fins.", "", 1], ["Fish fly.", "No.", "", "x", 0]]
    concept, explanation = read_checks(Rows("checks", header, rows), PAPER)
    assert (concept.concepts, concept.references) == (("fin",), ("Fish have fins.",))
    assert (explanation.expected, explanation.references) == ((Answer("Reasonable", "", 0),), ())


@pytest.mark.parametrize(
    ("header", "cells", "cause"),
    [
        (["Reasonable"], [1], "needs a column with the right answers, headed 'True', 'Clear'"),
        (["Clear"], ["NA"], "row 1: the row has no right answer"),
        (["Clear"], [0], "row 1: under Clear, '0' is neither"),
        (["Better"], ["first"], "row 1: .* with two explanations"),
    ],
)
def test_a_check_that_does_not_fit_the_rubric_is_named(header, cells, cause):
    rows = Rows("checks", ["statement", "explanation", *header], [["Fish fly.", "No.", *cells]])
    with pytest.raises(UserError, match=cause):
        read_checks(rows, EVERY_KIND)


def test_a_column_that_may_be_a_misspelt_criterion_is_named():
    rows = Rows(
        "checks", ["statement", "explanation", "True", "Claer"], [["Fish fly.", "No.", 0, 1]]
    )
    with collecting_warnings() as heard:
        read_checks(rows, EVERY_KIND)
    assert "'Claer' is not read" in heard[0]
