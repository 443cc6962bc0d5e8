"""Would the generator of `best` improve the verdicts where the validator is unsure? On dev."""

import argparse
from pathlib import Path

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from transformers import AutoConfig

from commonwhy.data.comve import Comve
from commonwhy.pipeline.cards import ChatSettings
from commonwhy.pipeline.quantised.decoder import Decoder
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.runtime.tokens import load_tokenizer
from commonwhy.pipeline.stages.chat.loading import prepare_local
from commonwhy.training.written_pairs import written_pairs

# Wider than the verdict "unsure", to give the second opinion every chance.
ASKED_FROM, ASKED_TO = 0.1, 0.9
EXAMPLES = {
    "My uncle parked his truck in the mailbox.": "No",
    "She keeps her spare key under a flower pot.": "Yes",
    "He had cold pizza for breakfast.": "Yes",
    "He went to the dentist for a haircut.": "No",
    "The film lasted 90 seconds, so we missed both lunch and dinner.": "No",
    "Penguins cannot fly.": "Yes",
    "I wore a wool coat to cool down.": "No",
    "The old man ran a marathon.": "Yes",
    "A cat is smaller than a horse.": "Yes",
    "Carrots dig up farmers in autumn.": "No",
    "We swam in the lake in December.": "Yes",
    "She was delighted when thieves took her savings.": "No",
}


def question(statement):
    return f"Statement: {statement}\nMakes sense:"


def opinions(system, statements):
    """The generator's logit for No, less that for Yes."""
    saved, runtime = system.spec.saved("generator"), Runtime("cpu")
    source = runtime.fetch_base(saved.card)
    folder = prepare_local(saved.card, saved.settings(ChatSettings), runtime, print)
    decoder = Decoder(folder, source, AutoConfig.from_pretrained(source))
    tokenizer = load_tokenizer(source)

    def tokens(text):
        return tokenizer(text, add_special_tokens=False)["input_ids"]

    prefix = tokens(
        "Does each statement make sense in everyday life, or is it against common sense?\n\n"
        + "".join(f"{question(text)} {answer}\n\n" for text, answer in EXAMPLES.items())
    )
    (no,), (yes,), found = tokens(" No"), tokens(" Yes"), []
    for start in range(0, len(statements), 16):
        tails = [tokens(question(text)) for text in statements[start : start + 16]]
        decoder.write(prefix, tails, lambda _, logits: found.append(logits[no] - logits[yes]))
    return np.array(found)


def measure(name, comve):
    system = open_system(name)
    for label, pairs in (("ComVE", comve.pairs("dev")), ("Model-written", written_pairs("dev"))):
        texts = np.array([pair.nonsense for pair in pairs] + [pair.sensible for pair in pairs])
        truth, chances = np.repeat([True, False], len(pairs)), np.array(system.validate(texts))
        asked = (chances > ASKED_FROM) & (chances < ASKED_TO)
        both = np.column_stack([logit(chances[asked]), opinions(system, texts[asked])])
        verdicts = {
            "the validator": both[:, 0] > 0,
            "the generator": both[:, 1] > 0,
            "both, cross-validated": cross_val_predict(
                LogisticRegression(), both, truth[asked], cv=10
            ),
        }
        print(f"{label}: {asked.sum()} of {len(texts)} statements asked. Errors among them:")
        for way, said in verdicts.items():
            print(f"  {way}: {(said != truth[asked]).sum()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--system", default="best")
    options = parser.parse_args()
    measure(options.system, Comve(options.data))
