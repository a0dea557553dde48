"""The field of FFT rivals."""

from functools import cache

from bench.harness import machine
from bench.harness.settings import Settings
from bench.rivals import ipp
from bench.rivals.ducc import Ducc
from bench.rivals.fftw import Fftw
from bench.rivals.mkl import Mkl
from bench.rivals.transform import FftLibrary


@cache
def load(settings: Settings) -> list[FftLibrary]:
    # FFTW's AVX-512 build is not always its faster one, so both race.
    avx512 = [Fftw(settings, avx512=True)] if machine.uses_avx512(settings) else []
    return [Fftw(settings, avx512=False), *avx512, Mkl(), ipp.load(settings), Ducc(settings)]


def describe(settings: Settings) -> dict[str, str]:
    return {library.name: library.description for library in load(settings)}
