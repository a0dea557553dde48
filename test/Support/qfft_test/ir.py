"""The text of MLIR types, attributes and constants."""

import numpy as np

from .dtypes import (
    BF16,
    C32,
    C64,
    C128,
    F16,
    F32,
    F64,
    FLOAT8_TYPES,
    I4,
    I8,
    I16,
    I32,
    I64,
    U4,
    U8,
    U16,
)

DYNAMIC = -(2**63)  # ShapedType::kDynamic

_ELEMENT_TYPES = {
    I8: "i8",
    I16: "i16",
    I32: "i32",
    I64: "i64",
    U8: "ui8",
    U16: "ui16",
    F16: "f16",
    BF16: "bf16",
    F32: "f32",
    F64: "f64",
    I4: "i4",
    U4: "ui4",
    **{dtype: "f8" + dtype.name.removeprefix("float8_").upper() for dtype in FLOAT8_TYPES},
    C32: "complex<f16>",
    C64: "complex<f32>",
    C128: "complex<f64>",
}
_FLAGS = {"reciprocal", "offset_first", "narrow_range", "via_float", "normalized"}
_LONGEST_READABLE_CONSTANT = 32


def element_type(dtype):
    return _ELEMENT_TYPES[dtype]


def tensor_type(shape, dtype):
    sizes = "".join("?x" if size == DYNAMIC else f"{size}x" for size in shape)
    return f"tensor<{sizes}{element_type(dtype)}>"


def dense(array):
    is_number = array.dtype.kind in "iuf" and np.isfinite(array).all()
    if is_number and array.size <= _LONGEST_READABLE_CONSTANT:
        return f"dense<{_nested(array.tolist())}>"
    return f'dense<"0x{array.tobytes().hex()}">'


def attribute_dictionary(attributes):
    entries = [
        name if name in _FLAGS else f"{name} = {_attribute(name, value)}"
        for name, value in attributes.items()
        if name not in _FLAGS or value
    ]
    return f" {{{', '.join(entries)}}}" if entries else ""


def _nested(values):
    if isinstance(values, list):
        return f"[{', '.join(map(_nested, values))}]"
    return str(values) if isinstance(values, int) else _float(values)


def _float(value):
    return np.format_float_scientific(float(value), trim="0")


def _attribute(name, value):
    if name.endswith("_layout"):
        return f'#qfft.layout<"{value}">'
    if isinstance(value, str):
        return f"#qfft.{'range_mode' if name == 'mode' else name}<{value}>"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return f"array<i64: {', '.join(map(str, value))}>" if value else "array<i64>"
    if isinstance(value, float):
        return f"{_float(value)} : {'f32' if name == 'ensure_minimum_range' else 'f64'}"
    return f"{value} : i64"
