"""`tangent`: count the tangent directions in the spectrum of a denoiser's Jacobian."""

from dataclasses import dataclass

from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.base import Details
from lidbench_estimators.diffusion.base import DenoiserEstimator, on_all_scales
from lidbench_estimators.diffusion.denoiser import Denoiser
from lidbench_estimators.learned import probes
from lidbench_estimators.learned.base import Part
from lidbench_estimators.learned.spectra import spectra


@dataclass(eq=False, kw_only=True)
class Tangent(DenoiserEstimator):
    """The number of eigenvalues of a denoiser's Jacobian above ½, at the scales where the gap is clean.

    A denoiser keeps a step along the manifold and undoes a step across it, so the eigenvalues split into a
    cluster near 1 and one near 0. No scale has to be set. `predict(Q, details=True)` also gives each point's
    "confidence", from 0 to 1, and the "sigma" that shows its gap best. `steps` is the training budget.

    It builds on NB (arXiv 2212.12611) and LHSD (arXiv 2605.01221), which read the same split at one scale.
    """

    def read_part(self, part: Part[Denoiser], values: FloatArray) -> Details:
        found = spectra(part.network, values, part.frame.variances, part.notes["scales"])
        details = probes.judge(part, values, found)
        return details | on_all_scales(details["curve"])
