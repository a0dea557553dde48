"""The kernels behind `qfft.fft`: one for all lengths, and one for each length that earns it."""

import functools
import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from qfft._compile import compile
from qfft._ir.builder import join, tensor_type
from qfft._native import Kernel
from qfft._types import ELEMENTS, Array, complex_of, precision_of

Norm = Literal["backward", "ortho", "forward"] | None

_TO_REAL = ("irfft", "hfft")
_LONGEST = 1 << 27
# The general kernel has code for each axis, and would take too long to compile.
_MOST_GENERAL_AXES = 3

# Seconds, estimated and not measured, so that a script gives the same bits on every run.
_COMPILING = 0.4
_COMPILING_PER_ELEMENT = 1e-6
_SAVED_PER_CALL = 0.2e-6
_SAVED_PER_BYTE_AND_PASS = 12e-12


class _Form(NamedTuple):
    """All that a general kernel depends on."""

    family: str
    dtype: np.dtype[Any]
    rank: int
    dims: tuple[int, ...]
    norm: Norm
    threads: int


class _Account:
    """What a kernel of its own would have saved some lengths so far."""

    def __init__(self, form: _Form, sizes: tuple[int, ...], lengths: tuple[int, ...]) -> None:
        self.form, self.sizes, self.lengths = form, sizes, lengths
        self.debt = _COMPILING + _COMPILING_PER_ELEMENT * max(lengths, default=0)
        if len(lengths) > _MOST_GENERAL_AXES:
            self.debt = 0


_find_account = functools.lru_cache(maxsize=1024)(_Account)


class Transform:
    """One function of `scipy.fft` on one shape.

    Neighbouring batch axes become one of any size, so that most shapes share a kernel.
    """

    def __init__(
        self,
        family: str,
        dtype: np.dtype[Any],
        shape: tuple[int, ...],
        lengths: tuple[int, ...] | None,
        axes: tuple[int, ...],
        norm: Norm,
        threads: int,
    ) -> None:
        if norm not in (None, "backward", "ortho", "forward"):
            raise ValueError(f"norm must be 'backward', 'ortho' or 'forward', but is {norm!r}")
        axes = tuple([normalize_axis_index(axis, len(shape)) for axis in axes])
        self._dtype = _promote(family, dtype)
        lengths = _find_lengths(family, shape, lengths, axes)
        self._given, self._result = list(shape), list(shape)
        for axis, length in zip(axes, lengths, strict=True):
            self._given[axis] = self._result[axis] = length
        if family in _TO_REAL:
            self._given[axes[-1]] = lengths[-1] // 2 + 1
        elif family in ("rfft", "ihfft"):
            self._result[axes[-1]] = lengths[-1] // 2 + 1
        self._is_resized = self._given != list(shape)
        self._last_length = lengths[-1:] if family in _TO_REAL else ()

        self._merged, dims = _merge_batches(shape, axes, threads)
        form = _Form(family, self._dtype, len(self._merged), dims, norm or "backward", threads)
        self._account = _find_account(form, tuple([shape[axis] for axis in axes]), lengths)
        self._general_shape = self._merged.copy()
        for dim, axis in zip(dims, axes, strict=True):
            self._general_shape[dim] = self._given[axis]
        passes = math.prod(self._given) * math.prod(lengths).bit_length()
        self._saving = _SAVED_PER_CALL + _SAVED_PER_BYTE_AND_PASS * self._dtype.itemsize * passes
        self._general: Kernel | None = None
        self._special: Kernel | None = None

    def run(self, x: Array) -> Array:
        account = self._account
        y: Array
        if account.debt > 0:
            account.debt -= self._saving
            self._general = self._general or _compile_general(account.form)
            x = self._resize(x) if self._is_resized else x.astype(self._dtype, copy=False)
            y = self._general(x.reshape(self._general_shape), *self._last_length)
        else:
            self._special = self._special or _compile(account.form, account.sizes, account.lengths)
            y = self._special(x.astype(self._dtype, copy=False).reshape(self._merged))
        return y.reshape(self._result)

    def _resize(self, x: Array) -> Array:
        """Trims or pads here, so that `n` and `s` need no general kernel of their own."""
        x = x[tuple([slice(size) for size in self._given])]
        if list(x.shape) == self._given:
            return x.astype(self._dtype, copy=False)
        padded = np.zeros(self._given, self._dtype)
        padded[tuple([slice(size) for size in x.shape])] = x
        return padded


