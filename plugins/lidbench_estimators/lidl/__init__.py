"""LIDL: LID from how a learned density changes as the data is blurred."""

from typing import Any

from lidbench import EstimatorEntry

CITATION = (
    'Tempczyk, Goliński, Spurek and Tabor, "LIDL: Local Intrinsic Dimension estimation using approximate '
    'Likelihood"'
)
TUNED_ON = ("table1", "table2", "lollipop", "manifolds", "mixtures", "stress")


def _entry(name: str, target: str, summary: str, **others: Any) -> EstimatorEntry:
    others = {"tuned_on": TUNED_ON, "check_parameters": {"steps": 30}} | others
    return EstimatorEntry(name, f"{__name__}.{target}", summary, citation=CITATION, family="lidl", **others)


ENTRIES = [
    _entry("lidl-maf", "flows:LIDLMAF", "LIDL on a masked autoregressive flow.", aliases=["lidl"]),
    _entry("lidl-nsf", "flows:LIDLNSF", "LIDL on a spline flow."),
    _entry("lidl-glow", "images:LIDLGlow", "LIDL on Glow, for images.", tuned_on=("images",)),
    _entry("lidl-gmm", "mixture:LIDLGMM", "LIDL on a Gaussian mixture."),
    _entry("lidl-paper", "paper:LIDLPaper", "LIDL as published: one flow for each δ.", tuned_on=()),
]
