"""Reductions, matrix products and what is made of them, in the forms that both frameworks have.

Half floats compute in `f32`, and the caller rounds the result.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence

from qfft._ir import scalars, views
from qfft._ir.builder import Dim, Tensor, Unsupported, product
from qfft._ir.elementwise import compute, convert
from qfft._ir.generic import Indexed, fill, in_memory, make_reduction
from qfft._ir.scalars import Scalar
from qfft._types import is_float, precision_of

_NEUTRALS = {
    "addf": 0,
    "mulf": 1,
    "maximumf": -math.inf,
    "maxnumf": -math.inf,
    "minimumf": math.inf,
}


def _widen(x: Tensor) -> Tensor:
    if not is_float(x.element):
        raise Unsupported(f"arithmetic on {x.element}")
    return convert(x, precision_of(x.element))


def reduce(op: str, x: Tensor, axes: Iterable[int], keeps_axes: bool = True) -> Tensor:
    """`op` is one of `arith`."""
    x, reduced = _widen(x), {views.wrap_axis(axis, x.rank) for axis in axes}
    if not reduced:
        return x
    loops = [f"d{axis}" for axis in range(x.rank)]
    kept = [axis for axis in range(x.rank) if axis not in reduced]
    initial = fill(x.builder, x.element, [x.shape[axis] for axis in kept], _NEUTRALS[op])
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
    x = _widen(x)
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
    x = _widen(x)
    center = mean(x, axes)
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


def standardize(x: Tensor, center: Tensor, variance: Tensor, epsilon: float) -> Tensor:
    """By the statistics of each channel."""
    x = _widen(x)
    deviation = compute(lambda v: (v + epsilon).apply("math.sqrt"), x.element, variance)
    statistics = (on_channels(parameter, x) for parameter in (center, deviation))
    return compute(lambda v, m, d: (v - m) / d, x.element, x, *statistics)


def on_channels(parameter: Tensor, x: Tensor) -> Tensor:
    return views.reshape(parameter, [*parameter.shape, *[1] * (x.rank - 2)])


def scale_and_shift(x: Tensor, scale: Tensor | None, shift: Tensor | None, element: str) -> Tensor:
    x = compute(operator.mul, x.element, x, scale) if scale else x
    return convert(compute(operator.add, x.element, x, shift) if shift else x, element)


def multiply_matrices(left: Tensor, right: Tensor, element: str = "") -> Tensor:
    """As NumPy's `matmul`. Integers need the `element` that they are summed in."""
    if not (left.rank and right.rank):
        raise Unsupported("a matrix product of a scalar")
    if not element:
        element = _widen(left).element
    b = left.builder
    shape: list[Dim] = [1] * max(left.rank - 2, right.rank - 2, 0)
    batch = len(shape)
    for x in left, right:
        for axis, size in enumerate(x.shape[:-2], batch - (x.rank - 2)):
            if size != 1:
                shape[axis] = size if shape[axis] == 1 else b.unify(shape[axis], size)
    shape += [*left.shape[-2:-1], *right.shape[1:][-1:]]
    loops = [f"d{loop}" for loop in range(len(shape) + 1)]

    def index(x: Tensor, inner: list[str]) -> Indexed:
        """Without the axes on which it broadcasts."""
        axes = range(batch - (x.rank - len(inner)), batch)
        kept = [i for i, axis in enumerate(axes) if x.shape[i] != 1 or shape[axis] == 1]
        x = views.reshape(x, [*(x.shape[i] for i in kept), *x.shape[-len(inner) :]])
        return in_memory(x, [*(loops[axes[i]] for i in kept), *inner])

    depth = loops[-1:]
    inputs = (
        index(left, loops[batch : batch + 1] * (left.rank > 1) + depth),
        index(right, depth + loops[-2:-1] * (right.rank > 1)),
    )
    initial = fill(b, element, shape, 0), loops[:-1]
    return make_reduction(len(loops), inputs, initial, _multiply_add(element))


def _multiply_add(element: str) -> Callable[[Scalar, Scalar, Scalar], Scalar]:
    kind = "f" if is_float(element) else "i"
    return lambda u, v, total: total.apply(
        f"arith.add{kind}", u.to(element).apply(f"arith.mul{kind}", v.to(element))
    )


def find_range(x: Tensor) -> tuple[Tensor, Tensor]:
    """The least and the greatest of 0 and all of `x`."""
    low, high = (reduce(op, x, range(x.rank), False) for op in ("minimumf", "maximumf"))
    return (
        compute(lambda v: scalars.clamp(v, None, 0), low.element, low),
        compute(lambda v: scalars.clamp(v, 0), high.element, high),
    )
