"""Rules for pooling and for `Resize`."""

import functools
import math
from typing import Any

import numpy as np

from qfft._ir import Dim, Size, Tensor, Unsupported, pooling, reductions, resampling, views
from qfft._ir.elementwise import absolute, choose, convert, power, widen
from qfft._types import DTYPES, Array
from qfft.onnx._operands import Operands, Rule, pad_to_same

_ROUNDINGS: dict[str, resampling.Locate] = {
    "floor": np.floor,
    "ceil": np.ceil,
    "round_prefer_floor": lambda x: np.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: np.floor(x + 0.5),
}
_PERIODIC = ("half_pixel", "pytorch_half_pixel", "half_pixel_symmetric", "asymmetric")
_LARGEST_DYNAMIC_FACTOR = 64
_LONGEST_AXIS = 1 << 24


def _read_windows(node: Operands) -> list[pooling.Window]:
    sizes, x = node.attribute("kernel_shape"), node[0]
    count = x.rank - 2
    strides, dilations = (node.spatial(name, 1, count) for name in ("strides", "dilations"))
    auto_pad, pads = node.padding(count)
    windows = []
    for i, geometry in enumerate(zip(sizes, strides, dilations, strict=True)):
        rounds_up = bool(node.attribute("ceil_mode")) and not auto_pad.startswith("SAME")
        window = pooling.Window(*geometry, pads[i], pads[count + i], rounds_up)
        if auto_pad.startswith("SAME"):
            if window.dilation > 1 or window.size < window.stride:
                raise Unsupported("runtimes disagree on SAME padding for windows with gaps")
            margins = pad_to_same(auto_pad, x.shape[2 + i], window.reach, window.stride)
            window.before, window.after = margins
        windows.append(window)
    return windows


def _max_pool(node: Operands) -> Tensor:
    if node.output_count > 1:
        raise Unsupported("it gives indices too")
    return pooling.find_maxima(node[0], _read_windows(node))


def _average_pool(node: Operands) -> Tensor:
    counts_padding = bool(node.attribute("count_include_pad"))
    return pooling.find_means(node[0], _read_windows(node), counts_padding)


def _norm_pool(is_global: bool, node: Operands) -> Tensor:
    x, order = widen(node[0]), node.attribute("p", 2)
    terms = power(absolute(x), order, x.element)
    sums = (
        reductions.reduce("addf", terms, range(2, x.rank))
        if is_global
        else pooling.find_sums(terms, _read_windows(node))
    )
    return power(sums, 1 / order, node[0].element)


def _read_targets(node: Operands, axes: list[int]) -> list[tuple[Dim | None, Any]]:
    """The size and the scale for each of `axes`. A dynamic size may be None."""
    lengths = [node[0].shape[axis] for axis in axes]
    sizes = node.sizes("sizes", 3)
    if not sizes:
        given = map(np.float32, node.numbers("scales", 2 if node.opset > 10 else 1) or [])
        return [
            (None if isinstance(n, Size) else int(np.float32(n) * scale), scale)
            for n, scale in zip(lengths, given, strict=True)
        ]
    scales = [_divide(node, size, n) for size, n in zip(sizes, lengths, strict=True)]
    if (policy := node.attribute("keep_aspect_ratio_policy", "stretch")) == "stretch":
        return list(zip(sizes, scales, strict=True))
    scale = {"not_larger": min, "not_smaller": max}[policy](scales)
    return [(int(node.b.require_static(n, "a size") * scale + 0.5), scale) for n in lengths]


def _divide(node: Operands, size: Dim, length: Dim) -> float:
    if isinstance(size, int) and isinstance(length, int):
        return size / length
    for factor in range(1, _LARGEST_DYNAMIC_FACTOR + 1):
        if node.b.are_equal(size, length * factor):
            return factor
    raise Unsupported("a dynamic size that is no whole multiple of the input's")


