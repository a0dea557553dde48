"""Programs as lists of steps. Each step writes its MLIR, and computes its result with NumPy."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Concatenate, ParamSpec

import numpy as np
import numpy.typing as npt

from bench.harness import buffers, mlir
from bench.harness.buffers import Array, Shape
from bench.harness.contest import Reference, Task
from bench.rivals.convolution import Convolution
from bench.suites import conv

_FLOAT_TOLERANCE = 2e-6
# Float error within its bound still rounds a few values the other way.
_INTEGER_TOLERANCES = {"int8": 1e-3, "int16": 2e-5}
_WEIGHT_SCALE = np.float32(2**-9)


@dataclass(frozen=True)
class Tensor:
    function: mlir.Function
    value: mlir.Value
    array: Array
    dynamic: tuple[int, ...] = ()
    """The axes whose size is known only at run time."""
    is_exact: bool = True
    """Whether every rounding so far is prescribed."""

    def type_of(self, array: Array) -> str:
        return mlir.type_of(array, self.dynamic)

    def then(self, text: str, array: Array) -> "Tensor":
        """The result of the op `text`, in which RESULT stands for its type."""
        result_type = self.type_of(array)
        value = self.function.define(text.replace("RESULT", result_type), result_type)
        return replace(self, value=value, array=array)

    def op(self, name: str, array: Array, *others: mlir.Value, **attributes: object) -> "Tensor":
        value = self.function.op(name, [self.value, *others], self.type_of(array), **attributes)
        return replace(self, value=value, array=array)

    def operand(self, array: Array, at_run_time: bool = False) -> "Tensor":
        make = self.function.add_argument if at_run_time else self.function.constant
        return Tensor(self.function, make(buffers.aligned(array)), array)

    def empty(self, like: Array) -> str:
        """An `outs` clause."""
        define, sizes = self.function.define, []
        for axis in self.dynamic:
            index = define(f"arith.constant {axis} : index", "index").name
            sizes.append(
                define(f"tensor.dim {self.value.name}, {index} : {self.value.type}", "index").name
            )
        empty = self.then(f"tensor.empty({', '.join(sizes)}) : RESULT", like)
        return f"outs({empty.value})"

    def map(self, body: str, array: Array) -> "Tensor":
        """A `linalg.generic` whose `body` computes %y from %x."""
        axes = ", ".join(f"d{axis}" for axis in range(array.ndim))
        maps = ", ".join([f"affine_map<({axes}) -> ({axes})>"] * 2)
        iterators = ", ".join(['"parallel"'] * array.ndim)
        source, target = (mlir.element_type(side.dtype) for side in (self.array, array))
        return self.then(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}\n"
            f"ins({self.value}) {self.empty(array)} {{\n^bb0(%x: {source}, %unused: {target}):\n"
            f"{body}\nlinalg.yield %y : {target}\n}} -> RESULT",
            array,
        )


Step = Callable[[Tensor], Tensor]
Program = tuple[str, *tuple[Step, ...]]
"""The input and the steps. An input of '?1x64 c8' has a dynamic size that turns out to be 1."""

_Options = ParamSpec("_Options")


def _step(apply: Callable[Concatenate[Tensor, _Options], Tensor]) -> Callable[_Options, Step]:
    """Lets a program name a step's options, and leave out its input."""
    return lambda *options, **named: lambda x: apply(x, *options, **named)


def _axis(axis: int | None, name: str = "axis") -> dict[str, str]:
    return {} if axis is None else {name: f"{axis} : i64"}


@_step
def transform(x: Tensor, name: str, *axes: int, length: int | None = None) -> Tensor:
    """`name` is fft, ifft, rfft or irfft."""
    axes, lengths = axes or (x.array.ndim - 1,), (length,) if length else None
    wide = x.array.astype(np.promote_types(x.array.dtype, "f8"))
    array = getattr(np.fft, f"{name}n")(wide, lengths, axes)
    attributes = {"lengths": mlir.integers(lengths)} if lengths else {}
    narrow = array.astype("f4" if name == "irfft" else "c8")
    return replace(x.op(name, narrow, dims=mlir.integers(axes), **attributes), is_exact=False)


