# RUN: %unittest
"""ONNX's own node tests, through `qfft-onnx import` and both lowerings."""

import importlib
import re
import unittest

import numpy as np
import onnx
import qfft.onnx
from onnx.backend.test.case import node as node_tests

MODULES = """
atan batch_normalization blackmanwindow conv convinteger convtranspose dequantizelinear dft
dynamicquantizelinear erf gelu gemm groupnormalization hammingwindow hannwindow
instance_normalization layernormalization logsoftmax matmul matmulinteger qlinearconv qlinearmatmul
quantizelinear reduce_log_sum reducel1 reducel2 reducemax reducemean reducemin reduceprod reducesum
reducesumsquare rmsnormalization softmax stft
gru lstm rnn averagepool maxpool lppool globalaveragepool globalmaxpool globallppool resize upsample
prelu equal less less_or_equal greater greater_or_equal where not_ and_ or_ xor isnan depthtospace
spacetodepth gather scatternd expand tile einsum lpnormalization reduce_log_sum_exp selu softplus
softsign mish hardsigmoid hardswish sign round floor ceil sum mean
celu cumsum gatherelements isinf scatterelements trilu
"""
# A part of a test's name, and what the refusal must say.
REFUSED = {
    r"float4e2m1": "FLOAT4E2M1",
    r"int2$": "INT2",
    r"with_argmax": "indices too",
    r"downsample_scales_(linear|cubic)_align_corners|pool_1d_dilations_same": "runtimes disagree",
    r"equal_string": "STRING",
    r"scatter.*_mean": "'mean'",
    r"tri[ul]_zero": "a constant of 0",
    r"cumsum.*int32": "arithmetic on i32",
    r"training_mode": "it trains",
    r"empty_(input|set_non_reduced)": "without elements",
    r"bool_inputs|_bool$": "arithmetic on i1",
}
# ONNX Runtime and torch, too, leave out of a mean what lies beyond the padding.
SKIPPED = r"_expanded|large_count_include_pad_is_1_ceil_mode_is_True"
# Their results are written with four digits.
ROUNDED = r"averagepool_2d_ceil_last_window_starts_on_pad"


def to_array(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


class NodeTests(unittest.TestCase):
    def test_all(self):
        # Importing a module records its cases; `collect_testcases` would import them all.
        with np.errstate(all="ignore"):
            for name in MODULES.split():
                importlib.import_module(f"{node_tests.__name__}.{name}")
        cases = [case for case in node_tests._NodeTestCases if not re.search(SKIPPED, case.name)]
        outcomes = []
        for case in cases:
            with self.subTest(case.name):
                outcomes.append(self.run_case(case))
        print(outcomes.count("passed"), "passed,", outcomes.count("refused"), "refused")
        self.assertGreaterEqual(outcomes.count("passed"), 200)

    def run_case(self, case):
        [node], [(inputs, outputs)] = case.model.graph.node, case.data_sets
        feeds = {
            value.name: to_array(x) for value, x in zip(case.model.graph.input, inputs, strict=True)
        }
        # Lengths, steps and axes shape the code.
        is_window = node.op_type.endswith("Window")
        fixed = {
            name: x
            for name, x in feeds.items()
            if is_window
            or (
                name != node.input[0]
                and (x.dtype == np.int64 or name in ("scales", "roi", "indices", "axis"))
            )
        }
        for part, reason in REFUSED.items():
            if re.search(part, case.name):
                with self.assertRaisesRegex(
                    qfft.onnx.Unsupported, f"take {node.op_type} .*{reason}"
                ):
                    qfft.onnx.import_model(case.model, constants=fixed)
                return "refused"
        text = qfft.onnx.import_model(case.model, constants=fixed, whole=True).text
        for portable in False, True:
            results = qfft.compile(text, portable=portable)(
                *(x for name, x in feeds.items() if name not in fixed)
            )
            results = results if len(outputs) > 1 else [results]
            for actual, expected in zip(results, map(to_array, outputs), strict=True):
                actual = actual.view(expected.dtype) if "bfloat16" in case.name else actual
                self.assertEqual(actual.dtype, expected.dtype)
                is_exact = expected.dtype.kind != "f" or node.op_type.endswith("uantizeLinear")
                actual, expected = actual.astype(float), expected.astype(float)
                # The expected floats were themselves rounded in f32.
                largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
                tolerance = (
                    0 if is_exact else (1e-3 if re.search(ROUNDED, case.name) else 2e-6) * largest
                )
                np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, strict=True)
        return "passed"


unittest.main()
