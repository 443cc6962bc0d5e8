import io
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from pypdf import PdfReader

from benchmarks.harness.studies import PAPER, Annotator, check, make_study, statements, system
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.chart import figure_panels
from commonwhy.annotation.report.dot_plot import Dot, Line, dot_plot
from commonwhy.annotation.report.latex import latex_table
from commonwhy.annotation.report.latex_text import escaped, self_contained
from commonwhy.annotation.report.methods import methods_paragraph
from commonwhy.annotation.rubrics.rubric import Answer, Rubric
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.annotation.store.records import Design, PracticeItem, Settings
from commonwhy.annotation.studies.creation import create_study
from commonwhy.annotation.studies.practice import allow_another_try
from commonwhy.files.rows import Rows
from commonwhy.workflows.study import creating
from commonwhy.workflows.study.exporting import export_one, export_study
from commonwhy.workflows.study.importing import import_file
from commonwhy.workflows.study.options import StudyOptions
from commonwhy.workflows.study.reporting import study_report
from tests.support import need
from tests.support.reports import figure

MARKUP = r"1. <b>*a*</b> [x](y) `z` $1 & #2 \input{f}"


def of_people(methods):
    return methods.partition("Apart from people's judgments")[0]


def text_of(database, name):
    return export_one(database, "study", name).decode()


def test_the_table_marks_the_significant_differences_and_has_their_key(every_kind):
    database, _, folder = every_kind
    table = (folder / "table.tex").read_text()
    rows = {line.split(" & ")[0]: line for line in table.splitlines()}
    assert rows["alpha"].count(r"\textsuperscript{a}") == 3
    assert "textsuperscript" not in rows["beta"]
    assert r"$p < 0.05$, paired by statement) than \textsuperscript{a}\,beta." in table
    assert "Clear: the mean on a scale from 1 to 5." in table

    report = study_report(database, "study")
    report.analysis.differences["significant"] = [False, True, False]
    report.analysis.differences[["higher", "lower"]] = "beta", "alpha"
    table = latex_table(report)
    beta = next(line for line in table.splitlines() if line.startswith("beta"))
    assert ["textsuperscript" in cell for cell in beta.split(" & ")] == [False, False, True, False]
    assert table.count("textsuperscript") == 2
    assert r"\textsuperscript{a}\,alpha." in table


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("50% & a_b #1 $2", r"50\% \& a\_b \#1 \$2"),
        (r"\input{x}", r"{\textbackslash}input\{x\}"),
        ("[a] *b --c", "{[}a] {*}b {-}-c"),
        ("a\n\nb\x1b", "a b"),
        ("α≥1 é я", r"\ensuremath{\alpha}\ensuremath{\geq}1 é \cwletter{я}{044F}"),
    ],
)
def test_latex_prints_text_as_it_is(text, latex):
    assert escaped(text) == latex


def compiled(folder, body):
    """The text that pdfLaTeX prints under the documented preamble."""
    preamble = r"\usepackage{booktabs,graphicx}"
    need(shutil.which("pdflatex"), "needs pdflatex")
    document = rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    (folder / "paper.tex").write_text(document, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1500:]
    return "".join(page.extract_text() for page in PdfReader(folder / "paper.pdf").pages)


def test_an_export_compiles_under_the_documented_preamble(sqlite, tmp_path):
    criterion = {"name": "Więź", "question": "Est-ce « vrai » ?", "kind": "yes-no"}
    names = ("GPT\N{NON-BREAKING HYPHEN}4 ą", '象 "α" 🐘')
    rubric = Rubric.from_data({"criterion": [criterion]})
    make_study(sqlite, 8, systems=lambda of: [system(n, of, ()) for n in names], rubric=rubric)
    Annotator(sqlite, "ana").finish(lambda item: "TPG" in item.explanation)
    export_study(sqlite, "study", tmp_path)
    text = compiled(tmp_path, r"\input{methods.tex}\input{table.tex}\includegraphics{chart.pdf}")
    assert "GPT-4" in text
    assert text.count("[U+8C61]") == 3  # In the methods, the table and its caption.
    assert "Copying the statement" in compiled(tmp_path, r"\input{scores.tex}")


def test_every_letter_and_sign_compiles(tmp_path):
    signs = [chr(code) for code in (*range(0x21, 0x530), *range(0x1E00, 0x2800), 0xFB01)]
    compiled(tmp_path, self_contained("\n".join(map(escaped, signs))))


def test_the_datasheet_claims_no_task_under_a_rubric_of_ones_own(every_kind, sqlite):
    assert "common sense" not in (every_kind[-1] / "datasheet.md").read_text("utf-8")
    make_study(sqlite, 1)
    assert "why the statement is against common sense" in text_of(sqlite, "datasheet.md")


