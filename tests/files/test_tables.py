import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commonwhy.core.errors import UserError
from commonwhy.core.statements import Statement
from commonwhy.files.layouts import Layout
from commonwhy.files.reading import read_text
from commonwhy.files.statements import read_explanations, read_statements
from commonwhy.files.tables import read_table
from commonwhy.files.writing import guard, write_csv

CLEAN = 'id,statement,reference1\n007,"Café, he said",No\nNone,Fish “fly”,\n'
EXPECTED = [Statement("007", "Café, he said", ("No",)), Statement("None", "Fish “fly”")]
ROWS = [
    ["id", "statement", "reference1"],
    ["007", "Café, he said", "No"],
    ["None", "Fish “fly”", None],
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
FORMS = {
    "clean.csv": CLEAN.encode(),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": CLEAN.replace("\n", "\r").encode(),
    "semicolons.csv": "id;statement;reference1\n007;Café, he said;No\nNone;Fish “fly”;\n".encode(),
    "excel.txt": "id\tstatement\treference1\r\n007\tCafé, he said\tNo\r\nNone\tFish “fly”".encode(
        "utf-16"
    ),
    "headings.csv": CLEAN.replace(
        "id,statement,reference1", " ID , FalseSent ,Reference 1"
    ).encode(),
    "title.csv": ("My statements; draft\n\n" + CLEAN.replace("\n", "\n,,\n")).encode(),
    "extra.csv": CLEAN.replace("reference1", "reference1,note,,").encode(),
    "pasted.csv": CLEAN.replace(" ", "\xa0").encode(),
    "accents-apart.csv": CLEAN.replace("é", "e\u0301").encode(),
    "hint.csv": ("sep=,\n" + CLEAN).encode(),
    "fenced.csv": f"```csv\n{CLEAN}```\n".encode(),
    "joined.csv": CLEAN.replace("None,", "\ufeffid,statement,reference1\nNone,").encode(),
    "padded.csv": CLEAN.replace('said",', 'said" , ').encode(),
    "array.json": json.dumps(RECORDS, indent=2).encode(),
    "lines.json": "\n".join(map(json.dumps, RECORDS)).encode(),
    "rows.jsonl": "\n".join(map(json.dumps, RECORDS)).encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name])
    assert read_statements(tmp_path / name) == EXPECTED


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_text_reads_the_same_whatever_ends_its_lines(saved, ending):
    assert read_text(saved("a.md", f"# Rules{ending}Be fair.")) == "# Rules\nBe fair."


def test_a_workbook_reads_as_the_clean_file(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the next sheet"])
    sheet = workbook.create_sheet()
    for row in [["Title"], [], *ROWS]:
        sheet.append(row)
    workbook.save(tmp_path / "book.xlsx")
    assert read_statements(tmp_path / "book.xlsx") == EXPECTED


@pytest.mark.parametrize(("name", "start"), [("plain.txt", ""), ("column.csv", "statement\n")])
def test_with_one_statement_a_line_a_comma_is_text(tmp_path, name, start):
    (tmp_path / name).write_text(start + "Fish fly, often.\nIce is hot.\n\n")
    expected = [Statement("1", "Fish fly, often."), Statement("2", "Ice is hot.")]
    assert read_statements(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "a.csv is empty"),
        ("a.csv", b"id,statement\n", "no rows"),
        ("a.csv", b"id,text\n1,Fish fly\n", "needs a header with 'statement'"),
        ("a.csv", b"id,statement\n1,ok\n2,Fish fly, often\n", "line 3: 3 values for 2 columns"),
        (
            "a.csv",
            b'id,statement\n1,"Fish fly\n2,Ice is hot\n',
            "line 2: this row is not valid CSV",
        ),
        ("a.csv", b"id,statement\n,Fish fly\n", "line 2: the id is empty"),
        ("a.csv", b"id,statement\n1,42\n", "line 2: The statement has no words"),
        ("a.csv", b"statement,Statement\na,b\n", "more than one column"),
        ("a.csv", b"\x89PNG\x00\x00", "not text"),
        ("a.jsonl", b'{"statement": "a"}\n[1]', "line 2: each line must be one JSON object"),
        ("a.json", b'[{"statement": "a"},\n {"statement"}]', "line 2: not valid JSON"),
        ("a.json", b'[{"statement": "a"}, {"statement": 4}]', "item 2: The statement has no words"),
        ("a.json", b'{"statement": {"0": "Fish fly", "1": "Ice"}}', "is a list or an object"),
        ("a.json", b'{"statement": ["Fish fly", "Ice is hot"]}', "is a list or an object"),
        ("a.csv", b"id,statement\n1,#N/A\n", "line 2: The statement is empty"),
        ("a.csv", b'statement,references\nFish fly,"[one, two]"\n', "not a plain list"),
        ("a.jsonl", b'{"statement": "a", "references": [{"text": "b"}]}', "not a plain list"),
        ("a.csv", b'id,statement\n1,"Cats bark, often.\n2,Ice\n3,It is 2"\n', "line 2: this row"),
        ("a.xlsx", b"id,statement", "not an Excel workbook"),
    ],
)
def test_what_is_ambiguous_gets_its_place_and_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_statements(tmp_path / name)


