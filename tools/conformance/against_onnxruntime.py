"""ONNX Runtime's QuantizeLinear, DequantizeLinear, ConvTranspose, DFT and STFT."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import onnxruntime
from comparison import Array, Difference, Entries, approximately, integer_convolution, near_ties
from onnx import helper
from qfft_test import oracles
from qfft_test.case import single_op
from qfft_test.dtypes import C64, F16, F32, F64, I8, I16, I32, I64, U8, U16
from qfft_test.oracles.quantization import spread
from qfft_test.samples import Samples, hann

VERSION = f"ONNX Runtime {onnxruntime.__version__}"
OPSET, IR_VERSION = 21, 10
# ONNX Runtime's own transforms are this far from the exact ones.
DFT_ERROR_BOUND = 1e-4

SHAPE = (3, 20, 7)
GRANULARITIES: list[tuple[tuple[int, ...], dict[str, Any]]] = [
    ((), {}),
    ((20,), {"axis": 1}),
    ((7,), {"axis": -1}),
    ((3, 3, 7), {"axis": 1, "block_size": 8}),
]


def call(op: str, *inputs: Array | None, **attributes: Any) -> Array:
    """Runs a model of one node. None is an absent optional input."""
    names = ["" if array is None else f"input{i}" for i, array in enumerate(inputs)]
    feeds = {name: array for name, array in zip(names, inputs, strict=True) if array is not None}
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
        for name, a in feeds.items()
    ]
    node = helper.make_node(op, names, ["output"], **attributes)
    graph = helper.make_graph([node], op, declared, [helper.make_empty_tensor_value_info("output")])
    opsets = [helper.make_opsetid("", OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
    return np.asarray(onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)[0])


def quantize() -> Entries:
    samples = Samples(1)
    for storage, (shape, attributes) in product((I8, U8, I16, U16), GRANULARITIES):
        scale, zero_point = samples.uniform(shape, 0.01, 0.5), samples.noise(shape, storage)
        x = near_ties(samples.integers(SHAPE, F64, -150, 150), spread(scale, SHAPE, **attributes))
        expected = call("QuantizeLinear", x, scale, zero_point, **attributes)
        operands = x, scale, zero_point.astype(I32)
        yield single_op("quantize", *operands, dtype=storage, expected=expected, **attributes)


def dequantize() -> Entries:
    samples = Samples(2)
    for storage, (shape, attributes) in product((I8, U8, I16, U16, I32), GRANULARITIES):
        result = F16 if storage == I8 else F32
        q, scale = samples.full_range(SHAPE, storage), samples.uniform(shape, 0.01, 0.5, result)
        zero_point = np.zeros(shape, I32) if storage == I32 else samples.noise(shape, storage)
        expected = call("DequantizeLinear", q, scale, zero_point, **attributes)
        operands = q, scale.astype(F32), zero_point.astype(I32)
        yield single_op("dequantize", *operands, dtype=result, expected=expected, **attributes)


def convolution() -> Entries:
    samples = Samples(3)
    forms: list[tuple[dict[str, Any], dict[str, Any]]] = [
        ({"pads": [0, 1, 2, 3]}, {"padding": [0, 1, 2, 3]}),
        ({"output_padding": [1, 2]}, {"output_padding": [1, 2]}),
        ({"dilations": [3, 2], "group": 2}, {"dilation": [3, 2], "groups": 2}),
        ({"auto_pad": "SAME_UPPER"}, {"padding": [0, 0, 1, 1]}),
        ({"auto_pad": "SAME_LOWER"}, {"padding": [1, 1, 0, 0]}),
        ({"output_shape": [8, 26]}, {"padding": [2, 1, 1, 1]}),
    ]
    shapes = (2, 6, 5, 9), (6, 4, 3, 4)
    for onnx_attributes, attributes in forms:
        attributes["strides"] = [2, 3]
        reference = partial(call, "ConvTranspose", strides=[2, 3], **onnx_attributes)
        floats = [samples.noise(shape) for shape in (*shapes, 4 * attributes.get("groups", 1))]
        yield approximately(reference(*floats), "conv2d_transpose", *floats, **attributes)
        data, weight = (samples.noise(shape, I8) for shape in shapes)
        yield integer_convolution(reference, data, weight, **attributes)


def transforms() -> Entries:
    samples = Samples(4)
    close = partial(approximately, bound=DFT_ERROR_BOUND)
    x, z = samples.noise((3, 16, 10)), samples.noise((3, 16, 10), C64)
    for (name, signal, flags), (axis, length) in product(
        [
            ("fft", z, {}),
            ("fft", x, {}),
            ("ifft", z, {"inverse": 1}),
            ("rfft", x, {"onesided": 1}),
        ],
        [(1, 16), (2, 10), (2, 13), (1, 6)],
    ):
        parts = signal[..., None] if signal is x else oracles.view_as_real(signal)
        pairs = call("DFT", parts, np.array(length, I64), np.array(axis, I64), **flags)
        yield close(oracles.view_as_complex(pairs), name, signal, dims=[axis], lengths=[length])

    signal = samples.noise((2, 100))
    for onesided, window in ((True, hann(20)), (False, hann(16))):
        inputs = signal[..., None], np.array(7, I64), window
        expected = oracles.view_as_complex(call("STFT", *inputs, onesided=int(onesided)))
        attributes = {"n_fft": len(window), "hop": 7, "center": False, "onesided": onesided}
        yield close(expected, "stft", signal, window, **attributes)


def differences() -> Entries:
    x, one = np.array([np.nan], F32), np.array(1, F32)
    yield Difference(
        "NaN gives the zero point",
        single_op("quantize", x, one, np.int32(5), dtype=I8, expected=[5]),
        call("QuantizeLinear", x, one, np.array(5, I8)),
    )


GROUPS = [quantize, dequantize, convolution, transforms, differences]
