"""Reads and writes at constant indices. Regular ones become views, which kernels fuse."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from qfft._ir import elementwise, views
from qfft._ir.builder import Size, Tensor, Unsupported, join
from qfft._ir.generic import make_generic
from qfft._ir.scalars import Body, Scalar
from qfft._types import Array

Combine = Callable[[Tensor, Tensor], Tensor]

_MOST_REPEATS = 64


def gather(x: Tensor, axis: int, indices: Array) -> Tensor:
    """As NumPy's `take`."""
    b, size = x.builder, x.shape[axis]
    if not indices.size:
        raise Unsupported("a tensor without elements")
    reach = max(int(indices.max()) + 1, -int(indices.min()))
    b.require_at_most(reach, size, "an index is outside its axis")
    if isinstance(size, int):
        indices = np.asarray(indices.astype(np.int64) % size)
    if x.value is not None:
        return b.constant(np.asarray(x.value.take(indices, axis)), x.element)
    shape = [*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]]
    before = [f"d{loop}" for loop in range(axis)]
    own = [f"d{axis + loop}" for loop in range(indices.ndim)]
    after = [f"d{loop}" for loop in range(axis + indices.ndim, len(shape))]

    steps = _find_steps(indices)
    first, last = int(indices.flat[0]), int(indices.flat[-1])
    if steps is not None and (first < 0) == (last < 0):
        start = size + first if first < 0 else first
        if indices.size == max(indices.shape, default=1) and (first < last or indices.size == 1):
            rows = views.narrow(x, axis, start, indices.size, max([1, *steps]))
            return views.reshape(rows, shape)
        position = " + ".join(["0", *map("{} * {}".format, own, steps)])
        window = views.narrow(x, axis, start, last - first + 1), [*before, position, *after]
        return make_generic(b, x.element, shape, [window], lambda _, value: value)

    def read(body: Body, index: Scalar) -> Scalar:
        at = body.emit(f"arith.index_cast {index} : i32 to index", "index")
        if isinstance(size, Size) and indices.min() < 0:
            at = at.apply("arith.addi", Scalar(body, size.name, "index"))
            at = at.apply("arith.remui", Scalar(body, size.name, "index"))
        loops = [body.emit(f"linalg.index {loop} : index", "index") for loop in range(len(shape))]
        position = [*loops[:axis], at, *loops[axis + indices.ndim :]]
        return body.emit(f"tensor.extract {x}[{join(position)}] : {x.type}", x.element)

    return make_generic(b, x.element, shape, [(b.constant(indices.astype(np.int32)), own)], read)


def _find_steps(indices: Array) -> list[int] | None:
    """What each axis adds, if the indices only grow and do so evenly."""
    steps = []
    for axis in range(indices.ndim):
        gaps = np.unique(np.diff(indices, axis=axis))
        if gaps.size > 1 or gaps.min(initial=0) < 0:
            return None
        steps.append(int(gaps.max(initial=0)))
    return steps


def _wrap_places(x: Tensor, places: Array) -> tuple[Array, list[int]]:
    """The places counted from the start, and the sizes of the first axes, which they index."""
    indexed = x.shape[: places.shape[-1]]
    sizes = [x.builder.require_static(size, "the size of an indexed axis") for size in indexed]
    if (places >= sizes).any() or (~places >= sizes).any():
        raise Unsupported("an index is outside its axis")
    return places % sizes, sizes


def gather_elements(x: Tensor, places: Array) -> Tensor:
    """Each row of `places` names one element."""
    places, sizes = _wrap_places(x, places)
    flat = np.ravel_multi_index(tuple(np.moveaxis(places, -1, 0)), sizes)
    return gather(views.reshape(x, [math.prod(sizes)]), 0, np.asarray(flat))


def scatter(x: Tensor, indices: Array, updates: Tensor, combine: Combine | None = None) -> Tensor:
    """Each row of `indices` names a place on the first axes. Without `combine`, the last wins."""
    b, depth = x.builder, indices.shape[-1]
    if not indices.size:
        raise Unsupported("a tensor without elements")
    places, sizes = _wrap_places(x, indices.reshape(-1, depth))
    rest = x.shape[depth:]
    updates = views.cast(updates, [*indices.shape[:-1], *rest])

    corner, box = places[0], (np.ptp(places, axis=0) + 1).tolist()
    if math.prod(box) == len(places) and np.array_equal(
        places - corner, np.indices(box).reshape(depth, -1).T
    ):
        return _overwrite(x, corner.tolist(), views.reshape(updates, [*box, *rest]), combine)

    updates = views.reshape(updates, [len(places), *rest])
    flat = np.asarray(np.ravel_multi_index(tuple(places.T), sizes))
    pending = np.arange(len(places))
    if not combine:
        pending = pending[::-1]
    elif np.bincount(flat).max() > _MOST_REPEATS:
        raise Unsupported(f"over {_MOST_REPEATS} updates of one place")
    while pending.size:
        targets, firsts = np.unique(flat[pending], return_index=True)
        sources = np.full(math.prod(sizes), -1)
        sources[targets] = pending[firsts]
        new = gather(updates, 0, sources.clip(0).reshape(sizes))
        is_hit = b.constant((sources >= 0).reshape(sizes + [1] * len(rest)))
        x = elementwise.choose(is_hit, combine(x, new) if combine else new, x)
        pending = np.delete(pending, firsts) if combine else pending[:0]
    return x


def _overwrite(
    x: Tensor, corner: Sequence[int], block: Tensor, combine: Combine | None, axis: int = 0
) -> Tensor:
    """As a concatenation, so that a chain of updates copies nothing twice."""
    if axis == len(corner):
        return combine(x, block) if combine else block
    start, count = corner[axis], block.shape[axis]
    inner = _overwrite(views.narrow(x, axis, start, count), corner, block, combine, axis + 1)
    before, after = (
        [views.narrow(x, axis, first, size)] if size else []
        for first, size in ((0, start), (start + count, x.shape[axis] - (start + count)))
    )
    return views.concatenate([*before, inner, *after], axis)
