"""Tables 2 to 7 and Figures 2 and 3 of Fang and Zhang."""

from collections.abc import Sequence
from dataclasses import replace

from commonwhy.pipeline.templates import MODES, TEMPLATES, Template
from commonwhy.training.experiments.fang_steps import (
    RANKS,
    Copy,
    Generation,
    Lead,
    Lm,
    Point,
    Precision,
)
from commonwhy.training.experiments.fang_study import fang_study_table
from commonwhy.training.experiments.systems import SystemTest
from commonwhy.training.experiments.tables import Column, Row, Table

BERT, BERT_LARGE = "google-bert/bert-base-uncased", "google-bert/bert-large-uncased"
ROBERTA, ROBERTA_LARGE = "FacebookAI/roberta-base", "FacebookAI/roberta-large"

_BLEU_4, _BLEU_3 = Column("BLEU-4", "bleu_4", 2), Column("BLEU-3", "bleu_3", 2)
_METEOR = Column("METEOR", "meteor", 2)
_PRECISION = Column("Concept precision", "concept_precision", 2)
_ROUGES = [Column(f"ROUGE-{kind}", f"rouge_{kind.lower()}", 2) for kind in ("1", "2", "L", "Lsum")]
_ALL_METRICS = [_BLEU_4, Column("Official BLEU", "bleu", 2), _PRECISION, _BLEU_3, _METEOR, *_ROUGES]

# As printed: ROUGE-1, 2, L and Lsum, METEOR, BLEU-3, BLEU-4.
_TABLE_2 = {
    "No concepts": (Point("none"), "37.18 12.81 33.21 33.19 29.70 28.09 18.51"),
    "Random concepts": (Point("random"), "34.15 11.64 29.93 29.16 27.37 26.44 16.37"),
    "Knowledge graph": (Point("graph"), "37.01 12.60 33.23 33.21 29.96 28.36 19.33"),
    "BERT-base": (Point(Lm(BERT)), "37.10 12.89 33.18 33.24 29.74 28.73 19.67"),
    "BERT-large": (Point(Lm(BERT_LARGE)), "37.20 13.52 33.52 33.51 30.02 30.10 21.04"),
    "RoBERTa-base": (Point(Lm(ROBERTA)), "37.15 13.38 33.25 33.20 30.39 29.39 20.10"),
    "RoBERTa-large": (Point(Lm(ROBERTA_LARGE)), "37.33 13.26 33.38 33.37 30.34 29.62 20.23"),
    "Upper bound": (Point("upper-bound"), "43.75 25.74 38.26 38.31 - 47.93 42.55"),
}
_MAIN_ROWS = ("No concepts", "Random concepts", "Knowledge graph", "BERT-base", "RoBERTa-large")
_ALL_WEIGHTS, _COPIED = "BERT-base, all weights", "The statement, copied"
_LEADS = (
    ("BERT-base", "No concepts"),
    ("RoBERTa-large", "No concepts"),
    ("Knowledge graph", "No concepts"),
    ("Random concepts", "No concepts"),
    ("BERT-base", "Knowledge graph"),
    ("RoBERTa-large", "Knowledge graph"),
    ("RoBERTa-large", "BERT-base"),
    (_ALL_WEIGHTS, "BERT-base"),
    ("BERT-base", _COPIED),
)
_TABLE_3 = (19.67, 19.72, 19.84, 19.58, 19.89)
_TABLE_4: dict[Template, tuple[float, float]] = {
    0: (19.67, 29.74),
    "none": (19.58, 29.66),
    "ensemble": (20.21, 30.03),
    "random": (20.28, 30.14),
}
_TABLE_5 = {
    Lm(BERT, 0): "37.15 12.84 33.11 33.13 29.31 28.38 19.16",
    Lm(BERT, 0.2): "37.10 12.89 33.18 33.24 29.74 28.73 19.67",
    Lm(BERT, 0.5): "37.30 13.07 33.80 33.75 29.71 28.86 19.83",
    Lm(BERT, 1): "37.50 13.15 33.91 33.89 29.84 29.61 20.47",
    Lm(ROBERTA_LARGE, 0): "37.09 12.77 33.16 33.18 29.78 28.30 18.60",
    Lm(ROBERTA_LARGE, 0.2): "37.33 13.16 33.38 33.37 30.24 29.62 20.23",
    Lm(ROBERTA_LARGE, 0.5): "37.58 13.63 33.62 33.68 30.28 30.00 20.78",
    Lm(ROBERTA_LARGE, 1): "37.84 13.88 34.97 33.95 30.46 30.69 21.72",
}
_TABLE_6 = {
    Lm(BERT, 0): (2.40, 1.87, 2.16, 2.36, 2.08),
    Lm(BERT, 0.2): (20.00, 16.16, 13.02, 9.55, 6.71),
    Lm(BERT, 1): (30.60, 22.20, 17.84, 12.61, 8.59),
    Lm(ROBERTA_LARGE, 0): (2.10, 2.03, 2.28, 2.12, 2.23),
    Lm(ROBERTA_LARGE, 0.2): (38.20, 26.73, 21.18, 14.78, 9.84),
    Lm(ROBERTA_LARGE, 1): (47.50, 34.80, 28.42, 20.15, 13.83),
}
_PRECISION_KINDS = {"filtered": "", "unfiltered": ", unfiltered", "union": ", union of references"}


