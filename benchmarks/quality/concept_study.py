"""Whether the concepts of `best` lead to its explanations, from blind, model-made labels.

With --write, a system's outputs are written for labelling. Without it, the stored labels are
turned into figures.
"""

import argparse
import random
from pathlib import Path

import pandas as pd

from benchmarks.quality.blind_study import unseen_statements
from commonwhy.core.words import find_concept, lemmas
from commonwhy.data.comve import Comve
from commonwhy.data.concept_sources import GOLD, NONE, PREDICTED, RANDOM, concepts_from
from commonwhy.metrics.measures import Measure, compare
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.steps import Options
from commonwhy.training.data import DATA
from commonwhy.training.data.written import longer_statements

LABELS = DATA / "model_labelled_concept_study.csv"
# Words that would fit any statement. Only this measure knows them.
FILLER = set("people person make get use used need take go time place good thing".split())


def second_sample(statements, size):
    """The first was spent on another candidate for `best`."""
    spent = set(random.Random(2).sample(statements, size))
    return random.Random(3).sample([one for one in statements if one not in spent], size)


def statement_sets(comve):
    return {
        "test": second_sample(unseen_statements(comve)[1], 300),
        # Of the first test writer.
        "longer": second_sample(list(longer_statements("test"))[:250], 100),
        # The prompt was chosen on the 200 before these and the 100 after them.
        "sources": comve.statements("dev")[200:350],
    }


def outputs(system, name, statements):
    """Each source gives one concept and one candidate, so that only the concept differs."""
    texts = [statement.text for statement in statements]
    if name == "sources":
        options = Options(k=1, verdicts=False, select="first")
        traces = {PREDICTED: system.run(texts, options)}
        for source in (NONE, RANDOM, GOLD):
            concepts = [concepts_from(source, one, options.k) for one in statements]
            traces[source] = system.run(texts, options, concepts)
    else:
        traces = {system.spec.name: system.run(texts, Options(verdicts=False))}
    return pd.DataFrame(
        {
            "statements": name,
            "id": statement.id,
            "system": label,
            "concepts": "|".join(trace.concepts),
            "explanation": trace.generation.explanation,
            "fallback": int(not trace.generation.concepts),
            "warned": int(trace.convincing is False),
        }
        for label, found in traces.items()
        for statement, trace in zip(statements, found, strict=True)
    )


def shares(row, references):
    """One output's share of yes for each measure. A concept is never Correct and Relevant."""
    found = {"Reasonable": row.reasonable}
    if row.statements == "sources":
        return found
    concepts = pd.DataFrame(
        {
            "filler": bool(lemmas(concept) & FILLER),
            "correct": any(find_concept(concept, text) for text in references),
            "used": bool(find_concept(concept, row.explanation)),
            "grade": int(grade),  # 2 names the reason, and 1 is on the topic.
        }
        for concept, grade in zip(row.concepts.split("|"), row.concept_grades, strict=True)
    )
    return found | {
        "A concept names the reason": (concepts.grade == 2).any(),
        "Correct": concepts.correct.mean(),
        "Dependent": concepts.used.mean(),
        "Relevant": ((concepts.grade > 0) & ~concepts.correct).mean(),
        "Filler": concepts.filler.mean(),
        "Correct and not filler": (concepts.correct & ~concepts.filler).mean(),
        "Uses a concept that is not filler": (concepts.used & ~concepts.filler).any(),
    }


def shown(figure):
    return "{:.1f} ({:.1f} to {:.1f})".format(figure.value, *figure.interval)


def report(sets):
    rows = pd.read_csv(LABELS, dtype={"id": str, "concept_grades": str})
    for name, of_set in rows.sort_values("id", kind="stable").groupby("statements"):
        references, first = {one.id: one.references for one in sets[name]}, None
        for system, its in of_set.groupby("system", sort=False):
            table = pd.DataFrame(shares(row, references[row.id]) for row in its.itertuples())
            measures = {column: Measure.mean(table[column].tolist(), "") for column in table}
            first = first or measures
            print(f"{name}, {system}:")
            for label, measure in measures.items():
                lead = compare(first[label], measure)
                behind = f", behind the first by {shown(lead)}" * (measures is not first)
                print(f"  {label}: {shown(measure)}{behind}")
            warned = its[its["warned"] == 1]
            right = (warned["reasonable"] == 0).sum()
            print(f"  Warned of {len(warned)}, {right} rightly.")
            if its["fallback"].notna().all():
                print(f"  The fallback won {its['fallback'].sum():g} times.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument("--write", type=Path, help="A folder for the outputs")
    parser.add_argument("--system", default="best")
    parser.add_argument("--only", nargs="+", choices=["test", "longer", "sources"])
    arguments = parser.parse_args()
    chosen = statement_sets(Comve(arguments.data))
    if arguments.write:
        opened = open_system(arguments.system)
        arguments.write.mkdir(parents=True, exist_ok=True)
        for set_name in arguments.only or chosen:
            written = outputs(opened, set_name, chosen[set_name])
            written.to_csv(arguments.write / f"{set_name}.csv", index=False)
    else:
        report(chosen)
