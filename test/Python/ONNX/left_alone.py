# REQUIRES: ort-headers
# RUN: %unittest
"""`accelerate` leaves the nodes that are named, and those whose rounding a later op cannot bear."""

import contextlib
import tempfile
import unittest
from unittest import mock

import numpy as np
import qfft.onnx
from qfft_test.onnx_models import decibels, make_model, open_session

NUMBERS = {"nil": 0, "tiny": 1e-10, "one": 1, "two": 2, "root": 0.3, "minus": -0.7}
CONSTANTS = {
    **{name: np.float32(number) for name, number in NUMBERS.items()},
    "first": 0,
    "second": 1,
    "last": [-1],
    "yes": True,
    "filters": np.eye(8, dtype="f"),
    "w": np.array([[[1, -1]]], "f"),
    "bias": np.array([0.5], "f"),
}
SPECTRUM = """
    ["spectrum"] z = DFT(x)
    re = Gather<axis = -1>(z, first)
    im = Gather<axis = -1>(z, second)
    size = ReduceL2<keepdims = 0>(z, last)
"""


def make(body, start=SPECTRUM):
    """The statements of `body` are separated by semicolons."""
    signature = "(float[1, 8, 1] x, float given) => (float[] y)"
    return make_model(signature, start + body.replace(";", "\n"), **CONSTANTS)


def replaced(report):
    return [node.proto.name for r in report.regions for node in r.nodes if node.proto.name]


