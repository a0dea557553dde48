# RUN: %python %s %t %examples
"""Each fused example gives what its ops give one by one, on the portable path."""

import re
import sys
from pathlib import Path

import numpy as np
from qfft_test.dtypes import F32, I8, I16
from qfft_test.samples import Samples
from qfft_test.tools import run_tool

scratch, examples = map(Path, sys.argv[1:])
scratch.mkdir(exist_ok=True)
samples = Samples(6)
for name in "whisper", "radar", "gtcrn-tail", "vocoder-head", "fast-convolution":
    source = examples / f"{name}.mlir"
    arguments = re.search(r"func.func @\w+\((.*?)\)", source.read_text(), re.DOTALL)[1]
    inputs = []
    for i, (shape, element) in enumerate(re.findall(r"tensor<([\dx]+)x([\w<]+)", arguments)):
        dtype = {"i8": I8, "i16": I16, "f32": F32, "complex<f32": np.dtype("c8")}[element]
        np.save(scratch / f"{i}.npy", samples.noise([int(n) for n in shape.split("x")], dtype))
        inputs += ["--input", scratch / f"{i}.npy"]
    results = []
    for flags in [], ["--portable"]:
        run_tool("qfft-run", source, *inputs, "--output", scratch / "y.npy", *flags)
        results.append(np.load(scratch / "y.npy"))
    # An integer may move by a step after a transform.
    step = 1 if results[1].dtype.kind == "i" else 2e-6 * np.abs(results[1]).max()
    assert results[1].any(), name
    np.testing.assert_allclose(*results, rtol=0, atol=step, err_msg=name)
