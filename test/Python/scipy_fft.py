# REQUIRES: scipy
# RUN: %unittest
"""qfft.fft against scipy.fft, and as its backend."""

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
        ]:
            for module in qfft.fft, scipy.fft:
                with self.subTest(module=module, name=name, kwargs=kwargs):
                    self.assertRaises(error, getattr(module, name), *args, **kwargs)

    def test_as_a_backend(self):
        spy = self.enterContext(mock.patch("qfft.fft._transform", wraps=qfft.fft._transform))
        with scipy.fft.set_backend(qfft.fft, only=True):
            assert_allclose(scipy.signal.fftconvolve([1, 2, 3], [1, 1]), [1, 3, 5, 3])
        self.assertEqual(spy.call_count, 3)
        with scipy.fft.set_backend(qfft.fft):
            assert_allclose(scipy.fft.dct([1, 1]), [4, 0], atol=1e-15)
            self.assertEqual(scipy.fft.fft(np.ones(2, np.longdouble)).dtype, np.clongdouble)


unittest.main()
