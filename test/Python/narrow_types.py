# RUN: %unittest
"""Arrays of the types that NumPy lacks go into and come out of kernels."""

import unittest

import ml_dtypes
import numpy as np
import qfft


def compile_op(op, argument, result):
    return qfft.compile(f"""func.func @f(%x: {argument}) -> {result} {{
      %y = {op.format(argument, result)}
      return %y : {result}
    }}""")


class NarrowTypes(unittest.TestCase):
    def test_nibbles(self):
        shift = compile_op("qfft.fftshift %x : ({}) -> {}", *["tensor<?xi4>"] * 2)
        values = np.arange(-8, 7, dtype=np.int8)
        for x in values, values.astype(ml_dtypes.int4), values.astype(ml_dtypes.int4)[::2]:
            y = shift(x)
            self.assertEqual(y.dtype, ml_dtypes.int4)
            np.testing.assert_array_equal(y.astype(int), np.fft.fftshift(x.astype(int)))
        self.assertRaisesRegex(ValueError, "i4 cannot hold", shift, np.int8([8]))
        self.assertRaisesRegex(
            TypeError, "expected tensor<.xi4>", shift, values.astype(ml_dtypes.uint4)
        )

    def test_float8(self):
        widen = compile_op("arith.extf %x : {} to {}", "tensor<2xf8E4M3FN>", "tensor<2xf32>")
        x = np.array([448, -0.3125], ml_dtypes.float8_e4m3fn)
        for given in x, x.view(np.uint8):
            np.testing.assert_array_equal(widen(given), [448, -0.3125])
        self.assertRaises(TypeError, widen, x.astype(ml_dtypes.float8_e5m2))
        self.assertRaises(TypeError, widen, [1, 2])

    def test_half_complex(self):
        fft = compile_op(
            "qfft.fft %x : ({}) -> {}", "tensor<2xcomplex<f16>>", "tensor<2xcomplex<f32>>"
        )
        np.testing.assert_array_equal(fft(np.float16([[1, 2], [3, 5]])), [4 + 7j, -2 - 3j])

    def test_quantized_signature(self):
        read = compile_op(
            "quant.dcast %x : {} to {}", "tensor<2x!quant.uniform<u8:f32, 0.5:1>>", "tensor<2xf32>"
        )
        np.testing.assert_array_equal(read(np.uint8([0, 255])), [-0.5, 127])


unittest.main()
