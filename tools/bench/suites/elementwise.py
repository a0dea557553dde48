"""Quantize, dequantize and scale_bias, in the cache and from memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from bench.harness import buffers, mlir
from bench.harness.buffers import Array
from bench.harness.contest import Contestant, Reference, Row, Task, Variants
from bench.harness.settings import Settings
from bench.rivals import onnx_runtime, pytorch
from bench.rivals.onnx_runtime import Chain

_CHANNELS = 64
_SIDES = {"64Ki": 32, "16Mi": 512}
_CHANNEL_AXES = {"per-tensor": None, "NCHW": 1, "NHWC": 3}


@dataclass(frozen=True)
class _Layout:
    side: int
    axis: int | None
    """The channels' axis, if parameters are per channel."""

    @property
    def shape(self) -> buffers.Shape:
        image = (self.side, self.side)
        return (1, *image, _CHANNELS) if self.axis == 3 else (1, _CHANNELS, *image)

    def parameter(self, low: float, high: float, dtype: str, seed: int) -> Array:
        shape = () if self.axis is None else (_CHANNELS,)
        return np.asarray(np.random.default_rng(seed).uniform(low, high, shape), dtype)

    def spread(self, parameter: Array) -> Array:
        """The parameter in a shape that broadcasts along the channels."""
        return parameter.reshape(-1, 1, 1) if self.axis == 1 else parameter


class _Affine:
    """What quantize and dequantize share: f32 scales and non-zero zero points for i8."""

    def __init__(self, layout: _Layout) -> None:
        self.layout = layout
        self.scale = layout.parameter(1 / 300, 1 / 200, "f4", seed=1)
        self.zero_point = layout.parameter(1, 12, "i4", seed=2)
        self.spread = [layout.spread(parameter) for parameter in (self.scale, self.zero_point)]

    def program(self, op: str, source: Array, target: Array) -> str:
        function = mlir.Function(source)
        operands = [function.argument, *map(function.constant, (self.scale, self.zero_point))]
        attributes = {} if self.layout.axis is None else {"axis": f"{self.layout.axis} : i64"}
        return function.returning(function.op(op, operands, mlir.type_of(target), **attributes))

    def torch_operands(self, source: Array, target: Array) -> list[Any]:
        """The two buffers, and the scale and the zero point as floats that broadcast."""
        torch = pytorch.load()
        parameters = [torch.tensor(parameter).float() for parameter in self.spread]
        return [*map(torch.from_numpy, (source, target)), *parameters]

    def onnx(self, op: str) -> Chain:
        zero_point = self.zero_point.astype(np.int8)
        return Chain().then(op, self.scale, zero_point, axis=self.layout.axis or 0)

    def torch_quantizer(self, values: Array) -> Callable[[], Any]:
        torch = pytorch.load()
        tensor = torch.from_numpy(values)
        if self.layout.axis is None:
            parameters = (self.scale.item(), self.zero_point.item())
            return partial(torch.quantize_per_tensor, tensor, *parameters, torch.qint8)
        scale, zero_point = torch.tensor(self.scale).double(), torch.tensor(self.zero_point).long()
        axis = self.layout.axis
        return partial(torch.quantize_per_channel, tensor, scale, zero_point, axis, torch.qint8)


def _rivals(in_pytorch: Variants, in_onnx_runtime: Variants) -> dict[str, Variants]:
    return {pytorch.NAME: in_pytorch, onnx_runtime.NAME: in_onnx_runtime}


def _quantize(layout: _Layout, settings: Settings) -> Task:
    affine = _Affine(layout)
    source, target = buffers.random(layout.shape, "f4"), buffers.zeros(layout.shape, "i1")
    scale, zero_point = affine.spread
    expected = (np.rint(source / scale) + zero_point.astype("f4")).clip(-128, 127).astype(np.int8)

    def torch_variants() -> Iterator[Contestant]:
        torch = pytorch.load()
        yield pytorch.allocating(affine.torch_quantizer(source), "quantized tensor")
        x, y, s, z = affine.torch_operands(source, target)
        steps = torch.from_numpy(buffers.zeros(layout.shape, "f4"))
        yield Contestant(
            lambda: y.copy_(torch.div(x, s, out=steps).round_().add_(z).clamp_(-128, 127)),
            "arithmetic",
        )

    chain = affine.onnx("QuantizeLinear")
    if layout.axis == 3:
        # Along the last axis, QuantizeLinear makes a call for each element.
        chain = Chain().then("Div", scale).then("Add", zero_point.astype("f4"))
        chain.then("QuantizeLinear", np.float32(1), np.int8(0))
    rivals = _rivals(torch_variants, partial(chain.variants, settings, source, target))
    # A reciprocal, or a zero point added before rounding, moves a few outputs by a step.
    reference = Reference(expected, 0, 1e-3)
    return Task(affine.program("quantize", source, target), [source], target, reference, rivals)


