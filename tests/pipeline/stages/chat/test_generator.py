import pytest

from commonwhy.core.errors import UserError
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.advised_conceptor import adviser_of
from commonwhy.pipeline.stages.chat.generator import ChatGenerator
from commonwhy.pipeline.stages.chat.model import Reply, weights_key

STATEMENT = "A horse slept in a drawer."
SETTINGS = find_system("best").cards["generator"].settings
BIG, STABLE = "A horse is too big for a drawer.", "Horses sleep in stables."


class Scripted:
    def __init__(self, *texts):
        self.texts = texts

    def stream(self, questions, bonuses):
        self.questions, self.bonuses = questions, bonuses
        return enumerate(Reply(text, probability=0.5) for text in self.texts[: len(questions)])


@pytest.mark.parametrize(
    ("second", "wanted"),
    [
        (STABLE, [(BIG, ("stable", "big")), (STABLE, ("stable",))]),
        (BIG.lower(), [(BIG, ("stable",))]),
        (STATEMENT, [(BIG, ("stable", "big"))]),
    ],
)
def test_all_concepts_and_the_first_lead_to_candidates_and_equal_ones_are_joined(second, wanted):
    model, query = Scripted(BIG, second), Query(STATEMENT, ("stable", "big"), as_fact=True)
    (found,) = ChatGenerator(model, SETTINGS).generate([query])
    assert [(candidate.text, candidate.concepts) for candidate in found.candidates] == wanted
    assert model.questions == [
        f"Statement: {STATEMENT}\nKey words: {words}\nFact:" for words in ("stable, big", "stable")
    ]


def test_a_lone_concept_is_asked_about_once():
    model = Scripted(BIG)
    ChatGenerator(model, SETTINGS).generate([Query(STATEMENT, ("big",), as_fact=True)])
    assert model.questions == [f"Statement: {STATEMENT}\nKey words: big\nFact:"]


def test_typed_and_predicted_concepts_get_the_same_prompts_and_steering():
    typed, predicted = Scripted(STABLE, BIG), Scripted(STABLE, BIG)
    for model in (typed, predicted):
        query = Query(STATEMENT, ("big", "stable"), given=model is typed, as_fact=True)
        ChatGenerator(model, SETTINGS).generate([query])
    assert typed.questions == predicted.questions
    assert typed.bonuses == predicted.bonuses == [{"big": 2, "stable": 2}, {"big": 2}]


@pytest.mark.parametrize(
    ("concepts", "typed", "needed", "wanted"),
    [
        (("stable",), False, 3, [BIG]),
        (("stable",), True, 3, [STABLE]),
        (("stable",), True, 20, [BIG]),
        (("stable", "big"), True, 3, [BIG, STABLE]),
    ],
)
def test_only_a_reply_with_none_of_the_typed_concepts_is_pushed(concepts, typed, needed, wanted):
    class Stubborn:
        def stream(self, _questions, bonuses):
            return enumerate(Reply(STABLE if one["stable"] >= needed else BIG) for one in bonuses)

    query = Query(STATEMENT, concepts, given=typed, as_fact=True)
    (found,) = ChatGenerator(Stubborn(), SETTINGS).generate([query])
    assert [one.text for one in found.candidates] == wanted


def test_without_concepts_one_plain_question_is_asked():
    model = Scripted(BIG)
    (found,) = ChatGenerator(model, SETTINGS).generate([Query(STATEMENT, as_fact=True)])
    assert (model.questions, found.concepts) == ([f"Statement: {STATEMENT}\nFact:"], ())


def test_a_files_own_prompt_is_asked_in_place_of_the_fallback_too(tmp_path):
    (tmp_path / "mine.toml").write_text('like = "best"\nprompt = "{statement} Why? {concepts}"')
    mine, model = find_system(str(tmp_path / "mine.toml")), Scripted(BIG)
    generator = ChatGenerator(model, mine.cards["generator"].settings)
    generator.generate([Query(STATEMENT, ("big", "fit"), as_fact=True)])
    assert (model.questions, mine.falls_back) == ([f"{STATEMENT} Why? big, fit"], False)


def test_turning_off_the_fallback_keeps_the_question_for_no_concepts(tmp_path):
    (tmp_path / "mine.toml").write_text('like = "best"\nfallback_prompt = []')
    mine, model = find_system(str(tmp_path / "mine.toml")), Scripted(BIG)
    ChatGenerator(model, mine.cards["generator"].settings).generate([Query(STATEMENT)])
    assert model.questions == [f"Statement: {STATEMENT}\nFact:"]
    assert not mine.falls_back


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must set like, conceptor or generator"),
        ("like = best", "as TOML"),
        ('like = "bset"', "like must be best, light"),
        ('generator = "gpt2"', "must be hf:NAME, openai:MODEL or FILE.py"),
        ('generator = "hf:"', "Name a model"),
        ('like = "light"\ntemperature = 1', "needs a chat generator"),
        ('like = "best"\ntemperature = 9', "temperature"),
        ('like = "best"\nprompt = "Why?"', r"needs \{statement\}"),
        ('like = "best"\napi_key = "sk-secret"', "unknown setting, api_key. Use like,"),
    ],
)
def test_a_wrong_system_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UserError, match=cause) as raised:
        find_system(str(tmp_path / "mine.toml"))
    assert "sk-secret" not in str(raised.value)


def test_a_system_file_as_notepad_saves_it_changes_only_what_it_names(tmp_path):
    path = tmp_path / "best.toml"
    path.write_bytes('like = "best"\r\nbits = 8\r\n'.encode("utf-8-sig"))
    mine, best = find_system(str(path)), find_system("best")
    assert mine.name == "best (file)"
    assert mine.stages["judge"] == best.stages["judge"]
    assert (
        mine.cards["validator"].settings.second.bits == mine.cards["conceptor"].settings.bits == 8
    )
    assert mine.cards["generator"].weights == best.cards["generator"].weights
    wanted = best.cards["generator"].settings.model_dump() | {"bits": 8}
    assert mine.cards["generator"].settings.model_dump() == wanted


@pytest.mark.parametrize(
    "change", ['generator = "hf:someone/model"\nbits = 8', 'instruction = "Why?"']
)
def test_another_model_or_wording_gets_examples_and_the_same_concepts(tmp_path, change):
    (tmp_path / "mine.toml").write_text(f'like = "best"\n{change}')
    mine, best = find_system(str(tmp_path / "mine.toml")), find_system("best")
    generator = mine.cards["generator"]
    assert generator.weights == "none"
    assert len(generator.settings.examples) > 10
    assert generator.settings.prompts == SETTINGS.prompts
    assert all(mine.stages[stage] == best.stages[stage] for stage in ("validator", "conceptor"))


def test_naming_the_model_that_best_already_asks_loads_one_copy(tmp_path):
    model = find_system("best").cards["generator"].base_model
    (tmp_path / "mine.toml").write_text(f'like = "best"\ngenerator = "hf:{model}"')
    mine = find_system(str(tmp_path / "mine.toml"))
    adviser = adviser_of(mine.saved("conceptor")).card
    assert weights_key(adviser) == weights_key(mine.cards["generator"])
    assert mine.cards["validator"].settings.second.bits == adviser.settings.bits


@pytest.mark.parametrize("weights", ["lora", "full"])
def test_trained_weights_are_refused_and_not_passed_over(weights):
    saved = find_system("best").saved("generator").with_card(weights=weights)
    with pytest.raises(UserError, match="can't use the weights"):
        Runtime("cpu").prepare(saved, print)
