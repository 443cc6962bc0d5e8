import io
import json
import os
import tracemalloc
import zipfile

import openpyxl
import pytest

from commonwhy.core.errors import UserError
from commonwhy.files import delimited, tables, workbooks
from commonwhy.files.reading import TextFile
from commonwhy.files.statements import read_statements

SHEET = "xl/worksheets/sheet1.xml"


def headings(count):
    return ",".join(["statement", *(f"c{number}" for number in range(count - 1))]) + "\n"


def nested(depth):
    return '{"statement": ' + "[" * depth + "]" * depth + "}"


PAST_A_LIMIT = {
    "wide.csv": (lambda: headings(10_000) + "a\n" * 50, "limit of 1,000 columns"),
    "sparse.csv": (lambda: headings(1000) + "a\n" * 5001, "5,000,000 cells"),
    "keys.jsonl": (
        lambda: "\n".join(json.dumps({"statement": "a", n: 1}) for n in range(1001)),
        "limit of 1,000 columns",
    ),
    "blank.jsonl": (
        lambda: json.dumps(dict.fromkeys(["statement", *range(999)], "a")) + "\n{}" * 50_000,
        "limit of 50,000,000 cells",
    ),
    "line.txt": (lambda: "a " * 500_001, "line 1: this is longer than the limit of 1,000,000"),
    "lines.csv": (lambda: "statement\na" + "\n" * 2_000_001, "limit of 2,000,000 lines"),
    "array.json": (lambda: "[" + " " * 20 * 2**20 + "]", "Save it as JSON Lines"),
    "deep.jsonl": (lambda: nested(600), "item 1: the statement is a list"),
    "deeper.jsonl": (lambda: nested(100_000), "nested too deeply"),
    "references.jsonl": (
        lambda: json.dumps({"statement": "a", "references": ["b"] * 101}),
        "more references than the limit of 100",
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_with_that_limit(saved, name):
    content, cause = PAST_A_LIMIT[name]
    with pytest.raises(UserError, match=cause):
        read_statements(saved(name, content()))


def test_a_large_file_is_refused_by_its_size(saved):
    path = saved("large.csv", "statement\n")
    os.truncate(path, 204_000_000)
    with pytest.raises(UserError, match="larger than the limit of 100 MB"):
        read_statements(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_one_emoji_does_not_multiply_the_memory_that_a_file_keeps(saved, encoding):
    text = "Fish fly.\n" * 400_000 + "🐘"
    path = saved("a.txt", text.encode(encoding))
    tracemalloc.start()
    file = TextFile(path)
    count = file.line_count
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (count, file.open().read()) == (400_000, text)
    assert kept < 2.5 * path.stat().st_size


def test_the_limit_on_rows_is_exact(saved, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 3)
    assert len(read_statements(saved("a.txt", "a\n" * 3))) == 3
    with pytest.raises(UserError, match="limit of 3 rows"):
        read_statements(saved("a.txt", "a\n" * 4))


def test_quotes_that_never_close_do_not_have_the_file_read_over_and_over(saved, monkeypatch):
    monkeypatch.setattr(delimited, "_MOST_READ_AGAIN", 10_000)
    with pytest.raises(UserError, match="not valid CSV"):
        read_statements(saved("a.csv", "statement,note\n" + 'a","b\n' * 1000))


def workbook(change=lambda sheet: sheet):
    """A sound workbook, but for a change to its sheet's XML."""
    book, sound, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in (["statement"], ["Fish fly."]):
        book.active.append(row)
    book.save(sound)
    with zipfile.ZipFile(sound) as old, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == SHEET else old.read(name))
    return changed.getvalue()


def with_row(row):
    return workbook(lambda sheet: sheet.replace(b"</sheetData>", row + b"</sheetData>"))


def with_damaged_bytes():
    content = workbook()
    start = content.index(SHEET.encode()) + len(SHEET)
    return content[:start] + b"\xff" * 20 + content[start + 20 :]


BAD_WORKBOOKS = {
    "one long row": (lambda: with_row(b"<row>" + b"<c/>" * 900_000 + b"</row>"), "in one row"),
    "damaged bytes": (with_damaged_bytes, "damaged"),
    "cut short": (lambda: workbook(lambda sheet: sheet[:-60]), "damaged"),
    "a lost text": (lambda: with_row(b'<row><c t="s"><v>99</v></c></row>'), "damaged"),
}


@pytest.mark.parametrize("name", BAD_WORKBOOKS)
def test_a_bad_workbook_gets_a_message(saved, name):
    content, cause = BAD_WORKBOOKS[name]
    with pytest.raises(UserError, match=cause):
        read_statements(saved("a.xlsx", content()))


def test_a_workbook_that_unpacks_too_far_is_refused(saved, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(UserError, match="unpacks to more"):
        read_statements(saved("a.xlsx", with_row(b" " * 2**20)))
