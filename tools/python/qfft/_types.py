"""MLIR's types and NumPy's."""

import re
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

DTYPES: dict[str, np.dtype[Any]] = {
    "i1": np.dtype(bool),
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    "complex<f32>": np.dtype("complex64"),
    "complex<f64>": np.dtype("complex128"),
}
ELEMENTS = {dtype: element for element, dtype in DTYPES.items()}
# These two borrow a dtype.
DTYPES |= {"bf16": np.dtype("uint16"), "index": np.dtype("int64")}

DYNAMIC = -1


def parse_type(text: str) -> tuple[str, list[int]]:
    """The element type and the shape of a tensor or a scalar."""
    tensor = re.fullmatch(r"tensor<((?:(?:\d+|\?)x)*)(.*)>", text)
    if not tensor:
        return text, []
    return tensor[2], [DYNAMIC if size == "?" else int(size) for size in tensor[1].split("x")[:-1]]


def is_complex(element: str) -> bool:
    return element.startswith("complex")


def is_float(element: str) -> bool:
    return element in ("f16", "bf16", "f32", "f64")


def part_of(element: str) -> str:
    """The type of a complex number's parts, or `element` itself."""
    return element.removeprefix("complex<").removesuffix(">")


def precision_of(element: str) -> str:
    """The float type in which values of `element` are computed."""
    return "f64" if part_of(element) == "f64" else "f32"


def complex_of(element: str) -> str:
    return f"complex<{precision_of(element)}>"