class Case(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def choose(self, model, **options):
        """The report, without the cost of compiling."""
        with mock.patch("qfft.onnx._accelerate.build_library", return_value=b""):
            return qfft.onnx.accelerate(model, "out", **options).report


class Fragile(Case):
    def test_the_phase_of_an_empty_bin(self):
        # The spectrum of a constant is 0 in all bins but the first.
        model = make_model(
            "(float[1, 40] x) => (float[] y)",
            """z = STFT(x, hop, , n)
               re = Gather<axis = -1>(z, first)
               im = Gather<axis = -1>(z, second)
               ["ratio"] r = Div(im, re)
               y = Atan(r)""",
            hop=5,
            n=20,
            first=0,
            second=1,
        )

        def run(**options):
            result = qfft.onnx.accelerate(model, f"out{len(options)}", **options)
            return result, open_session(result.model, result.library).run(None, feeds)[0]

        feeds = {"x": np.ones((1, 40), "f")}
        result, phase = run()
        np.testing.assert_array_equal(phase, open_session(model).run(None, feeds)[0])
        self.assertRegex(result.describe(), "left STFT #0: .* Div 'ratio' give NaN")
        self.assertIn("replaced nothing", result.describe())
        self.assertTrue(np.isnan(run(take_fragile=True)[1]).any())

    def test_ops_without_a_guard(self):
        branch = "g () => (float[] u) {{ u = {} }}".format
        for body in [
            "y = Div(im, re)",
            "y = Reciprocal(size)",
            "y = Log(size)",
            "y = Pow(size, minus)",
            "y = Pow(size, given)",
            "y = Pow(re, root)",
            "y = Sqrt(re)",
            "y = Mod<fmod = 1>(im, re)",
            "y = LayerNormalization<epsilon = 0.0>(size, bias)",
            "a = Mul(size, size); b = MatMul(a, filters); y = Log(b)",
            "a = Relu(re); y = Log(a)",
            "a = Add(size, nil); y = Log(a)",
            "a = Add(size, given); y = Log(a)",
            "a = Clip(size, , one); y = Log(a)",
            "a = Clip(re, minus, one); y = Div(im, a)",
            "a = Add(size, one); b = Sub(a, one); y = Log(b)",
            "a = Add(size, tiny); b = Cast<to = 10>(a); c = Cast<to = 1>(b); y = Log(c)",
            "a = Add(size, tiny); b = Concat<axis = 0>(a, re); y = Div(one, b)",
            "a = Add(im, tiny); y = Div(a, re)",
            "a = Softsign(re); y = Div(im, a)",
            f"y = If(yes) <then_branch = {branch('Log(size)')}, else_branch = {branch('Neg(re)')}>",
            f"a = If(yes) <then_branch = {branch('Exp(re)')}, else_branch = {branch('Neg(re)')}>;"
            "y = Reciprocal(a)",
            # The spectrum gets to the division on the second trip.
            """a, y = Loop(second, yes, one) <body =
                 g (int64 i, bool c, float[] v) => (bool d, float[] next, float[] u) {
                   d = Identity(c); u = Reciprocal(v); next = Identity(re) }>""",
        ]:
            with self.subTest(body):
                self.assertIn("NaN or infinity", self.choose(make(body)).left["DFT 'spectrum'"])

    def test_ops_with_a_guard_or_no_pole(self):
        for body in [
            "y = Div(re, two)",
            "y = Div(re, given)",
            "y = Pow(size, root)",
            "y = Pow(re, two)",
            "y = LayerNormalization(size, bias)",
            "a = Add(size, tiny); y = Log(a)",
            "a = Add(re, tiny); y = Div(im, a)",
            "a = Max(size, tiny); y = Div(re, a)",
            "a = Clip(size, tiny); y = Pow(a, minus)",
            "a = Mul(re, re); b = Mul(im, im); c = Add(a, b); y = Sqrt(c)",
            "a = Mul(re, given); b = Mul(a, a); y = Sqrt(b)",
            "a = MatMul(size, filters); b = Clip(a, tiny); y = Log(b)",
            "a = Equal(re, nil); b = Where(a, tiny, re); y = Div(im, b)",
            "a = Less(size, tiny); b = Where(a, one, size); y = Div(im, b)",
            "a = Add(size, tiny); b = Mul(a, given); y = Log(b)",
            "a = Exp(re); b = ReduceSum(a); y = Div(a, b)",
            "q, scale, zero = DynamicQuantizeLinear(re); y = Div(im, scale)",
            "a = Size(z); b = Cast<to = 1>(a); y = Div(re, b)",
        ]:
            with self.subTest(body):
                self.assertEqual(replaced(self.choose(make(body))), ["spectrum"])

    def test_only_what_leads_to_the_operand_stays(self):
        body = """
            ["measured"] m = DFT(x); shape = Shape(m); count = Gather(shape, second)
            ["before"] a = DFT(x); b = Softmax(a)
            ["fragile"] c = DFT(b, count)
            ["beside"] d = DFT(x); e = Div(d, c); f = Softmax(e)
            t = Transpose<perm = [0, 2, 1]>(x); ["apart"] g = ConvTranspose(t, w)
            h = ReduceMax(g); y = Add(f, h)"""
        model = make(body, "")
        self.assertEqual(replaced(self.choose(model)), ["measured", "beside", "apart"])

    def test_what_reads_a_fragile_transpose_stays(self):
        body = """t = Transpose<perm = [0, 2, 1]>(x)
                  z = DFT(t)
                  y = Reciprocal(z)
                  ["beside"] u = Neg(t)
                  v = Softmax(u)
                  s = DFT(v)"""
        model = make_model("(float[1, 2, 8] x) => (float[] y, float[] s)", body)
        report = qfft.onnx.accelerate(model, "out").report
        self.assertIn("may move Transpose #0", report.left["Neg 'beside'"])

    def test_a_bias_keeps_a_convolution_from_zero(self):
        start = 't = Transpose<perm = [0, 2, 1]>(x)\n ["up"] a = ConvTranspose'
        for operands, expected in ("(t, w)", []), ("(t, w, bias)", ["up"]):
            report = self.choose(make(f"{operands}; y = Reciprocal(a)", start))
            self.assertEqual(replaced(report), expected)


class Named(Case):
    model = make(
        """["a"] a = DFT(x); ["bend"] b = Tanh(a); ["b"] c = DFT(b); d = Hardmax(c)
           y = DFT(d)""",
        "",
    )

    def test_nodes_and_op_types(self):
        for leave, expected in [
            ([], [[0, 1, 2], [4]]),
            (["a"], [[1, 2], [4]]),
            ("bend", [[0], [2], [4]]),
            (["Tanh", "#4"], [[0], [2]]),
            (["DFT"], []),
            (["STFT"], [[0, 1, 2], [4]]),
        ]:
            regions = self.choose(self.model, leave=leave).regions
            self.assertEqual([[node.number for node in r.nodes] for r in regions], expected)

    def test_the_rest_runs(self):
        result = qfft.onnx.accelerate(self.model, "out", leave=["b"])
        self.assertIn("left DFT 'b': it was named to be left", result.describe())
        feeds = {"x": np.arange(8, dtype="f").reshape(1, 8, 1) / 9, "given": np.array(0, "f")}
        sessions = open_session(result.model, result.library), open_session(self.model)
        self.assertGreater(decibels(*(s.run(None, feeds)[0] for s in sessions)), 90)

    def test_a_name_that_matches_nothing(self):
        with self.assertRaisesRegex(ValueError, "cannot leave 'dft': it is no op type"):
            self.choose(self.model, leave=["dft"])


unittest.main()
