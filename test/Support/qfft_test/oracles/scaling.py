"""scale and scale_bias."""

import numpy as np

from ..dtypes import F16, F32, I32, I64, cast, saturate, widen


def scale(x, factor, *, via_float=False):
    if x.dtype.kind != "c":
        return _combine(np.multiply, x, factor, via_float)
    # By parts, because NumPy's complex product may fuse its multiply-adds.
    result = np.empty_like(x)
    if factor.dtype.kind == "c":
        result.real = x.real * factor.real - x.imag * factor.imag
        result.imag = x.real * factor.imag + x.imag * factor.real
    else:
        result.real, result.imag = x.real * factor, x.imag * factor
    return result


def scale_bias(x, factor, bias, *, via_float=False):
    return _combine(np.add, scale(x, factor, via_float=via_float), bias, via_float)


def _combine(operation, left, right, via_float):
    dtype = left.dtype
    if dtype.kind not in "iu":
        return cast(operation(widen(left), widen(right)), dtype)
    working = (F32 if dtype == I32 else F16) if via_float else I64
    return saturate(operation(cast(left, working), cast(right, working)), dtype)
