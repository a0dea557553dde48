# RUN: %python %s %t
"""TOSA programs run as they come, and give the bits of upstream's own lowering."""

import os
from pathlib import Path

import numpy as np
from Inputs.command_line import assert_same, enter_scratch, evaluate
from qfft_test import ir
from qfft_test.abi import Call
from qfft_test.dtypes import I8, I16, I32
from qfft_test.samples import Samples
from qfft_test.stock import StockProgram
from qfft_test.tools import run_tool

UPSTREAM = (
    "func.func(tosa-optional-decompositions,tosa-to-linalg-named,tosa-to-linalg),"
    "tosa-to-arith{include-apply-rescale},tosa-to-tensor,canonicalize"
)

enter_scratch()
samples = Samples(73)


def check(source, x):
    tuned = evaluate(source, x)
    text = source.read_text().replace("@main", "@model")
    for tool, passes in ("mlir-opt", UPSTREAM), ("qfft-opt", "qfft-to-vector"):
        pipeline, lowered = f"--pass-pipeline=builtin.module({passes})", Path("lowered.mlir")
        lowered.write_bytes(run_tool(tool, pipeline, stdin=text.encode()))
        call = Call("model", [x], [], [(tuned.shape, tuned.dtype)])
        assert_same(tuned, StockProgram(lowered, [call]).execute(call).results[0])
    run_tool("qfft-opt", source, "--emit-bytecode", "-o", "program.mlirbc")
    assert_same(evaluate("program.mlirbc", x, flags=["--portable"]), tuned)


def check_body(x, result, body, **constants):
    """`body` computes %y from %x. In it, `{name}` is a constant's type."""
    types = {"x": ir.tensor_type(x.shape, x.dtype), "y": result}
    lines = []
    for name, array in constants.items():
        wide = array.dtype == np.int64
        types[name] = ir.tensor_type(array.shape, array.dtype).replace("i64", "i48" if wide else "")
        values = f"{ir.dense(array)} : {types[name]}"
        lines.append(f'%{name} = "tosa.const"() <{{values = {values}}}> : () -> {types[name]}')
    for name, written in types.items():
        body = body.replace(f"{{{name}}}", written)
    source = Path("program.mlir")
    heading = f"func.func @main(%x: {types['x']}) -> {result}"
    source.write_text("\n".join([f"{heading} {{", *lines, body, f"return %y : {result}\n}}"]))
    check(source, x)


for largest_bias in 2**20, 2**33:
    check_body(
        samples.full_range((1, 5, 6, 40), I16),
        "tensor<1x10x12x7xi16>",
        """%sums = tosa.transpose_conv2d %x, %w, %b, %zx, %zw
            {acc_type = i48, out_pad = array<i64: -1, -1, -1, -1>, stride = array<i64: 2, 2>}
            : ({x}, {w}, {b}, {zx}, {zw}) -> tensor<1x10x12x7xi48>
        %y = tosa.rescale %sums, %m, %n, %zs, %zx {scale32 = false, rounding_mode = SINGLE_ROUND,
            per_channel = true, input_unsigned = false, output_unsigned = false}
            : (tensor<1x10x12x7xi48>, {m}, {n}, {zs}, {zx}) -> {y}""",
        w=samples.noise((7, 4, 4, 40), I8),
        b=samples.integers(7, np.int64, -largest_bias, largest_bias),
        m=samples.integers(7, I16, 2**14, 2**15 - 1),
        n=samples.integers(7, I8, 26, 34),
        zx=np.int16([0]),
        zw=np.int8([0]),
        zs=np.int64([0]),
    )

ZERO_POINTS = {"zx": np.int8([-7]), "zw": np.int8([0])}
for op, weight, channels in ("conv2d", (6, 3, 3, 4), 6), ("depthwise_conv2d", (3, 3, 4, 2), 8):
    check_body(
        samples.full_range((1, 7, 9, 4), I8),
        f"tensor<1x4x8x{channels}xi32>",
        f"""%y = tosa.{op} %x, %w, %b, %zx, %zw {{acc_type = i32, pad = array<i64: 2, 0, 1, 2>,
            stride = array<i64: 2, 1>, dilation = array<i64: 1, 2>}}
            : ({{x}}, {{w}}, {{b}}, {{zx}}, {{zw}}) -> {{y}}""",
        w=samples.noise(weight, I8),
        b=samples.integers(channels, I32, -999, 999),
        **ZERO_POINTS,
    )
check_body(
    samples.full_range((2, 7, 9), I8),
    "tensor<2x7x20xi32>",
    "%y = tosa.matmul %x, %w, %zx, %zw : ({x}, {w}, {zx}, {zw}) -> {y}",
    w=samples.noise((2, 9, 20), I8),
    **ZERO_POINTS,
)

TABLE = "%y = tosa.table %x, %table : ({x}, {table}) -> {y}"
check_body(samples.full_range((5, 67), I8), "tensor<5x67xi8>", TABLE, table=samples.noise(256, I8))
table = np.sort(samples.noise(513, I16))
check_body(samples.full_range((5, 67), I16), "tensor<5x67xi32>", TABLE, table=table)
check_body(
    samples.integers((2, 19), I32, 0, 10),
    "tensor<2x19x5xf32>",
    "%y = tosa.gather %rows, %x : ({rows}, {x}) -> {y}",
    rows=samples.noise((2, 11, 5)),
)
for channels, mode, element in (
    (1, "BILINEAR", "i32"),
    (19, "BILINEAR", "i32"),
    (3, "NEAREST_NEIGHBOR", "i8"),
):
    check_body(
        samples.noise((1, 9, 11, channels), I8),
        f"tensor<1x18x22x{channels}x{element}>",
        f"""%scale = tosa.const_shape {{values = dense<[4, 2, 4, 2]> : tensor<4xindex>}}
            : () -> !tosa.shape<4>
        %offset = tosa.const_shape {{values = dense<-1> : tensor<2xindex>}} : () -> !tosa.shape<2>
        %border = tosa.const_shape {{values = dense<1> : tensor<2xindex>}} : () -> !tosa.shape<2>
        %y = tosa.resize %x, %scale, %offset, %border {{mode = {mode}}}
            : ({{x}}, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> {{y}}""",
    )

if data := os.environ.get("QFFT_TEST_DATA"):
    for model in sorted(Path(data, "tosa").glob("*.mlir")):
        check(model, np.load(model.with_suffix(".npz"))["input"])