def fang_zhang_tables(recipe: str) -> list[Table]:
    def table(
        name: str, about: str, caption: str, columns: Sequence[Column], rows: list[Row]
    ) -> Table:
        title = f"Fang and Zhang, {name.replace('-', ' ').capitalize()}: {about}"
        whole = f"These are test scores with the recipe {recipe}. {caption}".strip()
        return Table(f"fang-{name.removeprefix('table-')}", title, whole, columns, rows)

    def alone(label: str, point: Point, printed: str = "", seed: int = 0) -> Row:
        step = Generation(recipe, (point,), seed=seed)
        return Row(label, step, _as_printed(printed), f"{point}:")

    def swept(sweep: str, points: Sequence[Point]) -> dict[Point, Row]:
        if recipe == "paper":
            return {point: alone("", point) for point in points}
        step = Generation(recipe, tuple(points), sweep)
        return {point: Row("", step, prefix=f"{point}:") for point in points}

    shared = "One generator, trained across the {}, serves every row." * (recipe == "cpu")
    every: list[Template] = [*range(len(TEMPLATES)), *MODES]
    templates = swept("templates", [Point(Lm(BERT, template=one)) for one in every])
    by_k = swept("k", [Point(Lm(BERT), k) for k in (1, 2, 3, 4, 5, 7, 10)])
    by_m = swept("m", [Point(m, k) for k in (1, 3, 5, 8) for m in range(1, k + 1)])
    light = SystemTest("light", "generator")
    return [
        *_main_result(recipe),
        table(
            "table-2",
            "sources of concepts",
            "T5-small is the generator, except in the rows that name a bundled system or copy the "
            "statement. The paper cut its own split and names no BLEU tool, so its figures are a "
            "guide and not the same measurement.",
            _ALL_METRICS,
            [
                *(alone(label, *row) for label, row in _TABLE_2.items()),
                *(alone(f"BERT-base, seed {n}", Point(Lm(BERT)), seed=n) for n in (1, 2)),
                Row(_COPIED, Copy()),
                Row("light, first beam", replace(light, first=True)),
                Row("light", light),
            ],
        ),
        table(
            "table-3",
            "templates",
            shared.format("templates of Tables 3 and 4"),
            [_BLEU_4, _PRECISION],
            [
                replace(
                    templates[Point(Lm(BERT, template=n))],
                    label=f"Template {n}",
                    published={"bleu_4": bleu},
                )
                for n, bleu in enumerate(_TABLE_3)
            ],
        ),
        table(
            "table-4",
            "no template, all of them, or one at random",
            shared.format("templates of Tables 3 and 4"),
            [_BLEU_4, _METEOR, _PRECISION],
            [
                replace(
                    templates[Point(Lm(BERT, template=template))],
                    label=str(template or "template 0").capitalize(),
                    published={"bleu_4": bleu, "meteor": meteor},
                )
                for template, (bleu, meteor) in _TABLE_4.items()
            ],
        ),
        table(
            "table-5",
            "the conceptor's share of the data",
            "The paper's Tables 2 and 5 differ on RoBERTa-large at 20%. Each is quoted as printed.",
            _ALL_METRICS,
            [alone(_label(lm), Point(lm), printed) for lm, printed in _TABLE_5.items()],
        ),
        table(
            "table-6",
            "concept precision",
            "P@k is the precision of the top k words. The first row of each three uses our filter, "
            "which keeps whole content words that the statement lacks. The paper doesn't say "
            "whether it filters. In the third row, a word is correct if any reference has it.",
            [Column(f"P@{k}", str(k), 2) for k in RANKS],
            [
                Row(
                    _label(lm) + suffix,
                    Precision(recipe, lm),
                    {} if suffix else dict(zip(map(str, RANKS), printed, strict=True)),
                    f"{kind}:",
                )
                for lm, printed in _TABLE_6.items()
                for kind, suffix in _PRECISION_KINDS.items()
            ],
        ),
        fang_study_table(),
        table(
            "figure-2",
            "the number of concepts",
            "The paper gives no values. Its curves rise to k = 3 and then fall. "
            + shared.format("values of k"),
            [_BLEU_4, _BLEU_3],
            [
                replace(row, label=f"k = {p.k}", place=("BERT-base", "k", p.k))
                for p, row in by_k.items()
            ],
        ),
        table(
            "figure-3",
            "m correct words among k",
            "The paper gives no values. Its curves rise with m, and for one m a smaller k does "
            "better. A short reference has fewer than m words to give, so the precision shows the "
            "share that was reached, over all references. " + shared.format("values of k and m"),
            [_BLEU_4, _BLEU_3, _PRECISION],
            [
                replace(
                    row, label=f"{p.source} of {p.k}", place=(f"k = {p.k}", "m", int(str(p.source)))
                )
                for p, row in by_m.items()
            ],
        ),
    ]


