# RUN: %python %s %t %examples/spectrogram.mlir
"""Bad input to qfft-run gives its cause and status 1, and spares an existing output."""

import sys
from pathlib import Path

import numpy as np
from Inputs.command_line import enter_scratch, expect_refusal, identity

enter_scratch()
example = sys.argv[2]
pcm = np.zeros(400, np.int16)

expect_refusal("cannot open 'absent.mlir': No such file", "absent.mlir", pcm)
expect_refusal("'absent.wav': No such file", example, "absent.wav")
expect_refusal("expected tensor<?xi16>, but found tensor<400xf64>", example, np.zeros(400))
expect_refusal("expected tensor<?xi16>, but found tensor<200x2xi16>", example, pcm.reshape(200, 2))
expect_refusal("expected tensor<4xi16>, but found tensor<400xi16>", identity("tensor<4xi16>"), pcm)
expect_refusal("the signal must hold one frame of 400 samples, but has 399", example, pcm[1:])
expect_refusal("@spectrogram needs 1 --input, but got 2", example, pcm, pcm)
expect_refusal("needs 1 --output, but got 2", example, pcm, flags=["--output", "second.npy"])
expect_refusal("unknown CPU 'abacus'", example, pcm, flags=["--cpu", "abacus"])
expect_refusal("--threads must be at least 1", example, pcm, flags=["--threads", "0"])
expect_refusal("the dtype is '<U4'", example, np.array(["text"]))

Path("notes.txt").write_text("Nothing to hear in this file.")
expect_refusal("neither a .npy file nor audio", example, "notes.txt")

np.save("whole.npy", pcm)
Path("cut.npy").write_bytes(Path("whole.npy").read_bytes()[:-2])
expect_refusal("takes 800 bytes, but the file has 798", example, "cut.npy")

Path("invalid.mlir").write_text("\n%y = qfft.fftfreq -1 : () -> tensor<?xf32>")
expect_refusal("invalid.mlir:2:6: error: 'qfft.fftfreq' op n must not be negative", "invalid.mlir")

# If one output cannot be written, none is.
Path("two.mlir").write_text("func.func @f(%x: f32) -> (f32, f32) { return %x, %x : f32, f32 }")
second = ["--output", "absent/second.npy"]
expect_refusal("cannot write 'absent/second.npy'", "two.mlir", np.float32(1), flags=second)
