# RUN: %python %s %t
"""Chains that are long enough to take many tiles, with every kind of last tile."""

import numpy as np
from qfft_test import checks
from qfft_test.case import Case, Index, single_op
from qfft_test.configurations import THREADED
from qfft_test.dtypes import C64, C128, F32, F64, I16
from qfft_test.runner import run
from qfft_test.samples import Samples, hamming, hann
from qfft_test.upstream import pad

samples = Samples(61)
CLOSE = checks.relative_l2(2e-6, [-1])


def noise(shapes, dtype):
    return [samples.noise(shape, dtype) for shape in shapes]


def filtered(shapes, dims=(-1,), length=None):
    case = Case(f"filter {shapes}")
    n = length or shapes[0][-1]
    lengths = None if length is None else [length]
    spectra = case.op("rfft", noise(shapes, F32), dims=dims, lengths=lengths)
    products = case.op("scale", spectra, samples.noise(n // 2 + 1, C64))
    full = [*shapes[0][-len(dims) : -1], n]
    return case.returns(case.op("irfft", products, dims=dims, lengths=full), CLOSE)


def mixed_rows():
    """A shift across the batch forbids sharing tiles."""
    case = Case("rows that move")
    spectra = case.op("fftshift", case.op("fft", noise([(300, 64)], C64)), dims=[0])
    return case.returns(case.op("ifft", spectra), CLOSE)


def added_rows():
    """Nor has the first transform the rows that padding adds."""
    case = Case("rows that are added")
    signals = case.op("irfft", noise([(70, 33)], C64))
    spectra = case.op("rfft", pad(case, signals, [0, 0], [500, 0], 0))
    return case.returns(spectra, checks.relative_l2(2e-6))


def masked(shapes, n_fft, hop):
    case = Case(f"mask {shapes}")
    window = hamming(n_fft)
    signal = case.op("dequantize", noise(shapes, I16), np.float32(1e-4), np.int32(0), dtype=F32)
    spectra = case.op("stft", signal, window, n_fft=n_fft, hop=hop)
    spectra = case.op("scale", spectra, samples.uniform(n_fft // 2 + 1, 0, 1))
    return case.returns(case.op("istft", spectra, window, n_fft=n_fft, hop=hop), CLOSE)


def istft(shapes, n_fft, window, dtype=C64, **options):
    return single_op("istft", noise(shapes, dtype), window, n_fft=n_fft, check=CLOSE, **options)


def cases():
    yield filtered([(67, 1024)])
    yield filtered([(1001, 20)])
    yield filtered([(3, 70, 2, 100)], length=128)
    yield filtered([(9, 2, 12, 30)], dims=(-2, -1))
    yield filtered([(2, 301, 48), (0, 5, 48), (3, 1, 48), (1, 64, 48)])
    yield mixed_rows()
    yield added_rows()
    yield masked([(2, 30011), (1, 500)], 400, 160)
    yield masked([(20000,)], 64, 24)
    yield istft([(2, 3001, 11), (1, 2, 11), (1, 205, 11)], 20, hann(20), hop=5)
    yield istft([(150, 257)], 512, hann(512), hop=256, length=40000)
    yield istft([(2, 400, 16)], 31, hamming(31, F64), C128, hop=7, center=False)
    yield istft([(700, 9), (3, 9)], 16, hamming(16), hop=16, length=Index(9999, 7000))
    for shapes, hop, dtype in [
        ([(2, 1500, 7)], 3, F32),
        ([(3, 90, 100), (1, 1, 100)], 37, C64),
        ([(5000, 64)], 1, F64),
    ]:
        yield single_op("overlap_add", noise(shapes, dtype), hop=hop, check=CLOSE)


run(cases(), THREADED)
