"""Transposed convolutions in NHWC with constant weights and a bias, in int8 and in f32."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from bench.harness import buffers, mlir, native
from bench.harness.buffers import Array
from bench.harness.contest import Contestant, Reference, Row, Task, any_of
from bench.harness.settings import Settings
from bench.rivals import onednn, onnx_runtime, xnnpack
from bench.rivals.convolution import Convolution, Layer, Pair, Quantization

# The input in NHWC, then output channels, kernel, strides, padding, output padding, dilation and
# groups. One number stands for both axes, or for the width alone when the height is 1.
LAYERS = {
    "HiFi-GAN V1 up1": "1x1x128x512 c256 k16 s8 p4",
    "HiFi-GAN V2 up4": "1x1x16384x16 c8 k4 s2 p1",
    "Piper up3": "1x1x8192x64 c32 k8 s4 p2",
    "StyleTTS2 up2": "1x1x1600x256 c128 k12 s6 p3",
    "EnCodec up2": "1x1x600x256 c128 k10 s5",
    "HTDemucs freq up2": "1x32x336x192 c96 k8x1 s4x1",
    "DCCRN up3": "1x16x100x512 c128 k5x2 s2x1 p2x0 op1x0",
    "GTCRN last": "1x63x65x16 c2 k1x5 s1x2 p0x2",
    "DeepFilterNet convt1": "1x100x16x16 c16 k1x3 s1x2 p0x1 op0x1 g16",
    "U-Net up4": "1x128x128x128 c64 k2 s2",
    "DCGAN up2": "1x4x4x512 c256 k4 s2 p1",
    "SimpleBaseline up3": "1x32x24x256 c256 k4 s2 p1",
    "FSRCNN x3": "1x120x160x56 c1 k9 s3 p4 op2",
    "ENet": "1x128x128x16 c16 k3 s2 p1 op1",
}

EXTRA_LAYERS = [
    "1x1x1000x128 c64 k16 s8 p4",
    "1x1x12000x32 c1 k7 s3 p2",
    "1x1x75x384 c192 k8 s4 p2",
    "4x14x14x160 c136 k3 s2 p1 op1",
    "1x64x64x64 c3 k4 s2 p1",
    "1x45x60x24 c20 k5 s2 p2",
    "1x56x56x32 c32 k4 s2 p1 g32",
    "1x40x33x64 c48 k1x5 s1x2 p0x2 g2",
    "1x32x32x48 c48 k3 s1 p2 d2",
]

_PAIRS = {"k": "kernel", "s": "strides", "p": "padding", "op": "output_padding", "d": "dilation"}

# Float rescaling differs between libraries in the last bit, which moves a few outputs by a step.
_RIVAL_INT8_TOLERANCE = 1e-3
_FLOAT_TOLERANCE = 5e-6

_Variants = Callable[[Settings, Convolution], Iterable[Contestant]]


def parse(text: str) -> Layer:
    option = r" (k|s|p|op|d)(\d+)(?:x(\d+))?"
    match = re.fullmatch(rf"(\d+(?:x\d+){{3}}) c(\d+)(?= k)(?:{option}| g(?P<g>\d+))+", text)
    if not match:
        raise ValueError(f"expected a layer such as '1x8x8x64 c32 k4x2 s2 p1 g2', got '{text}'")
    shape = tuple(map(int, match[1].split("x")))
    pairs: dict[str, Pair] = {}
    for key, first, second in re.findall(option, text):
        neutral = 0 if key in ("p", "op") else 1
        height = neutral if shape[1] == 1 and not second else int(first)
        pairs[_PAIRS[key]] = (height, int(second or first))
    layer = Layer(shape, int(match[2]), groups=int(match["g"] or 1), **pairs)
    sizes = (*shape, *layer.output_shape, *layer.kernel, *layer.strides, *layer.dilation)
    if min(*sizes, layer.groups) < 1 or shape[3] % layer.groups or layer.channels % layer.groups:
        raise ValueError(f"sizes must be positive and groups must divide the channels in '{text}'")
    return layer


def accumulate(convolution: Convolution) -> Array:
    """Scatters each tap's product in f64, which holds int8 sums exactly."""
    layer, quantization = convolution.layer, convolution.quantization
    source = convolution.source - np.float64(quantization.input_zero_point if quantization else 0)
    weights = (
        convolution.without_groups().weights.transpose(2, 3, 0, 1).astype(np.float64, order="C")
    )
    batch, height, width, channels = layer.input_shape
    sums = np.zeros(layer.uncropped_shape)
    for y, x in np.ndindex(layer.kernel):
        top, left = y * layer.dilation[0], x * layer.dilation[1]
        reached = sums[:, top :: layer.strides[0], left :: layer.strides[1]][:, :height, :width]
        reached += (source.reshape(-1, channels) @ weights[y, x]).reshape(batch, height, width, -1)
    result: Array = layer.crop(sums) + convolution.bias
    return result


def reference(convolution: Convolution) -> Reference:
    sums, quantization = accumulate(convolution), convolution.quantization
    if quantization is None:
        return Reference(sums, _FLOAT_TOLERANCE, _FLOAT_TOLERANCE)
    steps = np.rint(sums.astype(np.float32) * quantization.multipliers)
    expected = np.clip(steps + quantization.output_zero_point, -128, 127).astype(np.int8)
    return Reference(expected, 0, _RIVAL_INT8_TOLERANCE)


