"""`unbend`: cut the data into regions, weigh the evidence on each, and answer each query from its region."""

from dataclasses import dataclass, replace

import numpy as np

from lidbench_estimators.arrays import FloatArray, IntArray, blocks, some_rows
from lidbench_estimators.base import Estimator, at_least
from lidbench_estimators.estimate import Estimate
from lidbench_estimators.spaces import Neighbours, Points, Queries, Search, Space
from lidbench_estimators.spread import without_outliers
from lidbench_estimators.unbend import scorer
from lidbench_estimators.unbend.evidence import Cloud, Evidence, survey
from lidbench_estimators.unbend.glance import NEIGHBOURS
from lidbench_estimators.unbend.regions import Glances

MOST_NUMBERS = 20_000_000  # larger data is sampled
ROWS_KEPT = (5000, 20_000)  # the fewest and the most rows of that sample
CERTAIN = 0.95  # a first survey that is less sure than this is made again with more probes
MORE_PROBES = 3  # times as many
JOIN = 0.3  # the agreement above which two regions are read as one


@dataclass(frozen=True, eq=False)
class Region:
    rows: IntArray
    belief: scorer.Belief

    @property
    def confidence(self) -> float:
        return float(self.belief[:, 0].max())


@dataclass(eq=False, kw_only=True)
class Unbend(Estimator):
    """Local PCA with the curvature regressed out, read by a scorer that was fitted once on random manifolds.

    It trains nothing on the data, and has no scale to set. `predict(Q, details=True)` also gives
    "confidence", the probability that the count is exactly right, and "low" and "high", a 90% interval.
    It learns from up to 20,000 rows, and `search` says how other rows find their neighbours among those.
    """

    random_state: int = 0
    search: Search = "exact"

    def check_settings(self) -> None:
        super().check_settings()
        at_least(0, random_state=self.random_state)

    def rows_needed(self) -> int:
        return NEIGHBOURS + 1

    def learn(self, points: Points) -> None:
        most = int(np.clip(MOST_NUMBERS // points.width, *ROWS_KEPT))
        self.kept_ = some_rows(len(points), most)
        self.glances_ = Glances.of(points if len(points) <= most else points.subset(self.kept_))
        groups: list[list[Region]] = []
        for rows in sorted(self.glances_.regions(), key=len, reverse=True):
            region = self._read(rows)
            agreements = [scorer.agreement(region.belief, group[0].belief) for group in groups]
            if max(agreements, default=0) > JOIN:
                groups[np.argmax(agreements)].append(region)
            else:
                groups.append([region])
        self.regions_ = [self._join(group) for group in groups]

    def cloud(self, rows: IntArray) -> Cloud:
        space = self.glances_.space
        return Cloud.of(without_outliers(space.standardise(space.values[self.glances_.core(rows)])))

    def weigh(self, evidence: Evidence) -> scorer.Belief:
        return scorer.score(evidence)

    def _read(self, rows: IntArray) -> Region:
        cloud, random = self.cloud(rows), np.random.default_rng(self.random_state)
        region = Region(rows, self.weigh(survey(cloud, random)))
        if max(region.confidence, region.belief[:, 1].sum()) < CERTAIN:
            return Region(rows, self.weigh(survey(cloud, random, MORE_PROBES)))
        return region

    def _join(self, group: list[Region]) -> Region:
        """Regions that agree, as one. They are read together unless one is certain."""
        rows = np.sort(np.concatenate([region.rows for region in group]))
        best = max(group, key=lambda region: region.confidence * len(region.rows) ** 0.5)
        if len(group) > 1 and best.confidence < CERTAIN:
            whole = self._read(rows)
            if scorer.agreement(whole.belief, best.belief) > JOIN:
                return whole
        return replace(best, rows=rows)

    def neighbours(self, space: Space, queries: Queries, k: int) -> Neighbours:
        already_searched = space is self.glances_.space and (queries.rows >= 0).all()
        return space.neighbours(queries, k, search="exact" if already_searched else self.search)

    def query(self, queries: Queries) -> Estimate:
        places = np.full(len(self.space_) + 1, -1)
        places[self.kept_] = np.arange(len(self.kept_))
        near = self.neighbours(self.glances_.space, replace(queries, rows=places[queries.rows]), NEIGHBOURS)
        membership = self.glances_.membership(near, [region.rows for region in self.regions_])
        trust = 1 / (1 + self.glances_.remoteness(near).clip(max=1e3) ** 8)
        beliefs = scorer.stack([region.belief for region in self.regions_])

        def decide(block: slice) -> Estimate:
            mixed: FloatArray = np.tensordot(membership[block], beliefs, 1)
            return scorer.decide(mixed, trust[block])

        return Estimate.concatenate([decide(block) for block in blocks(len(queries), beliefs[0].size)])
