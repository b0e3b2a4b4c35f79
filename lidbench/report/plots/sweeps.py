"""Find the sweeps in a field: which datasets, or which estimators, differ in one setting alone."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from lidbench.errors import unknown
from lidbench.report.field import Field

MEASURED = {"dim": "true_lid", "ambient": "ambient", "n": "n"}  # known of any sample, whatever its settings


def is_of_datasets(field: Field, setting: str) -> bool:
    """Whether the setting is the datasets'. If estimators have it too, it is theirs only if they sweep it."""
    of_datasets = [key for info in field.datasets.values() for key in info.settings]
    of_estimators = [key for info in field.estimators.values() for key in info.settings]
    if setting not in (known := [*MEASURED, *of_datasets, *of_estimators]):
        raise unknown("setting", setting, dict.fromkeys(known))
    if setting in of_estimators and (setting in MEASURED or setting in of_datasets):
        return bool(
            among_datasets(field, setting)["swept"].any()
            or not among_estimators(field, setting)["swept"].any()
        )
    return setting not in of_estimators


def among_datasets(field: Field, setting: str) -> pd.DataFrame:
    """Each dataset's value `x`, the `family` that it shares a curve with, and whether that is `swept`."""
    labels = field.scores["dataset"].unique()
    values: dict[Any, Any] = {label: field.datasets[label].settings.get(setting) for label in labels}
    if setting in MEASURED:
        values = field.scores.groupby("dataset", sort=False)[MEASURED[setting]].mean().to_dict()
    found = _sweeps(values, {label: _without(label, setting) for label in labels})
    names = {field.datasets[label].name for label in labels}
    if not found["swept"].any() and len(names) == 1 and found["x"].is_unique:
        return _sweeps(values, dict.fromkeys(labels, *names))  # one generator, with other settings in step
    return found


def among_estimators(field: Field, setting: str) -> pd.DataFrame:
    """The same for each estimator. Other people's results join no curve of the store's own."""
    labels = field.scores["estimator"].unique()
    values = {label: field.estimators[label].settings.get(setting) for label in labels}
    return _sweeps(
        values, {label: _without(label, setting) + field.sources.get(label, "") for label in labels}
    )


def _without(label: str, setting: str) -> str:
    return re.sub(rf""":{re.escape(setting)}=("[^"]*"|[^: ]*)""", "", label)


def _sweeps(values: Mapping[str, Any], families: Mapping[str, str]) -> pd.DataFrame:
    """Values are numbers if all that are set are, and else their text."""
    x = pd.Series(values, dtype=object)
    is_number = x.dropna().map(lambda value: isinstance(value, int | float) and not isinstance(value, bool))
    x = x.astype(float) if is_number.all() else x.map(str, na_action="ignore")
    family = pd.Series(families)
    swept = (x.groupby(family).transform("nunique") > 1) & x.notna()
    return pd.DataFrame({"x": x, "family": family, "swept": swept})
