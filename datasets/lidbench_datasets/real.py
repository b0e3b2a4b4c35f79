"""What real data shares, since it has no known LID and a fixed set of rows, and scikit-learn's digits."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lidbench import InputError, Sample
from lidbench_datasets.synthetic import Array


@dataclass(frozen=True)
class Real(ABC):
    """`label` keeps one class, and `n` draws that many rows at random."""

    n: int | None = None
    label: str | None = None

    def __post_init__(self) -> None:
        if self.n is not None and self.n < 1:
            raise InputError(f"n must be at least 1, not {self.n}.")
        if (path := getattr(self, "path", None)) is not None and not Path(path).exists():
            raise InputError(f"{path} does not exist.")

    @abstractmethod
    def sample(self, seed: int) -> Sample: ...

    def choose(self, count: int, labels: Array | None, seed: int) -> Array:
        rows = np.arange(count)
        if self.label is not None:
            known = np.empty(0, str) if labels is None else labels.astype(str)
            if not (rows := np.flatnonzero(known == str(self.label))).size:
                raise InputError(
                    f"No row has the label {self.label}. Labels: {', '.join(np.unique(known)) or 'none'}."
                )
        if self.n is None:
            return rows
        if self.n > len(rows):
            raise InputError(f"n is {self.n:,}, but there are only {len(rows):,} rows.")
        return np.sort(np.random.default_rng(seed).choice(rows, self.n, replace=False))


def image_sample(images: Array, labels: Array | None) -> Sample:
    return Sample(images.reshape(len(images), -1), labels=labels, image_shape=images.shape[1:])


@dataclass(frozen=True)
class Digits(Real):
    """scikit-learn's 1,797 digits of 8×8 pixels. `label` keeps one class, and `n` draws that many."""

    def sample(self, seed: int) -> Sample:
        from sklearn.datasets import load_digits  # slow to import, and needed by this dataset alone

        digits = load_digits()
        rows = self.choose(len(digits.target), digits.target, seed)
        return image_sample(digits.images[rows], digits.target[rows])
