from contextlib import closing
from dataclasses import replace

import pytest

from benchmarks.harness.studies import EVERY_KIND, Annotator, Clock, statements, system
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Check, Design, Output, Settings
from commonwhy.annotation.studies.creation import create_study
from commonwhy.files.rows import Rows
from commonwhy.workflows.study.exporting import export_study
from commonwhy.workflows.study.importing import import_file


def _likes(item):
    """All of alpha's but the first, and none of beta's. Of a pair, alpha's on either side."""
    return item.explanation.startswith("ahpla") and (
        item.kind == "pair" or item.explanation != "ahpla 000"
    )


@pytest.fixture(scope="session")
def every_kind(tmp_path_factory):
    """A study with all that an export can hold: its database, its design and its export.

    Two people judge ten statements, and differ only on alpha's first. Both systems wrote the same
    for the last, which they dislike. A model says yes to all, but for one reply that is unusable.
    """
    folder = tmp_path_factory.mktemp("every_kind")
    texts = [
        replace(one, extra={"category": "=odd" if n % 2 else "even", "note": f"note {n}"})
        for n, one in enumerate(statements(10))
    ]
    alpha, beta = (system(name, texts, ()) for name in ("alpha", "beta"))
    alpha.outputs["009"] = beta.outputs["009"] = Output("alike")
    alpha.outputs["001"] = Output("ahpla 001", (), "**ahpla** 001", {"prompt": "Why?"})
    check = Check("Fish fly.", "ahpla swim.", (Answer("Better", "", 2),), "No.")
    settings = Settings(raters=2, rubric=EVERY_KIND)
    design = Design("study", "made up", texts, [alpha, beta], settings, [check])
    with closing(Database(str(folder / "studies.db"), Clock())) as database:
        create_study(database, design)
        Annotator(database, "ana").finish(_likes)
        Annotator(database, "bo").finish(lambda item: item.explanation.startswith("ahpla"))
        with database.writing() as connection:
            connection.exec_driver_sql(
                "INSERT INTO rulings SELECT study, number, 'True', '', 1, 'It is true.', 0 "
                "FROM items WHERE kind = 'explanation' AND explanation = 'ahpla 000'"
            )
        ratings = [
            [one.id, "alpha", "beta", "llm", "Hmm." if one.id == "003" else "yes", "alpha"]
            for one in texts[:9]
        ]
        header = ["id", "system", "other_system", "annotator", "True", "Better"]
        import_file(database, "study", Rows("ratings", header, ratings), model_rater=True)
        export_study(database, "study", folder / "export", private=True)
        yield database, design, folder / "export"
