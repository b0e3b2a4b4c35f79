"""LIDL: LID from how a learned density changes as the data is blurred."""

from typing import Any

from lidbench import EstimatorEntry, Paper

PAPER = Paper(
    "P. Tempczyk and R. Michaluk and Ł. Garncarek and P. Spurek and J. Tabor and A. Goliński",
    "LIDL: Local intrinsic dimension estimation using approximate likelihood",
    2022,
    proceedings="ICML",
    arxiv="2206.14882",
)
TUNED_ON = ("table1", "table2", "lollipop", "manifolds", "mixtures", "stress", "holdout")


def _entry(name: str, target: str, summary: str, **others: Any) -> EstimatorEntry:
    common: dict[str, Any] = {
        "family": "lidl",
        "tuned_on": TUNED_ON,
        "check_parameters": {"steps": 30},
        "scale_from": "tangent",
        "revision": 2,
    }
    return EstimatorEntry(name, f"{__name__}.{target}", summary, **PAPER.cited, **common | others)


ENTRIES = [
    _entry("lidl-maf", "flows:LIDLMAF", "LIDL on a masked autoregressive flow.", aliases=["lidl"]),
    _entry("lidl-nsf", "flows:LIDLNSF", "LIDL on a spline flow."),
    _entry(
        "lidl-glow",
        "images:LIDLGlow",
        "LIDL on Glow, for images.",
        tuned_on=("images", "holdout"),
        needs="images",
        cost="minutes",
    ),
    _entry("lidl-gmm", "mixture:LIDLGMM", "LIDL on a Gaussian mixture."),
    _entry(
        "lidl-paper",
        "paper:LIDLPaper",
        "LIDL as published: one flow for each δ.",
        tuned_on=(),
        cost="minutes",
        scale_from="",
    ),
]
