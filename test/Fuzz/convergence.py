# RUN: %python %s %t
"""Canonicalization reaches a fixed point after every stage.

qfft's own pattern drivers report an error if they do not; upstream's canonicalizer only does so
when asked.
"""

import sys
from pathlib import Path

from qfft_test.cases.programs import random_program
from qfft_test.tools import run_tool

source = Path(f"{sys.argv[1]}.mlir")
source.write_text("".join(random_program(seed).function(f"f{seed}") for seed in range(100, 160)))
PREPARE = ["convert-elementwise-to-linalg", "qfft-check-sizes", "qfft-infer-shapes"]
PREPARE += ["qfft-decompose", "convert-complex-to-standard"]
for stages in [
    [*PREPARE, "convert-qfft-to-linalg", "qfft-bufferize"],
    [*PREPARE, "qfft-infer-layout", "qfft-fuse", "qfft-plan", "convert-qfft-to-vector"],
]:
    flags = [flag for stage in stages for flag in (f"--{stage}", "--canonicalize=test-convergence")]
    assert b"func.func @f159" in run_tool("qfft-opt", source, *flags)
