"""Rules for the ops that only move elements."""

import functools
from collections.abc import Callable
from typing import Any

from qfft._ir import Builder, Dim, Size, Tensor, Unsupported, elementwise, views
from qfft._ir.builder import maximum
from qfft._ir.elementwise import convert
from qfft.torch._builder import TorchBuilder


def _reshape(b: TorchBuilder, x: Tensor, element: str, fake: Any, **_: Any) -> Tensor:
    if element != x.element:
        raise Unsupported("a view as another type")
    return views.reshape(x, [b.size(size) for size in fake.shape])


def _expand(b: TorchBuilder, x: Tensor, fake: Any, **_: Any) -> Tensor:
    shape = [b.size(size) for size in fake.shape]
    for size, wanted in zip(x.shape[::-1], shape[::-1], strict=False):
        if size not in (1, wanted):
            b.refuse_hidden_one(size)
    return views.broadcast(x, shape)


def _transpose(x: Tensor, dim0: int = 0, dim1: int = -1, **_: Any) -> Tensor:
    order = list(range(x.rank))
    if order:
        order[dim0], order[dim1] = order[dim1], order[dim0]
    return views.transpose(x, order)


def _slice(
    b: TorchBuilder, x: Tensor, dim: int, start: Dim | None, end: Dim | None, step: Dim, **_: Any
) -> Tensor:
    def from_start(bound: Dim | None) -> Dim | None:
        is_negative = isinstance(bound, Size) and b.origins[bound] < 0
        return maximum(x.shape[dim] + bound, 0) if bound is not None and is_negative else bound

    return views.slice_axis(
        x, dim, from_start(start), from_start(end), b.require_static(step, "a step")
    )


def _flip(x: Tensor, dims: list[int], **_: Any) -> Tensor:
    return functools.reduce(views.flip, (views.wrap_axis(dim, x.rank) for dim in dims), x)


def _pad(
    b: TorchBuilder, x: Tensor, pad: list[Dim], mode: str = "constant", value: Any = None, **_: Any
) -> Tensor:
    if not isinstance(value, int | float | None):
        raise Unsupported("a padding value that is not a real constant")
    for back, margins in enumerate(zip(pad[::2], pad[1::2], strict=True)):
        # A dynamic margin must be known not to trim.
        fixed = [
            m
            if isinstance(m, int) or b.origins[m] >= 0
            else b.require_static(m, "a negative margin")
            for m in margins
        ]
        x = views.pad(x, x.rank - 1 - back, fixed[0], fixed[1], mode, value or 0)
    return x


def _unfold(b: Builder, x: Tensor, dimension: int, size: Dim, step: Dim, **_: Any) -> Tensor:
    axis = views.wrap_axis(dimension, x.rank)
    order = [*range(axis), *range(axis + 1, x.rank), axis]
    length, hop = b.require_static(size, "the size"), b.require_static(step, "the step")
    x = views.transpose(x, order)
    frames = b.op("frame", x, element=x.element, rank=x.rank + 1, frame_length=length, hop=hop)
    return views.transpose(frames, [*views.invert(order), x.rank])


def _concatenate(element: str, tensors: list[Tensor], dim: int, fake: Any, **_: Any) -> Tensor:
    if any(x.rank != fake.ndim for x in tensors):
        raise Unsupported("a tensor without elements")
    return elementwise.concatenate([convert(x, element) for x in tensors], dim % fake.ndim)


def _stack(tensors: list[Tensor], dim: int, **others: Any) -> Tensor:
    return _concatenate(tensors=[views.unsqueeze(x, dim) for x in tensors], dim=dim, **others)


RULES: dict[str, Callable[..., Tensor]] = {
    **dict.fromkeys(
        ("view", "_unsafe_view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze"),
        _reshape,
    ),
    **dict.fromkeys(("t", "transpose"), _transpose),
    "permute": lambda x, dims, **_: views.transpose(x, [dim % x.rank for dim in dims]),
    "expand": _expand,
    "slice": _slice,
    "select": lambda b, x, dim, index, **_: views.select(
        x, dim, b.require_static(index, "an index")
    ),
    "flip": _flip,
    **dict.fromkeys(("pad", "constant_pad_nd"), _pad),
    "unfold": _unfold,
    "cat": _concatenate,
    "stack": _stack,
    "view_as_real": lambda x, **_: views.as_real(x),
    "view_as_complex": lambda x, **_: views.as_complex(views.make_static(x, [-1])),
}
