"""Estimators that read the dimension off its curve against distance."""

from lidbench import EstimatorEntry
from lidbench_estimators.neighbours.papers import PAPERS

ENTRIES = [
    EstimatorEntry(
        "corrdim",
        f"{__name__}.corrdim:CorrDim",
        "The correlation dimension (global).",
        pointwise=False,
        family="neighbours",
        needs="distances",
        cost="search",
        role="series",
        revision=2,
        **PAPERS["corrdim"].cited,
    ),
    EstimatorEntry(
        "plateau",
        f"{__name__}.plateau:Plateau",
        "Where the curve of dimension against distance is flat (global).",
        pointwise=False,
        family="neighbours",
        needs="distances",
        cost="search",
        role="scales",
        revision=2,
        in_house=True,
        **PAPERS["gride"].cited,
    ),
]
