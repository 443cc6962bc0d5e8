import pytest

import commonwhy
from commonwhy.core.statements import Statement
from commonwhy.core.words import gist
from commonwhy.data.comve import Comve
from commonwhy.pipeline.cards import read_card, write_card
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.stages.conceptor_settings import ConceptorSettings
from commonwhy.training.data import read_rows
from commonwhy.training.data.written import LONGER_PAIRS, SHORT_PAIRS, written_pairs
from commonwhy.training.tasks.conceptor import by_key_concepts
from commonwhy.training.tasks.judge import LABELS, read_graded
from tests.support import write_rows
from tests.support.tiny import NONSENSE, STATEMENTS, training_arguments


@pytest.mark.parametrize("name", [SHORT_PAIRS, LONGER_PAIRS])
def test_the_pairs_kept_apart_share_no_statement_with_training(name):
    train, dev, test = (
        {gist(text) for pair in written_pairs(split, name) for text in pair.as_filed}
        for split in ("train", "dev", "test")
    )
    assert min(map(len, (train, dev, test))) > 250
    assert not train & (dev | test)


def test_every_label_of_the_judge_has_its_statement_and_none_is_of_test(comve):
    data = Comve(comve)
    graded = [one for split in ("train", "dev") for its in read_graded(data, split) for one in its]
    assert len(graded) == len(read_rows(LABELS))
    test = {gist(statement.text) for statement in data.statements("test")}
    assert not test & {gist(one.reason.statement) for one in graded}


def test_key_concepts_outweigh_words_that_one_reference_happens_to_add():
    references = ("Stones are hard.", "A stone is hard to chew", "People can't chew a stone.")
    statement = Statement("1", "I ate a stone.", references)
    weights = by_key_concepts(statement, ["hard", "stones", "food"]).weights
    assert weights == {"hard": 9, "food": 2, "chew": 2}


def test_a_conceptor_learns_the_key_concepts(run, tiny_bases, tiny_comve, tmp_path, monkeypatch):
    word = "piano"  # In no reference, so only the key concepts can teach it.
    rows = [{"id": one.id, "fact": "", "concepts": word} for one in STATEMENTS]
    monkeypatch.setattr("commonwhy.training.corpus.read_rows", lambda _: rows)
    monkeypatch.setattr("commonwhy.training.corpus.longer_statements", lambda _: {})
    run(
        *training_arguments("conceptor", tiny_bases, tiny_comve, tmp_path),
        "--recipe",
        "key-concepts",
        *("--epochs", 30, "--learning-rate", 0.02),
    )
    card = read_card(tmp_path / "conceptor")
    assert card.settings == find_system("best").cards["conceptor"].settings
    # Its adviser is too large for a test, and learns nothing.
    masked = ConceptorSettings(probability="softmax")
    write_card(tmp_path / "conceptor", card.model_copy(update={"settings": masked}))
    assert word in [one.text for one in commonwhy.load(tmp_path).explain(NONSENSE).concepts]


def test_key_concepts_are_refused_for_statements_that_have_none(
    refused, tiny_bases, tiny_comve, tmp_path
):
    rows = [["statement", "reference1"], *([one.text, one.references[0]] for one in STATEMENTS)]
    arguments = training_arguments("conceptor", tiny_bases, tiny_comve, tmp_path / "mine")
    options = ["--recipe", "key-concepts", "--statements", write_rows(tmp_path / "own.csv", rows)]
    assert "choose the recipe best" in refused(*arguments, *options)


def test_a_validator_goes_on_to_longer_statements(
    run, tiny_system, tiny_bases, tiny_comve, tmp_path
):
    options = ["--recipe", "longer", "--start-from", tiny_system, "--max-steps", 1]
    run(*training_arguments("validator", tiny_bases, tiny_comve, tmp_path), *options)
    data, count = read_card(tmp_path / "validator").data, len(written_pairs("train", LONGER_PAIRS))
    assert data.startswith(read_card(tiny_system / "validator").data)
    assert data.endswith(f"{count:,} longer model-written pairs, twice each")
