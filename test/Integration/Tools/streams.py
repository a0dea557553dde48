# RUN: %python %s %t %examples/filter.mlir
"""qfft-run --stream gives the offline result, from files and pipes, in constant memory."""

import os
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
from Inputs.command_line import OUTPUT, enter_scratch, evaluate, expect_refusal, identity

enter_scratch()
source, generator = sys.argv[2], np.random.default_rng(0)
gains, window = generator.random(257, np.float32), np.hanning(513)[:-1].astype("f")


def record(path, seconds):
    second = generator.integers(-9999, 9999, 16000, np.int16).tobytes()
    with wave.open(path, "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        for _ in range(seconds):
            file.writeframes(second)
    return path


def run(recording, output, **options):
    """Gives the peak memory, in KiB."""
    command = ["qfft-run", source, "--stream", "--output", output, "--input", recording]
    process = subprocess.Popen([*command, "--input=input1.npy", "--input=input2.npy"], **options)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss


short = record("short.wav", 5)
samples = generator.random(3000, np.float32)
for signal, flags in (samples, ["--chunk=1"]), (short, ["--chunk=160"]), (short, []):
    expected = evaluate(source, signal, gains, window)
    actual = evaluate(source, signal, gains, window, flags=["--stream", *flags])
    np.testing.assert_allclose(actual, expected, atol=1e-6, strict=True)

with subprocess.Popen(["cat", short], stdout=subprocess.PIPE) as pipe:
    run("-", OUTPUT, stdin=pipe.stdout)
np.testing.assert_array_equal(np.load(OUTPUT), actual)

# Twenty minutes are 77 MB of floats. AddressSanitizer would hold on to what is freed.
os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
assert run(record("long.wav", 1200), "long.out.wav") < run(short, "short.out.wav") + 20_000
for path in Path().glob("long*"):
    path.unlink()

expect_refusal("no signal of 100 steps", source, gains[:100], gains, window, flags=["--stream"])

# Time may be any axis of a file in either order.
x = generator.random((2, 50, 3), np.float32)
for array in x, np.asfortranarray(x):
    flags = ["--stream", "--axis=1", "--chunk=7"]
    np.testing.assert_array_equal(evaluate(identity("tensor<2x?x3xf32>"), array, flags=flags), x)
