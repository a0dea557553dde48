"""ONNX's tensors as arrays.

Each release of `onnx` has its own dtypes for what NumPy lacks, so a value's type is always told by
its code, and bf16 is held in f32.
"""

import math
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from qfft._ir import Builder, Tensor, Unsupported
from qfft._narrow import dtype_of
from qfft._types import DTYPES, ELEMENTS, Array

ELEMENT_CODES = {
    element: helper.np_dtype_to_tensor_dtype(dtype) for dtype, element in ELEMENTS.items()
}
ELEMENT_CODES["bf16"] = TensorProto.BFLOAT16
_CODE_ELEMENTS = {code: element for element, code in ELEMENT_CODES.items()}
# Only the quantizers take these.
_NARROW_ELEMENTS = {
    TensorProto.INT4: "i4",
    TensorProto.UINT4: "ui4",
    TensorProto.FLOAT8E4M3FN: "f8E4M3FN",
    TensorProto.FLOAT8E4M3FNUZ: "f8E4M3FNUZ",
    TensorProto.FLOAT8E5M2: "f8E5M2",
    TensorProto.FLOAT8E5M2FNUZ: "f8E5M2FNUZ",
}
ELEMENT_CODES |= {element: code for code, element in _NARROW_ELEMENTS.items()}


def name_of(code: int) -> str:
    return str(TensorProto.DataType.Name(code) if code in TensorProto.DataType.values() else code)


def element_of(code: int) -> str:
    if code not in _CODE_ELEMENTS:
        raise Unsupported(f"qfft has no type for {name_of(code)}")
    return _CODE_ELEMENTS[code]


def storage_of(code: int) -> str:
    return _NARROW_ELEMENTS.get(code) or element_of(code)


def _is_packed(code: int) -> bool:
    return code in (TensorProto.INT4, TensorProto.UINT4)


def cast(value: Array, code: int) -> Array:
    with np.errstate(all="ignore"):
        if code in _NARROW_ELEMENTS:
            return value.astype(dtype_of(storage_of(code)), copy=False)
        if code != TensorProto.BFLOAT16:
            return value.astype(DTYPES[element_of(code)], copy=False)
        value = value.astype(np.float32)
        bits = value.view(np.uint32)
        nearest_even = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16 << 16
        return np.where(np.isnan(value), np.float32(np.nan), nearest_even.view(np.float32))


def _stored(value: Array, code: int) -> Array:
    value = cast(value, code)
    if code == TensorProto.BFLOAT16:
        return np.asarray(value.view(np.uint32) >> 16, np.uint16)
    return value


def make_constant(builder: Builder, value: Array, code: int) -> Tensor:
    return builder.constant(_stored(value, code), storage_of(code))


def encode(value: Array, code: int, name: str) -> Any:
    if code in _NARROW_ELEMENTS:
        bits: Array = cast(value, code).ravel().view(np.uint8)
        if _is_packed(code):
            bits = np.pad(bits & 0xF, (0, bits.size % 2))
            bits = bits[::2] | bits[1::2] << 4
        return TensorProto(name=name, data_type=code, dims=value.shape, raw_data=bits.tobytes())
    tensor = numpy_helper.from_array(_stored(value, code), name)
    tensor.data_type = code
    return tensor


def decode(tensor: Any) -> Array:
    """Of a dense or a sparse tensor."""
    if not isinstance(tensor, TensorProto):
        values, indices = decode(tensor.values), decode(tensor.indices)
        if indices.ndim == 2:
            indices = np.asarray(np.ravel_multi_index(tuple(indices.T), tuple(tensor.dims)))
        dense = np.zeros(math.prod(tensor.dims), values.dtype)
        dense[indices] = values
        return dense.reshape(tensor.dims)
    if (code := tensor.data_type) in _NARROW_ELEMENTS:
        bits = np.frombuffer(
            tensor.raw_data or bytes(b & 0xFF for b in tensor.int32_data), np.uint8
        )
        if _is_packed(code):
            bits = np.stack([bits & 0xF, bits >> 4], -1).ravel()[: math.prod(tensor.dims)]
        return bits.view(dtype_of(storage_of(code))).reshape(tensor.dims)
    if element_of(tensor.data_type) != "bf16":
        return np.asarray(numpy_helper.to_array(tensor))
    halves = TensorProto()
    halves.CopyFrom(tensor)
    halves.data_type = TensorProto.UINT16
    return np.asarray(decode(halves).astype(np.uint32) << 16).view(np.float32)
