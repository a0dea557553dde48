# RUN: %python %s %t
"""The transform dialect tiles and fuses every op, and their results stay."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from Inputs.command_line import enter_scratch, evaluate
from qfft_test.case import Case, single_op
from qfft_test.configurations import STOCK
from qfft_test.dtypes import C64, F32, I8, I32
from qfft_test.runner import find_failures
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
    whole = f"-> {result.type}".encode()
    assert not any(b"qfft." in line and line.endswith(whole) for line in tiled.splitlines())
    source.write_bytes(tiled)
    for flags in ([], ["--portable"]):
        actual, expected = (
            evaluate(source, case.arguments[0].sample(0), flags=flags),
            result.sample(0),
        )
        bound = 0 if expected.dtype.kind == "i" else 1e-6 * np.linalg.norm(expected)
        assert np.linalg.norm(actual - expected.astype(complex)) <= bound, (name, sizes)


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

for name, shape, sizes, geometry in [
    ("conv2d", (2, 4, 9, 14), [1, 3, 2, 3], dict(strides=[2, 3], padding=[3, -1, 2, 1])),
    ("conv3d", (1, 4, 5, 6, 7), [0, 0, 2, 0, 3], dict(padding=[1], dilation=[2, 1, 1])),
]:
    case = Case(name)
    weight = samples.noise((6, 4, *[3] * (len(shape) - 2)))
    y = case.op(name, case.input(samples.noise(shape)), weight, samples.noise(6), **geometry)
    check(case, y, f"qfft.{name}", sizes)

case = Case("float convolution")
y = case.op(
    "conv2d_transpose",
    case.input(samples.noise((1, 3, 6, 6))),
    samples.noise((3, 4, 4, 4)),
    strides=[2, 2],
    padding=[1],
)
check(case, y, "qfft.conv2d_transpose", [0, 2, 4, 0])

case = Case("a consumer pulls a quantizer, a window and frames into its loop")
frames = case.op("frame", case.input(samples.noise((3, 70))), frame_length=12, hop=5)
q = case.op(
    "quantize",
    case.op("scale", frames, samples.noise(12)),
    samples.uniform(12, 0.1, 1),
    np.int32(1),
    axis=1,
    dtype=I8,
)
y = case.op(
    "dequantize",
    q,
    samples.uniform((3, 12, 3), 0.1, 1),
    np.int32(1),
    axis=2,
    block_size=5,
    dtype=F32,
)
check(case, elementwise(case, "negate", y), "linalg.generic", [2, 5, 7])

THREADS = """module attributes {transform.with_named_sequence} {
transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
  %op = transform.structured.match interface{TilingInterface} in %root
      : (!transform.any_op) -> !transform.any_op
  %tiled:2 = transform.structured.tile_using_forall %op num_threads [5]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
  transform.yield
}}"""
# Twelve rows leave the last of five threads with none.
Path("threads.mlir").write_text(THREADS)
passes = (
    "--transform-preload-library=transform-library-paths=threads.mlir",
    "--transform-interpreter",
)
cases = {
    0: single_op("frame", samples.noise(67), frame_length=12, hop=5),
    1: single_op("overlap_add", samples.noise((5, 4)), hop=2),
    2: single_op(
        "dequantize",
        samples.noise(12, I8),
        samples.uniform(3, 1, 2),
        np.int32(1),
        axis=0,
        block_size=5,
        dtype=F32,
    ),
}
failures = find_failures(cases, [replace(STOCK, passes=(*passes, *STOCK.passes))], Path("stock"))
assert not failures, failures[0]

one, ranges = np.int32(1), samples.uniform(6, 1, 2)
for name, x, others, sizes, attributes in [
    ("scale_bias", samples.noise((5, 6)), [samples.noise((5, 1)), samples.noise(6)], [2, 4], {}),
    (
        "quantize",
        samples.noise(23),
        [samples.uniform(6, 0.1, 1), one],
        [5],
        dict(axis=0, block_size=4, dtype=I8),
    ),
    (
        "requantize",
        samples.noise((5, 6), I8),
        [ranges, one, np.float32(2), one],
        [2, 4],
        dict(axis=1, dtype=I8),
    ),
    (
        "dequantize_range",
        samples.noise((6, 5), I8),
        [-ranges, ranges],
        [4, 2],
        dict(axis=0, dtype=F32),
    ),
    ("overlap_add", samples.noise((3, 9, 8)), [], [2, 7], dict(hop=3)),
    ("overlap_add", samples.noise((6, 2)), [], [3], dict(hop=5)),
    ("view_as_complex", samples.noise((5, 6, 2)), [], [2, 4], {}),
    ("view_as_real", samples.noise((5, 6), C64), [], [2, 4, 1], {}),
    (
        "layout_transform",
        samples.noise((2, 8, 5, 3)),
        [],
        [1, 1, 2, 2, 0],
        dict(src_layout="NCHW", dst_layout="NCWH4c"),
    ),
    ("fftshift", samples.noise((5, 6)), [], [2, 4], dict(dims=[1])),
    ("irfft", samples.noise((5, 6), C64), [], [2, 0], dict(lengths=[16])),
    ("stft", samples.noise((3, 90)), [samples.noise(16)], [2, 4, 0], dict(n_fft=16, center=False)),
    ("istft", samples.noise((3, 7, 9), C64), [], [2, 0], dict(n_fft=16)),
]:
    case = Case(name)
    check(case, case.op(name, case.input(x), *others, **attributes), f"qfft.{name}", sizes)
