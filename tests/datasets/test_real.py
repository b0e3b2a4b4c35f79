import gzip
import hashlib
import struct
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from PIL import Image

import lidbench
from lidbench_datasets.mnist import IMAGES, LABELS, MNIST

PIXELS = np.random.default_rng(0).integers(256, size=(30, 28, 28), dtype=np.uint8)
CLASSES = np.arange(30, dtype=np.uint8) % 3


def sample(selector):
    return lidbench.dataset(selector).sample(0)


def write_idx(folder, suffix):
    folder.mkdir(exist_ok=True)
    for name, array in ((IMAGES, PIXELS), (LABELS, CLASSES)):
        content = struct.pack(f">{array.ndim + 1}I", 0x800 + array.ndim, *array.shape) + array.tobytes()
        (folder / f"{name}{suffix}").write_bytes(gzip.compress(content) if suffix else content)


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_idx_files(tmp_path, suffix):
    write_idx(tmp_path, suffix)
    ones = sample(f"fashion-mnist:path={tmp_path}:label=1")
    np.testing.assert_array_equal(ones.points.reshape(-1, *ones.image_shape), PIXELS[1::3])
    assert len(sample(f"mnist:path={tmp_path}:n=7").labels) == 7
    images = tmp_path / f"{IMAGES}{suffix}"
    images.write_bytes(images.read_bytes()[:-50])
    with pytest.raises(lidbench.InputError, match=f"{IMAGES}{suffix} is truncated"):
        sample(f"mnist:path={tmp_path}")


def test_downloads_once_and_checks_the_files(tmp_path, monkeypatch):
    served, cache = tmp_path / "served", tmp_path / "cache"
    write_idx(served, ".gz")
    monkeypatch.setattr("pooch.os_cache", lambda name: cache)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        selector = f'mnist:url="http://127.0.0.1:{server.server_port}"'
        with pytest.raises(lidbench.InputError, match="path="):
            sample(selector)
        assert not [path for path in cache.rglob("*") if path.is_file()]
        digests = {
            name: hashlib.sha256((served / f"{name}.gz").read_bytes()).hexdigest()
            for name in (IMAGES, LABELS)
        }
        monkeypatch.setattr(MNIST, "checksums", digests)
        first = sample(selector)
        server.shutdown()
    np.testing.assert_array_equal(sample(selector).points, first.points)


def test_a_folder_of_images(tmp_path):
    for index in range(6):
        (tmp_path / "ab"[index % 2]).mkdir(exist_ok=True)
        Image.fromarray(PIXELS[index]).save(tmp_path / "ab"[index % 2] / f"{index}.PNG")
    for stray in (".DS_Store", "a/._0.png", "notes.txt"):
        (tmp_path / stray).write_text("not an image")
    found = sample(f"images:path={tmp_path}")
    assert ("".join(found.labels), found.image_shape) == ("aaabbb", (28, 28))
    np.testing.assert_array_equal(found.points[1], PIXELS[2].ravel())

    Image.new("RGB", (40, 30), "red").save(tmp_path / "b" / "odd.jpg")
    with pytest.raises(lidbench.InputError, match=r"odd\.jpg is 40×30.*size="):
        sample(f"images:path={tmp_path}")
    assert sample(f"images:path={tmp_path}:size=16").image_shape == (16, 16, 3)
    (tmp_path / "a" / "broken.png").write_bytes(b"\x89PNG")
    with pytest.raises(lidbench.InputError, match=r"broken\.png"):
        sample(f"images:path={tmp_path}:size=16")
    with pytest.raises(lidbench.InputError, match="nowhere does not exist"):
        sample(f"images:path={tmp_path}/nowhere")


def test_celeba_s_layout(tmp_path):
    (tmp_path / "img_align_celeba").mkdir()
    face = np.zeros((218, 178, 3), np.uint8)
    face[15:-15] = (200, 0, 0)  # the crop to the centre square cuts the black bands off
    for number in range(1, 5):
        Image.fromarray(face).save(tmp_path / "img_align_celeba" / f"{number:06}.jpg", quality=95)
    rows = "".join(f"{number:06}.jpg -1 {1 if number > 1 else -1:2}  1\n" for number in range(1, 5))
    (tmp_path / "list_attr_celeba.txt").write_text(f"4\nBald Smiling Young \n{rows}")
    faces = sample(f"celeba:path={tmp_path}:label=Smiling")
    assert (len(faces.points), faces.image_shape) == (3, (64, 64, 3))
    assert faces.points[:, ::3].min() > 150


def test_a_file_with_a_known_dimension(tmp_path):
    (tmp_path / "a,b.csv").write_text(
        "x,y,class\n" + "".join(f"{i / 7},{i / 9},{i % 2}\n" for i in range(20))
    )
    found = sample(f'file:path="{tmp_path}/a,b.csv":dim=1:label=0:scale=none')
    assert (found.points.shape, set(found.lid), set(found.labels)) == ((10, 2), {1}, {"0"})


def test_digits_have_no_truth():
    digits = sample("digits")
    assert (digits.points.shape, digits.lid) == ((1797, 64), None)
