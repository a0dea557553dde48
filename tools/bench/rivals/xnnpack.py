"""XNNPACK, as the delegate of a one-op LiteRT model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np

from bench.harness import install, machine
from bench.harness.buffers import Array, Shape
from bench.harness.contest import Contestant, Unsupported
from bench.harness.settings import Settings
from bench.rivals.convolution import Convolution, Layer

NAME = "XNNPACK"


@cache
def _module(name: str) -> Any:
    return install.import_from(install.wheels("ai-edge-litert==2.4.1"), name)


def _schema() -> Any:
    return _module("ai_edge_litert.schema_py_generated")


def describe() -> str:
    _schema()
    _module("ai_edge_litert.interpreter")
    return f"the delegate of LiteRT {metadata.version('ai-edge-litert')}"


@contextmanager
def _silenced() -> Iterator[None]:
    """LiteRT announces its delegate on standard error, and has no switch for that."""
    saved = os.dup(2)
    with open(os.devnull, "w") as sink:
        os.dup2(sink.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _record(type_name: str, **fields: Any) -> Any:
    record = getattr(_schema(), f"{type_name}T")()
    for name, value in fields.items():
        setattr(record, name, value)
    return record


def _has_same_padding(layer: Layer) -> bool:
    """LiteRT offers two paddings: none, and the SAME rule."""
    axes = zip(layer.input_shape[1:3], layer.output_shape[1:3], layer.full_size, strict=True)
    return all(
        -(-outputs // stride) == inputs and full >= outputs and (full - outputs) // 2 == padding
        for (inputs, outputs, full), stride, padding in zip(
            axes, layer.strides, layer.padding, strict=True
        )
    )


def _model(convolution: Convolution, output_shape: Shape, padding: int) -> bytes:
    layer, quantization, schema = convolution.layer, convolution.quantization, _schema()
    buffers, tensors = [_record("Buffer")], []

    def add_tensor(like: Array, shape: Shape | None = None) -> Any:
        """A tensor is constant unless it is given a shape."""
        element = getattr(schema.TensorType, like.dtype.name.upper())
        tensor = _record("Tensor", shape=list(shape or like.shape), type=element)
        if shape is None:
            tensor.buffer = len(buffers)
            buffers.append(_record("Buffer", data=np.frombuffer(like.tobytes(), np.uint8)))
        tensors.append(tensor)
        return tensor

    def quantize(tensor: Any, scales: Any, zero_point: int = 0) -> None:
        scales = np.atleast_1d(scales)
        zero_points = np.full(len(scales), zero_point, np.int64)
        tensor.quantization = _record("QuantizationParameters", scale=scales, zeroPoint=zero_points)

    add_tensor(np.array(output_shape, np.int32))
    weights = add_tensor(convolution.weights.transpose(1, 2, 3, 0))
    source = add_tensor(convolution.source, layer.input_shape)
    bias = add_tensor(convolution.bias)
    target = add_tensor(convolution.target, output_shape)
    if quantization:
        quantize(weights, quantization.weight_scales)
        quantize(source, quantization.input_scale, quantization.input_zero_point)
        quantize(bias, quantization.accumulator_scales)
        quantize(target, quantization.output_scale, quantization.output_zero_point)

    height, width = layer.strides
    operator = _record(
        "Operator",
        inputs=[0, 1, 2, 3],
        outputs=[4],
        builtinOptionsType=schema.BuiltinOptions.TransposeConvOptions,
        builtinOptions=_record(
            "TransposeConvOptions", padding=padding, strideH=height, strideW=width
        ),
    )
    code = schema.BuiltinOperator.TRANSPOSE_CONV
    model = _record(
        "Model",
        version=3,
        operatorCodes=[
            _record("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code, version=3)
        ],
        subgraphs=[
            _record("SubGraph", tensors=tensors, inputs=[2], outputs=[4], operators=[operator])
        ],
        buffers=buffers,
    )
    builder = _module("flatbuffers").Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _contestant(settings: Settings, convolution: Convolution, threads: int) -> Contestant:
    layer, paddings = convolution.layer, _schema().Padding
    is_same = _has_same_padding(layer)
    if is_same:
        model = _model(convolution, layer.output_shape, paddings.SAME)
    else:
        model = _model(convolution, layer.uncropped_shape, paddings.VALID)
    try:
        litert = _module("ai_edge_litert.interpreter")
        with _silenced():
            interpreter = litert.Interpreter(model_content=model, num_threads=threads)
            interpreter.allocate_tensors()
    except (RuntimeError, ValueError) as error:
        raise Unsupported(str(error).partition("\n")[0]) from None
    if not any(op["op_name"] == "DELEGATE" for op in interpreter._get_ops_details()):
        raise Unsupported("falls back to LiteRT's own kernel")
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
