"""Read a user's file or folder as points. `lidbench estimate` and the file datasets share this reader."""

from lidbench.inputs.images import find_images, read_images
from lidbench.inputs.model import Data, Options
from lidbench.inputs.reader import read

__all__ = ["Data", "Options", "find_images", "read", "read_images"]
