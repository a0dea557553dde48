# RUN: %unittest
"""qfft.compile, and calls to its result."""

import codecs
import faulthandler
import subprocess
import tempfile
import threading
import tracemalloc
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import qfft
from numpy.testing import assert_allclose, assert_array_equal

RFFT = """func.func @f(%x: tensor<?x12xf32>) -> tensor<?x7xcomplex<f32>> {
  %y = qfft.rfft %x : (tensor<?x12xf32>) -> tensor<?x7xcomplex<f32>>
  return %y : tensor<?x7xcomplex<f32>>
}"""
X = np.random.default_rng(0).standard_normal((5, 12), np.float32)


def identity(type_text):
    return qfft.compile(f"!t = {type_text}\nfunc.func @f(%x: !t) -> !t {{ return %x : !t }}")


class Foreign:
    """An array that is only known through DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


class RunTimeLengths(unittest.TestCase):
    TEXT = """!t = tensor<?xcomplex<f64>>
    func.func @f(%x: !t, %n: index) -> !t {
      %y = qfft.fft %x lengths [%n] : (!t, index) -> !t
      return %y : !t
    }"""
    x = np.random.default_rng(1).standard_normal(200).view(np.complex128)

    def test_tables_are_kept_for_their_own_length(self):
        kernel = qfft.compile(self.TEXT)
        # More lengths than a thread keeps tables for, in an order that both hits and misses.
        lengths = np.random.default_rng(2).integers(60, 110, 400).tolist()
        with ThreadPoolExecutor(3) as pool:
            results = pool.map(lambda n: kernel(self.x, n), lengths)
        for n, y in zip(lengths, results, strict=True):
            assert_allclose(y, np.fft.fft(self.x, n), atol=1e-12)

    def test_a_function_may_have_the_name_of_the_second_entry_point(self):
        other = "func.func @f_again(%x: !t, %n: index) -> !t { return %x : !t }"
        kernel = qfft.compile(self.TEXT + other, entry="f")
        for _ in range(3):
            assert_allclose(kernel(self.x, 67), np.fft.fft(self.x, 67), atol=1e-12)


class Calls(unittest.TestCase):
    rfft = qfft.compile(RFFT)

    def test_any_layout_and_library(self):
        unaligned = np.frombuffer(b"." + X.tobytes(), np.float32, offset=1).reshape(X.shape)
        for x in X, X[::-2], X[:0], np.asfortranarray(X), X.astype(">f4"), unaligned:
            assert_allclose(self.rfft(x), np.fft.rfft(x), atol=2e-6)
        for x in X, X[::2], np.asfortranarray(X):
            assert_allclose(self.rfft(Foreign(x)), np.fft.rfft(x), atol=2e-6)

    def test_results_are_ordinary_arrays(self):
        y = self.rfft(X)
        self.assertTrue(y.flags.c_contiguous and y.flags.writeable)
        self.assertEqual((y.dtype, y.ctypes.data % 64), (np.complex64, 0))

    def test_contiguous_inputs_are_not_copied(self):
        big = np.zeros((100_000, 12), np.float32)
        for x in big, Foreign(big):
            tracemalloc.start()
            y = self.rfft(x)
            self.assertLess(tracemalloc.get_traced_memory()[1], y.nbytes + big.nbytes // 10)
            tracemalloc.stop()

    def test_scalars_and_several_results(self):
        kernel = qfft.compile(
            """func.func @f(%n: index, %s: tensor<f32>, %k: i8) -> (tensor<?xf32>, i8) {
              %x = qfft.fftfreq %n : (index) -> tensor<?xf32>
              %y = qfft.scale %x, %s : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
              return %y, %k : tensor<?xf32>, i8
            }"""
        )
        y, k = kernel(4, 8.0, np.int64(-7))
        self.assertEqual((y.tolist(), k), ([0, 2, -4, -2], -7))
        with self.assertRaisesRegex(ValueError, r"the sizes -1, \(\), 0 break a constraint of @f"):
            kernel(-1, 1.0, 0)
        self.assertRaises(TypeError, kernel, 4.5, 1.0, 0)
        self.assertRaises(OverflowError, kernel, 4, 1.0, 300)
        self.assertRaises(OverflowError, kernel, 4, 1.0, np.int64(300))

    def test_every_element_type(self):
        types = {
            "i1": "?",
            "ui8": "u1",
            "i64": "i8",
            "f16": "f2",
            "bf16": "u2",
            "complex<f64>": "c16",
        }
        for element, dtype in types.items():
            x = np.arange(3).astype(dtype)
            assert_array_equal(identity(f"tensor<?x{element}>")(x), x, strict=True)

    def test_a_mismatch_names_both_sides(self):
        expected = r"argument 0 of @f: expected tensor<\?x12xf32>, but found "
        for x, error, found in [
            (X.astype(float), TypeError, r"float64 of shape \(5, 12\)"),
            (X.T, ValueError, r"float32 of shape \(12, 5\)"),
            (X[0], ValueError, r"float32 of shape \(12,\)"),
            ("text", TypeError, "str"),
            (1.0, TypeError, "float"),
        ]:
            self.assertRaisesRegex(error, expected + found, self.rfft, x)
        self.assertRaisesRegex(TypeError, "takes 1 arguments, but got 2", self.rfft, X, X)

    def test_threads_share_a_kernel(self):
        inputs = [np.full((2000, 12), i, np.float32) for i in range(40)]
        with ThreadPoolExecutor(4) as pool:
            for i, y in enumerate(pool.map(self.rfft, inputs)):
                assert_array_equal(y[:, 0], 12 * i)

    def test_the_gil_is_released(self):
        """The kernel returns only once Python, in another thread, has written to its flag."""
        wait = qfft.compile(
            """func.func @f(%address: i64) {
              %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
              %one = arith.constant 1 : i32
              llvm.store volatile %one, %pointer : i32, !llvm.ptr
              scf.while : () -> () {
                %seen = llvm.load volatile %pointer : !llvm.ptr -> i32
                %waits = arith.cmpi eq, %seen, %one : i32
                scf.condition(%waits)
              } do {
                scf.yield
              }
              return
            }"""
        )
        flag = np.zeros(1, np.int32)
        thread = threading.Thread(target=wait, args=[flag.ctypes.data])
        faulthandler.dump_traceback_later(60, exit=True)
        thread.start()
        while flag[0] == 0:
            pass
        flag[0] = 2
        thread.join()
        faulthandler.cancel_dump_traceback_later()
        self.assertEqual(flag[0], 2)


class Compiling(unittest.TestCase):
    def test_sources(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "é {1}.mlir")
            path.write_bytes(codecs.BOM_UTF8 + RFFT.replace("\n", "\r\n").encode())
            bytecode = subprocess.check_output(["qfft-opt", "--emit-bytecode", path])
            for source in path, str(path), bytecode:
                assert_allclose(qfft.compile(source)(X), np.fft.rfft(X), atol=2e-6)
        self.assertRaises(FileNotFoundError, qfft.compile, "missing.mlir")

    def test_options(self):
        for options in {"portable": True}, {"threads": 2}, {"cpu": "generic"}:
            x = np.tile(X, (4000, 1))
            assert_allclose(qfft.compile(RFFT, **options)(x), np.fft.rfft(x), atol=2e-6)
        self.assertRaisesRegex(
            qfft.CompileError, "unknown CPU 'z80'", qfft.compile, RFFT, cpu="z80"
        )
        self.assertRaises(ValueError, qfft.compile, RFFT, threads=0)

    def test_entries(self):
        both = RFFT + RFFT.replace("@f", "@sin")
        self.assertIn("@sin(tensor<?x12xf32>)", repr(qfft.compile(both, entry="sin")))
        self.assertRaisesRegex(qfft.CompileError, "the module has f, sin", qfft.compile, both)

    def test_diagnostics_are_located(self):
        with self.assertRaisesRegex(qfft.CompileError, r"^<text>:2:8: 'qfft.rfft' op .*\(C2\)"):
            qfft.compile(RFFT.replace("%x :", "%x dims [5] :"))
        self.assertRaisesRegex(qfft.CompileError, "<text>:1:", qfft.compile, "func.func {")


unittest.main()
