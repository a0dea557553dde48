# REQUIRES: scipy
# RUN: %unittest
"""qfft.fft against scipy.fft, and as its backend."""

import functools
import inspect
import unittest
from unittest import mock

import numpy as np
import qfft
import scipy.fft
import scipy.signal
from numpy.testing import assert_allclose

FAMILIES = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
NAMES = [family + suffix for family in FAMILIES for suffix in ("", "2", "n")]
HELPERS = ["fftshift", "ifftshift", "fftfreq", "rfftfreq"]
X = np.random.default_rng(0).standard_normal((3, 1, 4, 6))


class Functions(unittest.TestCase):
    def compare(self, name, *args, **kwargs):
        with self.subTest(name=name, args=args[1:], kwargs=kwargs):
            actual, expected = (getattr(m, name)(*args, **kwargs) for m in (qfft.fft, scipy.fft))
            tolerance = 50 * np.finfo(expected.dtype).eps * np.abs(expected).max(initial=0)
            assert_allclose(actual, expected, atol=tolerance, strict=True)

    def test_signatures(self):
        def describe(function):
            return [
                (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
            ]

        for name in NAMES + HELPERS:
            self.assertEqual(describe(getattr(qfft.fft, name)), describe(getattr(scipy.fft, name)))

    def test_every_transform(self):
        for turn, name in enumerate(NAMES):
            x = X if name.startswith(("rfft", "ihfft")) else X + 1j * X[::-1]
            self.compare(name, x, norm=(None, "ortho", "forward", "backward")[turn % 4])
            single = x.astype(np.float32 if x is X else np.complex64)
            self.compare(name, single, *(((5, 3), (-1, 0)) if name[-1] in "2n" else (7, 0)))

    def test_helpers(self):
        self.compare("fftshift", X, axes=-1)
        self.compare("ifftshift", X)
        self.compare("fftfreq", 5, 0.1)
        self.compare("rfftfreq", 6)

    def test_odd_inputs(self):
        for x in (
            [1, 2, 3],
            [True, False, True],
            X.astype("f2"),
            X.astype(">f8"),
            X.T,
            X[:0],
            X[0, 0, 0],
        ):
            self.compare("fft", x)
        self.compare("fftn", X, s=[4, -1], axes=np.array([0, 2]))
        self.compare("fftn", X, s=5)
        self.compare("irfft2", X, s=[-1, -1])
        self.compare("irfft", X, workers=-1)
        self.compare("irfftn", X[..., :1], s=[4, 1], axes=[2, 3])

    def test_no_axes_and_one_bin(self):
        for x, options in (X, {"axes": ()}), (X, {"s": ()}), (X[0, 0, 0, 0], {}):
            self.compare("fftn", x, **options)
            self.compare("ifftn", x.astype("f2"), **options)
        self.compare("irfftn", X[..., :1] + 1j, axes=[2, 3])
        self.compare("hfft2", X + 1j, axes=[0, 1], norm="ortho")

    def test_errors_are_of_scipys_kinds(self):
        for error, name, args, kwargs in [
            (ValueError, "fft", [X, 0], {}),
            (ValueError, "fft", [X, -1], {}),
            (ValueError, "fft", [[]], {}),
            (IndexError, "fft", [X], {"axis": 4}),
            (ValueError, "fft", [X], {"norm": "none"}),
            (ValueError, "fft", [X], {"workers": 0}),
            (TypeError, "fft", [X, 2.5], {}),
            (NotImplementedError, "fft", [X], {"plan": 1}),
            (TypeError, "rfft", [X * 1j], {}),
            (ValueError, "fftn", [X], {"axes": [1, 1]}),
            (ValueError, "fftn", [X, [2, 2], [0]], {}),
            (ValueError, "fft2", [X[0, 0, 0]], {}),
            (ValueError, "fftn", [X, [2.5]], {}),
            (TypeError, "fft", [X], {"axis": None}),
            (ValueError, "rfftn", [X], {"axes": ()}),
            (ValueError, "irfftn", [X], {"axes": ()}),
            (ValueError, "irfft", [X], {"axis": 1}),
        ]:
            for module in qfft.fft, scipy.fft:
                with self.subTest(module=module, name=name, kwargs=kwargs):
                    self.assertRaises(error, getattr(module, name), *args, **kwargs)


class Kernels(unittest.TestCase):
    def setUp(self):
        target = "qfft._fft_kernels.compile"
        self.compile = self.enterContext(mock.patch(target, wraps=qfft.compile))
        # No other test has transforms with threads on a middle axis.
        self.transform = functools.partial(qfft.fft.rfft, axis=1, workers=2)

    def test_one_serves_all_lengths_until_one_earns_its_own(self):
        random = np.random.default_rng(1)
        for n in (*range(1, 40), 97, 1000):
            x = random.standard_normal((2, n, 3))
            for length in None, n + 2, n // 2 + 1:
                assert_allclose(self.transform(x, length), np.fft.rfft(x, length, 1), atol=1e-11)
        self.assertEqual(self.compile.call_count, 1)

        x = random.standard_normal((64, 256, 8))
        calls = 0
        while self.compile.call_count == 1:
            y, calls = self.transform(x), calls + 1
        self.assertIn("tensor<?x256x?xf64>", self.compile.call_args.args[0])
        assert_allclose(y, np.fft.rfft(x, axis=1), atol=1e-11)
        # That is some gigabytes of signals.
        self.assertTrue(1000 < calls < 5000, calls)


class ScipyBackend(unittest.TestCase):
    def setUp(self):
        self.spy = self.enterContext(mock.patch("qfft.fft.prepare", wraps=qfft.fft.prepare))
        self.addCleanup(scipy.fft.set_global_backend, "scipy", try_last=True)

    def check(self):
        self.spy.reset_mock()
        assert_allclose(scipy.signal.fftconvolve([1, 2, 3], [1, 1]), [1, 3, 5, 3])
        self.assertEqual(self.spy.call_count, 3)
        assert_allclose(scipy.fft.dct([1, 1]), [4, 0], atol=1e-15)
        assert_allclose(scipy.fft.idstn(scipy.fft.dstn(x=X)), X)
        assert_allclose(scipy.fft.ifht(scipy.fft.fht(X, 0.1, 0), 0.1, 0), X)
        self.assertEqual(scipy.fft.fft(np.ones(2, np.longdouble)).dtype, np.clongdouble)
        # More axes than a kernel may have.
        self.assertEqual(scipy.fft.fftn(np.ones([1] * 20)).item(), 1)
        self.assertRaisesRegex(ValueError, "must not be zero", scipy.fft.fft, X, workers=0)
        self.assertRaisesRegex(NotImplementedError, "precomputed plan", scipy.fft.fft, X, plan=1)

    def test_in_a_block(self):
        for only in False, True:
            with scipy.fft.set_backend(qfft.fft, only=only):
                self.check()

    def test_globally(self):
        for only in False, True:
            scipy.fft.set_global_backend(qfft.fft, only=only)
            self.check()

    def test_registered(self):
        # Nothing public undoes this, so it is the last test by name.
        scipy.fft.register_backend(qfft.fft)
        self.check()


unittest.main()
