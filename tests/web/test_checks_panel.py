import gradio as gr

from benchmarks.harness.studies import make_study
from commonwhy.annotation.rubrics.rubric import Answer, Rubric
from commonwhy.annotation.store.records import Check, Design
from commonwhy.annotation.studies.checks import list_checks
from commonwhy.annotation.studies.creation import create_study
from commonwhy.core.errors import UserError
from commonwhy.web.panels.checks import ChecksPanel
from commonwhy.web.panels.study_selector import StudySelector

RUBRIC = Rubric.from_toml("""criterion = [
    {name = "True", question = "?", kind = "yes-no"},
    {name = "Same", question = "?", kind = "yes-no", needs_references = true},
    {name = "Short", question = "?", kind = "yes-no"},
]""")


def test_a_check_looks_like_a_real_item_and_gathers_its_right_answers(database):
    study = make_study(database, 1, rubric=RUBRIC)
    with gr.Blocks(analytics_enabled=False):
        panel = ChecksPanel(StudySelector(database))
    texts = "Fish fly.", "Fish swim."

    def add(answer, references="Fish have no wings.\n"):
        form = dict(zip(panel.texts, [*texts, "", references], strict=True))
        try:
            return panel.add(study, {**form, panel.answer: answer})[panel.message]
        except UserError as error:
            return str(error)

    assert "could recognise it" in add("True: Yes", "")
    assert "Added the check" in add("Same: No")
    assert "Added the check" in add("True: Yes")
    assert "has this check already" in add("Same: No")
    assert "different answers" in add("True: No")
    assert "different references" in add("Short: Yes", "Fish are wet.")
    both = Answer("True", "", 1), Answer("Same", "", 0)
    assert list(list_checks(database, "study")) == [
        Check(*texts, both, None, ("Fish have no wings.",))
    ]
    short = Answer("Short", "", 1)
    design = Design("next", "", [], [], study.settings, [Check(*texts, (short,))])
    create_study(database, design, "study")
    assert [one.expected for one in list_checks(database, "next")] == [(*both, short)]
    assert [one.expected for one in list_checks(database, "study")] == [both]
