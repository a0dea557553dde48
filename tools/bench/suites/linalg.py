"""Upstream's ops on f32, against eager PyTorch."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from bench.harness import buffers, mlir
from bench.harness.buffers import Array, Shape
from bench.harness.contest import Contestant, Reference, Row, Task
from bench.harness.settings import Settings
from bench.rivals import pytorch

ROWS = [
    "matmul 64x64 64x64",
    "matmul 512x512 512x512",
    "matmul 3000x201 201x80",
    "matmul 100x768 768x3072 constant",
    "matmul 1x1024 1024x1024 constant",
    "batch_matmul 12x128x64 12x64x128",
    "batch_matmul 8x500x500 8x500x64",
    "conv 1x3x224x224 32x3x3x3",
    "conv 1x64x57x57 128x64x3x3 constant",
    "conv 1x64x1x4000 128x64x1x5 constant",
    "softmax 512x512",
    "softmax 8192x48",
    "sin 1048576",
]

_TOLERANCE = 2e-6
_STRIDE = 2
# Each op in torch. It gets the result's buffer first, and may return another.
_OPS: dict[str, Callable[..., Any]] = {
    "matmul": lambda y, a, b: pytorch.load().mm(a, b, out=y),
    "batch_matmul": lambda y, a, b: pytorch.load().bmm(a, b, out=y),
    "conv": lambda _, x, w: pytorch.load().conv2d(x, w, stride=_STRIDE),
    "softmax": lambda y, x: pytorch.load().softmax(x, -1, out=y),
    "sin": lambda y, x: pytorch.load().sin(x, out=y),
}


def _write(
    op: str, operands: list[Array], is_constant: bool, result: Array
) -> tuple[str, list[Array]]:
    function, written = mlir.Function(operands[0]), mlir.type_of(result)
    add = function.constant if is_constant else function.add_argument
    inputs = [function.argument, *map(add, operands[1:])]
    names, types = (", ".join(getattr(x, part) for x in inputs) for part in ("name", "type"))
    zeros = function.define(f"arith.constant dense<0.0> : {written}", written)
    head = {
        "conv": f"conv_2d_nchw_fchw {{strides = dense<{_STRIDE}> : tensor<2xi64>}}",
        "softmax": f"softmax dimension({result.ndim - 1})",
    }.get(op, op)
    text = f"linalg.{head} ins({names} : {types}) outs({zeros}) -> {written}"
    value = function.define(f"math.sin {inputs[0]}" if op == "sin" else text, written)
    return function.returning(value), function.inputs


def _prepare(name: str, _: Settings) -> Task:
    torch, (op, *words) = pytorch.load(), name.split()
    shapes: list[Shape] = [tuple(map(int, w.split("x"))) for w in words if w != "constant"]
    operands = [buffers.aligned(8 * buffers.random(s, "f4", seed)) for seed, s in enumerate(shapes)]
    tensors = list(map(torch.from_numpy, operands))
    expected = _OPS[op](None, *(tensor.double() for tensor in tensors)).numpy()
    target = buffers.zeros(expected.shape, np.float32)

    def variants() -> Iterator[Contestant]:
        yield pytorch.allocating(partial(_OPS[op], torch.from_numpy(target), *tensors))

    program, inputs = _write(op, operands, "constant" in words, target)
    reference = Reference(expected, _TOLERANCE, _TOLERANCE)
    return Task(program, inputs, target, reference, {pytorch.NAME: variants})


def rows(suite: str) -> list[Row]:
    def install(_: Settings) -> dict[str, str]:
        return {pytorch.NAME: pytorch.describe()}

    return [Row(suite, name, install, partial(_prepare, name)) for name in ROWS]
