"""Estimators that read LID off one noise-conditioned denoiser."""

from typing import Any

from lidbench import EstimatorEntry, Paper

FLIPD = Paper(
    "H. Kamkari and B. L. Ross and R. Hosseinzadeh and J. C. Cresswell and G. Loaiza-Ganem",
    "A geometric view of data complexity: Efficient local intrinsic dimension estimation with diffusion "
    "models",
    2024,
    proceedings="NeurIPS",
    arxiv="2406.03537",
)
NB = Paper(
    "J. P. Stanczuk and G. Batzolis and T. Deveney and C.-B. Schönlieb",
    "Diffusion models encode the intrinsic dimension of data manifolds",
    2024,
    proceedings="ICML",
    arxiv="2212.12611",
)
LHSD = Paper(
    "G. Osada",
    "Local Hessian spectral filtering for robust intrinsic dimension estimation",
    2026,
    proceedings="ICML",
    arxiv="2605.01221",
)
DENOISING_LOSS = Paper(
    "E. Yeats and A. Jacobson and D. Hannan and Y. Jia and T. Doster and H. Kvinge and S. Mahan",
    "A connection between score matching and local intrinsic dimension",
    2025,
    arxiv="2510.12975",
)
TUNED_ON = ("table1", "lollipop", "manifolds", "mixtures", "stress", "images", "holdout")


def _entry(name: str, target: str, summary: str, **others: Any) -> EstimatorEntry:
    common: dict[str, Any] = {"family": "diffusion", "tuned_on": TUNED_ON, "check_parameters": {"steps": 30}}
    return EstimatorEntry(name, f"{__name__}.{target}", summary, **common | others)


def _matched(name: str, target: str, summary: str, paper: Paper) -> EstimatorEntry:
    return _entry(name, f"rivals:{target}", summary, scale_from="tangent", revision=2, **paper.cited)


def _published(name: str, target: str, summary: str, paper: Paper, **parameters: Any) -> EstimatorEntry:
    return _entry(name, f"rivals:{target}", summary, parameters=parameters, **paper.cited)


ENTRIES = [
    _entry(
        "tangent",
        "tangent:Tangent",
        "Tangent directions of a denoiser, with a confidence.",
        in_house=True,
        revision=2,
    ),
    _matched("flipd", "FLIPD", "The Fokker-Planck estimator.", FLIPD),
    _matched("nb", "NB", "The rank of the normal bundle.", NB),
    _matched("lhsd", "LHSD", "A soft count in the score's Jacobian.", LHSD),
    _published("flipd-paper", "FLIPD", "FLIPD as published: at a knee.", FLIPD, scale="first-knee"),
    # These papers set σ by eye. Each gets the one that does best on the tuning suites.
    _published("nb-paper", "NB", "NB as published: at one σ.", NB, sigma=0.1),
    _published("lhsd-paper", "LHSD", "LHSD as published: at one σ.", LHSD, sigma=0.03),
    _published("denoising-loss", "DenoisingLoss", "The error of a denoiser at one σ.", DENOISING_LOSS),
]
