import json
import re
from statistics import fmean
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer
from sacrebleu import BLEU

import commonwhy
from commonwhy.core.statements import Statement
from commonwhy.metrics import meteor
from commonwhy.metrics.bleu import official_bleu
from commonwhy.metrics.calibration import expected_calibration_error
from commonwhy.metrics.concepts import concept_precision, concept_recall, concept_use
from commonwhy.metrics.measures import compare
from commonwhy.metrics.rouge import rouge_l
from commonwhy.metrics.tokenizing import words
from tests.support import need, write_rows
from tests.support.tiny import STATEMENTS


@pytest.mark.parametrize(
    ("predictions", "bleu", "sacre", "repeats"),
    [
        ("justers.csv", 16.12, 18.35, False),
        ("butfit_gpt2.csv", 16.04, 18.63, False),
        ("butfit_bart.csv", 22.07, 25.36, False),
        (None, 17.23, 20.15, True),
    ],
)
def test_the_official_bleu_figures(
    run, comve, request, tmp_path, predictions, bleu, sacre, repeats
):
    test = comve / "ALL data/Test Data"
    statements = test / "subtaskC_test_data.csv"
    copied = tmp_path / "copied.csv"
    copied.write_bytes(statements.read_bytes().partition(b"\n")[2])
    files = [
        "--predictions",
        request.getfixturevalue("peers") / predictions if predictions else copied,
    ]
    files += ["--gold", test / "subtaskC_gold_answers.csv", "--statements", statements]
    scores = json.loads(run("score", "c", *files, "--json"))
    assert (round(scores["bleu"], 2), round(scores["copy_bleu"], 2)) == (bleu, 17.23)
    assert round(scores["bleu_4"], 2) == sacre
    assert scores["bleu_interval"][0] < bleu < scores["bleu_interval"][1]
    assert (scores["repeats"] == 100) == repeats


def test_bleu_takes_the_shortest_reference_and_minds_case():
    assert official_bleu(["a b c d e"], [["a b c d e f", "z"]]).value == pytest.approx(100)
    assert official_bleu(["a b c d"], [["a b c d e f"]]).value == pytest.approx(60.653, abs=1e-3)
    assert official_bleu(["A b c d"], [["a b c d"]]).value == 0
    assert official_bleu([""], [["a b c d"]]).value == 0


def test_concept_precision_averages_over_references():
    statement = Statement("1", "Fish fly.", ("Fish swim in water.", "Fish have no wings."))
    concepts = [["Water", "wing", "swim", "fish"]]
    assert concept_precision(concepts, [statement]).value == 25
    assert concept_precision(concepts, [statement], union=True).value == 50
    assert concept_recall(concepts, [statement]).value == 20


def test_rouge_meteor_negations_and_concepts_of_a_file(run, tmp_path):
    need(meteor.has_wordnet(), meteor.NO_WORDNET)
    rows = [[1, "fish are ill", "sick|air"], [2, "Ice is not hot", "cold"]]
    mine = write_rows(tmp_path / "mine.csv", [["id", "explanation", "concepts"], *rows])
    gold = {1: "fish are sick", 2: ["Ice is not hot"]}
    scores = commonwhy.score("c", mine, gold, statements=["Fish fly.", "Ice is hot."])
    assert scores["rouge_1"] == pytest.approx(100 * (2 / 3 + 1) / 2)
    # Every word matches, "ill" as a synonym, in one chunk: only the chunk penalty is left.
    assert scores["meteor"] == pytest.approx(100 * (1 - (0.5 / 27 + 0.5 / 64) / 2))
    assert (scores["bare_negations"], scores["repeats"], scores["concept_precision"]) == (50, 0, 25)
    assert "rouge-score" in scores["rouge_lsum_settings"]


def test_without_wordnet_meteor_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("commonwhy.metrics.explanations.has_wordnet", lambda: False)
    scores = commonwhy.score("c", ["a b c d"], ["a b c d"])
    assert (scores["meteor"], round(scores["bleu"])) == (None, 100)
    assert "nltk.downloader wordnet" in scores["meteor_settings"]


def test_two_systems_are_compared_in_pairs(run, tmp_path):
    """26 against 22 of 50, the 22 among the 26."""
    files = []
    for flag, right in (("--gold", 50), ("--predictions", 26), ("--against", 22)):
        files += [
            flag,
            write_rows(tmp_path / f"{right}.csv", [[n, int(n < right)] for n in range(50)]),
        ]
    scores = json.loads(run("score", "a", *files, "--json"))
    assert (scores["accuracy_against"], scores["accuracy_difference"]) == (44, 8)
    assert scores["accuracy_p"] == pytest.approx(0.073, abs=1e-3)
    low, high = scores["accuracy_difference_interval"]
    assert low < 0 < 8 < high
    assert f"8.00 ({low:.2f} to {high:.2f})" in run("score", "a", *files)


