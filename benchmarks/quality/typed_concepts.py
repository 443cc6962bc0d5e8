"""How often an explanation uses the one concept that a user types, on dev.

The concept is a word of the statement's references that the statement lacks, drawn at random.
"""

import argparse
import random
from pathlib import Path

from commonwhy.core.words import find_concept, new_content_words
from commonwhy.data.comve import Comve
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.steps import Options


def measure(name: str, comve: Comve, cases: int) -> None:
    system, chooser, used = open_system(name), random.Random(0), 0
    offered = [
        (statement.text, words)
        for statement in comve.statements("dev")
        if (words := new_content_words(statement.references[0], statement.text))
    ]
    for statement, words in chooser.sample(offered, cases):
        concept = chooser.choice(words)
        (found,) = system.explain([statement], Options(concepts=[concept], verdicts=False))
        follows = bool(find_concept(concept, found.explanation or ""))
        used += follows
        print("used" if follows else "MISSED", concept, found.explanation, sep="\t", flush=True)
    print(f"{used} of {cases} explanations use their concept.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--system", default="best")
    parser.add_argument("--cases", type=int, default=50)
    options = parser.parse_args()
    measure(options.system, Comve(options.data), options.cases)
