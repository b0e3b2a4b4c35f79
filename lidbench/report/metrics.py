"""What can be measured of a cell. This module is light, so that the command line can list the names."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    """A column of the scores. `badness` takes its value and the true LID, and is lowest for the best."""

    column: str
    title: str
    badness: Callable[[float, float], float] = lambda value, truth: value
    decimals: int = 2


METRICS = {
    "estimate": Metric("mean", "Estimated LID", lambda value, truth: abs(value - truth)),
    "bias": Metric("bias", "Bias", lambda value, truth: abs(value)),
    "mae": Metric("mae", "Mean absolute error"),
    "relative-mae": Metric("relative_mae", "Relative MAE", decimals=3),
    "rounded-mae": Metric("rounded_mae", "MAE after rounding"),
    "mean-error": Metric("mean_error", "Relative error of the mean", decimals=3),
    "concordance": Metric("concordance", "Concordance index", lambda value, truth: -value, 3),
    "time": Metric("seconds", "Time (s)", decimals=3),
    "memory": Metric("memory_mb", "Memory (MB)", decimals=0),
}
