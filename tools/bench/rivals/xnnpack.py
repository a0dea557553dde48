"""XNNPACK, as the delegate of a one-op LiteRT model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bench.harness import machine
from bench.harness.buffers import Array, Shape
from bench.harness.contest import Contestant, Unsupported
from bench.harness.settings import Settings
from bench.rivals import litert
from bench.rivals.convolution import Convolution, Layer

NAME = "XNNPACK"
describe = litert.describe


def _has_same_padding(layer: Layer) -> bool:
    """LiteRT offers two paddings: none, and the SAME rule."""
    axes = zip(layer.input_shape[1:3], layer.output_shape[1:3], layer.full_size, strict=True)
    return all(
        -(-outputs // stride) == inputs and full >= outputs and (full - outputs) // 2 == padding
        for (inputs, outputs, full), stride, padding in zip(
            axes, layer.strides, layer.padding, strict=True
        )
    )


def _load(convolution: Convolution, output_shape: Shape, padding: int, threads: int) -> Any:
    layer, q, model = convolution.layer, convolution.quantization, litert.Model()
    shape = model.tensor(np.array(output_shape, np.int32))
    weights = model.tensor(convolution.weights.transpose(1, 2, 3, 0), None, q and q.weight_scales)
    source = model.tensor(
        convolution.source, layer.input_shape, *((q.input_scale, q.input_zero_point) if q else ())
    )
    bias = model.tensor(convolution.bias, None, q and q.accumulator_scales)
    target = model.tensor(
        convolution.target, output_shape, *((q.output_scale, q.output_zero_point) if q else ())
    )
    options = {"padding": padding, "strideH": layer.strides[0], "strideW": layer.strides[1]}
    model.add("TRANSPOSE_CONV", [shape, weights, source, bias], target, "TransposeConv", **options)
    return model.load(source, target, threads)


def _contestant(settings: Settings, convolution: Convolution, threads: int) -> Contestant:
    layer, paddings = convolution.layer, litert.schema().Padding
    is_same = _has_same_padding(layer)
    if is_same:
        interpreter = _load(convolution, layer.output_shape, paddings.SAME, threads)
    else:
        interpreter = _load(convolution, layer.uncropped_shape, paddings.VALID, threads)
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], convolution.source)
    output = interpreter.tensor(interpreter.get_output_details()[0]["index"])

    def result() -> Array:
        # XNNPACK's own interface takes any padding, so LiteRT's crop is not charged to it.
        return output() if is_same else layer.crop(output())

    detail = "" if is_same or layer.output_shape == layer.uncropped_shape else "crop not timed"
    # The wrapper's own `invoke` adds checks in Python.
    invoke = interpreter._interpreter.Invoke
    return Contestant(invoke, detail, result, machine.mark_for_unlimited_rival(settings))


def variants(settings: Settings, convolution: Convolution) -> Iterator[Contestant]:
    if convolution.layer.dilation != (1, 1) or convolution.layer.groups > 1:
        raise Unsupported("LiteRT has no dilation or groups")
    for threads in settings.thread_counts:
        yield _contestant(settings, convolution, threads)
