"""Who is left off a board: an estimator that was never run on one of its suites."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

Suites = Mapping[str, Collection[str]]
"""The datasets of each suite."""


def never_run(estimators: Iterable[str], scores: pd.DataFrame, suites: Suites) -> dict[str, list[str]]:
    """For each estimator that was asked for no dataset of some suites of these scores, those suites.

    One that was asked for a part of a suite is not among them, so that it pays for the part that it skipped.
    If none was run on every suite, none is named, since the board would be empty.
    """
    asked = {
        name: set(scores.loc[scores["dataset"].isin(datasets), "estimator"].unique())
        for name, datasets in suites.items()
    }
    lacking = {
        label: {name: suites[name] for name, present in asked.items() if present and label not in present}
        for label in estimators
    }
    if all(lacking.values()):
        return {}
    return {
        label: [name for name in own if not includes_another(name, own)]
        for label, own in lacking.items()
        if own
    }


def includes_another(name: str, suites: Suites) -> bool:
    """Whether a suite holds all the datasets of a smaller one."""
    own = set(suites[name])
    return any(set(datasets) < own for datasets in suites.values())