def test_the_methods_tell_of_each_kind_and_name_a_model_as_one(every_kind):
    *_, folder = every_kind
    methods = (folder / "methods.txt").read_text("utf-8")
    for said in (
        "Clear (“How clear is it?”) was asked of each explanation, on a scale from 1 to 5.",
        "stripped from the 1 explanation",
        "2 human raters gave 132 answers",
        "count as a tie (1 time)",
        "We ruled on 1 question",
        "ranked on Better by a Bradley-Terry model",
        "For Clear and Better, alpha is ordinal",
        "18 ratings by a model, llm, whose prompt and settings were not recorded; 1 could not",
    ):
        assert said in methods
    assert not re.search(
        "Fang|concept| reference|hint|consent|practice|Prediction", of_people(methods)
    )
    assert escaped(methods) in " ".join((folder / "methods.tex").read_text("utf-8").split())
    assert r"95\% Clopper" in " ".join((folder / "methods.tex").read_text().split())


@pytest.mark.parametrize(
    ("rubric", "said", "unsaid"),
    [
        (PAPER, "criteria Correct, Reasonable, Dependent and Relevant of Fang", "ComVE|ordinal"),
        (PAPER.without_concepts(), "criterion Reasonable of Fang", "concept|hints"),
        (Rubric.named("comve"), "ComVE's scale from 0 to 3", "Fang|concept"),
    ],
)
def test_the_methods_of_a_preset_say_only_what_was_asked(sqlite, rubric, said, unsaid):
    make_study(sqlite, 1, rubric=rubric)
    assert "Intervals" not in methods_paragraph(study_report(sqlite, "study"))
    Annotator(sqlite, "ana").finish()
    methods = methods_paragraph(study_report(sqlite, "study"))
    assert said in methods
    assert not re.search(unsaid, of_people(methods))


def test_the_methods_give_the_settings_of_a_model_that_was_run(every_kind):
    snapshot = study_report(every_kind[0], "study").snapshot
    decoding = {"temperature": 0, "seed": None, "max_new_tokens": 8}
    run = snapshot.model_raters.assign(
        source="judge", model="hf:x", revision="ab", decoding=[decoding]
    )
    assert "A language model, hf:x (revision ab, temperature 0, max new tokens 8), was" in (
        methods_paragraph(Report(replace(snapshot, model_raters=run)))
    )


def test_the_chart_is_a_vector_graphic_with_its_font(every_kind):
    (page,) = PdfReader(every_kind[-1] / "chart.pdf").pages
    assert {"alpha", "beta", "True", "Clear", "Better", "5"} <= set(page.extract_text().split())
    assert not page.images
    fonts = page["/Resources"]["/Font"].values()
    assert all("/FontFile2" in font["/FontDescriptor"] for font in fonts)
    report = study_report(every_kind[0], "study")
    _, clear, _ = figure_panels(report, report.analysis.figures)
    shapes = dot_plot(["alpha", "beta"], [clear]).shapes
    axis, _, interval = (one for one in shapes if isinstance(one, Line) and one.role != "grid")
    _, dot = (one for one in shapes if isinstance(one, Dot))
    drawn = [1 + 4 * (x - axis.x1) / (axis.x2 - axis.x1) for x in (interval.x1, dot.x, interval.x2)]
    beta = figure(every_kind[0], "beta", "Clear")
    assert drawn == pytest.approx([beta.low, beta.figure, beta.high])


def test_the_datasheet_answers_what_was_recorded_and_leaves_the_rest(every_kind):
    sheet = (every_kind[-1] / "datasheet.md").read_text("utf-8")
    answers = dict(re.findall(r"^### ([\d.]+) .*\n\n((?:.+\n)+)", sheet, re.MULTILINE))
    for number in ("3.2.2", "3.2.3", "5.1"):
        assert answers[number].startswith("**TO FILL IN:**")
    assert answers["3.1.1"] == "- alpha: 10 of 10\n- beta: 10 of 10\n"
    assert answers["3.2.1"].startswith("The figures rest on 2 raters, with 132 answers.")
    assert "on 2027-01-15 (UTC)" in answers["3.3.2"]
    assert "passed 2 of 2" in answers["3.3.3"]
    assert re.findall(r"4\.3\.3 .*\*\* (.*)", sheet) == ["2", "5", "3", "Not applicable."]
    assert "1, 2, 3, 4, 5." in sheet
    assert "a model, llm" in sheet.partition("## Models as raters")[2]
    assert not re.search(r"\b(ana|bo)\b", sheet)
    rubric = MarkdownIt().parse(sheet)[-2].content
    assert Rubric.from_toml(rubric) == every_kind[1].settings.rubric


