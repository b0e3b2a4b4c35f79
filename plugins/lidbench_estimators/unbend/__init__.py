"""Local PCA with the curvature regressed out, read by a scorer that was fitted once on random manifolds."""

from lidbench import EstimatorEntry
from lidbench_estimators import diffusion

TUNED_ON = ("table1", "manifolds", "mixtures", "stress", "holdout", "lifelike", "strata", "frontier")

ENTRIES = [
    EstimatorEntry(
        "unbend",
        f"{__name__}.estimator:Unbend",
        "Local PCA with the curvature regressed out, with a confidence and an interval.",
        in_house=True,
        family="unbend",
        role="quick-count",
        tuned_on=TUNED_ON,
    ),
    EstimatorEntry(
        "cascade",
        f"{__name__}.cascade:Cascade",
        "unbend, and a denoiser as further evidence where that is in doubt.",
        in_house=True,
        check_parameters={"steps": 30},
        family="unbend",
        tuned_on=tuple(dict.fromkeys((*TUNED_ON, *diffusion.TUNED_ON))),
        role="count",
    ),
]
