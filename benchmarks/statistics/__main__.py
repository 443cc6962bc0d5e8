"""How often each kind of 95% interval holds the truth, in simulated studies."""

import argparse
from itertools import product

import numpy as np

from benchmarks.statistics import assisted, figures, rankings
from benchmarks.statistics.designs import DESIGNS

WANTED = 0.93
# The studies of each case that also go through commonwhy's own functions, and more for a width.
CHECKED, CHECKED_FOR_WIDTH = 5, 100
STATEMENTS = (20, 50, 100, 200)
# For yes or no, the first system's rate, whose interval is checked, and the second's.
LEVELS = (
    *((level, level) for level in (0.02, 0.1, 0.5)),
    *((0.05, 0.2), (0.3, 0.5), (0.7, 0.4), (0.9, 0.95), (0.98, 0.02)),
)
ASSISTED_DESIGNS = ("Yes or no, 1 rater", "A scale of 7, 3 raters", "3 raters, 3 concepts")


def measure_figures(trials):
    print("Design | figures covered | differences covered | width over t's at 50 | at 200")
    for name, design in DESIGNS.items():
        generator, cases = np.random.default_rng(0), {}
        for size, levels in product(STATEMENTS, LEVELS):
            checked = CHECKED_FOR_WIDTH if levels == (0.5, 0.5) else CHECKED
            cases[size, levels] = figures.simulate(design, size, levels, trials, checked, generator)
        rate, difference, _ = np.min(list(cases.values()), axis=0)
        widths = (f"{cases[size, (0.5, 0.5)].width_over_t:.2f}" for size in (50, 200))
        print(name, f"{rate:.1%}", f"{difference:.1%}", *widths, sep=" | ", flush=True)
        yield min(rate, difference)


def measure_assisted(trials):
    print("Model | covered | by the model alone | width over people's alone at 20 | at 100")
    for name, model in assisted.MODELS.items():
        generator, cases = np.random.default_rng(0), {}
        for case in product(ASSISTED_DESIGNS, (10, 20, 100), (0.03, 0.5, 0.9)):
            design, judged, level = case
            checked = (
                CHECKED_FOR_WIDTH if (design, level) == (ASSISTED_DESIGNS[0], 0.5) else CHECKED
            )
            cases[case] = assisted.simulate(
                DESIGNS[design], model, judged, level, trials, checked, generator
            )
        covered, alone, _ = np.min(list(cases.values()), axis=0)
        widths = (
            cases[ASSISTED_DESIGNS[0], size, 0.5].width_over_people_alone for size in (20, 100)
        )
        shown = (f"{covered:.1%}", f"{alone:.1%}", *(f"{width:.2f}" for width in widths))
        print(name, *shown, sep=" | ", flush=True)
        yield covered


def measure_rankings(trials):
    """Each of these studies is fitted by itself, so there are fewer."""
    print("Pairs judged | chances covered")
    for name, schedule in rankings.SCHEDULES.items():
        generator = np.random.default_rng(0)
        covered = min(
            rankings.simulate(schedule, statements, strengths, trials // 4, generator)
            for statements, strengths in product((20, 100), rankings.STRENGTHS)
        )
        print(name, f"{covered:.1%}", sep=" | ", flush=True)
        yield covered


PARTS = {"figures": measure_figures, "assisted": measure_assisted, "rankings": measure_rankings}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000, help="Simulated studies a case")
    parser.add_argument("--part", choices=PARTS, help="Default: all of them")
    options = parser.parse_args()
    if options.trials < CHECKED_FOR_WIDTH:
        parser.error(f"--trials must be at least {CHECKED_FOR_WIDTH}")
    print("Each figure is the worst of its cases.")
    chosen = [options.part] if options.part else PARTS
    least = min(covered for part in chosen for covered in PARTS[part](options.trials))
    assert least >= WANTED
