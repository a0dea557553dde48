"""Runs qfft-run in a test's scratch folder, which is the script's first argument."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from qfft_test.tools import run_tool

OUTPUT = Path("output.npy")


def enter_scratch():
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os.makedirs(sys.argv[1])
    os.chdir(sys.argv[1])


def identity(type_text):
    """Writes a module that returns its argument, and gives its path."""
    path = Path("identity.mlir")
    path.write_text(f"!t = {type_text}\nfunc.func @f(%x: !t) -> !t {{ return %x : !t }}\n")
    return path


def evaluate(source, *inputs, flags=()):
    """The one result. An input is a path or an array."""
    run_tool(*_command(source, inputs, flags))
    return np.load(OUTPUT)


def expect_refusal(message, source, *inputs, flags=()):
    """The run must end with status 1 and the message, and leave its output as it was."""
    command = _command(source, inputs, flags)
    OUTPUT.write_text("precious")
    files = set(os.listdir())
    process = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert process.returncode == 1 and message in process.stderr, process
    assert OUTPUT.read_bytes() == b"precious" and set(os.listdir()) == files, process


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def _command(source, inputs, flags):
    command = ["qfft-run", source, "--output", OUTPUT, *flags]
    for number, item in enumerate(inputs):
        is_path = isinstance(item, str)
        if not is_path:
            np.save(f"input{number}.npy", item)
        command += ["--input", item if is_path else f"input{number}.npy"]
    return command
