# RUN: %unittest
"""ONNX's own node tests, through `qfft-onnx import` and both lowerings."""

import importlib
import re
import unittest

import numpy as np
import onnx
import qfft.onnx
from onnx.backend.test.case import node as node_tests

MODULES = (
    "blackmanwindow convtranspose dequantizelinear dft hammingwindow hannwindow quantizelinear stft"
)
# The end of a test's name, and what the refusal must say.
REFUSED = {
    r"float4e2m1": "FLOAT4E2M1",
    r"u?int2": "INT2",
    r"3d": "3-D convolution",
}


def to_array(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


class NodeTests(unittest.TestCase):
    def test_all(self):
        # Importing a module records its cases; `collect_testcases` would import them all.
        for name in MODULES.split():
            importlib.import_module(f"{node_tests.__name__}.{name}")
        cases = [case for case in node_tests._NodeTestCases if not case.name.endswith("_expanded")]
        outcomes = []
        for case in cases:
            with self.subTest(case.name):
                outcomes.append(self.run_case(case))
        print(outcomes.count("passed"), "passed,", outcomes.count("refused"), "refused")
        self.assertGreaterEqual(outcomes.count("passed"), 50)

    def run_case(self, case):
        [node], [(inputs, [expected])] = case.model.graph.node, case.data_sets
        expected = to_array(expected)
        feeds = {
            value.name: to_array(x) for value, x in zip(case.model.graph.input, inputs, strict=True)
        }
        # Lengths, steps and axes shape the code.
        is_sized = "Linear" not in node.op_type
        fixed = {name: x for name, x in feeds.items() if is_sized and x.dtype.kind == "i"}
        for ending, reason in REFUSED.items():
            if re.search(f"_{ending}$", case.name):
                with self.assertRaisesRegex(
                    qfft.onnx.Unsupported, f"take {node.op_type} .*{reason}"
                ):
                    qfft.onnx.import_model(case.model, constants=fixed)
                return "refused"
        text = qfft.onnx.import_model(case.model, constants=fixed, whole=True).text
        # The expected transforms and windows were themselves rounded in f32.
        tolerance = 1e-6 * np.abs(expected).max() if is_sized else 0
        for portable in False, True:
            actual = qfft.compile(text, portable=portable)(
                *(x for name, x in feeds.items() if name not in fixed)
            )
            self.assertEqual(actual.dtype, expected.dtype)
            np.testing.assert_allclose(
                actual.astype(float), expected.astype(float), rtol=0, atol=tolerance, strict=True
            )
        return "passed"


unittest.main()
