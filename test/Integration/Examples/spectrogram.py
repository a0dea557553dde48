# REQUIRES: recording
# RUN: qfft-run %examples/spectrogram.mlir --input %recording --output %t.tuned.npy
# RUN: qfft-run %examples/spectrogram.mlir --input %recording --output %t.portable.npy --portable
# RUN: %python %s %recording %t.tuned.npy %t.portable.npy
"""The spectrogram of a real recording, against NumPy in f64."""

import sys
import wave

import numpy as np

recording, *results = sys.argv[1:]
with wave.open(recording) as file:
    signal = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
frames = np.lib.stride_tricks.sliding_window_view(signal, 400)[::160]
expected = np.abs(np.fft.rfft(frames * np.hanning(401)[:-1])) ** 2

for path in results:
    actual = np.load(path)
    assert (actual.shape, actual.dtype) == (expected.shape, np.float32), path
    error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    assert error < 1e-6, f"{path}: relative L2 error {error:.3g}"