def _dequantize(layout: _Layout, settings: Settings) -> Task:
    affine = _Affine(layout)
    source, target = buffers.random(layout.shape, "i1"), buffers.zeros(layout.shape, "f4")
    scale, zero_point = affine.spread
    expected = (source - zero_point.astype("f4")) * scale

    def torch_variants() -> Iterator[Contestant]:
        quantized = affine.torch_quantizer(expected)()
        yield pytorch.allocating(quantized.dequantize, "quantized tensor")
        x, y, s, z = affine.torch_operands(source, target)
        yield Contestant(lambda: y.copy_(x).sub_(z).mul_(s), "arithmetic")

    def onnx_variants() -> Iterator[Contestant]:
        arithmetic = (
            Chain().then("Cast", to=onnx_runtime.FLOAT).then("Sub", zero_point.astype("f4"))
        )
        for chain in (affine.onnx("DequantizeLinear"), arithmetic.then("Mul", scale)):
            yield from chain.variants(settings, source, target)

    rivals = _rivals(torch_variants, onnx_variants)
    reference = Reference(expected, 0, 1e-6)
    return Task(affine.program("dequantize", source, target), [source], target, reference, rivals)


def _scale_bias(layout: _Layout, settings: Settings) -> Task:
    source, target = buffers.random(layout.shape, "f4"), buffers.zeros(layout.shape, "f4")
    parameters = [layout.parameter(0.5, 2, "f4", seed) for seed in (1, 2)]
    scale, bias = map(layout.spread, parameters)
    # With a mean of 0 and a variance of 1, batch normalization is a one-pass kernel for this.
    statistics = [np.full(_CHANNELS, values, np.float32) for values in (*parameters, 0, 1)]
    function = mlir.Function(source)
    operands = [function.argument, function.constant(scale), function.constant(bias)]
    program = function.returning(function.op("scale_bias", operands, mlir.type_of(target)))

    def torch_variants() -> Iterator[Contestant]:
        torch = pytorch.load()
        x, y = torch.from_numpy(source), torch.from_numpy(target)
        s, b = torch.tensor(scale), torch.tensor(bias)
        yield Contestant(partial(torch.addcmul, b, x, s, out=y), "addcmul")
        yield Contestant(lambda: torch.mul(x, s, out=y).add_(b), "mul, add")
        tensors = map(torch.tensor, statistics)
        planes = x.reshape(-1, _CHANNELS) if layout.axis == 3 else x
        normalize = partial(torch.batch_norm, planes, *tensors, False, 0.0, 0.0, False)
        yield pytorch.allocating(normalize, "batch_norm")

    def onnx_variants() -> Iterator[Contestant]:
        yield from Chain().then("Mul", scale).then("Add", bias).variants(settings, source, target)
        if layout.axis != 3:
            chain = Chain().then("BatchNormalization", *statistics, epsilon=0.0)
            yield from chain.variants(settings, source, target)

    rivals = _rivals(torch_variants, onnx_variants)
    # Rivals may fuse the multiply-add.
    return Task(program, [source], target, Reference(source * scale + bias, 0, 1e-6), rivals)


def _install(_: Settings) -> dict[str, str]:
    return {pytorch.NAME: pytorch.describe(), onnx_runtime.NAME: onnx_runtime.describe()}


def rows(suite: str) -> list[Row]:
    ops = {"quantize": _quantize, "dequantize": _dequantize, "scale_bias": _scale_bias}
    return [
        Row(suite, f"{op} {granularity} {size}", _install, partial(prepare, _Layout(side, axis)))
        for op, prepare in ops.items()
        for granularity, axis in _CHANNEL_AXES.items()
        for size, side in _SIDES.items()
    ]
