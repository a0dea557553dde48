# RUN: %unittest
"""Imported graphs give what ONNX Runtime does, and the command says what it leaves."""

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


class Graphs(unittest.TestCase):
    def check(self, arguments, expressions, *calls, opset=20, **constants):
        """Each expression is a result; `y0` names the first one."""
        body = "\n".join(f"y{i} = {expression}" for i, expression in enumerate(expressions))
        results = ", ".join(f"float[] y{i}" for i in range(len(expressions)))
        model = make_model(f"({arguments}) => ({results})", body, opset, **constants)
        kernel, session = (
            qfft.compile(qfft.onnx.import_model(model, whole=True).text),
            open_session(model),
        )
        for inputs in calls:
            expected = session.run(
                None, {v.name: x for v, x in zip(model.graph.input, inputs, strict=True)}
            )
            for expression, mine, theirs in zip(
                expressions, kernel(*inputs), expected, strict=True
            ):
                # ONNX Runtime's transforms are the less accurate.
                error = 2e-4 if "FT" in expression else 2e-6
                np.testing.assert_allclose(
                    mine, theirs, 2e-6, error, err_msg=expression, strict=True
                )

    def test_elementwise_ops(self):
        unary = "Abs Neg Reciprocal Sqrt Tanh Sin Cos Exp Log Sigmoid Relu LeakyRelu Elu Identity"
        expressions = [
            *(f"{op}(x)" for op in unary.split()),
            *(f"{op}(x, row)" for op in ("Add", "Sub", "Mul", "Div")),
            "Max(x, row, half)",
            "Min(x, y1)",
            "Clip(x, , half)",
            "Pow(y0, half)",
            "Pow(x, two)",
            "LeakyRelu<alpha = 0.3>(x)",
            "ReduceL2(x, last)",
            "ReduceSum<keepdims = 0>(x, last)",
            "ReduceSumSquare(x, last)",
        ]
        constants = {"half": np.float32(0.5), "two": np.float32(2), "last": [-1]}
        self.check(
            "float[N, 9, 3] x, float[9, 1] row",
            expressions,
            (noise(2, 9, 3), noise(9, 1)),
            **constants,
        )

    def test_views(self):
        expressions = [
            "Transpose(x)",
            "Transpose<perm = [0, 2, 1]>(x)",
            "Reshape(x, regroup)",
            "Reshape(y1, flat)",
            "Flatten<axis = 2>(x)",
            "Unsqueeze(x, ends)",
            "Squeeze(y5, ends)",
            "Slice(x, starts, stops, axes, steps)",
            "Slice(x, stops, starts, axes, back)",
            "Gather<axis = -1>(x, minus)",
            "Gather<axis = 1>(y1, one)",
            "Concat<axis = 1>(x, y6)",
            "Concat<axis = -1>(y9, y9)",
            *(f'Pad<mode = "{mode}">(x, pads)' for mode in ("constant", "reflect", "edge", "wrap")),
        ]
        self.check(
            "float[N, 6, T] x",
            expressions,
            [noise(2, 6, 5)],
            [noise(3, 6, 17)],
            regroup=[0, 2, 3, -1],
            flat=[-1, 3],
            ends=[0, -1],
            starts=[1, -4],
            stops=[2**63 - 1, -1],
            axes=[1, 2],
            steps=[2, 1],
            back=[-2, -1],
            minus=-1,
            one=[1],
            pads=[0, 1, 3, 0, 0, 2],
        )

    def test_transforms(self):
        expressions = [
            "HannWindow(n)",
            "STFT(x, hop, y0)",
            "STFT<onesided = 0>(x, hop, , n)",
            "DFT<onesided = 1>(x, n)",
            "DFT<inverse = 1>(y3)",
            "DFT(y1, hop, minus)",
            "DFT(x)",
        ]
        self.check(
            "float[N, T, 1] x",
            expressions,
            [noise(2, 30, 1)],
            [noise(1, 9, 1)],
            n=8,
            hop=3,
            minus=-3,
        )

    def test_transposed_convolutions(self):
        attributes = [
            "strides = [2], pads = [1, 0], output_padding = [1]",
            "group = 2, dilations = [2]",
            *(
                f'strides = [2], auto_pad = "{mode}"'
                for mode in ("SAME_UPPER", "SAME_LOWER", "VALID")
            ),
            "strides = [2], output_shape = [14]",
            "strides = [2], output_shape = [16]",
        ]
        expressions = [f"ConvTranspose<{text}>(x, w)" for text in attributes]
        self.check("float[N, 4, 7] x", expressions, [noise(2, 4, 7)], w=noise(4, 3, 3), opset=11)

    def test_sizes_that_are_equal_by_arithmetic(self):
        self.check(
            "float[1, 4, T] x",
            [
                "Conv<pads = [3, 3], dilations = [3]>(x, w)",
                "Add(x, y0)",
                "ConvTranspose<strides = [3]>(y1, w)",
                "Conv<strides = [3]>(y2, w)",
                "Mul(y3, x)",
            ],
            *([noise(1, 4, length)] for length in (1, 50)),
            w=noise(4, 4, 3) / 4,
        )

    def test_beyond_the_ends(self):
        expressions = ["Slice(x, far, further, zero, back)", 'Pad<mode = "wrap">(x, pads)']
        self.check(
            "float[T] x",
            expressions,
            [noise(3)],
            far=[-100],
            further=[-200],
            zero=[0],
            back=[-1],
            pads=[7, 5],
        )

    def test_a_reflection_that_is_too_wide_is_refused(self):
        model = make_model(
            "(float[T] x) => (float[] y)", 'y = Pad<mode = "reflect">(x, pads)', pads=[3, 0]
        )
        kernel = qfft.compile(qfft.onnx.import_model(model).text)
        self.assertEqual(kernel(np.arange(4, dtype="f")).tolist(), [3, 2, 1, 0, 1, 2, 3])
        self.assertRaisesRegex(ValueError, "break a constraint", kernel, noise(3))

    def test_sizes_that_may_broadcast_are_left(self):
        model = make_model("(float[M] x, float[N] z) => (float[] y)", "y = Add(x, z)")
        self.assertRaisesRegex(
            qfft.onnx.Unsupported, "Add #0: .* not known to be equal", qfft.onnx.import_model, model
        )


