# REQUIRES: iree, jax
# RUN: %unittest
"""What jax.export gives runs through qfft.stablehlo, and agrees with JAX."""

import re
import subprocess
import unittest

import jax
import jax.numpy as jnp
import numpy as np
import qfft
import qfft.stablehlo
from jax import lax
from qfft_test.dtypes import C64, I8, U8
from qfft_test.samples import Samples

samples = Samples(17)
WINDOW = np.hanning(64).astype(np.float32)


def export(function, *shapes):
    return jax.export.export(jax.jit(function))(*shapes)


class Programs(unittest.TestCase):
    def check(self, function, *inputs, ops=(), shapes=None):
        text = qfft.stablehlo.import_module(export(function, *shapes or inputs))
        self.assertEqual(set(re.findall(r"= qfft\.(\w+)", text)), set(ops))
        actual, expected = qfft.compile(text)(*inputs), np.asarray(jax.jit(function)(*inputs))
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        self.assertLessEqual(
            np.linalg.norm(actual - 1.0 * expected), 2e-6 * np.linalg.norm(expected)
        )

    def test_transforms(self):
        x = samples.noise((4, 64))
        self.check(
            lambda x: jnp.abs(jnp.fft.rfft(x * WINDOW)), samples.noise((4, 64), U8), ops=["rfft"]
        )
        self.check(
            lambda z: jnp.fft.fftshift(jnp.fft.ifft2(z)), samples.noise((6, 10), C64), ops=["ifft"]
        )
        self.check(
            lambda x: jax.scipy.signal.fftconvolve(x[0], WINDOW[:9]), x, ops=["rfft", "irfft"]
        )
        batch = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, 64"), x.dtype)
        self.check(lambda x: jnp.fft.rfft(x * WINDOW), x, ops=["rfft"], shapes=[batch])

    def test_other_ops(self):
        x = samples.noise((4, 64))

        def smooth(state, row):
            return (state / 2 + jnp.fft.rfft(row).real,) * 2

        self.check(lambda x: lax.scan(smooth, jnp.zeros(33), x)[1], x, ops=["rfft"])
        self.check(lambda x: lax.cond(x.sum() > 0, lambda: jnp.sort(x), lambda: x.cumsum(1)), x)
        self.check(
            lambda x: jnp.clip(jnp.round(jax.nn.softmax(x @ x.T / 50) * 255), 0, 255).astype(U8), x
        )

    def test_indices_out_of_range(self):
        x = samples.noise((8, 3))
        for at in np.int32([5, 2, 99, -20]), np.uint8([5, 2, 200, 8]):
            self.check(lambda x, at: x.at[at].add(1), x, at)
            self.check(lambda x, at: x[at], x, at)
        self.check(lambda x: jnp.histogram(x, 4, (-1, 1))[0], x)

    def test_convolutions(self):
        for layouts, x, w, options in [
            (
                ("NHWC", "HWIO", "NHWC"),
                (2, 5, 6, 4),
                (3, 4, 4, 5),
                dict(lhs_dilation=(2, 3), padding=[(2, 1), (0, 4)]),
            ),
            (
                ("NCHW", "OIHW", "NHWC"),
                (1, 6, 5, 4),
                (4, 3, 3, 2),
                dict(
                    lhs_dilation=(2, 1),
                    rhs_dilation=(1, 2),
                    padding=[(-1, 3), (1, 1)],
                    feature_group_count=2,
                ),
            ),
            (
                ("NWC", "WIO", "NWC"),
                (2, 9, 3),
                (4, 3, 5),
                dict(lhs_dilation=(4,), padding=[(3, 3)]),
            ),
        ]:

            def layer(x, w, layouts=layouts, options=options, **more):
                strides = [1] * (x.ndim - 2)
                return lax.conv_general_dilated(
                    x, w, strides, dimension_numbers=layouts, **options, **more
                )

            data, weight = samples.noise(x), samples.noise(w)
            self.check(lambda x, w=weight, f=layer: f(x, w), data, ops=["conv2d_transpose"])
            self.check(layer, data, weight, ops=["conv2d_transpose"])
        self.check(
            lambda x, w: layer(x, w, preferred_element_type=np.int32),
            *(samples.noise(shape, I8) for shape in (x, w)),
            ops=["qnn_conv2d_transpose"],
        )
        self.check(
            lambda x: lax.conv(x, jnp.ones((2, 3, 2)), [2], "SAME"), samples.noise((1, 3, 9))
        )

    def test_quantizers_by_the_command(self):
        source = """!q = tensor<4x!quant.uniform<u8:f32, 0.5:3>>
        func.func @main(%x: tensor<4xf32>) -> (!q, tensor<4xf32>) {
          %q = stablehlo.uniform_quantize %x : (tensor<4xf32>) -> !q
          %y = stablehlo.uniform_dequantize %q : (!q) -> tensor<4xf32>
          return %q, %y : !q, tensor<4xf32>
        }"""
        text = subprocess.check_output(["qfft-stablehlo", "-"], input=source, text=True)
        self.assertRegex(text, "(?s)qfft.quantize.*qfft.dequantize")
        q, y = qfft.compile(text)(np.float32([0.25, 0.75, -9, 200]))
        np.testing.assert_array_equal(q, np.uint8([4, 4, 0, 255]), strict=True)
        np.testing.assert_array_equal(y, [0.5, 0.5, -1.5, 126])

    def test_refusals(self):
        with self.assertRaisesRegex(qfft.CompileError, "<text>:3:.*unsigned quantized"):
            qfft.stablehlo.import_module("""!q = tensor<4x!quant.uniform<u8:f32, 0.5>>
            func.func @f(%x: !q) -> !q {
              %y = stablehlo.add %x, %x : !q
              return %y : !q
            }""")
        with self.assertRaisesRegex(qfft.CompileError, "<text>:2:.*stablehlo.nonsense"):
            qfft.stablehlo.import_module("func.func @f() {\n stablehlo.nonsense\n}")
        with self.assertRaisesRegex(qfft.CompileError, "portable artifact"):
            qfft.stablehlo.import_module(export(jnp.sin, WINDOW).mlir_module_serialized)


unittest.main()
