"""The default export names nobody and quotes no comment. The private one has everything."""

import io
import zipfile
from contextlib import closing

import pytest

import commonwhy
from benchmarks.harness.studies import EVERY_KIND, Annotator, Clock, make_study
from commonwhy.annotation.rubrics.rubric import Answer
from commonwhy.annotation.store.annotators import set_exclusion
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Check
from commonwhy.annotation.studies.rulings import list_disputes, set_ruling
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.exporting import export_one, export_study
from commonwhy.workflows.study.importing import import_file
from tests.support import read_rows

# Whatever must stay private holds this word.
SECRET = b"secret"


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """One person finishes, one is excluded, and one skips an item and leaves."""
    with closing(Database(str(tmp_path_factory.mktemp("privacy") / "s.db"), Clock())) as database:
        checks = [Check("Fish fly.", "Fish swim.", (Answer("True", "", 1),))]
        make_study(database, 2, checks=checks, rubric=EVERY_KIND, raters=4)
        for name, yes in (("secret-ana", True), ("secret-bo", False)):
            rater = Annotator(database, name)
            while rater.item():
                rater.answer(yes, comment="A secret comment.")
        dispute = next(iter(list(list_disputes(database, "study"))))
        set_ruling(database, "study", dispute.key, dispute.choice.options[0].label, "A secret.")
        set_exclusion(database, "study", "secret-bo", "Copied from a secret friend.")
        leaver = Annotator(database, "secret-cy")
        leaver.send(leaver.item(), skip_reason="A secret reason.")
        yield database


def leaking(files):
    return {name for name, content in files.items() if SECRET in content}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def test_only_a_private_export_has_names_and_comments(judged, tmp_path):
    commonwhy.export_study("study", tmp_path / "public", db=judged.location)
    commonwhy.export_study("study", tmp_path / "private", db=judged.location, private=True)
    public, private = (contents(tmp_path / name) for name in ("public", "private"))
    assert not leaking(public)
    assert private.keys() - public.keys() == {"study.json"}
    assert leaking(private) == {name for name in private if private[name] != public.get(name)}
    assert unzipped(export_one(judged, "study", "export.zip")) == public
    assert unzipped(export_one(judged, "study", "private.zip")) == private
    assert export_one(judged, "study", "judgments.csv") == public["judgments.csv"]

    known, shown = (read_rows(tmp_path / name / "annotators.csv") for name in ("private", "public"))
    assert [row["finished"] for row in known] == ["1", "1", "0"]
    # In the names' order, the rows would give the names away to someone with a list of them.
    assert [row["name"] for row in shown] == sorted(row["pseudonym"] for row in known)
    assert sorted(row["exclusion_reason"] for row in shown) == ["", "", "(withheld)"]


def test_the_data_frames_are_private_only_on_request(judged):
    def tables(**options):
        report = commonwhy.read_report("study", judged.location, **options)
        return {k: v.to_csv().encode() for k, v in vars(report).items() if k != "methods"}

    assert not leaking(tables())
    assert leaking(tables(private=True)) >= {"annotators", "judgments", "texts", "rulings"}


def test_importing_the_public_answers_into_their_study_changes_nothing(judged, tmp_path):
    before = export_one(judged, "study", "study.json")
    export_study(judged, "study", tmp_path)
    said = import_file(judged, "study", tmp_path / "judgments.csv", overwrite=True)
    assert said.startswith("Added 0 answers, changed 0")
    assert export_one(judged, "study", "study.json") == before


def test_a_public_export_over_a_private_one_leaves_nothing_private(judged, tmp_path, caplog):
    export_study(judged, "study", tmp_path, private=True)
    export_study(judged, "study", tmp_path)
    assert not leaking(contents(tmp_path))
    assert "held a private export" in caplog.text


def test_what_may_be_another_studys_only_copy_is_not_removed(judged, sqlite, clock, tmp_path):
    folder = tmp_path / "export"
    export_study(judged, "study", folder, private=True)
    before = contents(folder)
    clock.time += 60
    make_study(sqlite, 1)
    with pytest.raises(UserError, match="private copy of another study"):
        export_study(sqlite, "study", folder)
    assert contents(folder) == before
    (folder / "study.json").write_text('{"my": "own"}')
    export_study(sqlite, "study", folder)
    assert (folder / "study.json").read_text() == '{"my": "own"}'
