"""The user's own data: a folder of images, a copy of CelebA, or a file."""

from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np

from lidbench import InputError, Sample, inputs
from lidbench_datasets.real import Real, image_sample
from lidbench_datasets.synthetic import Array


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
        return image_sample(images, None if labels is None else labels[rows])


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
