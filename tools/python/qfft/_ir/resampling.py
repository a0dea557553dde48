"""Resizing, one axis at a time. Each output is a weighted sum of a few inputs."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qfft._ir import indexing, views
from qfft._ir.builder import Dim, Tensor, Unsupported
from qfft._ir.elementwise import compute
from qfft._types import DTYPES, Array

Locate = Callable[[Array], Array]
"""From positions in the result to those in the input, where whole numbers are its elements."""

_MOST_TAPS = 64
_LARGEST_PERIOD = 1024


@dataclass
class Filter:
    """What lies between the elements."""

    kind: str
    """"nearest", "linear" or "cubic"."""
    rounding: Locate = np.floor
    """For "nearest"."""
    cubic_coefficient: float = -0.75
    antialiases: bool = False
    excludes_outside: bool = False
    """Whether taps beyond the ends drop out, where they otherwise repeat the edge."""

    def list_taps(self, positions: Array, scale: float) -> tuple[Array, Array]:
        """The inputs for each position, which may lie outside, and their weights."""
        if self.kind == "nearest":
            return self.rounding(positions).astype(int)[:, None], np.ones((len(positions), 1))
        if self.kind not in ("linear", "cubic"):
            raise Unsupported(f"the mode '{self.kind}'")
        stretch = min(scale, 1) if self.antialiases else 1
        radius = math.ceil((1 if self.kind == "linear" else 2) / stretch)
        if 2 * radius > _MOST_TAPS:
            raise Unsupported(f"a filter of over {_MOST_TAPS} taps")
        taps = np.floor(positions).astype(int)[:, None] + np.arange(1 - radius, radius + 1)
        t, a = np.abs(taps - positions[:, None]) * stretch, self.cubic_coefficient
        if self.kind == "linear":
            return taps, np.maximum(1 - t, 0)
        near, far = ((a + 2) * t - (a + 3)) * t * t + 1, (((t - 5) * t + 8) * t - 4) * a
        return taps, np.select([t <= 1, t < 2], [near, far])


def resample(x: Tensor, axis: int, size: int, scale: float, locate: Locate, how: Filter) -> Tensor:
    length = x.builder.require_static(x.shape[axis], "the size of a resized axis")
    taps, weights = how.list_taps(locate(np.arange(size)), scale)
    if how.excludes_outside and how.kind != "nearest":
        weights = weights * ((taps >= 0) & (taps < length))
    with np.errstate(invalid="ignore"):
        weights = weights / weights.sum(axis=1, keepdims=True)
    used = np.flatnonzero(weights.any(axis=0))
    terms = [indexing.gather(x, axis, taps[:, tap].clip(0, length - 1)) for tap in used]
    return _add_up(terms, weights[:, used], x.rank - 1 - axis)


def is_periodic(scale: float, how: Filter) -> bool:
    return 1 <= scale <= _LARGEST_PERIOD and scale % 1 == 0 and not how.excludes_outside


def upsample(x: Tensor, axis: int, factor: int, locate: Locate, how: Filter) -> Tensor:
    """For a length that may be dynamic. `locate` must grow by 1 in each `factor` outputs."""
    taps, weights = how.list_taps(locate(np.arange(factor)), factor)
    offsets = np.unique(taps[weights != 0]).tolist()
    if offsets == [0]:
        return views.repeat(x, axis, factor, each=True)
    length, before = x.shape[axis], max(-offsets[0], 0)
    padded = views.pad(x, axis, before, max(offsets[-1], 0), "replicate")
    shape: list[Dim] = [*x.shape[:axis], length * factor, *x.shape[axis + 1 :]]
    if how.kind == "nearest":
        # Some phases take a neighbour, which is a shift of the result.
        shift = before * factor + int(taps.sum())
        return views.narrow(views.repeat(padded, axis, factor, each=True), axis, shift, shape[axis])
    terms = [
        views.unsqueeze(views.narrow(padded, axis, before + offset, length), axis + 1)
        for offset in offsets
    ]
    phases = np.stack([(weights * (taps == offset)).sum(axis=1) for offset in offsets], axis=1)
    return views.reshape(_add_up(terms, phases, x.rank - 1 - axis), shape)


def _add_up(terms: Sequence[Tensor], weights: Array, inner_axes: int) -> Tensor:
    first = terms[0]
    if len(terms) == 1 and (weights == 1).all():
        return first
    dtype = DTYPES["f64" if first.element == "f64" else "f32"]
    factors = (
        first.builder.constant(column.reshape(-1, *[1] * inner_axes).astype(dtype))
        for column in weights.T
    )
    return compute(
        lambda *v: functools.reduce(
            operator.add, map(operator.mul, v[: len(terms)], v[len(terms) :])
        ),
        first.element,
        *terms,
        *factors,
    )
