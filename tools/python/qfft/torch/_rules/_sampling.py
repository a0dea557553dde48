"""Rules for pooling, resizing and indexing."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from qfft._ir import (
    Builder,
    Dim,
    Tensor,
    Unsupported,
    indexing,
    pooling,
    reductions,
    resampling,
    views,
)
from qfft._ir.elementwise import convert, widen
from qfft._types import Array
from qfft.torch._builder import TorchBuilder


def _read_windows(
    count: int, b: TorchBuilder, kernel_size: list[Dim], **a: Any
) -> list[pooling.Window]:
    lists = kernel_size, a["stride"] or kernel_size, a.get("dilation", [1]), a["padding"]
    fixed = (b.spatial(values, count, "a window") for values in lists)
    return [
        pooling.Window(size, stride, dilation, margin, margin, a["ceil_mode"])
        for size, stride, dilation, margin in zip(*fixed, strict=True)
    ]


def _max_pool(count: int, x: Tensor, **a: Any) -> Tensor:
    return pooling.find_maxima(x, _read_windows(count, **a))


def _average_pool(count: int, x: Tensor, count_include_pad: bool, **a: Any) -> Tensor:
    if a.get("divisor_override"):
        raise Unsupported("a divisor of its own")
    return pooling.find_means(x, _read_windows(count, **a), count_include_pad)


def _adapt(b: Builder, x: Tensor, element: str, output_size: list[Dim], **_: Any) -> Tensor:
    if all(size == 1 for size in output_size):
        return convert(reductions.mean(x, range(-len(output_size), 0)), element)
    windows = []
    for sizes in zip(x.shape[-len(output_size) :], output_size, strict=True):
        before, after = (b.require_static(s, "a pooled size") for s in sizes)
        size, rest = divmod(before, after)
        if rest:
            raise Unsupported("windows of different sizes")
        windows.append(pooling.Window(size, size))
    return pooling.find_means(x, windows, counts_padding=True)


def _locate(mode: str, length: Any, size: Any, scale: float, at: Array) -> Array:
    if mode == "corners":
        return np.asarray(at * (length - 1) / max(size - 1, 1))
    if mode == "linear":
        return np.asarray((at + 0.5) / scale - 0.5)
    # Torch picks the nearest element in f32.
    return np.asarray((at + 0.5 * (mode == "exact")).astype(np.float32) * np.float32(1 / scale))


def _resize(
    kind: str, mode: str, b: TorchBuilder, x: Tensor, element: str, fake: Any, **a: Any
) -> Tensor:
    factors = a.get("scale_factors") or [v for name, v in a.items() if name.startswith("scales")]
    mode, how = "corners" if a.get("align_corners") else mode, resampling.Filter(kind)
    x = x if kind == "nearest" else widen(x)
    for axis, factor in enumerate(factors or [None] * (x.rank - 2), 2):
        length, size = x.shape[axis], b.size(fake.shape[axis])
        if size == length:
            continue
        scale = factor or b.require_static(size, "a size") / b.require_static(length, "a size")
        locate = functools.partial(_locate, mode, length, size, scale)
        if mode != "corners" and resampling.is_periodic(scale, how):
            x = resampling.upsample(x, axis, int(scale), locate, how)
        else:
            x = resampling.resample(x, axis, b.require_static(size, "a size"), scale, locate, how)
    return convert(x, element)


def _gather(x: Tensor, dim: int, index: Tensor, **_: Any) -> Tensor:
    if index.value is None or index.element not in ("i32", "i64"):
        raise Unsupported("its indices are not constant integers")
    return indexing.gather(x, views.wrap_axis(dim, x.rank), index.value)


def _index(x: Tensor, indices: list[Tensor | None], **_: Any) -> Tensor:
    given = [(axis, index) for axis, index in enumerate(indices) if index]
    if len(given) != 1:
        raise Unsupported("indices on several axes")
    return _gather(x, *given[0])


RULES: dict[str, Callable[..., Tensor]] = {
    **{f"max_pool{count}d": functools.partial(_max_pool, count) for count in (1, 2, 3)},
    **{f"avg_pool{count}d": functools.partial(_average_pool, count) for count in (1, 2, 3)},
    **{f"adaptive_avg_pool{count}d": _adapt for count in (1, 2, 3)},
    **{f"upsample_nearest{n}d": functools.partial(_resize, "nearest", "floor") for n in (1, 2, 3)},
    **{
        f"_upsample_nearest_exact{count}d": functools.partial(_resize, "nearest", "exact")
        for count in (1, 2, 3)
    },
    **dict.fromkeys(
        ("upsample_linear1d", "upsample_bilinear2d", "upsample_trilinear3d"),
        functools.partial(_resize, "linear", "linear"),
    ),
    "upsample_bicubic2d": functools.partial(_resize, "cubic", "linear"),
    "pixel_shuffle": lambda x, upscale_factor, **_: views.shuffle_pixels(
        x, upscale_factor, channels_first=True
    ),
    "pixel_unshuffle": lambda x, downscale_factor, **_: views.unshuffle_pixels(
        x, downscale_factor, channels_first=True
    ),
    "index_select": lambda x, dim, index, **_: _gather(
        x, dim, views.reshape(index, index.shape or [1])
    ),
    "index": _index,
}
