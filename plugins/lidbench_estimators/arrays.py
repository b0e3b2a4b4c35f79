"""Array types, and work on arrays in blocks."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from threadpoolctl import threadpool_limits

import lidbench

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.intp]
T = TypeVar("T")

CACHED_NUMBERS = 1 << 17  # a block of this many numbers stays in the processor's cache

# glibc keeps freed memory up to twice the largest array freed so far. Without this untouched one it gives
# each block's temporaries back to the system, and faulting them in again takes most of the time.
np.empty(16 * CACHED_NUMBERS)


def blocks(count: int, width: int, numbers: int = CACHED_NUMBERS) -> list[slice]:
    """Cut `count` rows of `width` numbers into blocks of about `numbers` numbers."""
    size = max(numbers // max(width, 1), 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def in_parallel(function: Callable[[slice], T], parts: Sequence[slice]) -> list[T]:
    """Apply a function to each block, on as many threads as the estimator may use."""
    workers = min(lidbench.threads(), len(parts) // 4)
    if workers < 2:
        return [function(part) for part in parts]
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(workers) as pool:
        return list(pool.map(function, parts))


def some_rows(count: int, most: int) -> IntArray:
    """All row numbers or, if there are too many, a fixed random choice of them, in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(count).choice(count, most, replace=False))


def is_sparse(array: Any) -> bool:
    """`issparse`, without the narrowing to a base class that has no attributes."""
    return issparse(array)


def same_rows(first: Any, second: Any) -> bool:
    """Whether two arrays, or two sparse matrices, are equal."""
    if is_sparse(first):
        return bool(first.shape == second.shape and not (first != second).nnz)
    return np.array_equal(first, second)


def digest(*parts: Any) -> str:
    """A hash of arrays, sparse matrices and plain values."""
    hashed = hashlib.sha256()
    for part in parts:
        arrays = (part.data, part.indices, part.indptr) if is_sparse(part) else [part]
        for array in map(np.ascontiguousarray, arrays):
            hashed.update(f"{array.dtype}{array.shape}".encode())
            hashed.update(array.view(np.uint8).data)
    return hashed.hexdigest()


def squared_norms(vectors: FloatArray) -> FloatArray:
    norms: FloatArray = np.vecdot(vectors, vectors)
    return norms


def slope(x: FloatArray, y: FloatArray) -> FloatArray:
    """The least-squares slope of y on x, along y's last axis."""
    centred = x - x.mean()
    return np.asarray(y @ centred / (centred @ centred))