prepare = functools.lru_cache(maxsize=1024)(Transform)


@functools.cache
def _promote(family: str, dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind == "c" and family in ("rfft", "ihfft"):
        raise TypeError(f"{family} takes real numbers, but found {dtype}")
    if dtype.kind not in "fc":
        return np.dtype(np.float64)
    promoted = np.promote_types(dtype, np.float32)
    if promoted not in ELEMENTS:
        raise NotImplementedError(f"qfft has no transform of {dtype}")
    return promoted


def _find_lengths(
    family: str, shape: tuple[int, ...], lengths: tuple[int, ...] | None, axes: tuple[int, ...]
) -> tuple[int, ...]:
    if not axes or len(set(axes)) < len(axes):
        raise ValueError(f"axes must be distinct, and at least one, but are {axes}")
    if lengths is None:
        found = [shape[axis] for axis in axes]
        if family in _TO_REAL:
            found[-1] = 2 * (found[-1] - 1)
    elif len(lengths) != len(axes):
        raise ValueError(f"s has {len(lengths)} entries, but axes has {len(axes)}")
    else:
        found = [shape[axis] if n == -1 else n for n, axis in zip(lengths, axes, strict=True)]
    if not 1 <= min(found) <= max(found) <= _LONGEST:
        raise ValueError(f"each length must be from 1 to {_LONGEST}, but they are {found}")
    return tuple(found)


def _merge_batches(
    shape: tuple[int, ...], axes: tuple[int, ...], threads: int
) -> tuple[list[int], tuple[int, ...]]:
    """The shape for a kernel, and where the axes lie in it."""
    merged: list[int] = []
    dims, batch = {}, 1
    for axis, size in enumerate(shape):
        if axis not in axes:
            batch *= size
            continue
        # One transform shares the kernel of a batch, unless threads must share its work.
        if batch != 1 or not (merged or threads > 1):
            merged.append(batch)
        dims[axis], batch = len(merged), 1
        merged.append(size)
    if batch != 1:
        merged.append(batch)
    return merged, tuple([dims[axis] for axis in axes])


@functools.cache
def _compile_general(form: _Form) -> Kernel:
    return _compile(form, None, None)


@functools.lru_cache(maxsize=256)
def _compile(form: _Form, sizes: tuple[int, ...] | None, lengths: tuple[int, ...] | None) -> Kernel:
    """`sizes` are the input's along `form.dims`. Without them, a real result's length is passed."""
    element, known = ELEMENTS[form.dtype], dict(zip(form.dims, sizes or (), strict=False))
    source = tensor_type(element, map(known.get, range(form.rank)))
    part = precision_of(element) if form.family in _TO_REAL else complex_of(element)
    result = tensor_type(part, [None] * form.rank)
    takes_length = form.family in _TO_REAL and not lengths
    written = lengths or [*[-1] * (len(form.dims) - 1), "%n" if takes_length else -1]
    # A builder would start MLIR to infer the result, which a kernel from the cache does not need.
    text = f"""func.func @main(%x: {source}{", %n: index" * takes_length}) -> {result} {{
      %y = qfft.{form.family} %x lengths [{join(written)}] dims [{join(form.dims)}]
          norm<{form.norm}> : ({source}{", index" * takes_length}) -> {result}
      return %y : {result}
    }}"""
    return compile(text, threads=form.threads)
