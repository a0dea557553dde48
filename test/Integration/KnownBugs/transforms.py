# RUN: %python %s %t
"""Transforms that other tools have got wrong, each with its right answer."""

import numpy as np
from qfft_test import checks
from qfft_test.case import Case, single_op
from qfft_test.cases.fourier import error_bound, primitive, transform
from qfft_test.dtypes import C64, F32, F64
from qfft_test.runner import run
from qfft_test.samples import Samples, hamming, hann

samples = Samples(24)
RAMP = np.float32([1, 2, 3, 4])
SPECTRUM = np.complex64([10, -2 + 2j, -2])
SIX_DIGITS = checks.within(2e-6, 1e-6)


def literal(name, x, expected, **attributes):
    return single_op(name, x, expected=expected, check=SIX_DIGITS, **attributes)


def half_spectra():
    yield literal("irfft", SPECTRUM, RAMP, lengths=[4])
    yield transform("irfft", samples.noise(481, C64), lengths=[960])
    yield literal("irfft", SPECTRUM, RAMP)
    yield literal("irfft", SPECTRUM, [0.4, 1.639155, 1.929772, 2.870228, 3.160845], lengths=[5])
    for norm, factor in (("backward", 1), ("ortho", 2), ("forward", 4)):
        yield literal("irfft", SPECTRUM, RAMP * factor, lengths=[4], norm=norm)

    case = Case("ONNX's inverse one-sided DFT")
    pairs = case.input(np.float32([[[10, 0], [-2, 2], [-2, 0]]]))
    signal = case.op("irfft", case.op("view_as_complex", pairs), dims=[1])
    yield case.returns(signal, SIX_DIGITS, [RAMP])


def axes_and_sizes():
    yield literal("rfft", RAMP[None], SPECTRUM[None], dims=[-1])
    yield literal("rfft", RAMP[:, None], SPECTRUM[:, None], dims=[0])
    yield literal("rfft", RAMP.reshape(2, 2), [[10, -2], [-4, 0]], dims=[-2, -1])
    yield literal("rfft", RAMP[:3], [6, -1.5 + 0.866025j])
    for length in (20, 400, 960):
        yield transform("rfft", samples.noise(length))


def exact_zeros():
    """The phase of a negative real bin is +pi only if its imaginary part is +0."""
    accurate = checks.relative_l2(error_bound(F32, [34]), [-1])

    def check(actual, expected):
        edges = actual[..., [0, -1]].imag
        return checks.same_bits(edges, np.zeros_like(edges)) or accurate(actual, expected)

    for shape in ((20,), (19, 20), (1, 512), (9, 34)):
        yield single_op("rfft", samples.noise(shape), check=check)


def spectrogram(title, signals, window, shape=None, **attributes):
    case = Case(title)
    spectra = case.op("stft", case.input(*signals), window, center=False, **attributes)
    pairs = case.op("view_as_real", spectra)
    assert shape in (None, pairs.shape)
    return case.returns(pairs, checks.relative_l2(error_bound(F32, [attributes["n_fft"]]), [2, 3]))


def framing():
    short = [samples.noise((1, 16))]
    yield spectrogram("frames by length, not bins", short, None, (1, 5, 5, 2), n_fft=8, hop=2)
    yield spectrogram(
        "frames by n_fft, not window", short, hamming(4), (1, 5, 5, 2), n_fft=8, hop=2
    )
    signals = [samples.noise(shape) for shape in ((1, 64), (3, 20))]
    yield spectrogram("dynamic signal", signals, hann(20), n_fft=20, hop=5)
    for n_fft, hop, length in ((128, 8, 1024), (100, 10, 1000)):
        signal = [samples.noise((1, length))]
        yield spectrogram("many short frames", signal, None, n_fft=n_fft, hop=hop)


def envelopes():
    def starts_at_zero(actual, expected):
        return checks.within()(actual[0], np.float32(0)) or SIX_DIGITS(actual, expected)

    spectra = samples.noise((4, 5), C64)
    yield single_op("istft", spectra, hann(8), n_fft=8, hop=2, center=False, check=starts_at_zero)

    case = Case("divides by the squared window")
    spectra = case.op("stft", case.input(np.ones(64, F32)), hann(16), n_fft=16, hop=4)
    signal = case.op("istft", spectra, hann(16), n_fft=16, hop=4)
    yield case.returns(signal, SIX_DIGITS, np.ones(64))


def huge_grids():
    """Their runs of rows do not fill the last panel."""
    for kind, n, plan in (
        ("c2c", 36 * 8192, "grid4(36, 8*32*32)"),
        ("r2c", 64 * 8448, "grid4(8*8, 8*32*33)"),
        ("c2r", 64 * 8448, "grid4(8*8, 8*32*33)"),
    ):
        yield primitive(samples, kind, (1, n), F64).plan(plan)


run([*huge_grids(), *half_spectra(), *axes_and_sizes(), *exact_zeros(), *framing(), *envelopes()])
