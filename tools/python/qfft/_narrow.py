"""The element types that NumPy lacks: those of ml_dtypes, and complex numbers of half floats."""

from typing import Any

import numpy as np

from qfft._types import Array, parse_type

NARROW = {
    "i4": "int4",
    "ui4": "uint4",
    "f8E3M4": "float8_e3m4",
    "f8E4M3": "float8_e4m3",
    "f8E4M3B11FNUZ": "float8_e4m3b11fnuz",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E4M3FNUZ": "float8_e4m3fnuz",
    "f8E5M2": "float8_e5m2",
    "f8E5M2FNUZ": "float8_e5m2fnuz",
}
# The names that ml_dtypes and torch have for them. They travel as 32 bits.
HALF_COMPLEX = {"complex<f16>": "complex32", "complex<bf16>": "bcomplex32"}


def dtype_of(element: str) -> np.dtype[Any]:
    if element in HALF_COMPLEX:
        return np.dtype(np.uint32)
    # Most programs have no such type, and need not wait for the import.
    import ml_dtypes

    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, NARROW[element]))
    return dtype


def adopt(value: Any, written: str) -> Array | None:
    """`value` in the dtype of the tensor type `written`, or as it is if it holds another type."""
    element = parse_type(written)[0]
    name, dtype = {**NARROW, **HALF_COMPLEX}[element], dtype_of(element)
    if str(getattr(value, "dtype", "")) == f"torch.{name}":
        import torch

        bits = value.resolve_conj().view(torch.int32 if dtype.itemsize == 4 else torch.uint8)
        return np.from_dlpack(bits).view(dtype)
    if not isinstance(value, np.ndarray | np.generic):
        return None
    array = np.asarray(value)
    if element == "complex<f16>" and array.dtype == np.float16 and array.shape[-1:] == (2,):
        return np.ascontiguousarray(array).view(dtype)[..., 0]
    if array.dtype.name == name or (element.startswith("f8") and array.dtype == np.uint8):
        return array.view(dtype)
    if array.dtype == {"i4": np.int8, "ui4": np.uint8}.get(element, dtype):
        narrowed = array.astype(dtype)
        if not np.array_equal(narrowed.astype(array.dtype), array):
            raise ValueError(f"expected {written}, but found values that {element} cannot hold")
        return narrowed
    return array
