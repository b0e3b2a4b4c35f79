"""A folder of images with subfolders as classes, or the frames of one file, at their full depth."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence
from tqdm import tqdm

from lidbench.errors import InputError
from lidbench.inputs.model import Array, Column, Sheet, listed
from lidbench.inputs.options import Options
from lidbench.system import machine

TYPES = {
    "PNG": ".png",
    "JPEG": ".jpg .jpeg .jfif .jpe",
    "TIFF": ".tif .tiff",
    "BMP": ".bmp",
    "WEBP": ".webp",
    "GIF": ".gif",
    "PPM": ".pbm .pgm .ppm .pnm",
    "JPEG2000": ".jp2",
    "AVIF": ".avif",
    "TGA": ".tga",
}
SUFFIXES = tuple(" ".join(TYPES.values()).split())
BYTES_PER_PIXEL = 3 * (1 + 8)  # in colour: as read, and in the two float32 copies of an estimator
ADVICE = "Shrink them with size= (for `estimate`, --size), or take fewer with n=."


def read(folder: Path, options: Options) -> Sheet:
    paths, classes = find_images(folder)
    images = read_images(paths, options.size)
    names = np.array([path.relative_to(folder).as_posix() for path in paths])
    columns = [Column("file", names, mark="id"), Column("pixels", images, images, "images")]
    others = Counter(path.suffix.lower() or path.name for path in _files(folder) if not _is_image(path))
    skipped = listed((f"{count:,} {suffix}" for suffix, count in others.most_common()), 10)
    return Sheet(
        columns if classes is None else [*columns, Column("class", classes, mark="label")],
        notices=[f"Files left out, as of no known image type: {skipped}"] if others else [],
    )


def read_frames(path: Path, options: Options) -> Sheet:
    with _opened(path) as image:
        count = getattr(image, "n_frames", 1)
        _require_room(count, options.size or image.height, options.size or image.width)
        frames = (_pixels(frame, path, options.size) for frame in ImageSequence.Iterator(image))
        images = _stacked(frames, [f"frame {place}" for place in range(count)])
    if count == 1:
        raise InputError("It is one image, and so one point. Give the folder that holds all of them.")
    return Sheet([Column("pixels", images, images, "images")])


def find_images(folder: Path) -> tuple[list[Path], Array | None]:
    """The image files in order, and the subfolder of each if there are several. Hidden files are ignored."""
    if not folder.is_dir():
        raise InputError(f"The folder {folder} does not exist.")
    paths = sorted(filter(_is_image, _files(folder)))
    if not paths:
        raise InputError(
            f"There are no images in {folder}: no PNG or JPEG files, nor any of {', '.join([*TYPES][2:])}. "
            "A folder is read as images, or as the parts of one Parquet table."
        )
    classes = np.array([path.parent.relative_to(folder).as_posix() for path in paths])
    return paths, classes if len(set(classes)) > 1 else None


def read_images(paths: Sequence[Path], size: int | None = None) -> Array:
    """Pixels as (n, H, W) if all are grey and (n, H, W, 3) if not. `size` crops and shrinks them.

    They are uint8 unless an image has more depth.
    """
    if size is not None and size < 1:
        raise InputError(f"size must be at least 1, not {size}.")
    _require_room(len(paths), size, size)

    def images() -> Iterator[Array]:
        for path in tqdm(paths, desc="Reading", leave=False, delay=2, disable=None):
            with _opened(path) as image:
                if image.format in ("TIFF", "GIF") and getattr(image, "n_frames", 1) > 1:
                    raise InputError("it holds several frames. Give that file by itself, or split it.")
                _require_room(len(paths), size or image.height, size or image.width)
                pixels = _pixels(image, path, size)
            yield pixels

    return _stacked(images(), paths)


def _files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """All files that are not hidden. Links to folders are followed, but not round in a circle."""
    if (real := folder.resolve()) in above:
        return
    for entry in os.scandir(folder):
        if not entry.name.startswith((".", "__MACOSX")):
            yield from _files(Path(entry), (*above, real)) if entry.is_dir() else [Path(entry)]


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _require_room(count: int, height: int | None, width: int | None) -> None:
    if height and width:
        machine.require_memory(
            BYTES_PER_PIXEL * count * height * width, f"Reading {count:,} images of {width}×{height}", ADVICE
        )


def _stacked(images: Iterable[Array], names: Sequence[object]) -> Array:
    """Images of shape (H, W, channels) in one array, as deep and as coloured as any of them."""
    read: list[Array] = []
    for name, pixels in zip(names, images, strict=True):
        first = read[0] if read else pixels
        if pixels.shape[:2] != first.shape[:2]:
            raise InputError(
                f"{name} is {pixels.shape[1]}×{pixels.shape[0]}, "
                f"but {names[0]} is {first.shape[1]}×{first.shape[0]}. "
                "Give one size for all with size= (for `estimate`, --size)."
            )
        if pixels.dtype.kind != first.dtype.kind:
            raise InputError(
                f"{name} holds {pixels.dtype} and {names[0]} holds {first.dtype}, which share no scale."
            )
        read.append(pixels[..., :1].copy() if (pixels == pixels[..., :1]).all() else pixels)
    depth = np.result_type(*{pixels.dtype for pixels in read})
    stack = np.empty((len(read), *max(pixels.shape for pixels in read)), depth)
    for place, pixels in enumerate(read):
        stack[place] = pixels if pixels.dtype == depth else pixels * np.uint16(257)  # white stays white
    return stack[..., 0] if stack.shape[-1] == 1 else stack


def _pixels(image: Image.Image, path: Path, size: int | None) -> Array:
    """Of shape (H, W, 1) or (H, W, 3), with anything transparent on white."""
    if image.mode.startswith(("I", "F")):
        grey = np.asarray(ImageOps.exif_transpose(image))
        is_16_bit = image.mode.startswith("I;16") or image.format in ("PNG", "PPM")
        return _deep_fit(grey.astype(np.uint16 if is_16_bit else grey.dtype)[..., None], size)
    if _is_deep_colour(image):
        import imagecodecs  # Pillow would keep 8 of the 16 bits

        pixels = np.asarray(imagecodecs.imread(path))
        if pixels.shape[-1] in (2, 4):
            alpha = pixels[..., -1:] / 65535
            pixels = np.rint(pixels[..., :-1] * alpha + 65535 * (1 - alpha)).astype(np.uint16)
        return _deep_fit(pixels, size)
    image = ImageOps.exif_transpose(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("RGB")
    return np.asarray(ImageOps.fit(image, (size, size)) if size else image)


def _is_deep_colour(image: Image.Image) -> bool:
    tiles = getattr(image, "tile", [])
    return image.format in ("PNG", "TIFF") and bool(tiles) and ";16" in str(tiles[0][3])


def _deep_fit(pixels: Array, size: int | None) -> Array:
    if not size:
        return pixels
    channels = [Image.fromarray(channel.astype(np.float32)) for channel in np.moveaxis(pixels, -1, 0)]
    fitted = np.stack([np.asarray(ImageOps.fit(channel, (size, size))) for channel in channels], axis=-1)
    if pixels.dtype.kind == "f":
        return fitted
    limits = np.iinfo(pixels.dtype)
    return np.asarray(np.rint(fitted).clip(limits.min, limits.max), pixels.dtype)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    Image.init()
    try:
        with Image.open(path, formats=[name for name in TYPES if name in Image.OPEN]) as image:
            yield image
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the image {path}: {error}") from error
