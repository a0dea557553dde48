"""Element types, and conversions that know about bf16."""

import math

import ml_dtypes
import numpy as np

I8, I16, I32, I64 = map(np.dtype, ("int8", "int16", "int32", "int64"))
U8, U16 = map(np.dtype, ("uint8", "uint16"))
F16, F32, F64 = map(np.dtype, ("float16", "float32", "float64"))
C64, C128 = map(np.dtype, ("complex64", "complex128"))
# NumPy has no bf16. A one-field record keeps its bits apart from ui16.
BF16 = np.dtype([("bits", np.uint16)])
C32 = np.dtype([("re", F16), ("im", F16)])
I4, U4 = NIBBLE_TYPES = np.dtype(ml_dtypes.int4), np.dtype(ml_dtypes.uint4)
FLOAT8_TYPES = tuple(
    np.dtype(getattr(ml_dtypes, f"float8_{name}"))
    for name in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e4m3", "e4m3b11fnuz", "e3m4")
)

STORAGE_TYPES = (I8, U8, I16, U16, I32)
FLOAT_TYPES = (F16, BF16, F32, F64)


def limits(dtype):
    info = ml_dtypes.iinfo(dtype)
    return info.min, info.max


def widen(array):
    """Turns narrow floats into f32 and 4-bit integers into i8, and leaves other types alone."""
    if array.dtype in NIBBLE_TYPES:
        return array.astype(I8)
    if array.dtype == C32:
        return np.ascontiguousarray(array).view(F16).astype(F32).view(C64)
    if array.dtype == BF16:
        return np.asarray(array["bits"].astype(np.uint32) << 16).view(F32)
    return array.astype(F32) if array.dtype in (F16, *FLOAT8_TYPES) else array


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


def count_bytes(shape, dtype):
    """In a buffer of the C ABI, where two 4-bit values share a byte."""
    return -(-math.prod(shape) * dtype.itemsize // (2 if dtype in NIBBLE_TYPES else 1))


def to_buffer(array):
    if array.dtype not in NIBBLE_TYPES:
        return array.tobytes()
    nibbles = [*(array.astype(I64).ravel() % 16).tolist(), 0]
    return bytes(low + 16 * high for low, high in zip(nibbles[::2], nibbles[1::2], strict=False))


def from_buffer(contents, shape, dtype):
    if dtype not in NIBBLE_TYPES:
        return np.frombuffer(contents, dtype).reshape(shape)
    nibbles = [nibble for byte in contents for nibble in (byte % 16, byte // 16)]
    assert not any(nibbles[math.prod(shape) :]), "the spare half of the last byte is not 0"
    return np.array(nibbles[: math.prod(shape)], U8).view(dtype).reshape(shape)


def real_type(dtype):
    """The precision in which a transform treats `dtype`."""
    return F64 if dtype in (F64, C128) else F32


def complex_type(dtype):
    return C128 if dtype in (F64, C128) else C64
