# RUN: %python %s %t
"""stft and istft with every attribute."""

from qfft_test import checks
from qfft_test.case import Index, single_op
from qfft_test.cases.fourier import error_bound
from qfft_test.dtypes import C64, C128, F32, F64, I16
from qfft_test.runner import run
from qfft_test.samples import Samples, hamming, hann

samples = Samples(18)


def noise(shapes, dtype):
    return [samples.noise(s, dtype) for s in (shapes if isinstance(shapes, list) else [shapes])]


def stft(shapes, n_fft, window=None, dtype=F32, **options):
    check = checks.relative_l2(error_bound(dtype, [n_fft]), [-1])
    return single_op("stft", noise(shapes, dtype), window, n_fft=n_fft, check=check, **options)


def istft(shapes, n_fft, window=None, dtype=C64, **options):
    # Windowing, adding and dividing each round again.
    check = checks.relative_l2(2 * error_bound(dtype, [n_fft]), [-1])
    return single_op("istft", noise(shapes, dtype), window, n_fft=n_fft, check=check, **options)


def forward():
    yield stft(100, 16)
    for pad_mode in ("reflect", "constant", "replicate", "circular"):
        yield stft((3, 77), 20, hamming(20), hop=7, pad_mode=pad_mode)
    yield stft(11, 20, hop=3)
    yield stft((2, 2000), 400, hann(400), hop=160, center=False, runtime=True)
    yield stft((2, 3, 50), 15, hamming(10), hop=4, normalized=True)
    yield stft((2, 90), 16, hamming(11, F64), F64, hop=19, onesided=False)
    yield stft((2, 60), 12, hann(12), C64, onesided=False)
    yield stft(300, 34, hann(34), I16, hop=8)


def inverse():
    yield istft((9, 9), 16)
    yield istft((3, 41, 11), 20, hann(20), hop=5)
    yield istft((2, 7, 257), 512, hann(512), hop=256, runtime=True)
    yield istft((2, 3, 9, 8), 15, hamming(10), hop=4, normalized=True)
    yield istft((2, 9, 9), 16, hamming(16, F64), C128, hop=16, center=False)
    yield istft((2, 9, 12), 12, hamming(12), hop=5)
    for length in (30, 47, 80):
        yield istft((2, 9, 11), 20, hamming(20), hop=5, length=length)
    # A window shorter than the transform leaves no envelope at either end.
    yield istft((2, 9, 9), 16, hamming(8), hop=4, center=False, runtime=True)


def dynamic_sizes():
    signals = [(2, 300), (0, 40), (1, 20), (3, 57)]
    # Reflecting ten samples takes eleven.
    yield stft([*signals, (1, 11)], 20, hann(20), hop=5).rejects(2, 10)
    yield stft(signals, 20, hamming(20), hop=7, center=False).rejects(2, 19)
    spectra = [(2, 37, 11), (0, 4, 11), (3, 2, 11), (1, 1, 11)]
    yield istft(spectra[:3], 20, hann(20), hop=5).rejects(2, -1)
    yield istft(spectra, 20, hamming(20), hop=5, length=Index(150, 9, 40, 10)).rejects(2, 37, -5)
    yield istft((9, 9), 16, length=Index(20, 70))


run([*forward(), *inverse(), *dynamic_sizes()])
