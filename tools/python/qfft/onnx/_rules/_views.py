"""Rules for the ops that only move elements."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import numpy_helper

from qfft._ir import Dim, Size, Tensor, Unsupported, elementwise, indexing, scalars, views
from qfft._ir.builder import maximum, minimum, product
from qfft._ir.elementwise import compute
from qfft._ir.scalars import Scalar
from qfft._types import DTYPES, Array
from qfft.onnx._constants import find_triangle
from qfft.onnx._operands import Operands, Rule
from qfft.onnx._tensors import decode, make_constant

# No axis is longer, and a larger step would overflow the arithmetic on sizes.
_LONGEST_STEP = 2**31 - 1
_PAD_MODES = {"constant": "constant", "reflect": "reflect", "edge": "replicate", "wrap": "circular"}
_SCATTER_REDUCTIONS: dict[str, Callable[..., Scalar]] = {
    "add": operator.add,
    "mul": operator.mul,
    "max": scalars.maximum,
    "min": scalars.minimum,
}


def _reshape(node: Operands) -> Tensor:
    x, keeps = node[0], not node.attribute("allowzero")
    shape: list[Dim] = [
        x.shape[i] if size == 0 and keeps and i < x.rank else size
        for i, size in enumerate(node.sizes("shape", 1) or [])
    ]
    return views.reshape(x, views.fill_in_size(x, shape))


def _flatten(node: Operands) -> Tensor:
    x, axis = node[0], node.attribute("axis", 1)
    return views.reshape(x, [product(x.shape[:axis]), product(x.shape[axis:])])


def _squeeze(node: Operands) -> Tensor:
    x, axes = node[0], node.numbers("axes", 1)
    if not axes:
        axes = [i for i, size in enumerate(x.shape) if node.b.require_static(size, "a size") == 1]
    dropped = {views.wrap_axis(axis, x.rank) for axis in axes}
    x = views.cast(x, [1 if i in dropped else size for i, size in enumerate(x.shape)])
    return views.reshape(x, [size for i, size in enumerate(x.shape) if i not in dropped])


def _unsqueeze(node: Operands) -> Tensor:
    x, axes = node[0], node.numbers("axes", 1) or []
    return functools.reduce(
        views.unsqueeze, sorted(views.wrap_axis(a, x.rank + len(axes)) for a in axes), x
    )


def _transpose(node: Operands) -> Tensor:
    return views.transpose(node[0], node.attribute("perm") or range(node[0].rank)[::-1])


def _from_start(bound: Any, size: Dim) -> Any:
    """A dynamic bound counts from the end if it turns out to be negative."""
    if isinstance(bound, int) or bound.builder.is_nonnegative(bound):
        return bound
    return maximum(bound + size * minimum(maximum(0 - bound, 0), 1), 0)


def _slice(node: Operands) -> Tensor:
    x = node[0]
    for axis, start, end, step in node.slices():
        if step < 0 and (isinstance(start, Size) or isinstance(end, Size)):
            raise Unsupported("a backward slice between dynamic bounds")
        first, end = (_from_start(bound, x.shape[axis]) for bound in (start, end))
        if step < 0:
            x = views.flip(x, views.wrap_axis(axis, x.rank))
            first = ~start if start >= 0 else minimum(~start, maximum(x.shape[axis] - 1, 0))
            end = ~end
        x = views.slice_axis(x, axis, first, end, min(abs(step), _LONGEST_STEP))
    return x


def _split(node: Operands) -> list[Tensor]:
    x, count = node[0], node.output_count
    axis = views.wrap_axis(node.attribute("axis", 0), x.rank)
    sizes = node.numbers("split", 1)
    if not sizes:
        total = node.b.require_static(x.shape[axis], "the size to split")
        share = -(-total // count)
        sizes = [*[share] * (count - 1), total - share * (count - 1)]
    if min(sizes) < 0 or (isinstance(x.shape[axis], int) and x.shape[axis] != sum(sizes)):
        raise Unsupported(f"parts of {sizes} do not make up the axis")
    x = views.cast(x, [*x.shape[:axis], sum(sizes), *x.shape[axis + 1 :]])
    return [views.narrow(x, axis, sum(sizes[:i]), size) for i, size in enumerate(sizes)]


def _read_indices(node: Operands) -> Array:
    indices = node.array("indices", 1)
    assert indices is not None
    return indices


def _gather(node: Operands) -> Tensor:
    axis = views.wrap_axis(node.attribute("axis", 0), node[0].rank)
    if not node.is_constant(1) and node[1].rank == 0:
        [position] = node.sizes("indices", 1) or []
        return views.select(node[0], axis, _from_start(position, node[0].shape[axis]))
    return indexing.gather(node[0], axis, _read_indices(node))


def _find_places(node: Operands) -> Array:
    """The whole index of each element that `GatherElements` or `ScatterElements` names."""
    indices, axis = _read_indices(node), views.wrap_axis(node.attribute("axis", 0), node[0].rank)
    places = np.indices(indices.shape)
    places[axis] = indices
    return np.moveaxis(places, 0, -1)


def _keep_triangle(node: Operands) -> Tensor:
    x = node[0]
    sizes = (node.b.require_static(size, "the size of a matrix") for size in x.shape[-2:])
    zero = node.b.constant(np.zeros((), DTYPES[x.element]), x.element)
    return elementwise.choose(node.b.constant(find_triangle(node, *sizes)), x, zero)


def _scatter(read_places: Callable[[Operands], Array], node: Operands) -> Tensor:
    name = node.attribute("reduction", "none")
    if name not in ("none", *_SCATTER_REDUCTIONS):
        raise Unsupported(f"the reduction '{name}'")

    def combine(old: Tensor, new: Tensor) -> Tensor:
        return compute(_SCATTER_REDUCTIONS[name], old.element, old, new)

    return indexing.scatter(
        node[0], read_places(node), node[2], None if name == "none" else combine
    )


def _expand(node: Operands) -> Tensor:
    x, shape = node[0], node.sizes("shape", 1) or []
    shape = [1] * (x.rank - len(shape)) + shape
    for axis, size in enumerate(x.shape, len(shape) - x.rank):
        shape[axis] = node.b.broadcast(size, shape[axis])
    return views.broadcast(x, _require_elements(shape))


def _fill(node: Operands) -> Tensor:
    value = node.attribute("value") or numpy_helper.from_array(np.zeros(1, np.float32))
    scalar = make_constant(node.b, decode(value).reshape(()), value.data_type)
    return views.broadcast(scalar, _require_elements(node.sizes("input", 0) or []))


def _tile(node: Operands) -> Tensor:
    x = node[0]
    for axis, count in enumerate(_require_elements(node.sizes("repeats", 1) or [])):
        x = views.repeat(x, axis, count, each=False)
    return x


def _require_elements(sizes: list[Dim]) -> list[Dim]:
    if any(isinstance(size, int) and size < 1 for size in sizes):
        raise Unsupported("a tensor without elements")
    return sizes


def _move_pixels(function: Callable[..., Tensor]) -> Rule:
    return lambda node: function(
        node[0], node.attribute("blocksize"), channels_first=node.attribute("mode") == "CRD"
    )


def _concatenate(node: Operands) -> Tensor:
    parts = node.all()
    axis = views.wrap_axis(node.attribute("axis"), parts[0].rank)
    # Nothing broadcasts here, so the parts share the other sizes, which the compiled code checks.
    shared = []
    for i, sizes in enumerate(zip(*(x.shape for x in parts), strict=True)):
        static = {size for size in sizes if not isinstance(size, Size)}
        if i != axis and len(static) > 1:
            raise Unsupported(f"its operands differ on axis {i}")
        shared.append(static.pop() if static else sizes[0])
    return elementwise.concatenate(
        [views.cast(x, [*shared[:axis], x.shape[axis], *shared[axis + 1 :]]) for x in parts], axis
    )


def _pad(node: Operands) -> Tensor:
    x, name = node[0], node.attribute("mode", "constant")
    if name not in _PAD_MODES:
        raise Unsupported(f"the mode '{name}'")
    mode, value = _PAD_MODES[name], node.number("value", 2, 0)
    for axis, before, after in node.margins(x.rank):
        axis = views.wrap_axis(axis, x.rank)
        dynamic = [margin for margin in (before, after) if isinstance(margin, Size)]
        for margin in dynamic:
            node.b.require_at_most(0, margin, "a dynamic padding is negative")
        # One end may trim more than the input has, into the other's padding.
        if mode == "constant" and not dynamic and before * after < 0:
            x = views.pad(x, axis, max(before, 0), max(after, 0), mode, value)
            before, after = min(before, 0), min(after, 0)
        x = views.pad(x, axis, before, after, mode, value)
    return x


VIEWS: dict[str, Rule] = {
    "Reshape": _reshape,
    "Flatten": _flatten,
    "Squeeze": _squeeze,
    "Unsqueeze": _unsqueeze,
    "Transpose": _transpose,
    "Slice": _slice,
    "Split": _split,
    "Gather": _gather,
    "Concat": _concatenate,
    "Pad": _pad,
    "GatherElements": lambda node: indexing.gather_elements(node[0], _find_places(node)),
    "ScatterND": functools.partial(_scatter, _read_indices),
    "ScatterElements": functools.partial(_scatter, _find_places),
    "Trilu": _keep_triangle,
    "Expand": _expand,
    "ConstantOfShape": _fill,
    "Tile": _tile,
    "DepthToSpace": _move_pixels(views.shuffle_pixels),
    "SpaceToDepth": _move_pixels(views.unshuffle_pixels),
}
