"""TensorFlow's QuantizeV2 and Dequantize. Arithmetic is in f32 unless it says otherwise."""

import numpy as np

from ..dtypes import F32, F64, cast, limits, saturate
from .quantization import ROUNDINGS, round_half_away, spread

_LARGEST_F32_IN_I32 = 2147483520


def quantize_range(
    x,
    min_range,
    max_range,
    *,
    dtype,
    mode="min_combined",
    axis=None,
    rounding="half_away",
    ensure_minimum_range=0.01,
    narrow_range=False,
    fused=False,
):
    """`fused` is no attribute: it picks one of the two legal roundings of a multiply-add."""
    lowest, highest = limits(dtype)
    magnitude = np.maximum(1, np.maximum(np.abs(min_range), np.abs(max_range)))
    low = np.minimum(min_range, 0)
    high = np.maximum(np.maximum(max_range, 0), low + magnitude * np.float32(ensure_minimum_range))
    if mode == "scaled":
        first, last = np.float32(lowest + narrow_range), np.float32(highest)
        factor = np.minimum(_factor_from_side(first, low), _factor_from_side(last, high))
        low, high = first / factor, last / factor
    else:
        factor = cast((highest - lowest) / cast(high - low, F64), F32)

    a, b, k = (spread(np.asarray(parameter), x.shape, axis) for parameter in (low, high, factor))
    if mode == "scaled":
        q = ROUNDINGS[rounding](np.clip(x, a, b) * k)
    elif mode == "min_first":
        q = round_half_away(x * k) - (round_half_away(a * k) - lowest)
        q = np.minimum(q, _LARGEST_F32_IN_I32)
    elif lowest < 0:
        q = round_half_away(_multiply_add(np.clip(x, a, b) - a, k, lowest, fused))
    else:
        q = np.trunc(_multiply_add(np.clip(x, a, b) - a, k, 0.5, fused))
    return saturate(q, dtype), low, high


def dequantize_range(
    q, min_range, max_range, *, dtype, mode="min_combined", axis=None, narrow_range=False
):
    lowest, highest = limits(q.dtype)
    a, b = (spread(parameter, q.shape, axis) for parameter in (min_range, max_range))
    values = cast(q, F32)
    if mode == "min_combined":
        return cast((values - lowest) * ((b - a) / np.float32(highest - lowest)) + a, dtype)
    if mode == "min_first":
        step = cast(cast(b - a, F64) / (highest - lowest), F32)
        start = np.where(a == b, a, round_half_away(a / step) * step)
        return cast(values * step + (start - lowest * step), dtype)
    step = b / np.float32(highest)
    if lowest < 0:
        step = np.maximum(a / np.float32(lowest + narrow_range), step)
    return cast(values * step, dtype)


def _factor_from_side(limit, bound):
    return np.where(limit * bound > 0, limit / bound, np.finfo(F32).max)


def _multiply_add(left, right, addend, fused):
    return cast(cast(left, F64) * right + addend, F32) if fused else left * right + addend
