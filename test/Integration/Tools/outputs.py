# RUN: %python %s %t
"""Outputs go where they are sent, and harm nothing else."""

import os
import subprocess
from pathlib import Path

import numpy as np
from Inputs.command_line import OUTPUT, assert_same, enter_scratch, evaluate, expect_refusal
from qfft_test.tools import run_tool


def expect_clash(message, *flags):
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    process = subprocess.run(["qfft-compile", source, *flags], capture_output=True, text=True)
    assert process.returncode == 1 and message in process.stderr, process
    assert before == {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


enter_scratch()
source = Path("two.mlir")
source.write_text("func.func @f(%x: f32) -> (f32, f32) { return %x, %x : f32, f32 }")
one = np.float32(1)
os.symlink(source, "soft.h")
os.link(source, "hard.h")
os.symlink("new.o", "dangling.h")
os.symlink(".", "here")

for name in source, "./two.mlir", "soft.h", "hard.h", "here/two.mlir":
    expect_clash("it is also the input 'two.mlir'", "-o", "new.o", "--header", name)
expect_clash("it is also the input", "-o", "new.o", "--tune", "--save-plans", source)
for name in "new.o", "here/new.o", "dangling.h":
    expect_clash("it is also the output 'new.o'", "-o", "new.o", "--header", name)
expect_refusal("also the input 'input0.npy'", source, one, flags=["--output", "input0.npy"])
expect_refusal("also the input 'two.mlir'", source, one, flags=["--output", source])
expect_refusal("also the output", source, one, flags=["--output", f"here/{OUTPUT}"])
run_tool("qfft-run", source, "--input", "input0.npy", *["--output", "/dev/null"] * 2)

for mode in 0o600, 0o775:
    OUTPUT.chmod(mode)
    assert_same(evaluate(source, one, flags=["--output", "dangling.h"]), one)
    assert OUTPUT.stat().st_mode & 0o777 == mode
    assert Path("dangling.h").is_symlink() and np.load("new.o") == one

folder = Path("a%20b é")
folder.mkdir()
os.environ["TMPDIR"] = str(folder.absolute())
longest = "%" * 253 + ".h"
run_tool("qfft-compile", source, "-o", folder / "x.so", "--header", folder / longest)
assert sorted(os.listdir(folder)) == [longest, "x.so"]
