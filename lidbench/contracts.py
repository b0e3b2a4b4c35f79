"""What a plugin provides: estimators, datasets, and the entries that name them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Sample:
    """One draw of a dataset.

    Attributes:
        points: The data, of shape (n, D).
        lid: The true LID of each point, or None where it is unknown.
        labels: The part or class of each point, or None.
        queries: Where to estimate, of shape (m, D). By default, up to 1,000 rows of `points`.
        query_lid: The true LID of each of `queries`.
        image_shape: (H, W) or (H, W, C) where each row is a flattened image.
        distance: The estimators' settings, such as `metric`, by which its distances are to be measured.
    """

    points: NDArray[Any]
    lid: NDArray[Any] | None = None
    labels: NDArray[Any] | None = None
    queries: NDArray[Any] | None = None
    query_lid: NDArray[Any] | None = None
    image_shape: tuple[int, ...] | None = None
    distance: Mapping[str, Any] = field(default_factory=dict)


class Estimator(Protocol):
    """Settings in the constructor, `fit` on the data, `predict` one LID per query row.

    The runner also uses these where they exist: the settings `random_state` and `device`; a method
    `check_settings()`, called before anything runs; `predict(Q, details=True)`, which returns a dict of
    arrays to store, with the estimates under "lid"; and `takes_images = True`, which asks for images
    unflattened.
    """

    def fit(self, X: Any) -> Self: ...

    def predict(self, Q: Any) -> NDArray[Any]: ...


class Dataset(Protocol):
    """A frozen dataclass of parameters, whose sample depends on them and the seed alone."""

    def sample(self, seed: int) -> Sample: ...


@dataclass(frozen=True)
class Entry:
    """A name under which a plugin offers something.

    Attributes:
        name: What users type.
        target: A class, a plain function, or "module:Name" to import it only when it is used.
        summary: One line for `lidbench list`.
        parameters: Preset parameters, which a selector may override.
        aliases: Other names for the same thing.
        citation: Where the method or data comes from.
        check_parameters: Parameters that make it quick, for `lidbench check`.
        revision: Raised whenever its output changes. Published results hold for one revision.
        bibtex: The citation as BibTeX entries, for `lidbench cite`.
    """

    name: str
    target: Callable[..., Any] | str
    summary: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    aliases: Sequence[str] = ()
    citation: str = ""
    check_parameters: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    revision: int = 1
    bibtex: str = ""


@dataclass(frozen=True)
class EstimatorEntry(Entry):
    """An estimator's entry.

    Attributes:
        pointwise: False for an estimator that gives one value for the whole dataset.
        family: The group that the leaderboard filters by.
        tuned_on: The suites that its defaults were tuned on, which the leaderboard discloses.
        needs: What it must be given: "distances" alone, "coordinates", or "images".
        cost: "search" if it costs about a neighbour search, and so may be fitted again and again on
            subsamples; else "seconds" or "minutes".
        role: Its part in the default panel of `lidbench estimate`, if it has one.
        scale_from: The estimator whose counts it matches its scale to, which the leaderboard discloses.
        in_house: Whether the method is lidbench's own, which the leaderboard sets against the rivals.
    """

    pointwise: bool = True
    family: str = "other"
    tuned_on: Sequence[str] = ()
    _: KW_ONLY
    needs: Literal["distances", "coordinates", "images"] = "coordinates"
    cost: Literal["search", "seconds", "minutes"] = "seconds"
    role: str = ""
    scale_from: str = ""
    in_house: bool = False


@dataclass(frozen=True)
class DatasetEntry(Entry):
    """A dataset's entry.

    Attributes:
        family: Datasets of one family are one piece of evidence for the leaderboard. By default, its name.
    """

    family: str = field(default="", kw_only=True)


@dataclass(frozen=True)
class ReaderEntry(Entry):
    """A file format's entry.

    Its target is called with the file's path and the user's `lidbench.inputs.Options`. It returns an array,
    a sparse matrix, a tensor, a DataFrame, a pyarrow Table, an AnnData, or a dict of named arrays.

    Attributes:
        suffixes: How the names of such files end, in lower case and with the dot.
        magic: The bytes that such files start with. If given, they identify a file of any name.
    """

    suffixes: Sequence[str] = field(default=(), kw_only=True)
    magic: Sequence[bytes] = field(default=(), kw_only=True)
