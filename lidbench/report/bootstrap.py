"""Resample families of datasets, and the seeds within each dataset."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pandas as pd

from lidbench.report.measures import Array

RESAMPLES = 2000
TAIL = 0.025  # of the resamples, beyond each end of a 95% interval


def totals(values: Array, datasets: pd.Index, families: Mapping[str, str]) -> Array:
    """For each resample, the sum over its datasets of their mean over seeds.

    `values` has a row for each sample, whose dataset is in `datasets`. All columns get the same resamples.
    """
    dataset, labels = pd.factorize(datasets)
    family, _ = pd.factorize(labels.map(families))
    sums: Array = _weights(tuple(dataset), tuple(family)) @ values
    return sums


def interval(draws: pd.DataFrame | pd.Series) -> Array:
    """The two ends of each column's interval, which are NaN if there are no draws."""
    return draws.quantile([TAIL, 1 - TAIL]).to_numpy()


@lru_cache(1)  # the boards of one section have the same samples
def _weights(dataset_of_sample: tuple[int, ...], family_of_dataset: tuple[int, ...]) -> Array:
    random, families = np.random.default_rng(0), max(family_of_dataset) + 1
    picked = random.multinomial(families, np.full(families, 1 / families), RESAMPLES)
    weights, datasets = np.empty((len(dataset_of_sample), RESAMPLES)), np.array(dataset_of_sample)
    for dataset, family in enumerate(family_of_dataset):
        seeds = np.count_nonzero(own := datasets == dataset)
        weights[own] = random.multinomial(picked[:, family] * seeds, np.full(seeds, 1 / seeds)).T / seeds
    return weights.T
