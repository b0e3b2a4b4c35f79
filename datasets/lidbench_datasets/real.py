"""Real data, which has no known LID: digits, clothes, faces, and the user's own images and files."""

import gzip
import struct
import zlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from lidbench import InputError, Sample, inputs
from lidbench_datasets.synthetic import Array

IMAGES, LABELS = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"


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


def _image_sample(images: Array, labels: Array | None) -> Sample:
    return Sample(images.reshape(len(images), -1), labels=labels, image_shape=images.shape[1:])


@dataclass(frozen=True)
class Digits(Real):
    """scikit-learn's 1,797 digits of 8×8 pixels. `label` keeps one class, and `n` draws that many."""

    def sample(self, seed: int) -> Sample:
        from sklearn.datasets import load_digits  # slow to import, and needed by this dataset alone

        digits = load_digits()
        rows = self.choose(len(digits.target), digits.target, seed)
        return _image_sample(digits.images[rows], digits.target[rows])


@dataclass(frozen=True)
class MNIST(Real):
    """The training images, of 28×28 pixels. `label` keeps one class, and `n` draws that many.

    `path` is a folder with the IDX files, gzipped or not. Without it they are downloaded once from `url`,
    to the user's cache, and checked.
    """

    path: Path | None = None
    url: str = "https://ossci-datasets.s3.amazonaws.com/mnist/"

    folder: ClassVar[str] = "mnist"
    checksums: ClassVar[dict[str, str]] = {
        IMAGES: "md5:f68b3c2dcbeaaa9fbdd348bbdeb94873",
        LABELS: "md5:d53e105ee54ea40749a09fcbcd1e9432",
    }

    def sample(self, seed: int) -> Sample:
        images, labels = _read_idx(self._locate(IMAGES), 3), _read_idx(self._locate(LABELS), 1)
        if len(images) != len(labels):
            raise InputError(f"{self._locate(LABELS)} has {len(labels):,} labels for {len(images):,} images.")
        rows = self.choose(len(labels), labels, seed)
        return _image_sample(images[rows], labels[rows])

    def _locate(self, name: str) -> Path:
        if self.path is None:
            return self._download(name)
        folder = Path(self.path) if Path(self.path).is_dir() else Path(self.path).parent
        found = sorted(path for path in folder.glob(name.replace("-idx", "[-.]idx") + "*") if path.is_file())
        if not found:
            raise InputError(f"There is no {name} or {name}.gz in {folder}.")
        return found[0]

    def _download(self, name: str) -> Path:
        import pooch

        url, cache = f"{self.url.rstrip('/')}/{name}.gz", pooch.os_cache("lidbench") / self.folder
        try:
            return Path(pooch.retrieve(url, self.checksums[name], f"{name}.gz", cache))
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot download {url}. Fetch the IDX files, and give their folder as path=. ({error})"
            ) from error


@dataclass(frozen=True)
class FashionMNIST(MNIST):
    __doc__ = MNIST.__doc__

    url: str = "https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion/"

    folder = "fashion-mnist"
    checksums: ClassVar[dict[str, str]] = {
        IMAGES: "md5:8d4fb7e6c68d591d4c3dfef9ec88bf0d",
        LABELS: "md5:25c81989df183df01b3e8a0aad5dffbe",
    }


def _read_idx(path: Path, axes: int) -> Array:
    try:
        content = path.read_bytes()
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        magic, *shape = struct.unpack_from(f">{axes + 1}I", content)
        if magic != 0x800 + axes:
            raise ValueError("it does not start as one")
        return np.frombuffer(content, np.uint8, offset=4 * (axes + 1)).reshape(shape)
    except (OSError, EOFError, ValueError, struct.error, zlib.error) as error:
        raise InputError(f"{path} is truncated or is not an IDX file: {error}.") from error


@dataclass(frozen=True)
class ImageFolder(Real):
    """The PNG and JPEG files under `path`, with subfolders as classes.

    `size` crops each to its centre square and shrinks it. `label` keeps one class, and `n` draws that many.
    """

    path: Path = field(kw_only=True)
    size: int | None = None

    def find(self) -> tuple[list[Path], Array | None]:
        return inputs.find_images(Path(self.path))

    def sample(self, seed: int) -> Sample:
        paths, labels = self.find()
        rows = self.choose(len(paths), labels, seed)
        images = inputs.read_images([paths[row] for row in rows], self.size)
        return _image_sample(images, None if labels is None else labels[rows])


@dataclass(frozen=True)
class CelebA(ImageFolder):
    """Your own copy of CelebA under `path`, centre-cropped to 64×64×3. Set `n`, since all of it is large.

    `label` keeps the faces with one attribute, such as Smiling, by `list_attr_celeba.txt` or `.csv`.
    """

    size: int | None = 64

    def find(self) -> tuple[list[Path], Array | None]:
        paths, _ = super().find()
        if self.label is None:
            return paths, None
        folder = Path(self.path)
        table = next(
            chain(folder.rglob("list_attr_celeba.*"), folder.parent.glob("list_attr_celeba.*")), None
        )
        if table is None:
            raise InputError(f"label= needs list_attr_celeba.txt, and there is none in or beside {folder}.")
        data = inputs.read(table, inputs.Options(columns=[self.label], scale="none"))
        having = set(next(iter(data.ids.values()))[data.points[:, 0] > 0])
        return paths, np.array([self.label if path.name in having else "other" for path in paths])


@dataclass(frozen=True)
class File(Real):
    """Your own file at `path`, read as `lidbench estimate` reads it. `dim` is its LID, if you know it.

    `columns` and `exclude` take names joined by slashes. `label_column` names the column of classes, `label`
    keeps one class, and `n` draws that many rows.
    """

    path: Path = field(kw_only=True)
    dim: float | None = None
    columns: str | None = None
    exclude: str | None = None
    label_column: str | None = None
    metric: Literal["euclidean", "cosine"] = "euclidean"
    scale: Literal["none", "columns"] | None = None
    decimal: Literal["point", "comma"] | None = None
    drop_incomplete: bool = False

    def sample(self, seed: int) -> Sample:
        options = inputs.Options(
            columns=self.columns.split("/") if self.columns else (),
            exclude=self.exclude.split("/") if self.exclude else (),
            label=self.label_column,
            metric=self.metric,
            scale=self.scale,
            decimal=self.decimal,
            drop_incomplete=self.drop_incomplete,
        )
        data = inputs.read(self.path, options)
        labels = data.point_labels
        rows = self.choose(len(data.points), labels, seed)
        truth = None if self.dim is None else np.full(len(rows), self.dim)
        return Sample(
            data.points[rows], truth, None if labels is None else labels[rows], image_shape=data.image_shape
        )
