# RUN: %python %s %t
"""The transform dialect tiles and fuses the primitives, and their results stay."""

from pathlib import Path

import numpy as np
from Inputs.command_line import enter_scratch, evaluate
from qfft_test.case import Case
from qfft_test.dtypes import C64, I8, I32
from qfft_test.samples import Samples
from qfft_test.tools import run_tool
from qfft_test.upstream import elementwise

SCHEDULE = """
transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
  %op = transform.structured.match ops{{["{name}"]}} in %root
      : (!transform.any_op) -> !transform.any_op
  %tiled:{count} = transform.structured.fuse %op tile_sizes {sizes}
      : (!transform.any_op) -> ({types})
  transform.yield
}}
"""

enter_scratch()
samples = Samples(72)


def check(case, result, name, sizes):
    count = 1 + np.count_nonzero(sizes)
    types = ", ".join(["!transform.any_op"] * count)
    schedule = SCHEDULE.format(name=name, sizes=sizes, count=count, types=types)
    Path("schedule.mlir").write_text(
        f"module attributes {{transform.with_named_sequence}} {{{schedule}}}"
    )
    source = Path("program.mlir")
    source.write_text(case.returns(result).function("f"))
    passes = ["--transform-preload-library=transform-library-paths=schedule.mlir"]
    tiled = run_tool("qfft-opt", source, *passes, "--transform-interpreter", "--canonicalize")
    assert 0 < tiled.index(b"scf.for") < tiled.index(b"qfft."), tiled.decode()
    source.write_bytes(tiled)
    for flags in ([], ["--portable"]):
        actual, expected = (
            evaluate(source, case.arguments[0].sample(0), flags=flags),
            result.sample(0),
        )
        bound = 0 if expected.dtype == I32 else 1e-6 * np.linalg.norm(expected)
        assert np.linalg.norm(actual - expected) <= bound, (name, sizes)


case = Case("a consumer pulls two transforms into its loop")
spectra = case.op("fft_c2c", case.op("fft_r2c", case.input(samples.noise((10, 12)))))
check(case, elementwise(case, "power", spectra), "linalg.generic", [4, 0])

case = Case("tiles across the transformed axis too")
x = case.input(samples.noise((5, 6), C64))
check(case, case.op("fft_c2r", x, dims=[0], last_dim_size=9), "qfft.fft_c2r", [4, 2])

for sizes, geometry in [
    ([1, 4, 5, 7], dict(strides=[2, 3], padding=[1, 0, 2, 1], output_padding=[1, 2])),
    ([0, 2, 3, 4], dict(strides=[5, 1], padding=[-2, 1], dilation=[1, 2], groups=2)),
]:
    case = Case("convolution")
    channels = 6 * geometry.get("groups", 1)
    x = case.input(samples.noise((2, 4, 7, 9), I8))
    parameters = [np.int32(3), samples.integers(channels, I32, -5, 5), np.float32(1), np.float32(1)]
    weight, bias = samples.noise((4, 6, 3, 4), I8), samples.integers(channels, I32, -99, 99)
    sums = case.op("qnn_conv2d_transpose", x, weight, *parameters, bias, dtype=I32, **geometry)
    check(case, sums, "qfft.qnn_conv2d_transpose", sizes)

case = Case("float convolution")
y = case.op(
    "conv2d_transpose",
    case.input(samples.noise((1, 3, 6, 6))),
    samples.noise((3, 4, 4, 4)),
    strides=[2, 2],
    padding=[1],
)
check(case, y, "qfft.conv2d_transpose", [0, 2, 4, 0])
