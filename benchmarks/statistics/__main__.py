"""Coverage, false winners and power of the intervals and tests, in simulated studies."""

import argparse
import sys
from itertools import product

import numpy as np

from benchmarks.statistics import assisted, correlations, figures, plans, rankings, rounds, texts
from benchmarks.statistics.designs import DESIGNS
from commonwhy.metrics.rouge import rouge

LEAST_COVERAGE, MOST_FALSE_WINNERS, MOST_POWER_LOST, MOST_WIDTH = 0.93, 0.06, 0.05, 1.2
PLANNED_POWER, PILOTS = (0.75, 0.9), 10
STATEMENTS = (20, 30, 50, 100, 200)
POWER_FROM = 30  # Statements.
# The two systems' levels, which for yes or no are their rates.
EQUAL = ((0.02, 0.02), (0.1, 0.1), (0.5, 0.5))
RARE = ((0.05, 0.2), (0.9, 0.95), (0.98, 0.02))
COMMON = ((0.55, 0.45), (0.6, 0.4), (0.4, 0.7), (0.8, 0.65))
YES_NO_AND_SCALE = [DESIGNS["Yes or no, 1 rater"], DESIGNS["A scale of 7, used in its middle"]]

_PAIRED_HEADER = "figures covered | differences covered | false winners | t's | power lost to t"


def row(name, *figures):
    cells = (f"{one:z.1%}" if isinstance(one, float) else one for one in figures)
    print(name, *cells, sep=" | ", flush=True)


def meets_paired_targets(name, equal, common, rare=()):
    """`equal` and `common` have lists of outcomes by the number of statements."""
    nulls = np.concatenate(list(equal.values()))
    figure, difference, *_ = np.vstack([nulls, *common.values(), *rare]).min(axis=0)
    *_, false, false_by_t = nulls.max(axis=0)
    lost = [
        one.winners_by_t - one.winners
        for size, outcomes in common.items()
        if size >= POWER_FROM and equal[size][-1].winners_by_t <= MOST_FALSE_WINNERS
        for one in outcomes
    ]
    row(name, figure, difference, false, *((false_by_t, max(lost)) if lost else "--"))
    covers = min(figure, difference) >= LEAST_COVERAGE
    return covers and false <= MOST_FALSE_WINNERS and max(lost, default=0) <= MOST_POWER_LOST


def simulated(design, size, levels, trials, generator):
    """A case within a point of the coverage target, on either side, gets four times the studies."""
    found = figures.simulate(design, size, levels, trials, generator)
    if abs(min(found.figure_covered, found.difference_covered) - LEAST_COVERAGE) >= 0.01:
        return found
    more = [figures.simulate(design, size, levels, trials, one) for one in generator.spawn(3)]
    return figures.Outcome(*np.mean([found, *more], axis=0))


def measure_figures(trials, generator):
    print(f"Design | {_PAIRED_HEADER}")
    for name, design in DESIGNS.items():
        # In a pair, the second system has what the first leaves.
        nulls = EQUAL[-1:] if design.is_pair else EQUAL
        equal, common, rare = (
            {
                size: [simulated(design, size, one, trials, generator) for one in levels]
                for size in STATEMENTS
            }
            for levels in (nulls, COMMON, RARE)
        )
        yield meets_paired_targets(name, equal, common, rare.values())


def measure_rouge(trials, generator):
    print(f"Score | {_PAIRED_HEADER}")
    population = texts.Population(generator)
    weak, *better = (
        rouge(population.written(gain), population.references) for gain in (0, 0.04, 0.08, 0.15)
    )
    for name in ("rouge_1", "rouge_2", "rouge_l"):
        equal, common = (
            {
                size: [
                    texts.simulate_rouge(one[name], weak[name], size, trials, generator, is_equal)
                    for one in systems
                ]
                for size in STATEMENTS
            }
            for systems, is_equal in ((better[:1], True), (better, False))
        )
        yield meets_paired_targets(name, equal, common)


def measure_new_raters(trials, generator):
    """Many cases lie within a point of the target, so all get four times the studies."""
    print("Raters | false winners | if raters were ignored | power for 0.2 on 100 statements")
    for name, crowds in rounds.CROWDS.items():
        cases = product(YES_NO_AND_SCALE, (20, 50, 200), (0.1, 0.3, 0.5))
        false, ignoring = np.max(
            [
                rounds.simulate_new_raters(design, crowds, size, spread, 0, 4 * trials, generator)
                for design, size, spread in cases
            ],
            axis=0,
        )
        yes_no = YES_NO_AND_SCALE[0]
        power, _ = rounds.simulate_new_raters(yes_no, crowds, 100, 0.1, 0.2, trials, generator)
        row(name, false, ignoring, power)
        yield false <= MOST_FALSE_WINNERS


