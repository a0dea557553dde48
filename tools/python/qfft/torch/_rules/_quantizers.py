"""Rules for the quantizers."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from qfft._ir import Builder, Dim, Tensor, Unsupported, layers, reductions, scalars, views
from qfft._ir.elementwise import compute, convert
from qfft._types import DTYPES

_HALVES = ("f16", "bf16")


def _scalar(b: Builder, value: Tensor | Dim | float, element: str) -> Tensor:
    """A parameter that torch holds as a Python number, even if it came in a tensor."""
    if isinstance(value, Tensor):
        return convert(views.reshape(value, []), element)
    number = value if isinstance(value, float) else b.require_static(value, "a parameter")
    return b.constant(np.array(number, DTYPES[element]))


def _parameters(b: Builder, arguments: dict[str, Any]) -> tuple[Tensor, Tensor]:
    """The scale and the zero point, per tensor or per channel."""
    if "axis" not in arguments:
        return _scalar(b, arguments["scale"], "f64"), _scalar(b, arguments["zero_point"], "i32")
    return arguments["scales"], arguments["zero_points"] or _scalar(b, 0, "i32")


def _quantize(
    b: Builder, x: Tensor, element: str, quant_min: Any, quant_max: Any, **others: Any
) -> Tensor:
    scale, zero_point = _parameters(b, others)
    axis = others.get("axis")
    if scale.element in _HALVES:
        raise Unsupported(f"torch would round the scales' reciprocals to {scale.element}")
    if axis is not None and scale.element == "f64":
        x = convert(x, "f64")
    bounds = (_scalar(b, bound, "i32") for bound in (quant_min, quant_max))
    return layers.affine(
        "quantize", x, scale, zero_point, *bounds, element=element, axis=axis, reciprocal=True
    )


def _dequantize(b: Builder, x: Tensor, element: str, fakes: Any, **others: Any) -> Tensor:
    scale, zero_point = _parameters(b, others)
    axis = others.get("axis")
    # Per channel, torch computes in its operands' own types.
    if axis is not None and scale.element in _HALVES and scale.element != element:
        raise Unsupported(f"torch would round the product to {scale.element}")
    may_shift = zero_point.value is None or zero_point.value.any()
    if axis is not None and may_shift and x.element != "i32":
        stored = fakes[0].dtype
        if torch.promote_types(stored, fakes[2].dtype) == stored:
            raise Unsupported(f"torch would let the difference wrap around in {x.element}")
    return layers.affine("dequantize", x, scale, zero_point, element=element, axis=axis)


def _as_parameters(scale: Tensor, zero_point: Tensor) -> list[Tensor]:
    return [views.reshape(convert(x, to), [1]) for x, to in ((scale, "f64"), (zero_point, "i64"))]


def _find_range(x: Tensor) -> tuple[Tensor, Tensor]:
    if x.element != "f32":
        raise Unsupported(f"torch would round the scale to {x.element}")
    return reductions.find_range(x)


def _choose_parameters(
    b: Builder, x: Tensor, quant_min: int, quant_max: int, eps: float, **_: Any
) -> list[Tensor]:
    low, high = _find_range(x)
    steps = quant_max - quant_min
    scale = compute(lambda a, z: scalars.maximum((z - a) / steps, eps), "f32", low, high)
    least, most = (_scalar(b, bound, "i32") for bound in (quant_min, quant_max))
    offset = compute(operator.neg, "f32", low)
    return _as_parameters(
        scale, layers.affine("quantize", offset, scale, least, least, most, element="i32")
    )


def _choose_symmetric_parameters(
    b: Builder, x: Tensor, quant_min: int, quant_max: int, eps: float, dtype: Any, **_: Any
) -> list[Tensor]:
    steps = (quant_max - quant_min) / 2
    scale = compute(
        lambda a, z: scalars.maximum(scalars.maximum(-a, z) / steps, eps), "f32", *_find_range(x)
    )
    return _as_parameters(scale, _scalar(b, 128 * (dtype == torch.uint8), "i32"))


RULES: dict[str, Callable[..., Tensor | list[Tensor]]] = {
    "quantized_decomposed::choose_qparams": _choose_parameters,
    "quantized_decomposed::choose_qparams_symmetric": _choose_symmetric_parameters,
    **{f"quantized_decomposed::quantize_per_{kind}": _quantize for kind in ("tensor", "channel")},
    **{
        f"quantized_decomposed::dequantize_per_{kind}": _dequantize
        for kind in ("tensor", "channel")
    },
}