class Command(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        body = '["spectrum"] z = DFT(x, , axis)\n ["sharpen"] y = Hardmax(z)'
        onnx.save(make_model("(float[N, 4, 1] x, int64 axis) => (float[] y)", body), "é 1.onnx")
        Path("out.mlir").write_text("precious")

    def run_import(self, *flags, model="é 1.onnx"):
        return subprocess.run(
            ["qfft-onnx", "import", model, "-o", "out.mlir", *flags], capture_output=True, text=True
        )

    def test_it_writes_what_it_can_and_names_the_rest(self):
        process = self.run_import("--constant", "axis=1", "--size", "N=2")
        self.assertEqual(
            (process.returncode, process.stderr),
            (0, "warning: left Hardmax 'sharpen': qfft has no such op\n"),
        )
        self.assertIn("// @part0: ('x') -> ('z')", Path("out.mlir").read_text())
        self.assertEqual(
            qfft.compile("out.mlir")(np.ones((2, 4, 1), "f"))[1, :, 0].tolist(), [4, 0, 0, 0]
        )

    def test_refusals(self):
        Path("cut.onnx").write_bytes(Path("é 1.onnx").read_bytes()[:40])
        for message, flags, options in [
            ("cannot take DFT 'spectrum': its axis 'axis' is not constant", [], {}),
            ("cannot take Hardmax 'sharpen'", ["--constant", "axis=1", "--whole"], {}),
            ("axis 7 is outside the rank of 3", ["--constant", "axis=7"], {}),
            ("expected int64 of shape [], but found float64", ["--constant", "axis=1.5"], {}),
            ("no input 'other'; it has x, axis", ["--constant", "other=1"], {}),
            ("no input has a size named 'T'", ["--size", "T=1"], {}),
            ("'cut.onnx' is not valid ONNX", [], {"model": "cut.onnx"}),
            ("No such file", [], {"model": "missing.onnx"}),
        ]:
            process = self.run_import(*flags, **options)
            self.assertEqual((process.returncode, Path("out.mlir").read_text()), (1, "precious"))
            self.assertIn(message, process.stderr)
            self.assertNotIn("Traceback", process.stderr)


unittest.main()
