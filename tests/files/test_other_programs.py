"""Files as pandas, R, Qualtrics and hand-written loops save them."""

import json

import openpyxl
import pytest

from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.files.statements import (
    EXPLANATIONS,
    STATEMENTS,
    read_explanations,
    read_references,
    read_statements,
)
from commonwhy.files.tables import read_table_with_faults
from tests.support import write_rows

REFERENCES = ("Fish swim, mostly.", "A fish's fin is no “wing”.")


def texts(path):
    return [(statement.id, statement.text) for statement in read_statements(path)]


def explanations(path):
    return {item: text for item, (text, _) in read_explanations(path).items()}


@pytest.mark.parametrize(
    "cell",
    [
        repr(list(REFERENCES)),
        repr(REFERENCES),
        repr([REFERENCES[0], None, float("nan"), REFERENCES[1], ""]),
        json.dumps(REFERENCES),
        "[{!r}\n {!r}]".format(*REFERENCES),
        'c("{}", "{}")'.format(*REFERENCES),
    ],
)
def test_a_printed_list_gives_one_reference_for_each_text(tmp_path, cell):
    path = write_rows(tmp_path / "a.csv", [["id", "references"], [1, cell], [2, "[sic] No."]])
    assert read_references(path) == {"1": REFERENCES, "2": ("[sic] No.",)}


def test_json_lists_are_references_and_concepts(saved):
    record = {"id": 1, "references": REFERENCES, "explanation": ["No."], "concepts": ["a", "b, c"]}
    path = saved("a.jsonl", json.dumps(record))
    assert read_references(path) == {"1": REFERENCES}
    assert read_explanations(path) == {"1": ("No.", ("a", "b, c"))}


def test_keys_that_are_not_ours_are_no_row_of_a_submission(saved):
    with pytest.raises(UserError, match="Its keys are 'index', 'prediction'"):
        read_explanations(saved("a.jsonl", '{"index": 1, "prediction": "No."}'))


@pytest.mark.parametrize("marker", ["NA", "nan", "<NA>", "None", "NULL", "#N/A", r"\N", "[]"])
def test_a_missing_value_is_no_reference_or_concept(saved, marker):
    path = saved("a.csv", f"id,explanation,concepts,ref1,ref2\nNA,None,{marker},Yes.,{marker}\n")
    assert read_references(path) == {"NA": ("Yes.",)}
    assert read_explanations(path) == {"NA": ("None", ())}


def test_a_bare_nan_in_json_is_empty(saved):
    path = saved("a.jsonl", '{"id": 11.0, "statement": "Fish fly.", "reference1": NaN}')
    assert read_statements(path) == [Statement("11", "Fish fly.")]


@pytest.mark.parametrize(
    ("written", "read"), [(["11.0", "12.0"], ["11", "12"]), (["1.0", "1.10"], ["1.0", "1.10"])]
)
def test_whole_ids_lose_the_point_that_pandas_gave_them(tmp_path, written, read):
    path = write_rows(tmp_path / "a.csv", [[item, "No."] for item in written])
    assert list(explanations(path)) == read


def test_quotes_in_tab_joined_text_are_text(saved):
    rows = [("1", '"Cats bark, he said.'), ("2", "Ice is hot."), ("3", 'He is 2"'), ("4", '"A" b')]
    assert texts(saved("a.tsv", "\n".join(map("\t".join, [("id", "statement"), *rows])))) == rows


def test_a_quoted_text_may_still_span_lines(saved):
    for separator in ",\t":
        path = saved("a.csv", f'id{separator}statement\n1{separator}"Fish fly\nhigh, too"\n')
        assert texts(path) == [("1", "Fish fly\nhigh, too")]


def test_a_stray_quote_in_a_submission_reads_as_the_official_scorer_reads_it(saved, warned):
    rows = '11,No.\n12,"Banana" is no pen.\n'
    assert explanations(saved("a.csv", rows))["12"] == "Banana is no pen."
    assert explanations(saved("b.csv", "id,explanation\n" + rows))["12"] == '"Banana" is no pen.'
    assert [said.partition(":")[0] for said in warned] == ["a.csv, line 2", "b.csv, line 3"]


@pytest.mark.parametrize(
    "rows",
    [
        ["11,Ice is cold.,2", "13,Since fish have no legs, they can't drive.", "14,No."],
        ["13,Nails,screws and bolts are metal.", "14,No.", "15,Ice is cold."],
        ["14,No.", "13,Ice melts.,Or so they say."],
        ["13,Since fish have no legs, they can't drive.,", "11,Ice is cold.,"],
    ],
)
def test_a_ragged_file_is_refused_by_line(saved, rows):
    path = saved("a.csv", "\n".join(["id,explanation,rating", *rows]))
    with pytest.raises(UserError, match=r"line \d: \d values, where line 2 has \d"):
        read_table_with_faults(path, EXPLANATIONS)


@pytest.mark.parametrize(
    "text",
    [
        "id,explanation,rating\n1,No.\n2,Yes.",
        "id, explanation, rating\n1, No., good\n2, Yes., bad",
        "id\texplanation\trating\n1\tNo.\t2\n2\tYes.",
        '"id","explanation","rating"\n"1","No.","2"\n"2","Yes."',
    ],
)
def test_rows_may_be_short_where_no_comma_can_have_cut_one(saved, text):
    assert explanations(saved("a.csv", text)) == {"1": "No.", "2": "Yes."}