def test_consent_and_practice_are_reported(sqlite):
    practice = [PracticeItem("Fish fly.", "Fish swim.", (Answer("Reasonable", "", 1),))]
    consent = "Agree?\n```\n# Yes"
    make_study(sqlite, 1, practice=practice, consent=consent, pass_mark=1)
    with sqlite.writing() as connection:
        connection.exec_driver_sql(
            "INSERT INTO annotators (study, number, name, folded_name, recruited, consented_at, "
            "practice_passed) VALUES (1, 1, 'a', 'a', 0, 0, 1), (1, 2, 'b', 'b', 0, 60, 0)"
        )
    Annotator(sqlite, "a").answer()
    said = "1 practice item with feedback and a pass mark of 100%; 1 of the 2 who finished"
    assert said in text_of(sqlite, "methods.txt")
    sheet = text_of(sqlite, "datasheet.md")
    assert said in sheet
    assert f"{consent}\n" in [token.content for token in MarkdownIt().parse(sheet)]
    header, *rows = text_of(sqlite, "annotators.csv").splitlines()
    assert header.endswith(",consented_at,practice_attempt,practice_passed")
    assert any(row.endswith(",1970-01-01T00:01:00Z,1,0") for row in rows)

    allow_another_try(sqlite, "study", "b")
    assert said in text_of(sqlite, "methods.txt")
    Annotator(sqlite, "b").answer()
    retried = "2 of the 2 who finished it passed. In all, 1 attempt failed, and 1 rater passed only"
    assert retried in text_of(sqlite, "methods.txt")


def test_a_later_round_speaks_only_for_its_own_form_and_no_reason_is_printed(sqlite):
    make_study(sqlite, 1, "first", consent="Agree?")
    with sqlite.writing() as connection:
        connection.exec_driver_sql(
            "INSERT INTO annotators (study, number, name, folded_name, recruited, consented_at) "
            "VALUES (1, 1, 'a', 'a', 0, 0), (1, 2, 'b', 'b', 0, 0)"
        )
    Annotator(sqlite, "b", "first").item()
    set_exclusion(sqlite, "first", "b", "copied from Maria")
    Annotator(sqlite, "a", "first").finish()
    texts = statements(1)
    second = Design("study", "", texts, [system("new", texts)], Settings(consent="Agree now?"))
    create_study(sqlite, second, "first")
    methods, sheet = (text_of(sqlite, name) for name in ("methods.txt", "datasheet.md"))
    assert "[TO FILL IN: any consent and practice before round 2.]" in methods
    assert "In round 2, the form asks for consent to this text" in sheet
    assert "**TO FILL IN:** what the raters of earlier rounds consented to." in sheet
    for text in (methods, sheet):
        assert "We excluded 1 rater" in text
        assert not re.search("Maria|0 raters", text)


def test_the_caption_calls_no_systems_alike_where_raters_cannot_be_told_from_them(sqlite):
    make_study(sqlite)
    rows = [[f"{n:03}", name, name, 1] for n in range(3) for name in ("alpha", "beta")]
    import_file(sqlite, "study", Rows("file", ["id", "system", "annotator", "Reasonable"], rows))
    assert "judged by different people, too few" in text_of(sqlite, "table.tex")
    assert "No two systems differ" not in text_of(sqlite, "table.tex")


def test_a_skipped_check_is_not_passed(sqlite):
    make_study(sqlite, 1, checks=[check("Fish fly.", "Fish swim.", True)])
    ana = Annotator(sqlite, "ana")
    while item := ana.item():
        ana.send(item, skip_reason="hard") if "Fish" in item.statement else ana.answer(item=item)
    assert "included raters passed 0 of 1" in text_of(sqlite, "methods.txt")


def test_a_table_in_memory_is_not_named_as_a_source(sqlite):
    texts = Rows("DataFrame of statements", ["id", "statement"], [["1", "Ice is hot."]])
    outputs = Rows("DataFrame of outputs", ["id", "explanation"], [["1", "Ice is cold."]])
    options = StudyOptions("study", texts, {"p": outputs})
    creating.make_study(sqlite, options, open_system=None, progress=len)
    assert "DataFrame" not in text_of(sqlite, "methods.tex") + text_of(sqlite, "datasheet.md")


def test_users_text_stays_text(sqlite):
    criterion = {"name": MARKUP, "question": f"{MARKUP}\n\n# ?", "kind": "scale", "start": -1}
    rubric = Rubric.from_data({"criterion": [{**criterion, "scale": [MARKUP[3:], "Fine"]}]})
    make_study(
        sqlite,
        1,
        systems=lambda of: [system(n, of) for n in (MARKUP, "象", "α=0.5 Яş")],
        rubric=rubric,
    )
    Annotator(sqlite, "ana").finish(lambda item: False)
    html = MarkdownIt().render(text_of(sqlite, "datasheet.md"))
    assert set(re.findall(r"<(\w+)", html)) == set("h1 h2 h3 p ul li strong pre code".split())
    assert r"<li>1. &lt;b&gt;*a*&lt;/b&gt; [x](y) `z` $1 &amp; #2 \input{f}: v1</li>" in html
    for name in ("table.tex", "methods.tex"):
        latex = text_of(sqlite, name)
        assert r"\input" not in latex
        assert "\n\n" not in latex
    assert f"{escaped(MARKUP)} & $-$1.000" in text_of(sqlite, "table.tex")
    (page,) = PdfReader(io.BytesIO(export_one(sqlite, "study", "chart.pdf"))).pages
    assert MARKUP.replace(" ", "") in "".join(page.extract_text().split())
    assert "System 2" in page.extract_text()
    assert "α=0.5 Яş" in page.extract_text()
