"""Ops that move elements and change none."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from qfft._ir.builder import (
    Dim,
    Size,
    Tensor,
    Unsupported,
    join,
    maximum,
    minimum,
    product,
    tensor_type,
)
from qfft._ir.generic import make_generic
from qfft._ir.scalars import Body, Scalar
from qfft._types import DTYPES, complex_of, part_of


def wrap_axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise Unsupported(f"axis {axis} is outside the rank of {rank}")
    return axis % rank


def _with(shape: Sequence[Dim], axis: int, size: Dim) -> list[Dim]:
    return [*shape[:axis], size, *shape[axis + 1 :]]


def cast(x: Tensor, shape: Sequence[Dim]) -> Tensor:
    """The same tensor, with other sizes known. Compiled code checks them."""
    if tensor_type(x.element, shape) == x.type:
        return replace(x, shape=tuple(shape))
    if x.transposes:
        return in_stored_order(x, lambda y, order: cast(y, [shape[i] for i in invert(order)]))
    return x.builder.define(f"tensor.cast {x} : {x.type} to", x.element, shape)


def make_static(x: Tensor, axes: Sequence[int]) -> Tensor:
    """Fixes the sizes of `axes`, where the builder can."""
    fixed = {wrap_axis(axis, x.rank) for axis in axes}
    return cast(x, [x.builder.prefer_static(s) if i in fixed else s for i, s in enumerate(x.shape)])


def transpose(x: Tensor, order: Sequence[int]) -> Tensor:
    """Later ops look through it, so that a transpose and its inverse never run."""
    if sorted(order) != list(range(x.rank)):
        raise Unsupported(f"{list(order)} does not reorder {x.rank} axes")
    if x.value is not None:
        return x.builder.constant(x.value.transpose(order), x.element)
    if x.transposes:
        x, earlier = x.transposes
        order = [earlier[axis] for axis in order]
    shape = [x.shape[axis] for axis in order]
    moved = [axis for axis in order if x.shape[axis] != 1]
    if moved == sorted(moved):
        return reshape(x, shape)
    indices = [f"d{loop}" for loop in invert(order)]
    result = make_generic(x.builder, x.element, shape, [(x, indices)], lambda _, value: value)
    return replace(result, transposes=(x, tuple(order)))


def invert(order: Sequence[int]) -> list[int]:
    """The order that undoes a transpose by `order`."""
    return [order.index(axis) for axis in range(len(order))]


def swap_last_axes(x: Tensor) -> Tensor:
    axes = list(range(x.rank))
    return transpose(x, axes[:-2] + axes[-2:][::-1])


def in_stored_order(x: Tensor, function: Callable[[Tensor, Sequence[int]], Tensor]) -> Tensor:
    """Calls `function` with what `x` transposes, and with where each axis of `x` lies there."""
    source, order = x.transposes or (x, range(x.rank))
    return transpose(function(source, order), order)


def _pair_axes(source: Sequence[Dim], target: Sequence[Dim]) -> list[tuple[int, int]]:
    """The ends of runs of axes that hold the same elements in both shapes."""
    ends: list[tuple[int, int]] = []

    def measure(sizes: Sequence[Dim]) -> tuple[int, list[str]]:
        static = math.prod(size for size in sizes if isinstance(size, int))
        return static, sorted(size.name for size in sizes if isinstance(size, Size))

    for i in range(1, len(source)):
        for j in range(ends[-1][1] + 1 if ends else 1, len(target)):
            is_even = measure(source[:i]) == measure(target[:j]) or measure(source[i:]) == measure(
                target[j:]
            )
            if is_even and source[i] != 1 and target[j] != 1:
                ends.append((i, j))
                break
    return [*ends, (len(source), len(target))]


def reshape(x: Tensor, shape: Sequence[Dim]) -> Tensor:
    b = x.builder
    if tuple(shape) == x.shape:
        return x
    if 0 in shape or 0 in x.shape:
        raise Unsupported("a tensor without elements")
    is_static = all(isinstance(size, int) for size in (*x.shape, *shape))
    if is_static and product(x.shape) != product(shape):
        raise Unsupported(f"{list(x.shape)} cannot be reshaped to {list(shape)}")
    if x.value is not None and all(isinstance(size, int) for size in shape):
        return b.constant(
            x.value.reshape([b.require_static(s, "a size") for s in shape]), x.element
        )
    ends = _pair_axes(x.shape, shape) if x.shape and shape else []
    runs = list(zip([(0, 0), *ends], ends, strict=False))
    sources, targets = ([list(range(run[0][i], run[1][i])) for run in runs] for i in (0, 1))
    if len(runs) < x.rank:
        merged = [product(x.shape[axis] for axis in run) for run in sources]
        x = b.define(f"tensor.collapse_shape {x} {sources} : {x.type} into", x.element, merged)
    x = cast(x, [product(shape[axis] for axis in run) for run in targets])
    if len(runs) == len(shape):
        return x
    text = f"tensor.expand_shape {x} {targets} output_shape [{join(shape)}] : {x.type} into"
    return b.define(text, x.element, shape)


def fill_in_size(x: Tensor, shape: Sequence[Dim]) -> list[Dim]:
    """Replaces a -1 in `shape` by what `x` leaves for it."""
    left, given = list(x.shape), []
    for size in shape:
        if isinstance(size, Size) and size in left:
            left.remove(size)
        elif size != -1:
            given.append(size)
    common = math.gcd(*(math.prod(s for s in part if isinstance(s, int)) for part in (left, given)))

    def reduced(sizes: list[Dim]) -> Dim:
        static = math.prod(size for size in sizes if isinstance(size, int)) // common
        return product([*(size for size in sizes if isinstance(size, Size)), static])

    if 0 in given or 0 in left:
        raise Unsupported("a tensor without elements")
    return [reduced(left) // reduced(given) if size == -1 else size for size in shape]


def unsqueeze(x: Tensor, axis: int) -> Tensor:
    axis = wrap_axis(axis, x.rank + 1)
    return reshape(x, [*x.shape[:axis], 1, *x.shape[axis:]])


def narrow(x: Tensor, axis: int, start: Dim, size: Dim, step: int = 1) -> Tensor:
    if start == 0 and size == x.shape[axis] and step == 1:
        return x
    if size == 0:
        raise Unsupported("a tensor without elements")
    if isinstance(start, int) and isinstance(size, int):
        if x.value is not None:
            positions = start + step * np.arange(size)
            return x.builder.constant(x.value.take(positions, axis), x.element)
        if step == 1 and (parts := _narrow_parts(x, axis, start, start + size)):
            return concatenate(parts, axis)

    def take(y: Tensor, order: Sequence[int]) -> Tensor:
        at = order[axis]
        shape = _with(y.shape, at, size)
        lists = _with([0] * y.rank, at, start), shape, _with([1] * y.rank, at, step)
        ranges = " ".join(f"[{join(items)}]" for items in lists)
        text = f"tensor.extract_slice {y}{ranges} : {y.type} to"
        return y.builder.define(text, y.element, shape)

    return in_stored_order(x, take)


def _narrow_parts(x: Tensor, axis: int, start: int, stop: int) -> list[Tensor]:
    """A slice of a concatenation reads the parts, so that the whole may never be stored."""
    pieces = []
    for part in x.joins[1] if x.joins and x.joins[0] == axis else ():
        if isinstance(size := part.shape[axis], Size):
            return []
        if max(start, 0) < min(stop, size):
            pieces.append(narrow(part, axis, max(start, 0), min(stop, size) - max(start, 0)))
        start, stop = start - size, stop - size
    return pieces


def slice_axis(x: Tensor, axis: int, start: Dim | None, stop: Dim | None, step: int = 1) -> Tensor:
    """As Python's `start:stop:step`. A dynamic bound must not be negative."""
    axis = wrap_axis(axis, x.rank)
    size = x.shape[axis]
    if step < 1:
        raise Unsupported(f"a step of {step}")

    def clip(bound: Dim | None, default: Dim) -> Dim:
        if bound is None or bound == 0:
            return default if bound is None else 0
        if isinstance(bound, int) and abs(bound) >= 2**31 - 1:
            return size if bound > 0 else 0
        return (
            maximum(size + bound, 0)
            if isinstance(bound, int) and bound < 0
            else minimum(bound, size)
        )

    begin, end = clip(start, 0), clip(stop, size)
    count = end if begin == 0 else maximum(end - begin, 0)
    # Without the clipping, slices of one length have one formula.
    if isinstance(start, int) and 0 < start < 2**31 - 1:
        last = size + stop if isinstance(stop, int) and -(2**31) < stop < 0 else end
        count = maximum(last - start, 0)
    return narrow(x, axis, begin, (count + (step - 1)) // step, step)


def select(x: Tensor, axis: int, position: Dim) -> Tensor:
    axis, is_from_end = wrap_axis(axis, x.rank), isinstance(position, int) and position < 0
    row = narrow(x, axis, x.shape[axis] + position if is_from_end else position, 1)
    return reshape(row, x.shape[:axis] + x.shape[axis + 1 :])


def broadcast(x: Tensor, shape: Sequence[Dim]) -> Tensor:
    if tuple(shape) == x.shape:
        return x
    loops = range(len(shape) - x.rank, len(shape))
    indices = ["0" if size == 1 else f"d{loop}" for size, loop in zip(x.shape, loops, strict=True)]
    return make_generic(x.builder, x.element, shape, [(x, indices)], lambda _, value: value)


def repeat(x: Tensor, axis: int, count: Dim, *, each: bool) -> Tensor:
    """The whole axis `count` times, or else `each` of its elements."""
    if count == 1:
        return x
    rows = unsqueeze(x, axis + each)
    spread = broadcast(rows, _with(rows.shape, axis + each, count))
    return reshape(spread, _with(x.shape, axis, x.shape[axis] * count))


def concatenate(tensors: Sequence[Tensor], axis: int) -> Tensor:
    first = tensors[0]
    if len(tensors) == 1:
        return first
    parts = [p for x in tensors for p in (x.joins[1] if x.joins and x.joins[0] == axis else [x])]
    total: Dim = 0
    for x in parts:
        total = total + x.shape[axis]
    text = f"tensor.concat dim({axis}) {join(parts)} : ({join(x.type for x in parts)}) ->"
    whole = first.builder.define(text, first.element, _with(first.shape, axis, total))
    return replace(whole, joins=(axis, tuple(parts)))


def shuffle_pixels(x: Tensor, side: int, *, channels_first: bool) -> Tensor:
    """Each `side` x `side` channels become a square of pixels. The axes end in C, H and W."""
    *outer, channels, height, width = x.shape
    depth, first = channels // (side * side), len(outer)
    blocks = [depth, side, side] if channels_first else [side, side, depth]
    order = (0, 3, 1, 4, 2) if channels_first else (2, 3, 0, 4, 1)
    split = reshape(x, [*outer, *blocks, height, width])
    moved = transpose(split, [*range(first), *(first + axis for axis in order)])
    return reshape(moved, [*outer, depth, height * side, width * side])


def unshuffle_pixels(x: Tensor, side: int, *, channels_first: bool) -> Tensor:
    *outer, depth, height, width = x.shape
    order, first = (0, 2, 4, 1, 3) if channels_first else (2, 4, 0, 1, 3), len(outer)
    split = reshape(x, [*outer, depth, height // side, side, width // side, side])
    moved = transpose(split, [*range(first), *(first + axis for axis in order)])
    return reshape(moved, [*outer, depth * side * side, height // side, width // side])


def as_real(x: Tensor) -> Tensor:
    def view(y: Tensor) -> Tensor:
        pairs = y.builder.op("view_as_real", y, element=part_of(y.element), rank=y.rank + 1)
        return cast(pairs, [*y.shape, 2])

    if not x.transposes:
        return view(x)
    source, order = x.transposes
    return transpose(view(source), [*order, x.rank])


def as_complex(x: Tensor) -> Tensor:
    z = x.builder.op("view_as_complex", x, element=complex_of(x.element), rank=x.rank - 1)
    return cast(z, x.shape[:-1])


def _gather(
    x: Tensor, axis: int, size: Dim, source: Callable[[Callable[..., Scalar], Scalar], Scalar]
) -> Tensor:
    """`source` maps a position on `axis` to one in `x`, with a function that emits `arith` ops."""
    b = x.builder

    def read(body: Body) -> Scalar:
        def arith(op: str, *operands: Scalar | Dim) -> Scalar:
            names = (v if isinstance(v, Scalar) else b.index(v) for v in operands)
            return body.emit(f"arith.{op} {join(names)} : index", "index")

        position = [body.emit(f"linalg.index {i} : index", "index") for i in range(x.rank)]
        position[axis] = source(arith, position[axis])
        return body.emit(f"tensor.extract {x}[{join(position)}] : {x.type}", x.element)

    return make_generic(b, x.element, _with(x.shape, axis, size), [], read)


def flip(x: Tensor, axis: int) -> Tensor:
    size = x.shape[axis]
    return _gather(x, axis, size, lambda arith, i: arith("subi", size - 1, i))


def pad(
    x: Tensor, axis: int, before: Dim, after: Dim, mode: str = "constant", value: float = 0
) -> Tensor:
    """`mode` is one of `qfft.stft`'s. A negative constant margin trims."""
    b, size = x.builder, x.shape[axis]
    if before == 0 and after == 0:
        return x
    cut_before, cut_after = (max(-m, 0) if isinstance(m, int) else 0 for m in (before, after))
    if cut_before or cut_after:
        if mode != "constant":
            raise Unsupported(f"negative {mode} padding")
        x = narrow(x, axis, cut_before, size - (cut_before + cut_after))
        return pad(x, axis, before + cut_before, after + cut_after, mode, value)
    total = size + before + after
    if mode == "constant":
        if x.element == "bf16" and value != 0:
            raise Unsupported("padding bf16 with another value than 0")
        fill = b.constant(np.array(value).astype(DTYPES[x.element]), x.element)
        scalar = b.emit(f"tensor.extract {fill}[] : {fill.type}")
        low, high = (join(_with([0] * x.rank, axis, margin)) for margin in (before, after))
        indices = join(f"%i{i}: index" for i in range(x.rank))
        region = f"{{ ^bb0({indices}): tensor.yield {scalar} : {x.element} }}"
        text = f"tensor.pad {x} low[{low}] high[{high}] {region} : {x.type} to"
        return b.define(text, x.element, _with(x.shape, axis, total))

    # One reflection must cover the margins.
    reach = maximum(before, after) + 1 if mode == "reflect" else 1
    b.require_at_most(reach, size, f"{mode} padding is wider than its input")

    def source(arith: Callable[..., Scalar], i: Scalar) -> Scalar:
        i = arith("subi", i, before)
        if mode == "circular":
            return arith("remsi", arith("addi", i, size * before), size)
        if mode == "replicate":
            return arith("minsi", arith("maxsi", i, 0), size - 1)
        i = arith("maxsi", i, arith("subi", 0, i))
        return arith("minsi", i, arith("subi", size * 2 - 2, i))

    return _gather(x, axis, total, source)
