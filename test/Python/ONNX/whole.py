# RUN: %unittest
"""Models as exporters write them compile whole, with little left between their layers."""

import contextlib
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
import qfft.onnx
from qfft_test.onnx_models import make_model, open_session

generator = np.random.default_rng(0)


def noise(*shape):
    return generator.standard_normal(shape, np.float32)


def prepare(text, *passes):
    command = ["qfft-opt", "--canonicalize", *passes]
    return subprocess.check_output(command, input=text, text=True)


class Whole(unittest.TestCase):
    def check(self, model, *calls):
        text, session = qfft.onnx.import_model(model, whole=True).text, open_session(model)
        for portable in False, True:
            kernel = qfft.compile(text, portable=portable)
            for x in calls:
                results = kernel(x)
                results = results if isinstance(results, tuple) else [results]
                for actual, expected in zip(results, session.run(None, {"x": x}), strict=True):
                    np.testing.assert_allclose(actual, expected, 1e-5, 2e-5, strict=True)
        return text

    def test_arithmetic_on_dynamic_sizes_folds(self):
        body = """
            shape = Shape(x)
            steps = Slice(shape, zero, one)
            batch = Slice(shape, one, two)
            sizes = Concat<axis = 0>(two, batch, five)
            start = ConstantOfShape(sizes)
            both, last = GRU<hidden_size = 5, direction = "bidirectional">(x, w, r, , , start)
            moved = Transpose<perm = [0, 2, 1, 3]>(both)
            target = Concat<axis = 0>(steps, batch, unknown)
            joined = Reshape(moved, target)
            half = Div(steps, two)
            y = Slice(joined, half, steps)
            count = Cast<to = 1>(steps)
            mean = Div(last, count)"""
        numbers = {"zero": [0], "one": [1], "two": [2], "five": [5], "unknown": [-1]}
        signature = "(float[T, N, 3] x) => (float[] y, float[] mean)"
        model = make_model(signature, body, w=noise(2, 15, 3), r=noise(2, 15, 5), **numbers)
        text = self.check(model, noise(7, 2, 3), noise(1, 1, 3), noise(4, 9, 3))
        self.assertEqual(text.count("scf.for"), 1)
        # The products with the input come before the loop.
        self.assertEqual(text.partition("scf.for")[0].count('"reduction"'), 2)

    def test_updates_of_a_cache_become_one_concatenation(self):
        body = """
            a = Gather(x, first)
            b = Tanh(a)
            updated = ScatterND(x, here, b)
            c = Gather(updated, second)
            d = Neg(c)
            y = ScatterND(updated, there, d)"""
        indices = {"first": [0], "second": [2], "here": [[0]], "there": [[2]]}
        text = self.check(
            make_model("(float[4, 40] x) => (float[] y)", body, **indices), noise(4, 40)
        )
        self.assertEqual(prepare(text, "--qfft-form-kernels").count("= qfft.kernel"), 1)

    def test_batch_normalization_folds_into_a_layer_with_no_other_reader(self):
        body = "c = Conv(x, w)\n y = BatchNormalization(c, scale, shift, shift, scale)"
        weights = {"w": noise(6, 4, 3), "scale": abs(noise(6)) + 1, "shift": noise(6)}
        for results, generics in ("float[] y", 0), ("float[] y, float[] c", 2):
            model = make_model(f"(float[1, 4, 9] x) => ({results})", body, **weights)
            text = self.check(model, noise(1, 4, 9))
            self.assertEqual(
                (text.count("qfft.conv2d"), text.count("linalg.generic")), (1, generics)
            )

    def test_a_dynamic_axis_is_pooled_and_resized(self):
        for mode in "nearest", "linear", "cubic":
            body = f"""
                a = AveragePool<kernel_shape = [1, 3], strides = [1, 2], pads = [0, 1, 0, 1]>(x)
                y = Resize<mode = "{mode}">(a, , scales)"""
            model = make_model(
                "(float[1, 2, 1, T] x) => (float[] y)", body, scales=np.float32([1, 1, 1, 3])
            )
            self.check(model, noise(1, 2, 1, 1), noise(1, 2, 1, 38))

    def test_a_constant_line_is_normalized_to_zero(self):
        body = "y = LayerNormalization(x, scale)"
        model = make_model("(float[2, 4096] x) => (float[] y)", body, scale=noise(4096))
        kernel = qfft.compile(qfft.onnx.import_model(model).text)
        self.assertFalse(kernel(np.full((2, 4096), 1234.567, "f")).any())

    def test_a_smoothed_energy_stays_positive(self):
        body = "e = Mul(x, x)\n s = Conv(e, w)\n y = Sqrt(s)"
        model = make_model("(float[1, 16, T] x) => (float[] y)", body, w=abs(noise(16, 16, 7)))
        self.check(model, np.pad(noise(1, 16, 20), [(0, 0), (0, 0), (300, 300)]))

    def test_small_quantized_weights_stay_integers(self):
        for op, shape in ("Conv<group = 8>", (8, 1, 3)), ("Conv", (4, 8, 1)), ("MatMul", (20, 6)):
            body = f"""
                q = QuantizeLinear(x, s)
                a = DequantizeLinear(q, s)
                w = DequantizeLinear(weight, s)
                y = {op}(a, w)"""
            weights = {"s": np.float32(0.05), "weight": generator.integers(0, 9, shape, "u1")}
            model = make_model("(float[1, 8, 20] x) => (float[] y)", body, **weights)
            passes = "--qfft-raise-convolutions", "--qfft-move-views", "--qfft-fuse-quantizers"
            self.assertIn("qfft.qnn_conv2d", prepare(self.check(model, noise(1, 8, 20)), *passes))

    def test_the_tools_take_a_model_and_keep_its_names(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        model = make_model("(float[T] x, float[1] b) => (float[] y)", "y = Add(x, b)")
        names = "in/put:0", "int", "in put.0"
        for value, name in zip([*model.graph.input, *model.graph.output], names, strict=True):
            value.name = name
        model.graph.node[0].CopyFrom(onnx.helper.make_node("Add", names[:2], names[2:]))
        onnx.save(model, "1 é.onnx")
        subprocess.check_call(["qfft-compile", "1 é.onnx", "-o", "a.o", "--header", "a.h"])
        self.assertIn(
            "int model_1___(const float *in_put_0, const float *tensor_int, float *in_put_0_, "
            "int64_t in_put_0_size0, void *workspace);",
            Path("a.h").read_text(),
        )
        np.save("x.npy", np.float32([3]))
        files = "--input=x.npy", "--input=x.npy", "--output=y.npy"
        subprocess.check_call(["qfft-run", "1 é.onnx", *files])
        self.assertEqual(np.load("y.npy"), 6)

        onnx.save(make_model("(float[2] x) => (float[] y)", "y = Hardmax(x)"), "hard.onnx")
        command = ["qfft-compile", "hard.onnx", "-o", "hard.o"]
        process = subprocess.run(command, capture_output=True, text=True)
        self.assertIn("the op types that qfft lacks: Hardmax", process.stderr)
        self.assertEqual((process.returncode, Path("hard.o").exists()), (1, False))


unittest.main()