def _float_convolution(layer: Layer) -> Convolution:
    return Convolution(
        layer,
        source=buffers.random(layer.input_shape, np.float32),
        weights=buffers.random(layer.weight_shape, np.float32, seed=1),
        bias=buffers.random((layer.channels,), np.float32, seed=2),
        target=buffers.zeros(layer.output_shape, np.float32),
        quantization=None,
    )


def _int8_convolution(layer: Layer) -> Convolution:
    input_scale = np.float32(0.02)
    weight_scales = (1 + buffers.random((layer.channels,), np.float32, seed=3)) / 256
    # The outputs get a deviation of about 40 steps, so they fill the range and a few saturate.
    taps = max(1, math.prod(layer.kernel) / math.prod(layer.strides))
    deviation = 74**2 * math.sqrt(taps * layer.input_shape[3] / layer.groups)
    output_scale = np.float32(input_scale / 256 * deviation / 40)
    return Convolution(
        layer,
        source=buffers.random(layer.input_shape, np.int8),
        weights=buffers.random(layer.weight_shape, np.int8, seed=1).clip(-127, 127),
        bias=(buffers.random((layer.channels,), "f4", seed=2) * deviation).astype(np.int32),
        target=buffers.zeros(layer.output_shape, np.int8),
        quantization=Quantization(input_scale, -7, weight_scales, output_scale, 5),
    )


def attributes(layer: Layer, layout: str = "NHWC") -> dict[str, str]:
    return {
        "strides": mlir.integers(layer.strides),
        "padding": mlir.integers(layer.padding),
        "output_padding": mlir.integers(layer.output_padding),
        "dilation": mlir.integers(layer.dilation),
        "groups": f"{layer.groups} : i64",
        "data_layout": f'#qfft.layout<"{layout}">',
    }


def _program(convolution: Convolution) -> str:
    layer, quantization = convolution.layer, convolution.quantization
    function = mlir.Function(convolution.source)
    constant, result_type = function.constant, mlir.type_of(convolution.target)
    operands = [function.argument, constant(convolution.weights)]
    if quantization is None:
        operands.append(constant(convolution.bias))
        result = function.op("conv2d_transpose", operands, result_type, **attributes(layer))
        return function.returning(result)

    zero = constant(np.int32(0))
    operands += [constant(np.int32(quantization.input_zero_point)), zero]
    operands += [constant(quantization.input_scale), constant(quantization.weight_scales)]
    operands.append(constant(convolution.bias))
    sums_type = mlir.tensor_type(layer.output_shape, np.int32)
    operands = [function.op("qnn_conv2d_transpose", operands, sums_type, **attributes(layer))]
    operands += [constant(quantization.accumulator_scales), zero]
    operands.append(constant(quantization.output_scale))
    operands.append(constant(np.int32(quantization.output_zero_point)))
    rescale = "#qfft.rescale<float>"
    result = function.op("requantize", operands, result_type, axis="3 : i64", rescale=rescale)
    return function.returning(result)


def rivals(is_int8: bool) -> list[tuple[str, Callable[[], str], _Variants]]:
    """Each rival's name, its description, and its ways to run a convolution."""
    ort_name = onnx_runtime.FLOAT_NAME if is_int8 else onnx_runtime.NAME
    return [
        (onednn.NAME, onednn.describe, onednn.variants),
        (xnnpack.NAME, xnnpack.describe, xnnpack.variants),
        *([(onednn.FLOAT_NAME, onednn.describe, onednn.float_variants)] if is_int8 else []),
        (ort_name, onnx_runtime.describe, onnx_runtime.convolution_variants),
    ]


def _install(is_int8: bool, settings: Settings) -> dict[str, str]:
    instructions = native.support(settings).int8PeakInstructions().decode()
    descriptions = {name: describe() for name, describe, _ in rivals(is_int8)}
    return {**descriptions, "Peak": f"{instructions} for int8, FMA for f32"}


def _in_each_form(
    variants: _Variants, settings: Settings, convolution: Convolution
) -> Iterator[Contestant]:
    """Libraries often run small groups faster as one dense layer."""

    def dense() -> Iterator[Contestant]:
        for contestant in variants(settings, convolution.without_groups()):
            yield replace(
                contestant, detail=f"groups as dense weights, {contestant.detail}".strip(", ")
            )

    as_given = partial(variants, settings, convolution)
    return any_of(as_given, dense) if convolution.layer.groups > 1 else any_of(as_given)


def _prepare(layer: Layer, is_int8: bool, settings: Settings) -> Task:
    convolution = _int8_convolution(layer) if is_int8 else _float_convolution(layer)
    support = native.support(settings)
    at_peak = native.Call(support.int8Peak if is_int8 else support.floatPeak)
    return Task(
        _program(convolution),
        [convolution.source],
        convolution.target,
        reference(convolution),
        {
            name: partial(_in_each_form, variants, settings, convolution)
            for name, _, variants in rivals(is_int8)
        },
        at_peak=at_peak,
        peak_macs=at_peak(),
        macs=math.prod(layer.input_shape[:3]) * math.prod(layer.weight_shape),
    )


def rows(suite: str, layers: dict[str, str]) -> list[Row]:
    """The int8 rows of `suite`, and the f32 rows of `suite`-f32."""
    return [
        Row(name, title, partial(_install, is_int8), partial(_prepare, parse(text), is_int8))
        for name, is_int8 in ((suite, True), (f"{suite}-f32", False))
        for title, text in layers.items()
    ]
