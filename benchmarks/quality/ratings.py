"""How well a system's judge follows people's ratings of other systems' explanations."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
from scipy.stats import bootstrap, spearmanr

from commonwhy.data.comve import Comve
from commonwhy.pipeline.results import Reason
from commonwhy.pipeline.runtime.loading import open_system


def read(path: Path, **options: object) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)


def rated_sets(comve: Comve, peers: Path) -> Iterator[tuple[str, list[Reason], list[float]]]:
    for batch in sorted((peers / "feb").iterdir()):
        statements = read(batch / "statements.csv").set_index("id")["statement"]
        ratings = read(batch / "ratings.csv").astype({"value": float})
        means = ratings.groupby(["system", "id"])["value"].mean()
        texts = {
            system: read(batch / f"{system}.csv").set_index("id")["explanation"]
            for system in ratings["system"].unique()
        }
        reasons = [Reason(statements[item], texts[system][item]) for system, item in means.index]
        yield f"FEB {batch.name}", reasons, means.tolist()
    rows = read(peers / "butfit_ratings.csv")
    texts = {
        system: read(peers / f"{system}.csv", names=["id", "text"]).set_index("id")["text"]
        for system in rows["system"].unique()
    }
    test = {statement.id: statement.text for statement in comve.statements("test")}
    reasons = [Reason(test[row.id], texts[row.system][row.id]) for row in rows.itertuples()]
    yield "BUT-FIT", reasons, rows["rating"].astype(float).tolist()


def spearman(scores: Sequence[float], ratings: Sequence[float]) -> float:
    return float(spearmanr(scores, ratings).statistic)


def measure(name: str, comve: Comve, peers: Path) -> None:
    system, scores = open_system(name), dict[Reason, float]()
    for label, reasons, ratings in rated_sets(comve, peers):
        new = [reason for reason in dict.fromkeys(reasons) if reason not in scores]
        scores.update(zip(new, system.rate(new), strict=True))
        pairs = ([scores[reason] for reason in reasons], ratings)
        resampled = bootstrap(
            pairs, spearman, paired=True, method="percentile", n_resamples=2000, rng=0
        )
        low, high = resampled.confidence_interval
        found = f"Spearman {spearman(*pairs):.3f} ({low:.3f} to {high:.3f})"
        print(f"{label}: {found} on {len(reasons)} explanations", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="A ComVE folder")
    parser.add_argument(
        "--peers",
        type=Path,
        required=True,
        help="A folder with butfit_ratings.csv (system, id, rating) beside SYSTEM.csv, and with "
        "feb/BATCH/statements.csv, ratings.csv (id, system, value) and SYSTEM.csv",
    )
    parser.add_argument("--system", default="best")
    options = parser.parse_args()
    measure(options.system, Comve(options.data), options.peers)
