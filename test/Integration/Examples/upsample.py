# RUN: %python %s %examples/upsample.mlir %t
"""The int8 layer, bit for bit against the oracles."""

import ast
import re
import sys
from pathlib import Path

import numpy as np
from qfft_test import oracles
from qfft_test.cases.convolution import NHWC, geometry
from qfft_test.dtypes import I8, I32, U8
from qfft_test.samples import Samples
from qfft_test.tools import run_tool

source, stem = sys.argv[1:]
literal = re.search(r"%weight = arith.constant dense<(.*?)>", Path(source).read_text(), re.DOTALL)
weight = np.array(ast.literal_eval(literal[1]), I8)
image_scale, weight_scale = np.float32(2**-7), np.float32([0.004, 0.003])
zero = np.int32(0)


def upsample(image):
    parameters = np.int32(128), zero, image_scale, weight_scale, np.int32([1500, -900])
    attributes = geometry(2, 1, output_padding=[1, 1], **NHWC)
    sums = oracles.qnn_conv2d_transpose(image, weight, *parameters, dtype=I32, **attributes)
    parameters = image_scale * weight_scale, zero, np.float32(0.008), np.int32(-5)
    return oracles.requantize(sums, *parameters, dtype=I8, axis=3, rescale="double_round")


for height, width in [(1, 1), (13, 37)]:
    image = Samples(width).integers((1, height, width, 4), U8, 0, 255)
    np.save(f"{stem}.in.npy", image)
    for flags in [], ["--portable"]:
        run_tool("qfft-run", source, "--input", f"{stem}.in.npy", "--output", f"{stem}.npy", *flags)
        np.testing.assert_array_equal(np.load(f"{stem}.npy"), upsample(image), strict=True)