def test_the_further_header_rows_of_qualtrics_are_no_statements(tmp_path):
    header = ["StartDate", "ResponseId", "statement"]
    labels = ["Start Date", "Response ID", "Write one sentence that makes no sense."]
    import_ids = [json.dumps({"ImportId": name}) for name in ("startDate", "_recordId", "QID1")]
    answer = ["2025-03-01 10:00:00", "R_a", "Fish fly."]
    workbook = openpyxl.Workbook()
    for row in (header, labels, answer):
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    write_rows(tmp_path / "a.csv", [header, labels, import_ids, answer])
    assert texts(tmp_path / "a.csv") == texts(tmp_path / "a.xlsx") == [("1", "Fish fly.")]


def test_the_index_that_pandas_writes_is_not_part_of_the_statement(saved):
    assert texts(saved("a.tsv", "\tstatement\n0\tFish fly.\n")) == [("1", "Fish fly.")]


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("a.txt", "Fish fly.\n\nIce is hot.\n\n", ["1", "3"]),
        ("a.csv", "statement,note\nFish fly.,\n,\nIce is hot.,\n", ["1", "3"]),
        ("a.csv", "statement,note\nFish fly.,\n\nIce is hot.,\n", ["1", "2"]),
        ("a.csv", "statement\r\r\nFish fly.\r\r\nIce is hot.\r\r\nCats bark.\r\r\n", list("123")),
    ],
)
def test_a_blank_row_keeps_its_number(saved, name, content, ids):
    assert [item for item, _ in texts(saved(name, content))] == ids


def test_an_encoding_that_is_not_unicode_is_named(saved, warned):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        read_statements(saved("a.csv", "statement\nJosé flies.\n".encode(encoding)))
    read_statements(saved("mixed.csv", "statement\nJosé flies.\n".encode() + b"Caf\xe9s fly.\n"))
    assert warned == [
        f"{name} is not UTF-8, so it was read as windows-1252. "
        f"If {example!r} is not what it says, save it as UTF-8 and try again."
        for name, example in (("a.csv", "é"), ("mixed.csv", "Ã©"))
    ]


@pytest.mark.parametrize("text", ["He ate\nthe moon.", "He ate\n\nthe\tmoon."])
def test_the_first_value_of_a_tsv_row_may_span_lines(saved, warned, text):
    path = saved("a.tsv", f'statement\treference1\n"{text}"\tIt is rock.\n')
    assert read_statements(path) == [Statement("1", text, ("It is rock.",))]
    assert not warned


def test_quoted_lines_that_are_read_as_rows_are_named(saved, warned):
    path = saved("a.tsv", 'statement\treference1\n"Cats bark.\tNo.\nHe is 2"\tNo.\n')
    assert texts(path) == [("1", '"Cats bark.'), ("2", 'He is 2"')]
    assert [said.partition(":")[0] for said in warned] == ["a.tsv, line 2"]


def faulty(path):
    return [row.number for row in read_table_with_faults(path, STATEMENTS).rows if row.fault]


@pytest.mark.parametrize("text", ["He is 1,000", '"Hi", he said.', "At 9 a.m., ice burns.", "A,b"])
def test_any_text_that_pushes_a_row_past_the_header_is_a_fault(saved, text):
    assert faulty(saved("a.csv", f"id,statement,notes\n1,Ice is hot.,\n2,{text},\n")) == [3]


def test_a_separator_at_the_end_of_every_row_is_no_fault(saved):
    assert faulty(saved("a.csv", "id,statement,notes\n1,Ice is hot.,Odd,\n2,Fish fly.,,")) == []


@pytest.mark.parametrize("broken", ['{"statement": "Fish', "[INFO] Done", "7"])
def test_a_broken_first_line_of_json_spoils_only_its_row(saved, broken):
    path = saved("a.jsonl", broken + '\n{"statement": "Ice is hot."}\n')
    assert faulty(path) == [1]
    assert read_table_with_faults(path, STATEMENTS).column("statement") == ["", "Ice is hot."]


ROWS = [{"id": 1, "statement": "Fish fly."}, {"id": 2, "statement": "Ice is hot."}]


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize(
    "values",
    [ROWS, [{"version": 2, "scores": [{"mean": 1}] * 3, "samples": ROWS}], [ROWS[:1], ROWS[1:]]],
)
def test_valid_json_is_read_however_it_is_laid_out(saved, values, indent):
    path = saved("a.json", "\n".join(json.dumps(value, indent=indent) for value in values))
    assert texts(path) == [("1", "Fish fly."), ("2", "Ice is hot.")]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"1": "Fish fly.", "2": "Ice is hot."}, "is one JSON object, and no list of rows"),
        ({"dev": ROWS, "test": ROWS}, "rows under each of 'dev', 'test'"),
        ({"samples": [{"doc": {"text": "Fish fly."}}]}, "inside them 'doc.text'"),
        (["Fish fly."], "each item must be one JSON object"),
    ],
)
def test_valid_json_that_has_no_rows_gets_its_true_cause(saved, value, cause):
    with pytest.raises(UserError, match=cause):
        texts(saved("a.json", json.dumps(value, indent=2)))


def test_the_results_of_a_batch_api_are_read_by_custom_id(saved):
    answered = {"body": {"choices": [{"message": {"content": "No."}}]}}
    rows = [
        {"id": "batch_req_0", "custom_id": "12", "response": None, "error": {"code": "expired"}},
        {"id": "batch_req_1", "custom_id": "11", "response": answered, "error": None},
    ]
    path = saved("a.jsonl", "\n".join(map(json.dumps, rows)))
    assert explanations(path) == {"11": "No.", "12": ""}
