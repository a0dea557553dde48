"""What an installed package must do with nothing but Python and onnx beside it."""

import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import onnx
import qfft

program, recording = sys.argv[1:]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def assert_close(actual, expected):
    assert np.linalg.norm(actual - expected) < 1e-5 * np.linalg.norm(expected)


with wave.open(recording) as file:
    pcm = np.frombuffer(file.readframes(file.getnframes()), np.int16)
frames = np.lib.stride_tricks.sliding_window_view(pcm / 32768, 400)[::160]
power = abs(np.fft.rfft(frames * np.hanning(401)[:-1])) ** 2
for threads in "1", "2":
    run("qfft-run", program, "--input", recording, "--output", "power.npy", "--threads", threads)
    assert_close(np.load("power.npy"), power)
assert_close(qfft.compile(program, threads=2)(pcm), power)
assert b"omp.parallel" in run("qfft-opt", program, "--qfft-to-llvm=threads=2")

run("qfft-compile", program, "--triple", "wasm32", "-o", "power.wasm")
assert Path("power.wasm").read_bytes().startswith(b"\0asm")

model = onnx.parser.parse_model("""
    <ir_version: 10, opset_import: ["": 20]>
    graph (float[1, 4, n] x) => (float[1, 3, n] y) { z = Conv(x, w)  y = Tanh(z) }""")
rng = np.random.default_rng(0)
x, weights = rng.standard_normal((1, 4, 50), np.float32), rng.standard_normal((3, 4, 1), np.float32)
model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
onnx.save(model, "model.onnx")
np.save("x.npy", x)
run("qfft-run", "model.onnx", "--input", "x.npy", "--output", "y.npy")
assert_close(np.load("y.npy"), np.tanh(weights[..., 0] @ x))

run("qfft-onnx", "import", "--whole", "model.onnx", "-o", "model.mlir")
assert_close(qfft.compile("model.mlir")(x), np.tanh(weights[..., 0] @ x))
