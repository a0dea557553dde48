"""Rules for the Fourier transforms and their windows."""

import functools

import numpy as np
from onnx import TensorProto

from qfft._ir import Tensor, Unsupported, layers, views
from qfft._ir.elementwise import convert
from qfft._types import complex_of, is_float, precision_of
from qfft.onnx._operands import Operands, Rule
from qfft.onnx._tensors import element_of, make_constant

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


TRANSFORMS: dict[str, Rule] = {"DFT": _dft, "STFT": _stft}

WINDOWS: dict[str, Rule] = {
    "HannWindow": functools.partial(_window, (0.5, -0.5)),
    "HammingWindow": _hamming,
    "BlackmanWindow": functools.partial(_window, (0.42, -0.5, 0.08)),
}
