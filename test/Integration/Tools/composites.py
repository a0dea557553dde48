# RUN: %python %s %t %cc
"""softmax, pack, unpack, quantized signatures, narrow types in files, and calls of C functions."""

import ctypes
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
from Inputs.command_line import assert_same, enter_scratch, evaluate, expect_refusal
from qfft_test.dtypes import F32, I4, I8, U8
from qfft_test.samples import Samples
from qfft_test.tools import run_tool

enter_scratch()
samples = Samples(74)
SOURCE = Path("program.mlir")


def write(argument, result, body, declarations=""):
    function = f"func.func @f(%x: !x) -> !y {{\n{body}\nreturn %y : !y\n}}"
    SOURCE.write_text(f"!x = {argument}\n!y = {result}\n{declarations}\n{function}")
    return SOURCE


x = 30 * samples.noise((5, 37))
for axis in 0, 1:
    write(
        *["tensor<?x37xf32>"] * 2,
        f"%y = linalg.softmax dimension({axis}) ins(%x : !x) outs(%x : !y) -> !y",
    )
    powers = np.exp(x.astype(float) - x.max(axis, keepdims=True))
    np.testing.assert_allclose(
        evaluate(SOURCE, x), powers / powers.sum(axis, keepdims=True), 1e-5, 1e-30
    )

TILES = "outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 8]"
tiles = np.pad(x, [(0, 1), (0, 3)], constant_values=7).reshape(3, 2, 5, 8).transpose(2, 0, 1, 3)
write(
    "tensor<5x37xf32>",
    "tensor<5x3x2x8xf32>",
    f"""%fill = arith.constant 7.0 : f32
    %empty = tensor.empty() : !y
    %y = linalg.pack %x padding_value(%fill : f32) {TILES} into %empty : !x -> !y""",
)
assert_same(evaluate(SOURCE, x), tiles)
write(
    "tensor<5x3x2x8xf32>",
    "tensor<5x37xf32>",
    f"%empty = tensor.empty() : !y\n%y = linalg.unpack %x {TILES} into %empty : !x -> !y",
)
assert_same(evaluate(SOURCE, tiles), x)

write(
    "tensor<?x!quant.uniform<u8:f32, 0.5:200>>",
    "tensor<?x!quant.uniform<i4:f32, 4.0>>",
    "%real = quant.dcast %x : !x to tensor<?xf32>\n%y = quant.qcast %real : tensor<?xf32> to !y",
)
q = np.arange(1, 256, dtype=U8)
assert_same(evaluate(SOURCE, q), np.clip(np.rint((q - 200.0) / 8), -8, 7).astype(I8))
write(
    "f32",
    "f32",
    """%q = quant.qcast %x : f32 to !quant.uniform<i8:f32, 0.5>
    %y = quant.dcast %q : !quant.uniform<i8:f32, 0.5> to f32""",
)
assert_same(evaluate(SOURCE, np.array(0.3, F32)), np.array(0.5, F32))

write("tensor<3x5xi4>", "tensor<3x5xi8>", "%y = arith.extsi %x : !x to !y")
q = samples.noise((3, 5), I4)
for saved in q, q.astype(I8), np.asfortranarray(q.astype(I8)):
    assert_same(evaluate(SOURCE, saved), q.astype(I8))
expect_refusal("outside [-8, 7]", SOURCE, np.full((3, 5), 8, I8))
write("tensor<2xf8E5M2>", "tensor<2xf32>", "%y = arith.extf %x : !x to !y")
for saved in (q := np.array([0.75, -3], ml_dtypes.float8_e5m2)), q.view(U8):
    assert_same(evaluate(SOURCE, saved), np.float32([0.75, -3]))
write("tensor<2xcomplex<f16>>", "tensor<2xcomplex<f32>>", "%y = qfft.fft %x : (!x) -> !y")
assert_same(evaluate(SOURCE, np.float16([[1, 2], [3, 5]])), np.complex64([4 + 7j, -2 - 3j]))

write(
    *["tensor<4xf32>"] * 2,
    """%minus = arith.constant -3 : i8
    %y = linalg.map ins(%x : !x) outs(%x : !y) (%element: f32, %old: f32) {
      %root = func.call @cbrtf(%element) : (f32) -> f32
      %product = func.call @scaled(%root, %minus) : (f32, i8) -> f32
      linalg.yield %product : f32
    }""",
    "func.func private @cbrtf(f32) -> f32\nfunc.func private @scaled(f32, i8) -> f32",
)
Path("scaled.c").write_text("float scaled(float x, signed char n) { return x * n; }")
run_tool(sys.argv[2], "-O2", "-shared", "-fPIC", "scaled.c", "-o", "scaled.so")
x, expected = np.float32([1, 8, -27, 0.125]), np.float32([-3, -6, 9, -1.5])
np.testing.assert_allclose(evaluate(SOURCE, x, flags=["--shared-libs=./scaled.so"]), expected, 1e-6)
expect_refusal("@scaled has no body, and no library in this process defines it", SOURCE, x)
run_tool("qfft-compile", SOURCE, "-o", "f.so")
ctypes.CDLL("./scaled.so", ctypes.RTLD_GLOBAL)
y = np.zeros(4, F32)
assert ctypes.CDLL("./f.so").f(*(ctypes.c_void_p(a.ctypes.data) for a in (x, y)), None) == 0
np.testing.assert_allclose(y, expected, 1e-6)
