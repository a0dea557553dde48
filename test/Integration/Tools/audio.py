# RUN: %python %s %t
"""Audio of any width reads as the same signal, scaled to the argument's type."""

import struct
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
