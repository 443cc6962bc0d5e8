"""The tables of the figures that people's answers give."""

import pandas as pd

from commonwhy.annotation.analysis.frames import where
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report.tables.columns import counts, rounded

_ENDS = ["low", "high"]
_GAP = [
    *("criterion", "first", "second", "difference", *_ENDS, "p", "p_holm"),
    *("statements", "statements_needed", "finding"),
]


def summary(report: Report) -> pd.DataFrame:
    return _summary(report, report.analysis.figures)


def summary_with_excluded(report: Report) -> pd.DataFrame:
    return _summary(report, report.with_excluded.figures)


def _summary(report: Report, figures: pd.DataFrame) -> pd.DataFrame:
    systems = report.snapshot.systems.set_index("name")
    figures = rounded(figures.assign(total=counts(figures["total"]), n=counts(figures["n"])))
    headline, details = [], []
    for name, criterion in report.criteria.items():
        own = where(figures, criterion=name).set_index("system").reindex(systems.index)
        headline.append(own["figure"].rename(name))
        own = own[["total", "n", *_ENDS]].rename(columns={"total": criterion.scale.total})
        details.append(own.add_prefix(f"{name}_"))
    table = pd.concat([*headline, *details, systems["round"]], axis="columns")
    return table.reset_index(names="Model")


def differences(report: Report) -> pd.DataFrame:
    return rounded(report.analysis.differences[_GAP], ".6g")


def majority(report: Report) -> pd.DataFrame:
    """It has no rows where it would only repeat the summary."""
    analysis, keys = report.analysis, ["criterion", "system"]
    table = analysis.figures[keys] if analysis.beyond_the_mean else analysis.figures[keys].head(0)
    ways = {"mean": analysis.figures, "majority": analysis.majority, "ruled": analysis.ruled}
    for way, figures in ways.items():
        names = {"figure": way, "low": f"{way}_low", "high": f"{way}_high"}
        table = table.merge(figures[[*keys, *names]].rename(columns=names), "left", keys)
    return rounded(table.assign(n=analysis.figures["n"].head(len(table))))


def distributions(report: Report) -> pd.DataFrame:
    shares = report.analysis.distributions.drop(columns="total")
    return rounded(shares.rename(columns={"figure": "share"}))


def pairs(report: Report) -> pd.DataFrame:
    table = report.analysis.pairs.drop(columns="total").rename(columns={"figure": "share_won"})
    return rounded(table.assign(**{one: counts(table[one]) for one in ("wins", "ties", "losses")}))


def ranking(report: Report) -> pd.DataFrame:
    return rounded(report.analysis.ranking.astype({"tempered": int}))


def splits(report: Report) -> pd.DataFrame:
    return rounded(report.splits.figures.drop(columns="total"))


def split_differences(report: Report) -> pd.DataFrame:
    return rounded(report.splits.differences[["column", "group", *_GAP]], ".6g")
