# RUN: %python %s %t
# REQUIRES: test-data
"""The eight int8 transposed convolutions of CMSIS-NN's unit tests, against its own results."""

import json
import os
from pathlib import Path

import numpy as np
from qfft_test.case import Case
from qfft_test.cases.convolution import NHWC
from qfft_test.dtypes import I8, I32
from qfft_test.oracles.convolution import output_sizes
from qfft_test.runner import run


def end_crop(config, size, axis):
    """The files give the crop at the start, and the output's size."""
    names = (f"input_{size}", f"filter_{axis}", f"stride_{axis}", f"dilation_{axis}", f"pad_{axis}")
    *window, before = ([config[name]] for name in names)
    return int(output_sizes(False, *window, [*before, 0], 0)[0]) - config[f"output_{size}"]


def load(path, use_fixed):
    vectors = json.loads(path.read_text())
    config = vectors["config"]

    def tensor(name, *sizes):
        return np.int8(vectors[name]).reshape([config[size] for size in sizes])

    multiplier, shift = np.int32(vectors["output_mult"]), 31 - np.int32(vectors["output_shift"])
    scale, zero, one = multiplier / 2.0**shift, np.int32(0), np.float64(1)
    case = Case(path.stem)
    sums = case.op(
        "qnn_conv2d_transpose",
        case.input(tensor("input", "input_batches", "input_h", "input_w", "in_ch")),
        tensor("weights", "out_ch", "filter_y", "filter_x", "in_ch"),
        np.int32(-config["input_offset"]),
        zero,
        one,
        scale,
        np.int32(vectors["biases"]) if vectors["biases"] else None,
        dtype=I32,
        strides=[config["stride_y"], config["stride_x"]],
        dilation=[config["dilation_y"], config["dilation_x"]],
        padding=[
            config["pad_y"],
            config["pad_x"],
            end_crop(config, "h", "y"),
            end_crop(config, "w", "x"),
        ],
        **NHWC,
    )
    output = [
        np.int32(config[name])
        for name in ("output_offset", "out_activation_min", "out_activation_max")
    ]
    attributes = {"dtype": I8, "axis": 3, "rescale": "double_round"}
    if use_fixed:
        result = case.op("requantize_fixed", sums, multiplier, shift, zero, *output, **attributes)
    else:
        result = case.op("requantize", sums, scale, zero, one, *output, **attributes)
    expected = tensor("output_ref", "input_batches", "output_h", "output_w", "out_ch")
    return case.returns(result, expected=expected)


paths = sorted((Path(os.environ["QFFT_TEST_DATA"]) / "cmsis-nn").glob("*.json"))
assert len(paths) == 8, f"found {len(paths)} cases"
run(load(path, use_fixed=number % 2) for number, path in enumerate(paths))
