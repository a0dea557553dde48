"""Rules for the ops that qfft has kernels for, and for the windows."""

import functools
import operator

import numpy as np
from onnx import TensorProto

from qfft._ir import Size, Tensor, Unsupported, layers, reductions, scalars, views
from qfft._ir.builder import join
from qfft._ir.elementwise import compute, convert
from qfft._narrow import NARROW
from qfft._types import complex_of, is_float, precision_of
from qfft.onnx._layers import LAYERS
from qfft.onnx._operands import Operands, Rule
from qfft.onnx._recurrent import RECURRENT
from qfft.onnx._reductions import NORMALIZATIONS
from qfft.onnx._tensors import element_of, make_constant, storage_of

_LONGEST_WINDOW = 1 << 27


def _signal(x: Tensor) -> Tensor:
    """ONNX holds a real number as one part, and a complex one as two."""
    if x.rank < 2 or x.shape[-1] not in (1, 2):
        raise Unsupported("the signal's last size is not a constant 1 or 2")
    if x.shape[-1] == 1:
        return views.reshape(x, x.shape[:-1])
    return views.as_complex(convert(x, precision_of(x.element)))


def _dft(node: Operands) -> Tensor:
    x = node[0]
    axis = views.wrap_axis(node.number("axis", 2, -2 if node.opset >= 20 else 1), x.rank)
    length = node.number("dft_length", 1)
    if length is not None and length < 1:
        raise Unsupported(f"a dft_length of {length}")
    family = "i" * bool(node.attribute("inverse")) + "r" * bool(node.attribute("onesided")) + "fft"
    if family == "irfft" and x.shape[-1] == 1:
        raise Unsupported("a one-sided inverse of real numbers")
    if family == "irfft" and length and isinstance(bins := x.shape[axis], int):
        needed = length // 2 + 1
        if bins > needed or (bins < needed and length % 2 == 0):
            raise Unsupported(
                f"ONNX Runtime departs from the specification on {bins} bins for {length} samples"
            )
    element = precision_of(x.element) if family == "irfft" else complex_of(x.element)
    y = layers.transform(family, _signal(x), element, [axis], length and [length])
    return convert(views.unsqueeze(y, -1) if family == "irfft" else views.as_real(y), x.element)


def _stft(node: Operands) -> Tensor:
    x, window = node[0], node.optional(2)
    # PyTorch's exporter leaves out the last axis, and ONNX Runtime takes that.
    signal = x if x.rank == 2 else _signal(x)
    length = node.number("frame_length", 3, window.shape[0] if window else signal.shape[-1])
    length = node.b.require_static(length, "the frame length")
    if window and window.shape != (length,):
        raise Unsupported("the window is not known to be as long as a frame")
    spectra = node.b.op(
        "stft",
        signal,
        window,
        element=complex_of(x.element),
        rank=signal.rank + 1,
        n_fft=length,
        hop=node.number("frame_step", 1),
        center=False,
        onesided=bool(node.attribute("onesided", 1)),
    )
    return convert(views.as_real(spectra), x.element)


def _window(coefficients: tuple[float, ...], node: Operands) -> Tensor:
    size = node.number("size", 0)
    if not 0 < size <= _LONGEST_WINDOW:
        raise Unsupported(f"a window of {size} samples")
    code = node.attribute("output_datatype", TensorProto.FLOAT)
    if not is_float(element_of(code)):
        raise Unsupported("a window of integers, whose values depend on rounding")
    with np.errstate(invalid="ignore"):
        angles = 2 * np.pi * np.arange(size) / (size if node.attribute("periodic", 1) else size - 1)
        window = np.sum([a * np.cos(k * angles) for k, a in enumerate(coefficients)], axis=0)
    return make_constant(node.b, window, code)


def _hamming(node: Operands) -> Tensor:
    if node.opset < 29:
        return _window((25 / 46, -21 / 46), node)
    return _window((node.attribute("alpha", 0.54), -node.attribute("beta", 0.46)), node)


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


KERNELS: dict[str, Rule] = {
    "DFT": _dft,
    "STFT": _stft,
    **LAYERS,
    **RECURRENT,
    **NORMALIZATIONS,
    "DynamicQuantizeLinear": _quantize_dynamically,
    "QuantizeLinear": _quantize,
    "DequantizeLinear": _dequantize,
}
WINDOWS: dict[str, Rule] = {
    "HannWindow": functools.partial(_window, (0.5, -0.5)),
    "HammingWindow": _hamming,
    "BlackmanWindow": functools.partial(_window, (0.42, -0.5, 0.08)),
}
