"""How often the check for English is wrong: python -m benchmarks.quality.language [COMVE]

The sentences are model-written: short foreign ones, and English ones with names, loanwords and
slips. The check's constants were set on the part `tuning` and on ComVE's training split.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from commonwhy.core.folders import comve_folder
from commonwhy.core.language import looks_foreign
from commonwhy.data.comve import Comve


def sentences():
    """By part, and by whether they are foreign."""
    groups = defaultdict(list)
    with Path(__file__).with_name("model_written_languages.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            groups[row["part"], row["language"] != "en"].append(row["text"])
    return groups


def main():
    dev = Comve(comve_folder(*map(Path, sys.argv[1:]))).pairs("dev")
    groups = sentences() | {("ComVE dev", False): [text for one in dev for text in one.as_filed]}
    for (part, is_foreign), texts in sorted(groups.items()):
        wrong = [text for text in texts if looks_foreign(text) != is_foreign]
        kind = "foreign" if is_foreign else "English"
        print(f"{part}, {kind}: {len(wrong)} of {len(texts):,} wrong", *wrong, sep="\n  ")


if __name__ == "__main__":
    main()
