import pytest

from commonwhy.core.errors import UserError
from commonwhy.pipeline.catalog import find_system
from commonwhy.pipeline.results import Query
from commonwhy.pipeline.stages.chat.generator import ChatGenerator
from commonwhy.pipeline.stages.chat.model import Reply

STATEMENT = "A horse slept in a drawer."
PROMPTS = ("{statement} {concepts}", "{statement} 2", "{statement} 3", "{statement} 4")
SETTINGS = (
    find_system("best")
    .cards["generator"]
    .settings.model_copy(
        update={
            "prompts": PROMPTS,
            "typed_prompts": ("{statement} {concepts}", "{concepts} {statement}"),
        }
    )
)


class Scripted:
    def __init__(self, *texts):
        self.texts = texts

    def stream(self, questions, _bonuses):
        self.questions = questions
        return enumerate(Reply(text, probability=0.5) for text in self.texts[: len(questions)])


def test_candidates_differ_and_say_whether_they_saw_the_concepts():
    big, hay = "A horse is too big for a drawer.", "Horses sleep in stables."
    model = Scripted(big, "Horses are too big for drawers", hay, "a horse slept in a drawer")
    (found,) = ChatGenerator(model, SETTINGS).generate([Query(STATEMENT, ("big",), as_fact=True)])
    assert [candidate.text for candidate in found.candidates] == [big, hay]
    assert found.without_concepts == {hay}
    assert ["big" in question for question in model.questions] == [True, False, False, False]


def test_a_candidate_that_uses_the_typed_concept_is_the_one_kept():
    model = Scripted("A horse is too big.", "A horse is too heavy.")
    (found,) = ChatGenerator(model, SETTINGS).generate([Query(STATEMENT, ("heavy",), True, True)])
    assert [candidate.text for candidate in found.candidates] == ["A horse is too heavy."]


def test_without_picking_or_concepts_one_plain_question_is_asked():
    model = Scripted("A horse is too big.")
    ChatGenerator(model, SETTINGS).generate([Query(STATEMENT)])
    assert model.questions == [f"{STATEMENT} 2"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must set like, generator or both"),
        ("like = best", "as TOML"),
        ('like = "bset"', "like must be best, light"),
        ('generator = "gpt2"', "must be hf:NAME or openai:MODEL"),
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
    assert mine.cards["validator"].settings.second.bits == 8
    wanted = best.cards["generator"].settings.model_dump() | {"bits": 8}
    assert mine.cards["generator"].settings.model_dump() == wanted
