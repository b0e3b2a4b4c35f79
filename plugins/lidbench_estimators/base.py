"""What every built-in estimator shares: the scikit-learn interface around one input preparation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Generic, Literal, Self, cast, overload

import numpy as np
from typing_extensions import TypeVar

from lidbench import InputError
from lidbench_estimators.arrays import FloatArray, IntArray
from lidbench_estimators.estimate import Details, Estimate
from lidbench_estimators.spaces import Metric, Neighbours, Points, Queries, Space, check_metric, prepare

Needs = Literal["distances", "offsets", "coordinates"]
S = TypeVar("S", bound=Space, default=Points)


@dataclass(eq=False)
class Estimator(ABC, Generic[S]):
    """A subclass is a dataclass of its settings, with `learn` and `query`.

    It does not inherit from scikit-learn's base class, whose import takes longer than most estimates.

    Attributes:
        needs: "distances" alone; "offsets", the vectors to each point's neighbours; or "coordinates", in
            which case `learn` is given `Points`.
    """

    metric: Metric = field(default="euclidean", kw_only=True)
    period: float | None = field(default=None, kw_only=True)

    needs: ClassVar[Needs] = "coordinates"
    takes_images: ClassVar[bool] = False
    prepare = staticmethod(prepare)

    def check_settings(self) -> None:
        """Refuse settings that cannot work on any data."""
        check_metric(self.metric, self.period)

    def rows_needed(self) -> int:
        return 2

    @abstractmethod
    def learn(self, space: S, /) -> None:
        """Fit to the prepared data."""

    @abstractmethod
    def query(self, queries: Queries) -> Estimate:
        """Estimate at the prepared queries."""

    def lids(self, queries: Queries) -> FloatArray:
        """The estimates alone, which a subclass may find more cheaply."""
        return self.query(queries).lid

    def fit(self, X: Any, y: object = None) -> Self:
        """Fit to an array, a table, a tensor, a sparse matrix, or the result of `prepare`."""
        vars(self).pop("n_features_in_", None)  # a fit that fails must not leave the last one in use
        self.check_settings()
        given = (X if isinstance(X, Space) else prepare(X, self.metric, self.period)).without_twins
        if self.metric not in ("euclidean", given.metric):
            raise InputError(f"The data was prepared with metric={given.metric}, not {self.metric}.")
        if len(given) < self.rows_needed():
            raise InputError(
                f"{type(self).__name__} needs at least {self.rows_needed()} distinct rows "
                f"with these settings, but the data has {len(given)}."
            )
        self.space_ = self._as_needed(given)
        self.learn(self.space_)
        self.n_features_in_ = given.width
        self.n_duplicates_ = given.duplicates
        return self

    def _as_needed(self, space: Space) -> S:
        if self.needs == "distances" or (self.needs == "offsets" and space.has_offsets):
            return cast(S, space)
        return cast(S, space.embedded)

    @overload
    def predict(self, Q: Any, details: Literal[False] = False) -> FloatArray: ...

    @overload
    def predict(self, Q: Any, details: Literal[True]) -> Details: ...

    def predict(self, Q: Any, details: bool = False) -> FloatArray | Details:
        """The LID at each row of Q or, with `details`, a dict that holds it under "lid"."""
        if not self.__sklearn_is_fitted__():
            raise InputError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        queries = Q if isinstance(Q, Queries) else self.locate(Q)
        if not details:
            return np.asarray(self.lids(queries) if len(queries) else [], dtype=np.float64)
        return (self.query(queries) if len(queries) else Estimate(np.empty(0))).details()

    def locate(self, Q: Any) -> Queries:
        return self.space_.locate(Q)

    def neighbours(self, space: Space, queries: Queries, k: int) -> Neighbours:
        """The search, as this estimator's settings ask for it."""
        return space.neighbours(queries, k)

    def nearest(self, Q: Any, k: int) -> IntArray:
        """For each query, the numbers in the fitted data of up to k nearest distinct rows, never its own."""
        space = self.space_
        found = self.neighbours(space, space.locate(Q), min(k, space.most_neighbours))
        return space.first_rows[found.indices]

    def fit_predict(self, X: Any, y: object = None) -> FloatArray:
        return self.fit(X).predict(X)

    def transform(self, X: Any) -> FloatArray:
        """The LID as one column, for use in the middle of a pipeline."""
        return self.predict(X)[:, None]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if extra := set(params) - set(self.get_params()):
            raise InputError(f"{type(self).__name__} has no setting {', '.join(sorted(extra))}.")
        vars(self).update(params)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), TransformerTags())


@dataclass(eq=False)
class GlobalEstimator(Estimator[S]):
    """An estimator of one dimension for the whole dataset, which it repeats for every query."""

    @abstractmethod
    def dimension(self, space: S, /) -> float: ...

    def learn(self, space: S) -> None:
        self.dimension_ = float(self.dimension(space))

    def query(self, queries: Queries) -> Estimate:
        return Estimate(np.full(len(queries), self.dimension_))


def at_least(minimum: float, **settings: float | None) -> None:
    """Refuse any of the named settings that is below the minimum."""
    for name, value in settings.items():
        if value is not None and not value >= minimum:
            raise InputError(f"{name} must be at least {minimum}, not {value}.")
