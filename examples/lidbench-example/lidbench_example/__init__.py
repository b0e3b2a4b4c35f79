"""An example plugin. It names its targets as text, so that `lidbench list` does not import them."""

import lidbench


@lidbench.hookimpl
def lidbench_estimators() -> list[lidbench.EstimatorEntry]:
    target = "lidbench_example.participation:ParticipationRatio"
    return [lidbench.EstimatorEntry("participation", target, "The local participation ratio.")]


@lidbench.hookimpl
def lidbench_datasets() -> list[lidbench.DatasetEntry]:
    return [lidbench.DatasetEntry("cylinder", "lidbench_example.cylinder:Cylinder", "A cylinder (d = 2).")]
