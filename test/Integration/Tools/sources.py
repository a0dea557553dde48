# RUN: %python %s %t
"""Forms of the IR file, the choice of its function, and scalar arguments."""

from pathlib import Path

import numpy as np
from Inputs.command_line import assert_same, enter_scratch, evaluate, expect_refusal
from qfft_test.tools import run_tool

MODULE = """
func.func @bins(%n: index, %rate: f32) -> tensor<?xf32> {
  %cycles = qfft.rfftfreq %n : (index) -> tensor<?xf32>
  %factor = tensor.from_elements %rate : tensor<f32>
  %hertz = qfft.scale %cycles, %factor : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
  return %hertz : tensor<?xf32>
}
func.func @answer() -> i32 {
  %answer = arith.constant 42 : i32
  return %answer : i32
}
"""

enter_scratch()
plain = Path("plain.mlir")
plain.write_text(MODULE)
bins = ["--entry", "bins"]
assert_same(evaluate(plain, np.int64(4), np.float32(8), flags=bins), np.float32([0, 2, 4]))
expect_refusal("n must not be negative, but is -4", plain, np.int64(-4), np.float32(8), flags=bins)
expect_refusal("choose a function with --entry; the module has bins, answer", plain)
expect_refusal("there is no public function 'other'", plain, flags=["--entry", "other"])
assert b"run time: " in run_tool("qfft-run", plain, "--entry", "answer", "--benchmark")

Path("main.mlir").write_text(MODULE.replace("@answer", "@main"))
assert_same(evaluate("main.mlir"), np.int32(42))

windows = Path("mes données", "as Notepad saves it.mlir")
windows.parent.mkdir()
windows.write_text(MODULE, encoding="utf-8-sig", newline="\r\n")
assert run_tool("qfft-opt", windows) == run_tool("qfft-opt", plain)
run_tool("qfft-run", windows, "--entry", "answer", "--output", windows.with_suffix(".npy"))
assert_same(np.load(windows.with_suffix(".npy")), np.int32(42))
run_tool("qfft-compile", windows, "-o", windows.with_suffix(".so"))
assert windows.with_suffix(".so").read_bytes().startswith(b"\x7fELF")

run_tool("qfft-opt", plain, "--emit-bytecode", "-o", "module.mlirbc")
assert_same(evaluate("module.mlirbc", flags=["--entry", "answer"]), np.int32(42))
