"""Rules for the quantizers."""

import operator

import numpy as np
from onnx import TensorProto

from qfft._ir import Size, Tensor, Unsupported, layers, reductions, scalars, views
from qfft._ir.builder import join
from qfft._ir.elementwise import compute, convert
from qfft._narrow import NARROW
from qfft._types import is_float
from qfft.onnx._operands import Operands, Rule
from qfft.onnx._tensors import element_of, storage_of


def _is_float8(element: str) -> bool:
    return element.startswith("f8")


def _zero_point(name: str, node: Operands) -> Tensor:
    b, given = node.b, node.optional(2)
    zero = b.constant(np.zeros((), np.int32))
    if not given or given.element not in NARROW:
        return given or zero
    if given.value is not None:
        if _is_float8(given.element) and given.value.astype(np.float32).any():
            raise Unsupported("a float8 zero point that is not 0")
        return b.constant(given.value.astype(np.int32))
    one = b.constant(np.ones((), np.float32))
    floats = layers.affine("dequantize", given, one, zero, element="f32")
    if not _is_float8(given.element):
        return layers.affine("quantize", floats, one, zero, element="i32")
    # ONNX Runtime ignores a float8 zero point when it quantizes, and else requires it to be 0.
    if name == "dequantize":
        if any(size != 1 for size in given.shape):
            raise Unsupported("its float8 zero points are not constant")
        value = b.emit(
            f"tensor.extract {floats}[{join([b.index(0)] * floats.rank)}] : {floats.type}"
        )
        is_zero = b.emit(f"arith.cmpf oeq, {value}, {b.emit('arith.constant 0.0 : f32')} : f32")
        b.require(is_zero, "a float8 zero point must be 0")
    return zero


def _affine(name: str, node: Operands, x: Tensor, element: str, *bounds: Tensor) -> Tensor:
    scale = node[1]
    if not is_float(scale.element) or node.attribute("precision", 0) not in (0, TensorProto.FLOAT):
        raise Unsupported("a scale or a precision that is not float")
    is_whole = all(size == 1 for size in scale.shape)
    axis, block_size = node.attribute("axis", 1), node.attribute("block_size")
    if not block_size and scale.rank == 1 and isinstance(scale.shape[0], Size):
        # A scale that turns out to have one element is for the whole tensor.
        node.b.unify(x.shape[views.wrap_axis(axis, x.rank)], scale.shape[0])
    return layers.affine(
        name,
        x,
        scale,
        _zero_point(name, node),
        *bounds,
        element=element,
        axis=None if is_whole else axis,
        block_size=None if is_whole else block_size or None,
    )


def _quantize(node: Operands) -> Tensor:
    x, zero_point = node[0], node.optional(2)
    code = node.attribute("output_dtype") or TensorProto.UINT8
    element = zero_point.element if zero_point else storage_of(code)
    overflows = _is_float8(element) and not node.attribute("saturate", 1)
    bounds = [node.b.constant(np.array(n, np.int32)) for n in (-(2**31), 2**31 - 1) if overflows]
    x = x if is_float(x.element) else convert(x, "f32")
    return _affine("quantize", node, x, element, *bounds)


def _dequantize(node: Operands) -> Tensor:
    code = node.attribute("output_dtype")
    return _affine("dequantize", node, node[0], element_of(code) if code else node[1].element)


def _quantize_dynamically(node: Operands) -> list[Tensor]:
    low, high = reductions.find_range(node[0])
    scale = compute(
        lambda a, z: scalars.select(a.compare("oeq", z), a.like(1), (z - a) / 255), "f32", low, high
    )
    zero = node.b.constant(np.zeros((), np.int32))
    offset = compute(operator.neg, "f32", low)
    zero_point = layers.affine("quantize", offset, scale, zero, element="ui8")
    return [layers.affine("quantize", node[0], scale, zero_point, element="ui8"), scale, zero_point]


QUANTIZERS: dict[str, Rule] = {
    "DynamicQuantizeLinear": _quantize_dynamically,
    "QuantizeLinear": _quantize,
    "DequantizeLinear": _dequantize,
}
