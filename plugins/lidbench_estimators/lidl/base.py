"""LIDL itself: the one algorithm that every density is plugged into."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import make_interp_spline

from lidbench import InputError
from lidbench_estimators.arrays import FloatArray, some_rows
from lidbench_estimators.base import at_least
from lidbench_estimators.estimate import Estimate
from lidbench_estimators.functional.likelihood import lidl
from lidbench_estimators.learned.base import LearnedEstimator, Part
from lidbench_estimators.models.atlas import Region
from lidbench_estimators.models.fitted import FittedDensity
from lidbench_estimators.models.frame import Frame
from lidbench_estimators.models.network import restore
from lidbench_estimators.scales.plausible import growth
from lidbench_estimators.scales.rules import Matched
from lidbench_estimators.scales.survey import Survey
from lidbench_estimators.spaces import Queries

WINDOW = 1.5  # the largest δ of a regression over its smallest, as in the paper
WIDTHS = (WINDOW, 3, 6, 12)  # what the automatic choice tries; a wider window averages out more of the error
PLACES = 20  # for a window of each width
FINEST = (0.01, 0.1)  # the bounds on the automatic range's lower end
COARSEST = 1.6  # its upper end, which centres the last window on the denoiser's last σ
THIN_SHARE = 1 / 14  # the finest δ, relative to a thin axis
NEAR_PROBES = 4  # fewer than for a denoiser, since a flow's errors vary more from place to place
CURVE_DELTAS = 13
FINE_BIAS = 0.3  # below the denoiser's, since a flow is less exact at small δ
WILD = 10  # a slope this many times D is no estimate


@dataclass(eq=False, kw_only=True)
class LIDL(LearnedEstimator[FittedDensity, Matched | None]):
    """Blurred by Gaussian noise of spread δ, data near the manifold has log p_δ(x) ≈ (d − D) log δ + c.

    So regress a model's log q_δ(x) on log δ, at `n_deltas` values from `delta_min` to `delta_max`, and return
    D + slope. δ is in units of the data's spread. If only one end is set, the other is a factor 1.5 away.

    If neither is set, δ is chosen from the data. The eigenvalues of I + δ² ∇² log q count the tangent
    directions at some probe points, and each query takes the window, narrow or wide, in which the slopes of
    the probes near it agree best with their counts. The estimate is then kept between 0 and D. With a set
    window it is not, but a query so far from the data that it reads beyond 10·D gets NaN.
    """

    delta_min: float | None = None
    delta_max: float | None = None
    n_deltas: int = 4

    def check_settings(self) -> None:
        super().check_settings()
        at_least(2, n_deltas=self.n_deltas)
        at_least(1e-4, delta_min=self.delta_min, delta_max=self.delta_max)
        if self.window and not self.window[0] < self.window[1]:
            raise InputError(f"delta_min must be below delta_max, but they are {self.window}.")

    @property
    def window(self) -> tuple[float, float] | None:
        """The ends of the regression, if the settings give them."""
        if self.delta_min is not None:
            return self.delta_min, self.delta_max or self.delta_min * WINDOW
        return None if self.delta_max is None else (self.delta_max / WINDOW, self.delta_max)

    def window_in(self, frame: Frame) -> tuple[float, float] | None:
        """The ends of the regression in a part's frame, or None to let the data choose."""
        return self.window

    def deltas(self, region: Region) -> FloatArray:
        """The δ to fit the density over. They reach beyond a set window, to steady its ends."""
        if self.window:
            return np.geomspace(self.window[0] / 2, self.window[1] * 2, CURVE_DELTAS)
        # Neighbours overlook thin directions, so the data may have twice as many as they read.
        thin = np.sqrt(region.frame.variances[: int(2 * region.rough_dimension) + 1][-1])
        finest = min(region.finest_scale, THIN_SHARE * thin)
        return np.geomspace(np.clip(finest, *FINEST), COARSEST, CURVE_DELTAS)

    def probe_count(self, rows: int, axes: int) -> int:
        """More probes serve smaller parts of the data, and each takes a pass per axis."""
        return max(min(rows // 10, 4000 // axes, 1000), 100)

    def log_densities(self, density: FittedDensity, values: FloatArray, deltas: FloatArray) -> FloatArray:
        """What is regressed on log δ, at each row for each of its δ."""
        return density.log_densities(values, deltas)

    def curve(self, Q: Any) -> tuple[FloatArray, FloatArray]:
        """The values of δ, and each query's LID at each of them."""
        details = self.predict(Q, details=True)
        return details["axis_delta"], details["curve"]

    def model_of(self, frame: Frame, scales: FloatArray, weights: Mapping[str, Any]) -> FittedDensity:
        return FittedDensity(frame, scales, restore(self.builder(), frame, weights, self.device_))

    def fit_part(self, region: Region) -> Part[FittedDensity, Matched | None]:
        density = self.train(region, self.deltas(region))
        return Part(density, None if self.window_in(region.frame) else self._match(density, region))

    def read_part(self, part: Part[FittedDensity, Matched | None], values: FloatArray) -> Estimate:
        pairs = sliding_window_view(part.model.scales, 2)
        curves = lidl(sliding_window_view(self._at_scales(part.model, values), 2, 1), pairs, values.shape[1])
        middles = np.sqrt(pairs.prod(axis=1))
        return replace(self._regress(part, values), curve=curves, axis=middles, scale_name="delta")

    def lids(self, queries: Queries) -> FloatArray:
        return self.read(queries, self._regress).lid

    def _match(self, density: FittedDensity, region: Region) -> Matched:
        """How far each probe's slope, in each candidate window, is from its count of directions."""
        rows = some_rows(len(region.values), self.probe_count(*region.values.shape))
        probes, scales = region.values[rows], density.scales[1::2]
        spectra = density.denoiser().spectra(probes, scales)
        counts = Survey.of(probes, growth(region, rows), scales, scales**-FINE_BIAS, spectra).counts
        windows = _windows(density.scales[0], density.scales[-1])
        deltas = self._deltas_in(windows)
        smooth = make_interp_spline(
            np.log(density.scales), self._at_scales(density, probes), axis=1, check_finite=False
        )
        slopes = lidl(smooth(np.log(deltas)), deltas, probes.shape[1])
        return Matched(probes, windows, slopes - counts[:, None], NEAR_PROBES)

    def _at_scales(self, density: FittedDensity, values: FloatArray) -> FloatArray:
        return self.log_densities(density, values, np.tile(density.scales, (len(values), 1)))

    def _deltas_in(self, windows: FloatArray) -> FloatArray:
        return np.geomspace(windows[:, 0], windows[:, 1], self.n_deltas, axis=1)

    def _regress(self, part: Part[FittedDensity, Matched | None], values: FloatArray) -> Estimate:
        if window := self.window_in(part.model.frame):
            windows = np.tile(window, (len(values), 1))
        elif part.rule:
            windows = part.rule.choose(values)
        else:
            raise InputError("It was fitted with a set δ, so it has no counts to match. Fit it again.")
        deltas = self._deltas_in(windows)
        lid = lidl(self.log_densities(part.model, values, deltas), deltas, values.shape[1])
        most = self.n_features_in_
        # Far from the data the slope grows without bound, and one such row would wreck a mean.
        lid = np.where(np.abs(lid) <= WILD * most, lid, np.nan) if window else lid.clip(0, most)
        return Estimate(lid, scale=np.sqrt(windows.prod(axis=1)))


def _windows(finest: float, coarsest: float) -> FloatArray:
    """The ends of each window that the automatic choice tries."""
    widths = [width for width in WIDTHS if width < coarsest / finest]
    return np.vstack(
        [np.outer(np.geomspace(finest, coarsest / width, PLACES), [1, width]) for width in widths]
    )
