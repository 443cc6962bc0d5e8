import pytest

from commonwhy.core.language import looks_foreign
from commonwhy.data.comve import Comve
from tests.support.tiny import RUSSIAN


@pytest.mark.parametrize(
    "text",
    [
        RUSSIAN,
        "Ich esse Steine zum Frühstück.",
        "DER HUND LIEST DIE ZEITUNG",
        "Der Hund Liest Die Zeitung",
        "Der Hund isst Brot.",
        "El perro come pan.",
        "Le chat mange du pain.",
        "Привет",
        "Le chat conduit la voiture",
        "El sol sale de noche.",
        "Saya makan batu untuk sarapan.",
        "他把大象放进冰箱里",
        "मैं नाश्ते में पत्थर खाता हूँ",
    ],
)
def test_other_languages_look_foreign(text):
    assert looks_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "A panda ate ramen.",
        "She ate déjà vu.",
        "cats bark",
        "DOGS MEOW",
        "Juan Carlos ate a taco in Guadalajara.",
        "Olga ate a car.",
        "Luigi ate a pizza.",
        "Priya gave Ravi's llama a sofa.",
        "She ordered crème brûlée at the café.",
        "He put an elefant in the frige",
        "He said привет to the wall.",
        "Elephants fly 🐘",
        "2 + 2 = 5",
    ],
)
def test_short_english_with_names_and_slips_does_not(text):
    assert not looks_foreign(text)


def test_at_most_one_dev_statement_in_500_looks_foreign(comve):
    texts = [text for pair in Comve(comve).pairs("dev") for text in pair.as_filed]
    assert sum(map(looks_foreign, texts)) <= len(texts) / 500
