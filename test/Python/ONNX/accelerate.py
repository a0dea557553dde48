# REQUIRES: ort-headers
# RUN: %unittest
"""Accelerated models give what the originals do."""

import contextlib
import os
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import qfft.onnx
from qfft_test.onnx_models import decibels, make_model, open_session, quantize

generator = np.random.default_rng(0)


def noise(*shape):
    return generator.standard_normal(shape, np.float32)


def vocoder():
    body = """
        a = Conv(x, before)
        b = LeakyRelu(a)
        c = ConvTranspose<strides = [4], pads = [2, 2]>(b, up, bias)
        d = LeakyRelu(c)
        e = Conv(d, after)
        y = Add(e, c)"""
    weights = {
        "before": noise(32, 4, 1),
        "up": noise(32, 16, 8),
        "bias": noise(16),
        "after": noise(16, 16, 1),
    }
    return make_model("(float[N, 4, T] x) => (float[N, 16, U] y)", body, **weights)


class Accelerate(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def check(self, model, *calls, least=100, **options):
        result = qfft.onnx.accelerate(model, "é out", **options)
        onnx.checker.check_model(onnx.load(result.model))
        sessions = open_session(result.model, result.library), open_session(model)
        for feeds in calls:
            for actual, expected in zip(*(s.run(None, feeds) for s in sessions), strict=True):
                self.assertGreater(decibels(actual, expected), least)
        return result.report, sessions[0]

    def test_a_transform_of_any_length(self):
        body = "s = DFT<onesided = 1>(x)\n y = Mul(s, s)"
        model = make_model("(float[N, T, 1] x) => (float[N, F, 2] y)", body)
        # A repeated shape finds its tables in the workspace.
        shapes = (1, 64), (20, 30), (2, 67), (2, 67), (2, 65), (1, 1)
        calls = [{"x": noise(batch, n, 1)} for batch, n in shapes]
        self.check(model, *calls, least=90)
        accelerated = onnx.load(next(Path("é out").glob("*.onnx")))
        self.assertNotIn("DFT", [node.op_type for node in accelerated.graph.node])

    def test_a_stale_shape_of_a_replaced_node(self):
        body = "c = ConvTranspose(x, w)\n y = Mod<fmod = 1>(c, x)"
        model = make_model(
            "(float[1, 1, 4] x) => (float[] y)", body, w=np.full((1, 1, 1), 2.5, "f")
        )
        stale = onnx.helper.make_tensor_value_info("c", onnx.TensorProto.FLOAT, [1, 1, 5])
        model.graph.value_info.append(stale)
        with tempfile.TemporaryDirectory() as folder:
            result = qfft.onnx.accelerate(model, folder, take_fragile=True)
            [y] = open_session(result.model, result.library).run(
                None, {"x": np.ones((1, 1, 4), "f")}
            )
        self.assertEqual(y.ravel().tolist(), [0.5] * 4)

    def test_float_layer_of_any_size_from_several_threads(self):
        calls = [{"x": noise(n, 4, t)} for n, t in ((1, 3000), (2, 1), (3, 41))]
        report, session = self.check(vocoder(), *calls, threads=2)
        self.assertEqual((len(report.regions), report.left), (1, {}))
        expected = [session.run(None, feeds)[0] for feeds in calls]
        with ThreadPoolExecutor(3) as pool:
            for i, [actual] in enumerate(
                pool.map(lambda feeds: session.run(None, feeds), calls * 20)
            ):
                np.testing.assert_array_equal(actual, expected[i % 3])

    def test_threads_are_those_of_the_session(self):
        model = vocoder()
        result = qfft.onnx.accelerate(model, "out", threads=2)
        self.assertNotIn(b"libomp", result.library.read_bytes())
        feeds = {"x": noise(1, 4, 9000)}
        [expected] = open_session(model).run(None, feeds)
        for threads in 1, 2, 3:
            session = open_session(result.model, result.library, threads=threads)
            before = len(os.listdir("/proc/self/task"))
            self.assertGreater(decibels(session.run(None, feeds)[0], expected), 100)
            self.assertEqual(len(os.listdir("/proc/self/task")), before)

    def test_quantized_layer_runs_in_integers(self):
        onnx.save(vocoder(), "float.onnx")
        feeds = {"x": noise(1, 4, 200)}
        quantize("float.onnx", "int8.onnx", [feeds])
        [region] = self.check(Path("int8.onnx"), feeds, least=50, cpu="generic,host")[0].regions
        fused = subprocess.check_output(
            ["qfft-opt", "--canonicalize", "--qfft-fuse"], input=region.text, text=True
        )
        self.assertIn("qfft.qnn_conv2d_transpose", fused)

    def test_quantizers_of_other_ops_stay(self):
        body = """
            q = QuantizeLinear(x, s)
            a = DequantizeLinear(q, s)
            w = DequantizeLinear(weight, s)
            ["dense"] b = MatMul(a, w)
            r = QuantizeLinear(b, s)
            y = DequantizeLinear(r, s)"""
        model = make_model(
            "(float[2, 4] x) => (float[2, 4] y)",
            body,
            s=np.float32(0.1),
            weight=np.eye(4, dtype="u1") * 10,
        )
        report, _ = self.check(model, {"x": noise(2, 4)}, leave=["dense"])
        self.assertEqual(
            [[node.number for node in region.nodes] for region in report.regions], [[0], [5]]
        )
        self.assertEqual(
            report.left["QuantizeLinear #4"], "ONNX Runtime may fuse it with MatMul 'dense'"
        )

    def test_inner_graphs_and_hostile_names(self):
        body = """
            ["*/ #error; $(touch x)"] z = DFT(x)
            y = If(flag) <then_branch = a () => (float[1, 4, 2] u) { u = DFT(z) },
                          else_branch = b () => (float[1, 4, 2] v) { v = Neg(z) }>"""
        model = make_model("(float[1, 4, 1] x, bool flag) => (float[1, 4, 2] y)", body)
        report, _ = self.check(
            model, *({"x": noise(1, 4, 1), "flag": np.array(flag)} for flag in (True, False))
        )
        self.assertIn("left DFT #0 in If #1: it is inside another node", report.describe())

    def test_declared_shapes_that_onnx_runtime_ignores(self):
        body = """
            a = Softmax(x)
            y = ConvTranspose<strides = [2]>(a, w)
            z = Gather<axis = 2>(y, last)"""
        model = make_model(
            "(float[T, 2, T] x) => (float[T, 2, T] y, float[T, 2] z)",
            body,
            w=noise(2, 2, 4),
            last=-1,
        )
        self.check(model, {"x": noise(3, 2, 7)})
        model.graph.value_info.append(onnx.helper.make_tensor_value_info("a", 1, [1, 2, 5]))
        result = qfft.onnx.accelerate(model, "stale")
        self.assertEqual(result.report.regions[0].argument_types, ["tensor<?x2x?xf32>"])

    def test_bad_sizes_are_an_error_of_the_run(self):
        model = make_model(
            "(float[1, T, 1] x) => (float[1, F, 5, 2] y)", "y = STFT(x, hop, , n)", hop=2, n=8
        )
        _, session = self.check(model, {"x": noise(1, 20, 1)})
        self.assertRaisesRegex(
            Exception, "sizes break a constraint", session.run, None, {"x": noise(1, 7, 1)}
        )

    def test_the_command(self):
        onnx.save(
            make_model("(float[1, T, 1] x) => (float[1, T, 2] y)", "y = DFT(x)"), "model.onnx"
        )

        def run(*flags):
            command = ["qfft-onnx", "accelerate", "model.onnx", *flags]
            process = subprocess.run(command, capture_output=True, text=True)
            return process.returncode, process.stdout + process.stderr

        for message, *flags in [
            ("would replace 'model.onnx'", "-o", "."),
            (
                "found no onnxruntime_c_api.h under here",
                "-o",
                "out",
                "--size=T=6",
                "--ort-include=here",
            ),
            ("unknown CPU", "-o", "out", "--size=T=6", "--cpu=z80"),
        ]:
            status, output = run(*flags)
            self.assertIn(message, output)
            self.assertEqual((status, Path("out").exists()), (1, False))
        self.assertEqual(
            run("-o", "out", "--size=T=6"),
            (
                0,
                "replaced by kernel0: DFT #0\n"
                "nothing was checked: give samples to compare the outputs and the speed\n"
                "wrote out/model.onnx and out/libqfft_ops.so\n",
            ),
        )


unittest.main()
