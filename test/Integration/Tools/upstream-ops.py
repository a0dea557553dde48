# RUN: %python %s %t %S/Inputs/upstream.mlir
"""Programs that mix in upstream ops, on both paths."""

import sys

import numpy as np
from Inputs.command_line import enter_scratch, evaluate, expect_refusal
from qfft_test.samples import Samples

enter_scratch()
samples = Samples(1)
row, matrix = samples.noise(19), samples.noise((4, 6))


def loop(count):
    return matrix if count == 0 else np.roll(loop(count - 1)[:, ::-1], 1, axis=1) + matrix


for entry, inputs, expected in [
    ("named", [matrix], (matrix + np.fft.fftshift(matrix)).sum(axis=1)),
    ("matmul", [row, matrix], np.lib.stride_tricks.sliding_window_view(row, 4)[::3] @ matrix),
    ("loop", [matrix, np.int64(0)], loop(0)),
    ("loop", [matrix, np.int64(3)], loop(3)),
    ("delay_line", [matrix], 13 * matrix),
    ("nested_loops", [matrix], 27 * matrix),
    ("branch", [row, True], np.fft.fftshift(row)),
    ("branch", [row, False], row),
    ("math", [row], np.arctan2(np.tanh(np.log1p(row * row)), np.exp(row))),
    ("pieces", [row], np.fft.rfft(np.concatenate([[1, 1], row[1:11:2], [1], row]), 24)),
    ("constant", [], [1.5, -2]),
    ("folded", [row, np.int64(3)], 2 * row[1::2].reshape(3, 3)),
]:
    for path in [], ["--portable"]:
        actual = evaluate(sys.argv[2], *inputs, flags=["--entry", entry, *path])
        np.testing.assert_allclose(actual, expected, atol=1e-5, err_msg=f"@{entry} {path}")

for path in [], ["--portable"]:
    expect_refusal("break a size constraint", sys.argv[2], row, flags=["--entry", "grows", *path])