def test_bleu_of_a_few_items_never_claims_certainty():
    references = [["a b c d e"]] * 20
    right, wrong = (official_bleu([text] * 20, references) for text in ("a b c d e", "v w x y z"))
    # Each item is all right or all wrong, so the Clopper-Pearson reach of 16.8 applies.
    assert wrong.interval == pytest.approx((0, 16.8), abs=0.6)
    assert right.interval == pytest.approx((83.2, 100), abs=0.6)
    tie = compare(right, right)
    assert (tie.value, tie.p) == (0, 1)
    assert tie.interval == pytest.approx((-5, 5))


@pytest.mark.parametrize(("wins", "shown"), [(4, False), (5, False), (6, True), (12, True)])
def test_the_interval_and_p_of_a_difference_in_bleu_agree(wins, shown):
    ours, theirs = (
        official_bleu(["a b c d"] * right + ["w x y z"] * (50 - right), [["a b c d"]] * 50)
        for right in (22 + wins, 22)
    )
    gap = compare(ours, theirs)
    assert (gap.p < 0.05, gap.interval[0] > 0) == (shown, shown)
    assert gap.p == pytest.approx(2 / 2**wins, abs=0.01)


def test_the_picking_score_is_added_on_request(run, refused, tiny_system, tiny_comve):
    gold = tiny_comve / "ALL data/Dev Data/subtaskC_gold_answers.csv"
    mine = write_rows(
        tiny_system.parent / "mine.csv", [[one.id, one.references[0]] for one in STATEMENTS]
    )
    command = [
        "score",
        "c",
        "--predictions",
        mine,
        "--gold",
        gold,
        "--picking",
        "--system",
        tiny_system,
    ]
    assert "needs the statements" in refused(*command)
    statements = gold.with_name("subtaskC_dev_data.csv")
    assert 50 < json.loads(run(*command, "--statements", statements, "--json"))["picking"] < 100


def test_calibration_error_weighs_each_bin_by_its_size():
    error = expected_calibration_error([0.9, 0.9, 1.0, 0.2], [1, 0, 1, 0])
    assert error == pytest.approx((0.8 + 0.2) / 4)


