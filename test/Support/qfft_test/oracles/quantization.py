"""Affine quantization and rescaling."""

import math

import ml_dtypes
import numpy as np

from ..dtypes import F32, F64, FLOAT8_TYPES, I64, cast, real_type, saturate, widen


def spread(parameter, shape, axis=None, block_size=None):
    """Makes a per-tensor, per-channel or blocked parameter broadcast against `shape`."""
    if parameter.size == 1:
        return parameter.reshape(())
    if block_size is not None and parameter.ndim == len(shape):
        return parameter.take(np.arange(shape[axis]) // block_size, axis)
    sizes = [1] * len(shape)
    sizes[axis] = parameter.size
    return parameter.reshape(sizes)


def round_half_away(values):
    # Adding a half first would round 0.49999997 up.
    whole = np.trunc(values)
    return np.where(np.abs(values - whole) >= 0.5, whole + np.sign(values), whole)


ROUNDINGS = {"half_even": np.rint, "half_away": round_half_away}


def quantize(
    x,
    scale,
    zero_point,
    *bounds,
    dtype,
    axis=None,
    block_size=None,
    rounding="half_even",
    reciprocal=False,
    offset_first=False,
):
    x = widen(x)
    scale, zero_point = (spread(p, x.shape, axis, block_size) for p in (scale, zero_point))
    scaled = x * cast(1 / scale, x.dtype) if reciprocal else x / scale
    if dtype in FLOAT8_TYPES:
        largest = float(ml_dtypes.finfo(dtype).max)
        shifted = np.where(zero_point == 0, scaled, scaled + cast(zero_point, scaled.dtype))
        return cast(np.clip(shifted, *map(float, bounds or (-largest, largest))), dtype)
    if offset_first:
        rounded = ROUNDINGS[rounding](scaled + cast(zero_point, scaled.dtype))
    else:
        rounded = cast(ROUNDINGS[rounding](scaled), F64) + zero_point
    return saturate(np.where(np.isnan(scaled), zero_point, rounded), dtype, bounds)


def dequantize(q, scale, zero_point, *, dtype, axis=None, block_size=None):
    scale, zero_point = (spread(p, q.shape, axis, block_size) for p in (scale, zero_point))
    precision = real_type(dtype)
    exact = cast(q, F64 if q.dtype in FLOAT8_TYPES else I64)
    return cast(cast(exact - zero_point, precision) * cast(scale, precision), dtype)


def requantize(
    q,
    input_scale,
    input_zero_point,
    output_scale,
    output_zero_point,
    *bounds,
    dtype,
    axis=None,
    rescale="upward",
):
    ratio = cast(input_scale, F64) / cast(output_scale, F64)
    if rescale != "float":
        multiplier, shift = np.vectorize(_multiplier_and_shift)(ratio)
        parameters = (multiplier, shift, input_zero_point, output_zero_point, *bounds)
        return requantize_fixed(q, *parameters, dtype=dtype, axis=axis, rescale=rescale)
    centered = cast(q, I64) - spread(input_zero_point, q.shape, axis)
    scaled = np.rint(cast(centered, F32) * spread(cast(ratio, F32), q.shape, axis))
    return saturate(cast(scaled, F64) + spread(output_zero_point, q.shape, axis), dtype, bounds)


def requantize_fixed(
    q,
    multiplier,
    shift,
    input_zero_point,
    output_zero_point,
    *bounds,
    dtype,
    axis=None,
    rescale="upward",
):
    def rescale_one(value, multiplier, shift, input_zero_point, output_zero_point):
        product = (value - input_zero_point) * multiplier
        if rescale == "double_round" and multiplier < 0 and shift > 31:
            # TFLite has no such multiplier, so this is the op's own formula.
            nudge = -(2**30) if value < input_zero_point else 2**30
            return _shift_half_up(product + nudge, shift) + output_zero_point
        return _ROUNDING_SHIFTS[rescale](product, shift) + output_zero_point

    parameters = (multiplier, shift, input_zero_point, output_zero_point)
    # A Python function sees Python integers, which cannot overflow.
    exact = np.frompyfunc(rescale_one, 5, 1)(q, *(spread(p, q.shape, axis) for p in parameters))
    return saturate(exact, dtype, bounds)


def _multiplier_and_shift(ratio):
    fraction, exponent = math.frexp(abs(ratio))
    multiplier = math.floor(fraction * 2**31 + 0.5)
    if multiplier == 2**31:
        multiplier, exponent = 2**30, exponent + 1
    return -multiplier if ratio < 0 else multiplier, 31 - exponent


def _shift_half_up(value, shift):
    return (value + (1 << (shift - 1))) >> shift


def _shift_half_away(value, shift):
    return _shift_half_up(value, shift) if value >= 0 else -_shift_half_up(-value, shift)


def _shift_twice(value, shift):
    """TFLite's rounding high multiply, then its rounding division by a power of two."""
    if shift <= 31:
        return _shift_half_up(value, shift)
    return _shift_half_away(_shift_half_up(value, 31), shift - 31)


_ROUNDING_SHIFTS = {
    "upward": _shift_half_up,
    "to_nearest": _shift_half_away,
    "double_round": _shift_twice,
}
