"""Estimators that read LID off each point's nearest neighbours."""

from typing import Any

from lidbench import EstimatorEntry
from lidbench_estimators.neighbours.papers import PAPERS


def _pointwise(name: str, target: str, summary: str, **others: Any) -> EstimatorEntry:
    others = {"family": "neighbours", "cost": "search", "needs": "distances", **PAPERS[name].cited, **others}
    return EstimatorEntry(name, f"{__name__}.{target}", summary, **others)


def _global(name: str, target: str, summary: str, **others: Any) -> EstimatorEntry:
    return _pointwise(name, target, f"{summary} (global).", pointwise=False, **others)


ENTRIES = [
    _pointwise("mle", "growth:MLE", "Maximum likelihood on neighbour distances.", role="local"),
    _pointwise("mada", "growth:MADA", "How far a neighbourhood grows as it doubles."),
    _pointwise("mom", "growth:MOM", "The method of moments: LID as odds.", aliases=["odds"]),
    _pointwise("tle", "growth:TLE", "Likelihood over all pairs in a neighbourhood.", needs="coordinates"),
    _pointwise("ess", "shape:ESS", "Expected simplex skewness.", needs="coordinates"),
    _pointwise("lpca", "shape:LocalPCA", "Principal components of each neighbourhood.", needs="coordinates"),
    _pointwise("ca-pca", "shape:CurvedPCA", "Local PCA, adjusted for curvature.", needs="coordinates"),
    _pointwise("abid", "shape:ABID", "The angles between the neighbours.", needs="coordinates"),
    _global("twonn", "ratios:TwoNN", "The ratio of the two nearest distances"),
    _global("gride", "ratios:Gride", "The ratio of any two distances"),
    _global("mind-ml", "ratios:MiNDML", "Likelihood of the nearest distance"),
    _global("abide", "adaptive:ABIDE", "Counts in balls of constant density"),
    _global("geomle", "adaptive:GeoMLE", "Maximum likelihood, carried on to a radius of 0"),
    _global("binomial", "binomial:Binomial", "Counts in balls, for bits and whole numbers", role="discrete"),
    _global(
        "danco",
        "danco:DANCo",
        "Distances and angles against simulated balls",
        needs="coordinates",
        revision=2,
    ),
    _global("knn", "scaling:GraphLength", "Growth of the kNN graph's length"),
    _global("regdim", "scaling:RegDim", "Regression of distance on rank"),
    _global("ecap", "graph:ECap", "Overlaps in the kNN graph"),
    _global("edp", "graph:EDP", "Doubling in the kNN graph"),
]
