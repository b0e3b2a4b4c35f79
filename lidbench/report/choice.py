"""Which of the stored estimators, datasets and seeds the user wants to see, and under which names."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from lidbench.errors import InputError, unknown


@dataclass(frozen=True)
class Choice:
    """Labels, where None means all. A bare name that is no label itself means every label with that name."""

    estimators: Sequence[str] | None = None
    datasets: Sequence[str] | None = None
    suites: Sequence[str] = ()
    seeds: Collection[int] | None = None

    def among(
        self, estimators: Collection[str], datasets: Collection[str], suites: Mapping[str, Sequence[str]]
    ) -> tuple[list[str], list[str]]:
        """The chosen estimators and datasets, in the order asked for."""
        if self.suites:
            members = (label for name in self.suites for label in _members(name, suites))
            datasets = [label for label in dict.fromkeys(members) if label in datasets]
        return match(self.estimators, estimators, "estimator"), match(self.datasets, datasets, "dataset")

    def among_seeds(self, stored: Iterable[int]) -> set[int]:
        seeds = set(map(int, stored))
        chosen = {seed for seed in seeds if self.seeds is None or seed in self.seeds}
        if seeds and not chosen:
            raise InputError(f"None of those seeds is stored. The stored seeds are {spans(seeds)}.")
        return chosen


def _members(name: str, suites: Mapping[str, Sequence[str]]) -> Sequence[str]:
    """A suite that was run from a file is stored under the file's name."""
    stored = name if name in suites else PurePath(name).stem
    if stored not in suites:
        raise unknown("stored suite", name, suites)
    return suites[stored]


def match(wanted: Sequence[str] | None, labels: Collection[str], kind: str) -> list[str]:
    """The labels that the words name. A label also names its marked twins, such as "mle (published)"."""
    if wanted is None:
        return list(labels)
    found = []
    for word in wanted:
        named = [label for label in labels if label == word or label.startswith(f"{word} (")]
        named = named or [label for label in labels if label.partition(":")[0] == word]
        if not named:
            raise unknown(f"stored {kind}", word, labels)
        found += named
    return list(dict.fromkeys(found))


def new_names(requests: Iterable[str], *kinds: Collection[str]) -> dict[str, str]:
    """Read each OLD=NEW, or several with commas between. A bare name stands for the front of its labels.

    Labels hold `=` too, so OLD is the longest one that fits.
    """
    labels = {label for kind in kinds for label in kind}
    known = sorted(labels | {_front(label) for label in labels}, key=len, reverse=True)
    old = f"(?:^|, ?)({'|'.join(map(re.escape, known))})="
    names: dict[str, str] = {}
    for request in requests:
        unread, *pairs = re.split(old, request)
        if unread and "=" in unread:
            raise unknown("label to rename:", unread.rpartition("=")[0], known)
        if not pairs or not all(pairs):
            raise InputError(f"Cannot read the new name in {request!r}. Write OLD=NEW, as in mine=Ours.")
        names.update(zip(pairs[::2], pairs[1::2], strict=True))
    for label in labels - names.keys():
        if (front := _front(label)) in names:
            names[label] = names[front] + label.removeprefix(front)
    return names


def refuse_clashes(names: Mapping[str, str], *kinds: Collection[str]) -> None:
    """Two labels that are shown may not get one name."""
    for kind in kinds:
        for name, count in Counter(names.get(label, label) for label in kind).items():
            if count > 1:
                raise InputError(f"Renaming would give {count} results the name {name!r}. Choose another.")


def _front(label: str) -> str:
    return re.split(r":| \(", label)[0]


def spans(seeds: Iterable[int]) -> str:
    """Seeds, with each run of them as a range.

    >>> spans([0, 1, 2, 7])
    '0-2,7'
    """
    present = set(seeds)
    firsts = sorted(seed for seed in present if seed - 1 not in present)
    lasts = sorted(seed for seed in present if seed + 1 not in present)
    return ",".join(f"{a}" if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))


def seeds_option(seeds: Iterable[int]) -> str:
    """The option that chooses these seeds. One number by itself would be read as a count."""
    text = spans(seeds)
    return f"--seeds {text}-{text}" if text.isdigit() else f"--seeds {text}"


def seeds_in_words(seeds: Iterable[int]) -> str:
    """Seeds in a sentence: "seed 7" or "seeds 0-2"."""
    text = spans(seeds)
    return f"seed {text}" if text.isdigit() else f"seeds {text}"


def some(labels: Iterable[str], most: int = 8) -> str:
    """Labels for a notice, which stays short however many there are."""
    listed = list(labels)
    rest = len(listed) - most
    return ", ".join(listed) if rest <= 1 else f"{', '.join(listed[:most])} and {rest} more"


def grouped(texts: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """From labels with a text each: every text that is not empty, and the labels that have it.

    >>> grouped([("a", "slow"), ("b", ""), ("c", "slow")])
    [('slow', 'a, c')]
    """
    groups: dict[str, list[str]] = {}
    for label, text in texts:
        groups.setdefault(text, []).append(label)
    return [(text, ", ".join(labels)) for text, labels in groups.items() if text]
