# RUN: %python %s %t
"""Small programs whose results change if a tensor is overwritten or an op is folded away."""

from pathlib import Path

import numpy as np
from Inputs.command_line import assert_same, enter_scratch, evaluate, expect_refusal

source = Path(__file__).with_name("Inputs") / "values.mlir"
x = np.arange(8, dtype=np.float32)
EXPECTED = {
    "loop": 15 * x,
    "slice": [3.5] * 8,
    "between_readers": [8 * 28 + 28] * 8,
    "while": 17 * x,
    "branches": 17 * x,
    "forall": [-8] * 4 + [8] * 4,
    "switch": 6 * x,
    "only_a_size": [1] * 8,
    "global": [6] + [0] * 7,
    "every_other": [9, 1, 9, 3, 9, 5, 9, 7],
    "masked": [9, 9, 9, 3, 4, 5, 6, 7],
    "indexed": [0, 1, 2, 3, 4, 5, 0, 7],
    "quant": [0, 1, 2, 3] + [127 / 32] * 4,
    "unsigned_quant": [0, 0, 2, 4, 4, 4, 4, 4],
}

enter_scratch()
for path in [], ["--portable"]:
    for entry, expected in EXPECTED.items():
        result = evaluate(source, x, flags=["--entry", entry, *path])
        np.testing.assert_allclose(result, expected, 1e-6, err_msg=f"{entry} {path}")
    flags = ["--entry", "chosen", *path]
    assert_same(evaluate(source, x, 2 * x, flags=flags), 2 * x)
    expect_refusal("break a size constraint", source, x, x[:5], flags=flags)
    expect_refusal("break a size constraint", source, x[:6], flags=["--entry", "indexed", *path])
    pixels = np.int8([[[[-20, -5, 5, 20]]]])
    for scale, expected in (1, [0, 0, 10, 40]), (-1, [0, 0, -10, -40]):
        result = evaluate(source, pixels, np.float32(scale), flags=["--entry", "relu", *path])
        assert_same(result, np.int8([[[expected]]]))
