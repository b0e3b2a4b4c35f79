"""Which of the stored estimators and datasets the user wants to see."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from lidbench.errors import unknown


@dataclass(frozen=True)
class Choice:
    """Labels, where None means all. A bare name that is no label itself means every label with that name."""

    estimators: Sequence[str] | None = None
    datasets: Sequence[str] | None = None
    suite: str | None = None

    def among(
        self, estimators: Collection[str], datasets: Collection[str], suites: Mapping[str, Sequence[str]]
    ) -> tuple[list[str], list[str]]:
        """The chosen estimators and datasets, in the order asked for."""
        if self.suite is not None:
            if self.suite not in suites:
                raise unknown("stored suite", self.suite, suites)
            datasets = [label for label in suites[self.suite] if label in datasets]
        return _match(self.estimators, estimators, "estimator"), _match(self.datasets, datasets, "dataset")


def _match(wanted: Sequence[str] | None, labels: Collection[str], kind: str) -> list[str]:
    found = []
    for word in labels if wanted is None else wanted:
        if word in labels:
            found.append(word)
        elif named := [label for label in labels if label.partition(":")[0] == word]:
            found += named
        else:
            raise unknown(f"stored {kind}", word, labels)
    return found
