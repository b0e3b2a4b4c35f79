"""The exact nearest-neighbour search that all estimators share."""

from lidbench_estimators.search.index import Neighbours, nearest

__all__ = ["Neighbours", "nearest"]