def _affine(
    x: Tensor, scale: float, zero_point: int, axis: int | None, block: int | None
) -> tuple[Array, Array, Callable[[str, Array], Tensor]]:
    """The scales and zero points, spread over `x`, and a function that makes an op with them."""
    shape = x.array.shape
    parameters = [np.array(scale, "f4"), np.array(zero_point, "i4")]
    spread = parameters
    if axis is not None:
        outer = [n if block or i == axis else 1 for i, n in enumerate(shape)]
        outer[axis] = math.ceil(shape[axis] / (block or 1))
        noise = buffers.random(tuple(outer), "f4", seed=1)
        parameters = [scale * (1 + noise), (16 * noise).astype("i4")]
        spread = [p.take(np.arange(shape[axis]) // (block or 1), axis) for p in parameters]
        parameters = parameters if block else [p.ravel() for p in parameters]
    operands = [x.function.constant(parameter) for parameter in parameters]
    attributes = _axis(axis) | _axis(block, "block_size")
    return spread[0], spread[1], lambda name, array: x.op(name, array, *operands, **attributes)


def _saturate(steps: Array, dtype: npt.DTypeLike) -> Array:
    limits = np.iinfo(np.dtype(dtype).name)
    return steps.clip(limits.min, limits.max).astype(dtype)


@_step
def quantize(
    x: Tensor,
    scale: float = 2**-8,
    to: str = "i1",
    zero_point: int = 3,
    axis: int | None = None,
    block: int | None = None,
) -> Tensor:
    scales, zero_points, op = _affine(x, scale, zero_point, axis, block)
    return op("quantize", _saturate(np.rint(x.array / scales) + zero_points, to))


@_step
def dequantize(
    x: Tensor,
    scale: float = 2**-8,
    zero_point: int = 3,
    axis: int | None = None,
    block: int | None = None,
) -> Tensor:
    scales, zero_points, op = _affine(x, scale, zero_point, axis, block)
    return op("dequantize", (x.array - zero_points).astype("f4") * scales)


@_step
def requantize(x: Tensor, factor: float) -> Tensor:
    zero, one = np.int32(0), np.float32(1)
    operands = map(x.function.constant, (np.float32(factor), zero, one, zero))
    array = _saturate(np.rint(x.array.astype("f4") * factor), "i1")
    return x.op("requantize", array, *operands, rescale="#qfft.rescale<float>")


@_step
def scale(
    x: Tensor, *shape: int, gain: float = 1, at_run_time: bool = False, seed: int = 2
) -> Tensor:
    """Multiplies by random factors of the input's type."""
    array = buffers.random(shape, x.array.dtype, seed) * gain
    product = x.op("scale", x.array * array, x.operand(array, at_run_time).value)
    # NumPy may fuse the parts of a complex product.
    return replace(product, is_exact=x.is_exact and array.dtype.kind == "f")


@_step
def convolve(
    x: Tensor,
    options: str,
    layout: str = "NHWC",
    quantized: bool = False,
    at_run_time: bool = False,
    seed: int = 3,
) -> Tensor:
    """`options` are those of `conv.parse`. An input of rank 3 is reshaped, as importers do.

    Integer data has integer weights. So has float data if `quantized`, behind a dequantizer.
    """
    is_line, is_integer = x.array.ndim == 3, x.array.dtype.kind == "i"
    if is_line:
        x = _insert_axis(x, layout.index("H"))
    source = x.array.transpose([layout.index(axis) for axis in "NHWC"])
    layer = conv.parse(f"{'x'.join(map(str, source.shape))} {options}")
    shape = layer.weight_shape[:2] + layer.weight_shape[2 + is_line :]
    if is_integer or quantized:
        weights = x.operand(buffers.random(shape, "i1", seed), at_run_time)
    else:
        gain = math.sqrt(12 * shape[1] / math.prod(shape))  # Keeps a stack of layers in range.
        weights = x.operand(buffers.random(shape, "f4", seed) * gain, at_run_time)
    zero, unit = map(x.function.constant, (np.int32(0), _WEIGHT_SCALE))
    if quantized:
        weights = weights.op("dequantize", weights.array * _WEIGHT_SCALE, unit, zero)
    if is_line:
        weights = _insert_axis(weights, 2)

    sums = conv.accumulate(Convolution(layer, source, weights.array, np.zeros(1), source, None))
    array = sums.transpose(["NHWC".index(axis) for axis in layout])
    attributes = conv.attributes(layer, layout)
    if is_integer:
        operands = (weights.value, zero, zero, unit, unit)
        y = x.op("qnn_conv2d_transpose", array.astype("i4"), *operands, **attributes)
    else:
        y = x.op("conv2d_transpose", array.astype("f4"), weights.value, **attributes)
        # Between quantizers whose scales are powers of two, float and integer sums agree.
        y = replace(y, is_exact=x.is_exact and quantized)
    return _reshape(y, y.array.squeeze(layout.index("H")).shape) if is_line else y


_RELUS = {
    "max": "%y = arith.maximumf %x, %zero : f32",
    "select": "%above = arith.cmpf ogt, %x, %zero : f32\n%y = arith.select %above, %x, %zero : f32",
}


@_step
def relu(x: Tensor, spelling: str = "max") -> Tensor:
    """`spelling` is a body of `linalg.generic`, or "tensors" for arith on whole tensors."""
    array = np.maximum(x.array, 0)
    if spelling == "tensors":
        zeros = x.then("arith.constant dense<0.0> : RESULT", array)
        return x.then(f"arith.maximumf {x.value.name}, {zeros.value}", array)
    return x.map(f"%zero = arith.constant 0.0 : f32\n{_RELUS[spelling]}", array)


@_step
def leaky_relu(x: Tensor) -> Tensor:
    body = """%zero = arith.constant 0.0 : f32
    %slope = arith.constant 0.125 : f32
    %above = arith.cmpf ogt, %x, %zero : f32
    %low = arith.mulf %x, %slope : f32
    %y = arith.select %above, %x, %low : f32"""
    return x.map(body, np.maximum(x.array, x.array / 8))


_POWERS = {
    "parts": """%re = complex.re %x : complex<f32>
    %im = complex.im %x : complex<f32>
    %re2 = arith.mulf %re, %re : f32
    %im2 = arith.mulf %im, %im : f32
    %y = arith.addf %re2, %im2 : f32""",
    "abs": "%abs = complex.abs %x : complex<f32>\n%y = arith.mulf %abs, %abs : f32",
    "conjugate": """%conjugate = complex.conj %x : complex<f32>
    %product = complex.mul %x, %conjugate : complex<f32>
    %y = complex.re %product : complex<f32>""",
}


@_step
def power(x: Tensor, spelling: str = "parts") -> Tensor:
    return replace(x.map(_POWERS[spelling], x.array.real**2 + x.array.imag**2), is_exact=False)


@_step
def as_complex(x: Tensor) -> Tensor:
    return x.op("view_as_complex", np.ascontiguousarray(x.array).view("c8")[..., 0])


@_step
def as_real(x: Tensor) -> Tensor:
    return x.op("view_as_real", np.stack([x.array.real, x.array.imag], axis=-1))


@_step
def transpose(x: Tensor, *order: int) -> Tensor:
    array = x.array.transpose(order)
    text = f"linalg.transpose ins({x.value}) {x.empty(array)} permutation = {list(order)}"
    return x.then(text, array)


def _reshape(x: Tensor, shape: Shape) -> Tensor:
    """Either splits axes or merges them."""
    coarse, fine = sorted((x.array.shape, shape), key=len)
    groups: list[list[int]] = [[]]
    for axis in range(len(fine)):
        is_full = groups[-1] and math.prod(fine[a] for a in groups[-1]) == coarse[len(groups) - 1]
        if is_full and len(groups) < len(coarse):
            groups.append([])
        groups[-1].append(axis)
    text = f"collapse_shape {x.value.name} {groups}"
    if len(shape) > x.array.ndim:
        text = f"expand_shape {x.value.name} {groups} output_shape {list(shape)}"
    return x.then(f"tensor.{text} : {x.value.type} into RESULT", x.array.reshape(shape))


def _insert_axis(x: Tensor, axis: int) -> Tensor:
    return _reshape(x, np.expand_dims(x.array, axis).shape)


@_step
def reshape(x: Tensor, *shape: int) -> Tensor:
    return _reshape(x, shape)


@_step
def cut(x: Tensor, start: int, stop: int, stride: int = 1) -> Tensor:
    """A slice of the last axis."""
    array, outer = x.array[..., start:stop:stride], x.array.ndim - 1
    window = f"{[0] * outer + [start]} {list(array.shape)} {[1] * outer + [stride]}"
    return x.then(f"tensor.extract_slice {x.value.name}{window} : {x.value.type} to RESULT", array)


@_step
def pad(x: Tensor, axis: int, before: int, after: int) -> Tensor:
    widths = [(before, after) if i == axis else (0, 0) for i in range(x.array.ndim)]
    low, high = map(list, zip(*widths, strict=True))
    zero = x.function.define("arith.constant 0.0 : f32", "f32")
    indices = ", ".join(f"%i{i}: index" for i in range(x.array.ndim))
    region = f"{{\n^bb0({indices}):\ntensor.yield {zero}\n}}"
    text = f"tensor.pad {x.value.name} low{low} high{high} {region} : {x.value.type} to RESULT"
    return x.then(text, np.pad(x.array, widths))


def task(program: Program) -> Task:
    """A task without rivals. Programs whose inputs have as many elements get the same values."""
    description, *steps = program
    dimensions, _, dtype = description.partition(" ")
    sizes = dimensions.split("x")
    dynamic = tuple(axis for axis, size in enumerate(sizes) if size.startswith("?"))
    source = buffers.random(tuple(int(size.lstrip("?")) for size in sizes), dtype or "f4")
    function = mlir.Function(source, dynamic)
    y = Tensor(function, function.argument, source, dynamic)
    for step in steps:
        y = step(y)
    tolerance = 0 if y.is_exact else _INTEGER_TOLERANCES.get(y.array.dtype.name, _FLOAT_TOLERANCE)
    return Task(
        function.returning(y.value),
        function.inputs,
        buffers.zeros(y.array.shape, y.array.dtype),
        Reference(y.array, tolerance, tolerance),
        rivals={},
        dynamic_sizes=tuple(source.shape[axis] for axis in dynamic),
    )
