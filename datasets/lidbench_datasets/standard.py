"""The 24 standard manifolds, drawn by scikit-dimension."""

from dataclasses import dataclass

from numpy.random import Generator
from skdim.datasets import BenchmarkManifolds

from lidbench import InputError, Sample
from lidbench_datasets.synthetic import Synthetic, manifold

_SIZES = BenchmarkManifolds().truth[["Intrinsic Dimension", "Number of variables"]]


@dataclass(frozen=True)
class StandardManifold(Synthetic):
    """One of the manifolds of Hein and Audibert and of Campadelli et al., by scikit-dimension's `name`."""

    n: int = 2500
    name: str = "M1_Sphere"

    def __post_init__(self) -> None:
        if self.name not in _SIZES.index:
            raise InputError(f"name must be one of {', '.join(_SIZES.index)}.")
        super().__post_init__()

    @property
    def width(self) -> int:
        return int(_SIZES.loc[self.name].iloc[1])

    def draw(self, random: Generator) -> Sample:
        dim = int(_SIZES.loc[self.name].iloc[0])
        # A generator for each sample, since scikit-dimension draws all its sets from one stream.
        source = BenchmarkManifolds(random_state=int(random.integers(2**32)))
        return manifold(source.generate(self.name, n=self.n, dim=self.width, d=dim), dim)