def measure_unfinished(trials, generator):
    print("Of the new round, judged | false winners | if every inherited answer counted")
    for progress in (0, 0.1, 0.25, 0.5, 0.9):
        false, counting_all = np.max(
            [
                rounds.simulate_unfinished(design, size, progress, trials // 2, generator)
                for design, size in product(YES_NO_AND_SCALE, (20, 50, 200))
            ],
            axis=0,
        )
        row(f"{progress:.0%}", false, counting_all)
        yield false <= MOST_FALSE_WINNERS


def measure_bleu(trials, generator):
    """sacreBLEU tests one study at a time, so there are few."""
    print("Statements | systems | winners | by sacreBLEU's randomization | by its bootstrap")
    population = texts.Population(generator)
    for size, gain in ((20, 0.22), (50, 0.15), (200, 0.08), (50, 0)):
        ours, peer, bootstrap = texts.simulate_bleu(population, gain, size, trials // 25, generator)
        row(size, "differ" if gain else "equal", ours, peer, bootstrap)
        yield peer - ours <= MOST_POWER_LOST


def measure_assisted(trials, generator):
    print("Model | covered | by the model alone | width at 50, over people's alone | ppi-python's")
    for name, model in assisted.MODELS.items():
        cases = product(YES_NO_AND_SCALE, (20, 50, 100), (0.1, 0.5, 0.75))
        found = {case: assisted.simulate(model, *case, trials // 2, generator) for case in cases}
        covered, alone, *_ = np.min(list(found.values()), axis=0)
        at_50 = [one for (_, size, level), one in found.items() if size == 50 and level > 0.1]
        *_, over_people, over_peer = np.max(at_50, axis=0)
        row(name, covered, alone, f"{over_people:.2f}", f"{over_peer:.2f}")
        yield covered >= LEAST_COVERAGE and over_peer <= MOST_WIDTH


def measure_rankings(trials, generator):
    """Each of these studies is fitted by itself, so there are fewer."""
    print("Pairs judged | chances covered")
    for name, schedule in rankings.SCHEDULES.items():
        covered = min(
            rankings.simulate(schedule, statements, strengths, trials // 8, generator)
            for statements, strengths in product((20, 100), rankings.STRENGTHS)
        )
        row(name, covered)
        yield covered >= LEAST_COVERAGE


def measure_plans(trials, generator):
    """A pilot's plan varies with its sample, so its power is a mean over several pilots."""
    print("Answers | power from true assumptions, least | most | from pilots, least | most")
    for name, design in plans.CASES.items():
        assumed = [
            plans.power(design, levels, size, trials, generator, comparisons)
            for levels, comparisons in product(plans.LEVELS, (1, 6))
            for size in plans.from_assumptions(design, levels, comparisons, generator)[
                ::2
            ].itertuples()
        ]
        piloted = np.mean(
            [
                [
                    plans.power(design, levels, size, trials // PILOTS, generator)
                    for levels in plans.LEVELS
                    for size in plans.from_a_pilot(design, levels, 50, 2, generator)[
                        ::2
                    ].itertuples()
                ]
                for _ in range(PILOTS)
            ],
            axis=0,
        )
        row(name, min(assumed), max(assumed), piloted.min(), piloted.max())
        least, most = PLANNED_POWER
        yield all(least <= one <= most for one in (*assumed, *piloted))


def measure_correlations(trials, generator):
    print("Answers | rank correlations covered")
    for name in correlations.CASES:
        covered = min(
            correlations.simulate(name, *case, trials // 2, generator)
            for case in product((20, 100), (1, 8), (0, 0.5, 0.9))
        )
        row(name, covered)
        yield covered >= LEAST_COVERAGE


PARTS = {
    "figures": measure_figures,
    "rouge": measure_rouge,
    "new-raters": measure_new_raters,
    "unfinished": measure_unfinished,
    "bleu": measure_bleu,
    "assisted": measure_assisted,
    "rankings": measure_rankings,
    "plans": measure_plans,
    "correlations": measure_correlations,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5000, help="Simulated studies a case")
    parser.add_argument("--part", choices=PARTS, action="append", help="Default: all of them")
    options = parser.parse_args()
    if options.trials < 100:
        parser.error("--trials must be at least 100")
    print("Each figure is the worst of its cases.")
    met = {
        part: list(PARTS[part](options.trials, np.random.default_rng(0)))
        for part in options.part or PARTS
    }
    if missed := [part for part, rows in met.items() if not all(rows)]:
        sys.exit(f"Missed a target: {', '.join(missed)}")