@pytest.mark.parametrize(
    ("subtask", "gold", "given"), [("a", "0110", "0111"), ("b", "ABCA", "abcc")]
)
def test_accuracy_goes_by_id(run, tmp_path, subtask, gold, given):
    answers = write_rows(tmp_path / "gold.csv", enumerate(gold))
    predictions = write_rows(tmp_path / "mine.csv", list(enumerate(given))[::-1])
    scores = run("score", subtask, "--predictions", predictions, "--gold", answers, "--json")
    assert json.loads(scores)["accuracy"] == 75


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1, 0]], "no row for id '2'"),
        ([[1, 0], [2, 1], [3, 1]], "lacks: '3'"),
        ([[1, 0], [2, 1], [2, 0]], "line 3: repeated id '2'"),
        ([[1, 0], [2, 7]], "line 2: '7' is not one of"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(refused, tmp_path, rows, cause):
    gold = write_rows(tmp_path / "gold.csv", [[1, 0], [2, 1]])
    mine = write_rows(tmp_path / "mine.csv", rows)
    assert cause in refused("score", "a", "--predictions", mine, "--gold", gold)


def test_listed_references_score_as_columns_and_an_id_without_any_is_left_out(tmp_path, caplog):
    mine = {11: "Fish swim in the sea.", 12: "Ice is very cold indeed.", 13: "No."}
    gold = {11: ["Fish swim in the sea.", "No."], 12: ["Ice is cold.", "Ice is very cold."]}
    rows = [["id", "references"], *gold.items(), [13, ""]]
    scores = commonwhy.score("c", mine, write_rows(tmp_path / "gold.csv", rows))
    assert "no reference for id '13', so the scores are of the other 2" in caplog.text
    assert scores["items"] == 2
    assert scores["bleu"] == official_bleu([mine[11], mine[12]], list(gold.values())).value > 50


def test_each_of_several_predictions_is_scored_and_a_second_gold_is_refused(run, refused, tmp_path):
    gold, half, none = (
        write_rows(tmp_path / f"{labels}.csv", enumerate(labels)) for labels in ("01", "00", "10")
    )
    command = ["score", "a", "--predictions", half, "--predictions", none, "--gold", gold]
    scores = json.loads(run(*command, "--against", gold, "--json"))
    found = {name: (one["accuracy"], one["accuracy_difference"]) for name, one in scores.items()}
    assert found == {str(half): (50, -50), str(none): (0, -100)}
    assert re.search(r"(?s)00.csv.*50.00.*10.csv.* 0.00", run(*command))
    assert "--gold takes one path" in refused(*command, f"--gold={half}")


@pytest.mark.parametrize("gold", [("1", "0", "1", "0"), ("nonsense", "Sensible") * 2])
def test_single_verdicts_are_scored_against_the_labels_beside_them(run, tmp_path, caplog, gold):
    verdicts = [(0.9, "nonsense"), (0.4, "unsure"), (0.1, "sensible"), ("", "not English")]
    header = ["statement", "label", "nonsense_probability", "nonsense_verdict"]
    rows = [["A text.", label, *said] for label, said in zip(gold, verdicts, strict=True)]
    judged = write_rows(tmp_path / "judged.csv", [header, *rows])
    asked = write_rows(tmp_path / "asked.csv", [row[:2] for row in (header, *rows)])
    for file in (asked, judged):
        scores = json.loads(run("score", "a", "--predictions", judged, "--gold", file, "--json"))
        assert scores["accuracy"] == 50
    assert "1, or a probability over 0.5, is against common sense" in scores["accuracy_settings"]
    assert "no answer for id '4', which counts as wrong" in caplog.text
    assert commonwhy.score("a", [0.9, 0.4, 0.1, None], gold)["accuracy"] == 50


@pytest.mark.parametrize(
    "text", ["Рыбы не умеют летать вообще", "鱼不会飞。", "मछली उड़ नहीं सकती", "ปลาบินไม่ได้"]
)
def test_equal_texts_score_100_in_any_script(text):
    scores = commonwhy.score("c", [text], [text])
    names = ("bleu", "bleu_4", "rouge_1", "rouge_2", "rouge_l", "rouge_lsum")
    assert [scores[name] for name in names] == pytest.approx([100] * 6)


def test_rouge_tells_foreign_words_apart_and_splits_english_as_its_library_does():
    assert commonwhy.score("c", ["Рыбы плавают 2"], ["Рыбы летают 2"])["rouge_1"] == pytest.approx(
        200 / 3
    )
    english = "It can't be 3.5 o_clock — “really”, A-Z!"
    assert words(english) == DefaultTokenizer().tokenize(english)


def test_thinking_is_not_scored(run, tmp_path, caplog):
    answer = "A brick is not a liquid."
    rows = [["key", "reply"], [1, f"<think>I should name the fact.</think> {answer}"]]
    files = ["--predictions", write_rows(tmp_path / "mine.csv", rows)]
    files += ["--gold", write_rows(tmp_path / "gold.csv", [[1, answer]])]
    columns = ["--column", "id=key", "--column", "explanation=reply"]
    scores = json.loads(run("score", "c", *files, *columns, "--json"))
    assert (scores["bleu"], scores["rouge_l"]) == pytest.approx((100, 100))
    assert "mine.csv has a model's thinking in 1 row" in caplog.text


def test_a_steady_gain_in_rouge_is_found_on_30_items():
    gold = ["a b c d e f g h i j"] * 30
    theirs = ["a b c d e x x x x x"] * 30
    ours = ["a b c d e f x x x x"] * 18 + theirs[:8] + ["a b c d x x x x x x"] * 4
    assert commonwhy.score("c", ours, gold, against=theirs)["rouge_1_p"] < 0.005


def test_a_pair_that_was_in_doubt_is_scored_by_its_likelier_statement(tmp_path):
    rows = [["id", "label", "likelier"], [1, 0, 0], [2, "", 1]]
    assert commonwhy.score("a", write_rows(tmp_path / "mine.csv", rows), [0, 1])["accuracy"] == 100


TEXTS = st.lists(st.sampled_from(["a", "b", "ab", "A", "b.", "é"]), max_size=9).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=3))
def test_our_quick_rouge_l_and_counts_of_bleu_are_the_libraries(text, references):
    scorer = RougeScorer(["rougeL"], tokenizer=SimpleNamespace(tokenize=words))
    expected = fmean(scorer.score(one, text)["rougeL"].fmeasure for one in references)
    assert rouge_l([text], [references]).rows[0] == pytest.approx(expected)
    theirs = BLEU(tokenize="none", effective_order=True).sentence_score(text, references)
    assert official_bleu([text], [references]).rows[0, :8].tolist() == theirs.counts + theirs.totals


def test_concept_use_leaves_out_an_explanation_without_concepts():
    concepts = [["mouse", "ice cream", "7", "cat"], [], ["Dog's"]]
    used = concept_use(concepts, ["7 mice eat ice creams.", "No.", "Dogs bark."])
    assert used.value == 100 * (3 / 4 + 1) / 2