def test_a_published_file_with_unquoted_commas_is_never_cut_short(tmp_path):
    published = tmp_path / "published.csv"
    published.write_text(
        "id,FalseSent,Generated, Score\n"
        "1,Fish fly.,Fish have no wings., 2\n"
        '2,"He ate nails, screws and bolts.",Nails,screws,and bolts are metal.\n'
    )
    with pytest.raises(UserError, match="needs a header"):
        read_explanations(published)
    renamed = tmp_path / "renamed.csv"
    renamed.write_bytes(published.read_bytes().replace(b"Generated", b"explanation", 1))
    with pytest.raises(UserError, match=r"line \d+: \d values for 4 columns"):
        read_explanations(renamed)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", "\tx", "\rx", " =x", "'x"])
def test_text_that_a_spreadsheet_would_run_stays_text(text):
    assert guard(text) == f"'{text}"


@pytest.mark.parametrize("separators", [",", ";", "\t"])
@pytest.mark.parametrize("text", ["a;=2+2", "a;=2+2;", "a\t@A1", "a\n-1+2", 'a;"=2', "a; +2"])
def test_no_separator_that_a_spreadsheet_splits_at_gives_a_formula(tmp_path, separators, text):
    write_csv(tmp_path / "a.csv", ["id", "text"], [[1, text]])
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separators) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert (tmp_path / "a.csv").read_bytes().endswith(b'"\r\n')


def test_numbers_stay_numbers_and_excel_gets_its_mark(tmp_path):
    write_csv(tmp_path / "a.csv", ["gap", "text"], [[-0.2, "é"]])
    assert (tmp_path / "a.csv").read_bytes() == b"\xef\xbb\xbfgap,text\r\n-0.2,\xc3\xa9\r\n"


TEXT = st.text(
    st.sampled_from("=+-@'\",;\t\r\n a1🐘é") | st.characters(codec="utf-8", min_codepoint=1)
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(TEXT, min_size=1, max_size=4))
def test_what_we_write_reads_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_csv(path, ["id", "text"], enumerate(texts))
    assert read_table(path, Layout([["id"]], {})).column("text") == [text.strip() for text in texts]


@pytest.mark.parametrize("line", ["```", "```python", "sep=x"])
def test_a_fence_or_a_hint_inside_a_value_is_text(tmp_path, line):
    text = f"Run this:\n{line}\nand wait."
    write_csv(tmp_path / "a.csv", ["id", "explanation"], [[1, text]])
    assert read_explanations(tmp_path / "a.csv") == {"1": (text, ())}


SENTENCES = st.text(st.sampled_from('ab é“,;\t"\n'), max_size=12).map(lambda text: f"A{text}z")


@settings(derandomize=True, deadline=None, database=None)
@given(
    texts=st.lists(SENTENCES, min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.sampled_from([("id", "statement"), (" ID", "Statement "), ("Id", "FalseSent")]),
    above=st.sampled_from([[], [["My data"]], [["Title, draft; 2"], []]]),
    extra=st.sampled_from([[], ["note"], ["", ""]]),
)
def test_any_mix_of_those_forms_reads_as_the_clean_file(
    tmp_path_factory, texts, delimiter, encoding, ending, header, above, extra
):
    content = io.StringIO(newline="")
    writer = csv.writer(content, delimiter=delimiter, lineterminator=ending, quoting=csv.QUOTE_ALL)
    writer.writerows([*above, [*header, *extra]])
    for number, text in enumerate(texts):
        writer.writerows([[f"00{number}", text, *extra], ["", ""]])
    path = tmp_path_factory.getbasetemp() / "mixed.csv"
    path.write_bytes(content.getvalue().encode(encoding))
    kept = {name: name for name in extra if name}
    clean = [Statement(f"00{n}", text, (), kept) for n, text in enumerate(texts)]
    assert read_statements(path) == clean
