"""Quantize and dequantize with 4-bit and float8 storage, against ONNX Runtime."""

from functools import partial

import ml_dtypes
import numpy as np

from bench.harness import buffers, mlir
from bench.harness.contest import Reference, Row, Task
from bench.harness.settings import Settings
from bench.rivals import onnx_runtime
from bench.rivals.onnx_runtime import Chain

_SIDES = {"64Ki": 256, "16Mi": 4096}
_STORAGE = {"i4": ml_dtypes.int4, "ui4": ml_dtypes.uint4, "f8E4M3FN": ml_dtypes.float8_e4m3fn}
# The op, the storage, and the axis and size of the blocks.
_KINDS = [
    ("dequantize", "i4", 1, 32),
    ("dequantize", "ui4", 1, 128),
    ("dequantize", "ui4", 0, 32),
    ("dequantize", "f8E4M3FN", 1, 32),
    ("quantize", "i4", 1, 32),
    ("quantize", "f8E4M3FN", 1, 32),
]


def _pack(values: buffers.Array) -> buffers.Array:
    bits = values.view(np.uint8)
    if "float" in values.dtype.name:
        return buffers.aligned(bits)
    return buffers.aligned(bits[:, ::2] & 0xF | bits[:, 1::2] << 4)


def _prepare(op: str, element: str, axis: int, block: int, side: int, settings: Settings) -> Task:
    generator, dtype = np.random.default_rng(0), np.dtype(_STORAGE[element])
    blocks = [side // block if i == axis else side for i in range(2)]
    scale = generator.uniform(0.01, 0.02, blocks).astype("f4")
    zero_point = generator.integers(0, 1 if element.startswith("f") else 8, blocks, "i4")
    stored = generator.integers(0, 8, (side, side)).astype(dtype)
    steps = stored.astype("f4") - zero_point.repeat(block, axis).astype("f4")
    floats, packed = buffers.aligned(steps * scale.repeat(block, axis)), _pack(stored)

    narrow = f"tensor<{side}x{side}x{element}>"
    source, expected = (packed, floats) if op == "dequantize" else (floats, packed)
    target = buffers.zeros(expected.shape, expected.dtype)
    function = mlir.Function(floats, written=narrow if source is packed else None)
    operands = [function.argument, *map(function.constant, (scale, zero_point))]
    result = narrow if expected is packed else mlir.type_of(floats)
    attributes = {"axis": f"{axis} : i64", "block_size": f"{block} : i64"}
    program = function.returning(function.op(op, operands, result, **attributes))

    chain = Chain().then(
        f"{op.title()}Linear", scale, zero_point.astype(dtype), axis=axis, block_size=block
    )
    chain.holds(packed if source is packed else target, stored)
    rivals = {onnx_runtime.NAME: partial(chain.variants, settings, source, target)}
    return Task(program, [source], target, Reference(expected, 0, 1e-6), dict(rivals))


def _install(_: Settings) -> dict[str, str]:
    return {onnx_runtime.NAME: onnx_runtime.describe()}


def rows(suite: str) -> list[Row]:
    return [
        Row(
            suite,
            f"{op} {element} blocks of {block} on axis {axis} {size}",
            _install,
            partial(_prepare, op, element, axis, block, side),
        )
        for op, element, axis, block in _KINDS
        for size, side in _SIDES.items()
    ]
