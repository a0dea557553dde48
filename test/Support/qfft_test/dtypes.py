"""Element types, and conversions that know about bf16."""

import numpy as np

I8, I16, I32, I64 = map(np.dtype, ("int8", "int16", "int32", "int64"))
U8, U16 = map(np.dtype, ("uint8", "uint16"))
F16, F32, F64 = map(np.dtype, ("float16", "float32", "float64"))
C64, C128 = map(np.dtype, ("complex64", "complex128"))
# NumPy has no bf16. A one-field record keeps its bits apart from ui16.
BF16 = np.dtype([("bits", np.uint16)])

STORAGE_TYPES = (I8, U8, I16, U16, I32)
FLOAT_TYPES = (F16, BF16, F32, F64)


def limits(dtype):
    info = np.iinfo(dtype)
    return info.min, info.max


def widen(array):
    """Turns f16 and bf16 into f32, and leaves other types alone."""
    if array.dtype == BF16:
        return np.asarray(array["bits"].astype(np.uint32) << 16).view(F32)
    return array.astype(F32) if array.dtype == F16 else array


def cast(values, dtype):
    """Converts to `dtype`; floats round to nearest, ties to even."""
    if dtype != BF16:
        return np.asarray(values).astype(dtype)
    single = np.asarray(values, F32)
    bits = single.view(np.uint32).astype(I64)
    rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
    return np.where(np.isnan(single), 0x7FC0, rounded).astype(U16).view(BF16)


def saturate(whole_numbers, dtype, bounds=()):
    """Clamps to `bounds`, or else to the range of the integer type `dtype`, and converts."""
    low, high = map(int, bounds or limits(dtype))
    return cast(np.clip(np.asarray(whole_numbers, F64), low, high), dtype)


def real_type(dtype):
    """The precision in which a transform treats `dtype`."""
    return F64 if dtype in (F64, C128) else F32


def complex_type(dtype):
    return C128 if dtype in (F64, C128) else C64
