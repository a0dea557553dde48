# RUN: %python %s %t
"""Audio of any width reads as the same signal, scaled to the argument's type."""

import struct
import subprocess
from pathlib import Path

import numpy as np
from Inputs.command_line import assert_same, enter_scratch, evaluate, expect_refusal, identity
from qfft_test.tools import run_tool

PCM, FLOAT = 1, 3


def write_wav(data, bits, encoding=PCM, channels=1, rate=8000):
    frame = channels * bits // 8
    form = struct.pack("<HHIIHH", encoding, channels, rate, rate * frame, frame, bits)
    chunks = b"WAVE" + chunk(b"fmt ", form) + chunk(b"data", data.tobytes())
    Path("sound.wav").write_bytes(chunk(b"RIFF", chunks))
    return "sound.wav"


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body


enter_scratch()
# Multiples of 256, which every width holds exactly.
pcm = (np.arange(-128, 128) * 256).astype(np.int16)
wide, unit = pcm.astype(np.int32) << 16, pcm / np.float32(32768)

source = identity("tensor<?xi16>")
for data, bits, encoding in [
    ((pcm // 256 + 128).astype(np.uint8), 8, PCM),
    (pcm, 16, PCM),
    (wide.view(np.uint8).reshape(-1, 4)[:, 1:], 24, PCM),
    (wide, 32, PCM),
    (unit, 32, FLOAT),
    (unit.astype(np.float64), 64, FLOAT),
]:
    assert_same(evaluate(source, write_wav(data, bits, encoding)), pcm)
loud = write_wav(np.float32([-2, 1, 2]), 32, FLOAT)
assert_same(evaluate(source, loud), np.int16([-32768, 32767, 32767]))
expect_refusal("but found tensor<128x2xi16>", source, write_wav(pcm, 16, channels=2))

mono = write_wav(pcm, 16)
for path, magic in {"out.wav": b"RIFF", "out.flac": b"fLaC", "out.aiff": b"FORM"}.items():
    run_tool("qfft-run", source, "--input", mono, "--output", path)
    assert Path(path).read_bytes().startswith(magic), path
    assert_same(evaluate(source, path), pcm)
assert Path("out.wav").read_bytes() == Path(mono).read_bytes(), "the sample rate must carry over"

assert_same(evaluate(identity("tensor<?xi32>"), mono), wide)
expect_refusal("audio holds i16, i32, f32 or f64", identity("tensor<?xi8>"), mono)
source = identity("tensor<?x?xf32>")
assert_same(evaluate(source, mono), unit.reshape(-1, 1))
assert_same(evaluate(source, write_wav(pcm, 16, channels=2)), unit.reshape(-1, 2))

# A recorder that died left the sizes as it first wrote them.
source = identity("tensor<?xi16>")
healthy = Path(write_wav(pcm, 16)).read_bytes()
for riff, data in (0, 0), (36, 0), (2**32 - 1, 2**32 - 1):
    header = b"RIFF" + struct.pack("<I", riff) + healthy[8:40] + struct.pack("<I", data)
    Path("died.wav").write_bytes(header + healthy[44:])
    assert_same(evaluate(source, "died.wav"), pcm)
assert_same(evaluate(source, write_wav(pcm[:0], 16)), pcm[:0])

for path, name in ("out.flac", "/dev/stdin"), ("died.wav", "-"):
    piped = Path(path).read_bytes()
    run_tool("qfft-run", source, "--input", name, "--output", "piped.npy", stdin=piped)
    assert_same(np.load("piped.npy"), pcm)

twice = Path("twice.mlir")
twice.write_text("!t = tensor<?x?xf32> func.func @f(%x: !t) -> (!t, !t) { return %x, %x : !t, !t }")
odd = np.zeros((20_000, 1), np.float32)
odd[5000:5003, 0] = np.nan, np.inf, -3
flac = ["--output", "new.flac"]
expect_refusal("sample 5000 is NaN", twice, odd, flags=flac)
expect_refusal("the result has no samples", twice, odd[:0], flags=flac)
expect_refusal("cannot hold 9 channels", twice, np.zeros((4, 9), np.float32), flags=flac)
expect_refusal("--sample-rate must be at least 1", twice, odd, flags=[*flac, "--sample-rate=0"])
for path, written, expected in [
    ("odd.wav", odd, odd),
    ("none.aiff", odd[:0], odd[:0]),
    ("loud.flac", odd[5001:5004], np.float32([[1 - 2**-23], [-1], [0]])),
]:
    evaluate(twice, written, flags=["--output", path])
    assert_same(evaluate(identity("tensor<?x?xf32>"), path), expected)

# A recorder that updates its header now and then leaves a length that is too short.
evaluate(twice, odd, flags=["--output", "stale.wav"])
Path("stale.wav").write_bytes(Path("stale.wav").read_bytes() + bytes(8000))
command = ["qfft-run", identity("tensor<?x?xf32>"), "--input", "stale.wav", "--output", "o.npy"]
assert b"8000 bytes follow" in subprocess.run(command, capture_output=True, check=True).stderr
