"""The pipelines that are transforms and elementwise work."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bench.harness import buffers, mlir, native
from bench.harness.contest import Contestant, Reference, Task
from bench.harness.settings import Settings
from bench.rivals import pytorch
from bench.rivals.transform import FftLibrary, Problem
from bench.suites import example
from bench.suites.example import I16_SCALE, TOLERANCE
from bench.suites.glue import Tiling


def whisper(settings: Settings) -> Task:
    length, hop, frames, bins = 400, 160, 3001, 201
    program, torch = example.read("whisper"), pytorch.load()
    window = mlir.find_constant(program, (length,), "f4")
    scaled_window = buffers.aligned(window * I16_SCALE)
    audio, powers = buffers.random((480000,), "i2"), buffers.zeros((frames, bins), "f4")

    padded = np.pad(audio * I16_SCALE, length // 2, "reflect")
    framed = np.lib.stride_tricks.sliding_window_view(padded, length)[::hop]
    reference = Reference(np.abs(np.fft.rfft(framed * window)) ** 2, TOLERANCE, TOLERANCE)

    def joined(library: FftLibrary) -> Iterator[Contestant]:
        for tile in (1, 8, 32):
            signal, spectrum = (
                buffers.zeros((tile, length), "f4"),
                buffers.zeros((tile, bins), "c8"),
            )
            plan = library.plan(Problem("r2c", (1,), signal, spectrum, may_destroy_source=True))
            tiling = Tiling([plan], frames, tile, settings.threads)
            glue = native.support(settings).whisper
            call = native.Call(glue, tiling, audio, len(audio), scaled_window, powers)
            yield Contestant(call, f"tiles of {tile} {plan.detail}".strip())

    x, w = torch.from_numpy(audio), torch.from_numpy(scaled_window)

    def in_pytorch() -> Any:
        spectra = torch.stft(x.float(), length, hop, window=w, return_complex=True).T
        return torch.addcmul(spectra.real.square(), spectra.imag, spectra.imag)

    return Task(program, [audio], powers, reference, example.rivals(settings, joined, in_pytorch))


def radar(settings: Settings) -> Task:
    size, antennas = 128, 12
    program, torch = example.read("radar"), pytorch.load()
    window = mlir.find_constant(program, (size,), "f4")
    samples = buffers.random((size, antennas, size, 2), "i2")
    magnitudes = buffers.zeros((size, antennas, size), "f4")

    # The Doppler window commutes with the range transform, so rivals apply both at the start.
    windows = window[:, None, None] * (window * np.float64(I16_SCALE))
    expected = np.abs(np.fft.fft2((samples @ [1, 1j]) * windows, axes=(0, 2)))

    def joined(library: FftLibrary) -> Iterator[Contestant]:
        # Padded rows keep a column from falling into a few cache sets.
        for pitch in (size, size + 8):
            signal, spectrum = (buffers.zeros((size, pitch), "c8")[:, :size] for _ in range(2))
            plan = library.plan(Problem("c2c", (0, 1), signal, spectrum, may_destroy_source=True))
            tiling = Tiling([plan], antennas, 1, settings.threads)
            glue = native.support(settings).radar
            call = native.Call(glue, tiling, samples, window, pitch, magnitudes)
            yield Contestant(call, f"row pitch {pitch} {plan.detail}".strip())

    x = torch.from_numpy(samples)
    w = torch.from_numpy(np.repeat(windows[..., None], 2, axis=-1).astype("f4"))

    def in_pytorch() -> Any:
        spectra = torch.fft.fft2(torch.view_as_complex(x.float().mul_(w)), dim=(0, 2))
        return torch.addcmul(spectra.real.square(), spectra.imag, spectra.imag).sqrt_()

    rivals = example.rivals(settings, joined, in_pytorch)
    return Task(program, [samples], magnitudes, Reference(expected, TOLERANCE, TOLERANCE), rivals)


def fast_convolution(settings: Settings) -> Task:
    rows, length, bins = 64, 4096, 2049
    program, torch = example.read("fast-convolution"), pytorch.load()
    response = mlir.find_constant(program, (bins,), "c8")
    scaled_response = buffers.aligned(response / length)
    signals, filtered = buffers.random((rows, length), "f4"), buffers.zeros((rows, length), "f4")
    expected = np.fft.irfft(np.fft.rfft(signals.astype("f8")) * response)

    def joined(library: FftLibrary) -> Iterator[Contestant]:
        for tile in (1, 8):
            spectrum = buffers.zeros((tile, bins), "c8")
            forward = Problem("r2c", (1,), signals[:tile], spectrum)
            inverse = Problem("c2r", (1,), spectrum, filtered[:tile], may_destroy_source=True)
            plans = [library.plan(forward), library.plan(inverse)]
            tiling = Tiling(plans, rows, tile, settings.threads)
            glue = native.support(settings).fastConvolution
            call = native.Call(glue, tiling, signals, scaled_response, filtered)
            yield Contestant(call, f"tiles of {tile} {plans[0].detail}".strip())

    x, h = torch.from_numpy(signals), torch.from_numpy(scaled_response)

    def in_pytorch() -> Any:
        return torch.fft.irfft(torch.fft.rfft(x).mul_(h), norm="forward")

    rivals = example.rivals(settings, joined, in_pytorch)
    return Task(program, [signals], filtered, Reference(expected, TOLERANCE, TOLERANCE), rivals)
