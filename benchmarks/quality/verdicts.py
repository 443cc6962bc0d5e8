"""A validator's errors on model-written pairs."""

import argparse

import pandas as pd

from commonwhy.core.intervals import Tally, rate_interval
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.training.data.written import LONGER_PAIRS, SHORT_PAIRS, written_pairs


def measure(name, pairs):
    rows, system = pd.DataFrame(pairs), open_system(name)
    sensible, nonsense = (
        pd.Series(system.validate(rows[side].tolist())) for side in ("sensible", "nonsense")
    )
    rows = rows.assign(
        in_pair=sensible >= nonsense, alone=(sensible > 0.5).astype(int) + (nonsense <= 0.5)
    )
    for kind, part in [*rows.groupby("id"), ("all", rows)]:
        wrong = part["alone"].to_numpy(float)
        low, high = rate_interval(Tally(wrong, 0 * wrong + 2))
        print(
            f"{kind}: {part['in_pair'].sum()} of {len(part)} pairs wrong; {wrong.sum():.0f} single "
            f"statements, or {wrong.mean() / 2:.1%} ({low:.1%} to {high:.1%})"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", default="best")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--longer", action="store_true", help="In place of the short ones")
    options = parser.parse_args()
    pairs_file = LONGER_PAIRS if options.longer else SHORT_PAIRS
    measure(options.system, written_pairs(options.split, pairs_file))