def _main_result(recipe: str) -> list[Table]:
    """Five rows of Table 2 at the paper's three epochs, and their paired differences."""
    on_cpu = recipe == "cpu"
    steps = {
        label: Generation(recipe, (_TABLE_2[label][0],), longer="adapters" * on_cpu)
        for label in _MAIN_ROWS
    }
    if on_cpu:
        steps[_ALL_WEIGHTS] = replace(steps["BERT-base"], longer="all-weights")
    printed = {label: _as_printed(_TABLE_2[label][1]) for label in _MAIN_ROWS}
    rows = [
        Row(label, step, printed.get(label, {}), f"{step.points[0]}:")
        for label, step in steps.items()
    ]
    leads = [
        Row(
            f"{first} vs {second}",
            Lead(steps[first], steps.get(second, Copy())),
            {
                name: round(value - printed[second][name], 2)
                for name, value in printed.get(first, {}).items()
                if second in printed
            },
        )
        for first, second in _LEADS
        if first in steps
    ]
    trained = "adapters of rank 32, unless its row says otherwise" if on_cpu else "all its weights"
    return [
        Table(
            "fang-main",
            "Fang and Zhang's main result: Table 2 at three epochs",
            f"These are test scores. T5-small sees every reference three times, with {trained}. "
            "Bare negations are in percent.",
            [*_ALL_METRICS[:2], Column("Bare negations", "bare_negations"), *_ALL_METRICS[2:]],
            [*rows, Row(_COPIED, Copy())],
        ),
        Table(
            "fang-differences",
            "Fang and Zhang's main result: paired differences",
            "Each is the first row's test score less the second's, paired by statement. The "
            "intervals cover the choice of statements, and not that of the seed.",
            [_BLEU_4, _METEOR, Column("Official BLEU", "bleu", 2), _BLEU_3, *_ROUGES],
            leads,
            rows_label="Rows",
        ),
    ]


def _as_printed(printed: str) -> dict[str, float]:
    columns = [*_ROUGES, _METEOR, _BLEU_3, _BLEU_4]
    pairs = zip(columns, printed.split(), strict=bool(printed))
    return {column.figure: float(value) for column, value in pairs if value != "-"}


def _label(lm: Lm) -> str:
    return f"{'BERT-base' if lm.model == BERT else 'RoBERTa-large'}, {lm.share:.0%}"