def _locate(
    mode: str, length: Any, size: Any, scale: Any, region: list[float], real: Any, at: Array
) -> Array:
    """In `real` numbers, since ONNX Runtime breaks the ties between neighbours in f32."""
    at, scale = at.astype(real), real(scale)
    if mode == "asymmetric":
        return np.asarray(at / scale)
    if mode == "tf_half_pixel_for_nn":
        return np.asarray((at + 0.5) / scale)
    if mode == "align_corners":
        if abs(length * scale - size) > 1e-4 * size:
            raise Unsupported("runtimes disagree on aligned corners for a fractional size")
        return np.asarray(at * (length - 1) / max(size - 1, 1))
    if mode == "tf_crop_and_resize":
        start, end = map(real, region)
        offsets = at * (end - start) * (length - 1) / (size - 1) if size > 1 else None
        middle = at + (start + end) * (length - 1) / 2
        return np.asarray(middle if offsets is None else offsets + start * (length - 1))
    if mode not in _PERIODIC:
        raise Unsupported(f"the coordinate transformation '{mode}'")
    if mode == "pytorch_half_pixel" and size == 1:
        return at
    is_centred = mode == "half_pixel_symmetric" and isinstance(length, int)
    return np.asarray((at + 0.5) / scale - 0.5 + ((length - size / scale) / 2 if is_centred else 0))


def _resize(node: Operands) -> Tensor:
    x, is_old = node[0], node.opset < 11
    mode = node.attribute(
        "coordinate_transformation_mode", "asymmetric" if is_old else "half_pixel"
    )
    axes = [views.wrap_axis(axis, x.rank) for axis in node.attribute("axes") or range(x.rank)]
    crops = mode == "tf_crop_and_resize"
    region = (node.numbers("roi", 1) or []) if crops else []
    how = resampling.Filter(
        node.attribute("mode", "nearest"),
        _ROUNDINGS[node.attribute("nearest_mode", "round_prefer_floor")],
        node.attribute("cubic_coeff_a", -0.75),
        bool(node.attribute("antialias")),
        bool(node.attribute("exclude_outside")),
    )
    x = x if how.kind == "nearest" else widen(x)
    real = np.float32 if how.kind == "nearest" else np.float64
    is_outside = np.zeros([1] * x.rank, bool)
    for i, (axis, (size, scale)) in enumerate(zip(axes, _read_targets(node, axes), strict=True)):
        if not 0 < scale < math.inf or (isinstance(size, int) and not 0 < size <= _LONGEST_AXIS):
            raise Unsupported(f"a scale of {scale}")
        if is_old:
            how.rounding = np.ceil if scale < 1 else np.floor
        bounds = region[i :: len(axes)]
        locate = functools.partial(_locate, mode, x.shape[axis], size, scale, bounds, real)
        if scale == 1 and bounds in ([], [0, 1]):
            continue
        if mode in _PERIODIC and resampling.is_periodic(scale, how):
            x = resampling.upsample(x, axis, int(scale), locate, how)
            continue
        if not isinstance(size, int):
            raise Unsupported("a dynamic axis with a scale or coordinates that do not repeat")
        if crops:
            at = locate(np.arange(size)).reshape(-1, *[1] * (x.rank - 1 - axis))
            is_outside = is_outside | (at < 0) | (at > x.shape[axis] - 1)
        x = resampling.resample(x, axis, size, scale, locate, how)
    if is_outside.any():
        value = np.array(node.attribute("extrapolation_value", 0)).astype(DTYPES[x.element])
        x = choose(node.b.constant(is_outside), node.b.constant(value), x)
    return convert(x, node[0].element)


def _pool_globally(function: Any) -> Rule:
    return lambda node: convert(function(node[0], range(2, node[0].rank)), node[0].element)


SAMPLING: dict[str, Rule] = {
    "MaxPool": _max_pool,
    "AveragePool": _average_pool,
    "LpPool": functools.partial(_norm_pool, False),
    "GlobalMaxPool": _pool_globally(functools.partial(reductions.reduce, "maximumf")),
    "GlobalAveragePool": _pool_globally(reductions.mean),
    "GlobalLpPool": functools.partial(_norm_pool, True),
    "Resize": _resize,
    "Upsample": _resize,
}
