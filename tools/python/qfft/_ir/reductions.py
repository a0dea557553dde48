"""Reductions and what is made of them, in the forms that both frameworks have.

Half floats compute in `f32`, and the caller rounds the result.
"""

import functools
import math
import operator
from collections.abc import Iterable, Sequence

import numpy as np

from qfft._ir import scalars, views
from qfft._ir.builder import Dim, Tensor, product
from qfft._ir.elementwise import compute, convert, widen
from qfft._ir.generic import fill, in_memory, make_reduction
from qfft._types import DTYPES

NEUTRALS = {
    "addf": 0,
    "mulf": 1,
    "maximumf": -math.inf,
    "maxnumf": -math.inf,
    "minimumf": math.inf,
}


def reduce(op: str, x: Tensor, axes: Iterable[int], keeps_axes: bool = True) -> Tensor:
    """`op` is one of `arith`."""
    x, reduced = widen(x), {views.wrap_axis(axis, x.rank) for axis in axes}
    if not reduced:
        return x
    loops = [f"d{axis}" for axis in range(x.rank)]
    kept = [axis for axis in range(x.rank) if axis not in reduced]
    initial = fill(x.builder, x.element, [x.shape[axis] for axis in kept], NEUTRALS[op])
    total = make_reduction(
        x.rank,
        [in_memory(x, loops)],
        (initial, [loops[axis] for axis in kept]),
        lambda term, before: term.apply(f"arith.{op}", before),
    )
    shape = [1 if axis in reduced else size for axis, size in enumerate(x.shape)]
    return views.reshape(total, shape) if keeps_axes else total


def mean(x: Tensor, axes: Iterable[int], keeps_axes: bool = True) -> Tensor:
    reduced = sorted({views.wrap_axis(axis, x.rank) for axis in axes})
    total = reduce("addf", x, reduced, keeps_axes)
    return compute(operator.truediv, total.element, total, product(x.shape[a] for a in reduced))


def softmax(x: Tensor, axes: Sequence[int], *, logarithm: bool = False) -> Tensor:
    x = widen(x)
    shifted = compute(operator.sub, x.element, x, reduce("maxnumf", x, axes))
    powers = compute(scalars.exp, x.element, shifted)
    total = reduce("addf", powers, axes)
    if logarithm:
        return compute(operator.sub, x.element, shifted, compute(scalars.log, x.element, total))
    return compute(operator.mul, x.element, powers, compute(operator.truediv, x.element, 1, total))


def normalize(
    x: Tensor, axes: Sequence[int], epsilon: float, *, centers: bool = True
) -> tuple[Tensor, Tensor, Tensor]:
    """Gives `x` at unit variance, the mean, and the reciprocal of the deviation."""
    x, wrapped = widen(x), {views.wrap_axis(axis, x.rank) for axis in axes}
    # A sum of differences from one element is exact for a constant line, such as silence.
    first = functools.reduce(lambda y, a: views.slice_axis(y, a, 0, 1), axes, x)
    first = views.cast(first, [1 if a in wrapped else size for a, size in enumerate(x.shape)])
    excess = mean(compute(operator.sub, x.element, x, first), axes)
    center = compute(operator.add, x.element, first, excess)
    centered = compute(operator.sub, x.element, x, center) if centers else x
    variance = mean(compute(lambda v: v * v, x.element, centered), axes)
    inverse = compute(lambda v: v.like(1) / (v + epsilon).apply("math.sqrt"), x.element, variance)
    return compute(operator.mul, x.element, centered, inverse), center, inverse


def normalize_groups(x: Tensor, groups: Dim, epsilon: float) -> Tensor:
    """Each group of neighbouring channels, over all the axes after them."""
    if groups == x.shape[1]:
        return normalize(x, range(2, x.rank), epsilon)[0]
    split = views.reshape(x, [x.shape[0], groups, x.shape[1] // groups, *x.shape[2:]])
    return views.reshape(normalize(split, range(2, split.rank), epsilon)[0], x.shape)


def normalize_batch(
    x: Tensor,
    center: Tensor,
    variance: Tensor,
    epsilon: float,
    scale: Tensor | None,
    shift: Tensor | None,
) -> Tensor:
    """By the statistics of each channel. Constant ones fold into the weights of a layer before."""
    b, element = x.builder, x.element
    parameters = [center, variance, scale, shift]
    values = [p.value if p else np.array(n) for p, n in zip(parameters, (0, 1, 1, 0), strict=True)]
    numbers = [v.astype(float) for v in values if v is not None and v.dtype != np.uint16]
    if len(numbers) < len(values) or element not in ("f32", "f64"):
        x = widen(x)
        deviation = compute(lambda v: (v + epsilon).apply("math.sqrt"), x.element, variance)
        center, deviation = on_channels(center, x), on_channels(deviation, x)
        y = compute(lambda v, m, d: (v - m) / d, x.element, x, center, deviation)
        return scale_and_shift(
            y, scale and on_channels(scale, x), shift and on_channels(shift, x), element
        )
    with np.errstate(all="ignore"):
        factor = numbers[2] / np.sqrt(numbers[1] + epsilon)
        addend = numbers[3] - numbers[0] * factor
        if x.rescale and factor.shape == addend.shape == x.shape[1:2]:
            return x.rescale(factor, addend)
        scale, shift = (b.constant(v.astype(DTYPES[element])) for v in (factor, addend))
    return scale_and_shift(x, on_channels(scale, x), on_channels(shift, x), element)


def on_channels(parameter: Tensor, x: Tensor) -> Tensor:
    return views.reshape(parameter, [*parameter.shape, *[1] * (x.rank - 2)])


def scale_and_shift(x: Tensor, scale: Tensor | None, shift: Tensor | None, element: str) -> Tensor:
    x = compute(operator.mul, x.element, x, scale) if scale else x
    return convert(compute(operator.add, x.element, x, shift) if shift else x, element)


def find_range(x: Tensor) -> tuple[Tensor, Tensor]:
    """The least and the greatest of 0 and all of `x`."""
    low, high = (reduce(op, x, range(x.rank), False) for op in ("minimumf", "maximumf"))
    return (
        compute(lambda v: scalars.minimum(v, 0), low.element, low),
        compute(lambda v: scalars.maximum(v, 0), high.element, high),
    )
