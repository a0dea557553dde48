"""An int8 image decoder that TensorFlow wrote as TOSA, against the same layers in LiteRT."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import qfft
from qfft_test.onnx_models import decibels

from bench.harness import buffers
from bench.models.comparison import Row, find_data, race
from bench.rivals import litert

_STEP, _WEIGHT_STEP = 0.05, 0.002


def _load_layers(x: buffers.Array) -> Any:
    """With weights and scales of its own, on which the speed does not depend."""
    model = litert.Model()

    def image(side: int, channels: int, step: float = _STEP, zero_point: int = -9) -> int:
        return model.tensor(x, (1, side, side, channels), step, zero_point)

    def parameters(outputs: int, taps: int, inputs: int) -> tuple[int, int]:
        scales = np.full(outputs, _WEIGHT_STEP, np.float32)
        weights = buffers.random((outputs, taps, taps, inputs), "i1").clip(-127)
        bias = np.zeros(outputs, np.int32)
        return model.tensor(weights, None, scales), model.tensor(bias, None, scales * _STEP)

    def convolve(y: int, side: int, inputs: int, outputs: int, relu: int = 0) -> int:
        options = {"strideH": 1, "strideW": 1, "fusedActivationFunction": relu}
        operands = [y, *parameters(outputs, 3, inputs)]
        return model.add("CONV_2D", operands, image(side, outputs), "Conv2D", **options)

    def upsample(y: int, side: int, inputs: int, outputs: int, relu: int = 0) -> int:
        options = {"strideH": 2, "strideW": 2, "fusedActivationFunction": relu}
        shape = model.tensor(np.array([1, side, side, outputs], np.int32))
        weights, bias = parameters(outputs, 4, inputs)
        operands = [shape, weights, y, bias]
        return model.add(
            "TRANSPOSE_CONV", operands, image(side, outputs), "TransposeConv", **options
        )

    source = image(32, 32)
    y = model.add("ADD", [convolve(source, 32, 32, 32, relu=1), source], image(32, 32), "Add")
    y = convolve(upsample(y, 64, 32, 16, relu=1), 64, 16, 16)
    y = upsample(model.add("LEAKY_RELU", [y], image(64, 16), "LeakyRelu", alpha=0.2), 128, 16, 8)
    size = model.tensor(np.array([256, 256], np.int32))
    y = model.add(
        "RESIZE_BILINEAR", [y, size], image(256, 8), "ResizeBilinear", halfPixelCenters=True
    )
    y = model.add("TANH", [convolve(y, 256, 8, 3)], image(256, 3, 1 / 128, 0))
    interpreter = model.load(source, y, threads=1)
    interpreter.set_tensor(source, x)
    return interpreter


def tosa() -> Iterator[Row]:
    if not (path := find_data("tosa", "decoder_i8.mlir")):
        return
    x, expected = np.load(path.with_suffix(".npz")).values()
    kernel, interpreter = qfft.compile(path), _load_layers(x)
    agreement = decibels(kernel(x).astype(float), expected.astype(float))
    times = race(interpreter._interpreter.Invoke, lambda: kernel(x))
    yield Row("TOSA's int8 image decoder, against LiteRT", times, agreement, 25)
