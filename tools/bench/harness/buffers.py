"""The arrays that contestants read and write."""

import itertools
import math
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Shape = tuple[int, ...]

_PAGE = 4096
# Where buffers start within a page decides which loads alias which stores. Fixed offsets, far
# apart and all multiples of 64, make that the same on every run.
_page_offsets = itertools.count(0, 25 * 64)


def zeros(shape: Shape, dtype: npt.DTypeLike) -> Array:
    """A 64-byte-aligned array whose pages are already mapped."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    storage = np.empty(size + _PAGE, np.uint8)
    storage.fill(0)
    start = (next(_page_offsets) - storage.ctypes.data) % _PAGE
    return storage[start : start + size].view(dtype).reshape(shape)


def aligned(values: Array, dtype: npt.DTypeLike | None = None) -> Array:
    array = zeros(values.shape, values.dtype if dtype is None else dtype)
    array[...] = values
    return array


def random(shape: Shape, dtype: npt.DTypeLike, seed: int = 0) -> Array:
    """Integers over their full range; real and imaginary parts uniform in [-0.5, 0.5)."""
    generator = np.random.default_rng(seed)
    array = zeros(shape, dtype)
    if array.dtype.kind in "iu":
        limits = np.iinfo(array.dtype)
        array[...] = generator.integers(limits.min, limits.max, shape, array.dtype, endpoint=True)
    else:
        parts = array.view(array.real.dtype)
        generator.random(dtype=parts.dtype, out=parts)
        parts -= 0.5
    return array


def element_strides(array: Array) -> list[int]:
    return [stride // array.itemsize for stride in array.strides]
