# RUN: %python %s %t
"""TOSA, quant and StableHLO programs give their specifications' results through qfft."""

from pathlib import Path

import numpy as np
from Inputs.command_line import assert_same, enter_scratch, evaluate
from qfft_test import ir, oracles
from qfft_test.dtypes import C64, F32, I8, I32, U8
from qfft_test.samples import Samples
from qfft_test.tools import run_tool

enter_scratch()
samples = Samples(71)


def type_of(array):
    return ir.tensor_type(array.shape, array.dtype)


def convert_and_run(dialect, body, result, x, **constants):
    """`body` computes %y from %x and the constants."""
    lines = [
        f"%{name} = arith.constant {ir.dense(a)} : {type_of(a)}" for name, a in constants.items()
    ]
    text = "\n".join([*lines, body, f"return %y : {type_of(result)}"])
    source = Path("program.mlir")
    source.write_text(f"func.func @f(%x: {type_of(x)}) -> {type_of(result)} {{\n{text}\n}}")
    flags = [f"--convert-{dialect}-to-qfft", "--allow-unregistered-dialect"]
    converted = run_tool("qfft-opt", source, *flags).decode()
    assert "qfft." in converted and f"{dialect}." not in converted, converted
    source.write_text(converted)
    actual = evaluate(source, x)
    if dialect == "quant" or result.dtype.kind in "iu":
        assert_same(actual, result)
    else:
        assert np.linalg.norm(actual - result) < 1e-6 * np.linalg.norm(result)


def tosa(name, attributes, result, x, **constants):
    operands = ", ".join(f"%{name}" for name in ["x", *constants])
    types = ", ".join(map(type_of, [x, *constants.values()]))
    results, result_types = "%y", type_of(result)
    if "fft" in name:
        results, result_types = "%re, %y", f"{result_types}, {result_types}"
    body = f'{results} = "tosa.{name}"({operands}) {{{attributes}}} : ({types}) -> ({result_types})'
    convert_and_run("tosa", body, result, x, **constants)


x, imag = samples.noise((2, 4, 8)), samples.noise((2, 4, 8))
tosa("rfft2d", "", np.fft.rfft2(x).imag, x)
tosa("fft2d", "inverse = false", np.fft.fft2(x + 1j * imag).imag, x, imag=imag)
tosa("fft2d", "inverse = true", np.fft.ifft2(x + 1j * imag, norm="forward").imag, x, imag=imag)

GEOMETRY = "out_pad = array<i64: -1, 2, 0, -2>, stride = array<i64: 2, 3>"
geometry = dict(strides=(2, 3), padding=(1, 0, -2, 2), data_layout="NHWC", kernel_layout="OHWI")
x, w = samples.noise((1, 4, 5, 3), I8), samples.noise((6, 3, 4, 3), I8)
one, zx, zw = np.float32(1), np.int8([-9]), np.int8([4])
y = oracles.qnn_conv2d_transpose(x, w, zx, zw, one, one, np.int32([7] * 6), dtype=I32, **geometry)
tosa("transpose_conv2d", f"{GEOMETRY}, acc_type = i32", y, x, w=w, b=np.int32([7]), zx=zx, zw=zw)
x, w, b, zero = x.astype(F32), w.astype(F32), samples.noise(6), np.float32([0])
y = oracles.conv2d_transpose(x, w, b, **geometry)
tosa("transpose_conv2d", f"{GEOMETRY}, acc_type = f32", y, x, w=w, b=b, zx=zero, zw=zero)

for mode, rescale in [("SINGLE_ROUND", "upward"), ("DOUBLE_ROUND", "double_round")]:
    for source, target, zero_points in [(U8, I8, (200, -3)), (I32, U8, (0, 130))]:
        x = samples.integers((50, 3), source, 0, 255)
        m, n = samples.integers(3, I32, 1 << 30, (1 << 31) - 1), np.int8([30, 32, 33])
        y = oracles.requantize_fixed(
            x, m, n.astype(I32), *map(np.int32, zero_points), axis=1, rescale=rescale, dtype=target
        )
        attributes = (
            (
                f"scale32 = true, rounding_mode = #tosa.rounding_mode<{mode}>, per_channel = true, "
                f"input_unsigned = {source == U8}, output_unsigned = {target == U8}"
            )
            .replace("True", "true")
            .replace("False", "false")
        )
        zx, zy = np.array(zero_points[:1], source), np.array(zero_points[1:], target)
        # TOSA's integers are signless.
        x, y, zx, zy = (a.view(I8) if a.dtype == U8 else a for a in (x, y, zx, zy))
        tosa("rescale", attributes, y, x, m=m, n=n, zx=zx, zy=zy)

x = 100 * samples.noise((4, 6))
for element, scale, zero_point, low, high in [
    ("u8:f32, 0.5:128", 0.5, 128, 0, 255),
    (
        "i8<-8:7>:f32:0, {1.0:1, 2.0, 4.0:-1, 8.0}",
        [[1], [2], [4], [8]],
        [[1], [0], [-1], [0]],
        -8,
        7,
    ),
    (
        "i8:f32:{0:2, 1:3}, {{1.0:1, 2.0}, {4.0:-5, 0.25}}",
        np.kron([[1, 2], [4, 0.25]], np.ones((2, 3))),
        np.kron([[1, 0], [-5, 0]], np.ones((2, 3))),
        *(-128, 127),
    ),
]:
    quantized = f"tensor<4x6x!quant.uniform<{element}>>"
    body = f"""%q = quant.qcast %x : tensor<4x6xf32> to {quantized}
               %y = quant.dcast %q : {quantized} to tensor<4x6xf32>"""
    y = (np.clip(np.rint(x / scale) + zero_point, low, high) - zero_point) * scale
    convert_and_run("quant", body, y.astype(F32) + 0, x)

real, spectrum = samples.noise((2, 6, 9)), samples.noise((2, 6, 5), C64)
for kind, lengths, x, y in [
    ("FFT", "5", spectrum, np.fft.fft(spectrum)),
    ("IFFT", "2, 6, 5", spectrum, np.fft.ifftn(spectrum)),
    ("RFFT", "6, 9", real, np.fft.rfft2(real)),
    ("IRFFT", "9", spectrum, np.fft.irfft(spectrum, 9)),
]:
    attributes = f"fft_type = #stablehlo<fft_type {kind}>, fft_length = array<i64: {lengths}>"
    body = f'%y = "stablehlo.fft"(%x) <{{{attributes}}}> : ({type_of(x)}) -> {type_of(y)}'
    convert_and_run("stablehlo", body, y, x)
