"""The programs of docs/examples, against libraries joined by C++."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import buffers, mlir, native
from bench.harness.buffers import Array
from bench.harness.contest import Contestant, Reference, Row, Task, Unsupported, Variants
from bench.harness.settings import Settings
from bench.rivals import fft_libraries, pytorch
from bench.rivals.convolution import Convolution, Quantization
from bench.rivals.transform import FftLibrary, Problem
from bench.suites import conv
from bench.suites.glue import Tiling, in_scratch

_EXAMPLES = Path(__file__).resolve().parents[3] / "docs" / "examples"

_I16_SCALE = 2.0**-15
_TOLERANCE = 2e-6

# The scalar constants of the two examples that start with a layer.
_INPUT_ZERO_POINT, _OUTPUT_SCALE, _OUTPUT_ZERO_POINT = -7, np.float32(2**-5), 5

# A rival's convolution may move a few values by a step.
_RIVAL_TOLERANCE = 3e-3


def _read(name: str) -> str:
    return (_EXAMPLES / f"{name}.mlir").read_text()


def _rivals(
    settings: Settings,
    joined: Callable[[FftLibrary], Iterable[Contestant]],
    in_pytorch: Callable[[], object],
) -> dict[str, Variants]:
    """Each FFT library with the C++ glue, and PyTorch beside them."""
    libraries = {library.name: partial(joined, library) for library in fft_libraries.load(settings)}
    return {**libraries, pytorch.NAME: lambda: [pytorch.allocating(in_pytorch)]}


def _whisper(settings: Settings) -> Task:
    length, hop, frames, bins = 400, 160, 3001, 201
    program, torch = _read("whisper"), pytorch.load()
    window = mlir.find_constant(program, (length,), "f4")
    scaled_window = buffers.aligned(window * _I16_SCALE)
    audio, powers = buffers.random((480000,), "i2"), buffers.zeros((frames, bins), "f4")

    padded = np.pad(audio * _I16_SCALE, length // 2, "reflect")
    framed = np.lib.stride_tricks.sliding_window_view(padded, length)[::hop]
    reference = Reference(np.abs(np.fft.rfft(framed * window)) ** 2, _TOLERANCE, _TOLERANCE)

    def joined(library: FftLibrary) -> Iterator[Contestant]:
        for tile in (1, 8, 32):
            tiling = Tiling(settings, library, frames, tile, in_scratch("r2c", tile, length))
            loop = native.support(settings).whisper
            yield tiling.contestant(loop, audio, len(audio), scaled_window, powers)

    x, w = torch.from_numpy(audio), torch.from_numpy(scaled_window)

    def in_pytorch() -> Any:
        spectra = torch.stft(x.float(), length, hop, window=w, return_complex=True).T
        return torch.addcmul(spectra.real.square(), spectra.imag, spectra.imag)

    return Task(program, [audio], powers, reference, _rivals(settings, joined, in_pytorch))


def _radar(settings: Settings) -> Task:
    size, antennas = 128, 12
    program, torch = _read("radar"), pytorch.load()
    window = mlir.find_constant(program, (size,), "f4")
    samples = buffers.random((size, antennas, size, 2), "i2")
    magnitudes = buffers.zeros((size, antennas, size), "f4")

    # The Doppler window commutes with the range transform, so rivals apply both at the start.
    windows = window[:, None, None] * (window * np.float64(_I16_SCALE))
    expected = np.abs(np.fft.fft2((samples @ [1, 1j]) * windows, axes=(0, 2)))

    def joined(library: FftLibrary) -> Iterator[Contestant]:
        # Padded rows keep a column from falling into a few cache sets.
        for pitch in (size, size + 8):
            signal, spectrum = (buffers.zeros((size, pitch), "c8")[:, :size] for _ in range(2))
            plane = Problem("c2c", (0, 1), signal, spectrum, may_destroy_source=True)
            tiling = Tiling(settings, library, antennas, 1, plane)
            loop, label = native.support(settings).radar, f"row pitch {pitch}"
            yield tiling.contestant(loop, samples, window, pitch, magnitudes, label=label)

    x = torch.from_numpy(samples)
    w = torch.from_numpy(np.repeat(windows[..., None], 2, axis=-1).astype("f4"))

    def in_pytorch() -> Any:
        spectra = torch.fft.fft2(torch.view_as_complex(x.float().mul_(w)), dim=(0, 2))
        return torch.addcmul(spectra.real.square(), spectra.imag, spectra.imag).sqrt_()

    rivals = _rivals(settings, joined, in_pytorch)
    return Task(program, [samples], magnitudes, Reference(expected, _TOLERANCE, _TOLERANCE), rivals)


def _fast_convolution(settings: Settings) -> Task:
    rows, length, bins = 64, 4096, 2049
    program, torch = _read("fast-convolution"), pytorch.load()
    response = mlir.find_constant(program, (bins,), "c8")
    scaled_response = buffers.aligned(response / length)
    signals, filtered = buffers.random((rows, length), "f4"), buffers.zeros((rows, length), "f4")
    expected = np.fft.irfft(np.fft.rfft(signals.astype("f8")) * response)

    def joined(library: FftLibrary) -> Iterator[Contestant]:
        for tile in (1, 8):
            inverse = in_scratch("c2r", tile, length)
            forward = Problem("r2c", (1,), signals[:tile], inverse.source)
            tiling = Tiling(settings, library, rows, tile, forward, inverse)
            loop = native.support(settings).fastConvolution
            yield tiling.contestant(loop, signals, scaled_response, filtered)

    x, h = torch.from_numpy(signals), torch.from_numpy(scaled_response)

    def in_pytorch() -> Any:
        return torch.fft.irfft(torch.fft.rfft(x).mul_(h), norm="forward")

    rivals = _rivals(settings, joined, in_pytorch)
    return Task(program, [signals], filtered, Reference(expected, _TOLERANCE, _TOLERANCE), rivals)


@dataclass(frozen=True)
class _Stage:
    """A library's convolution, and the address of its output."""

    name: str
    contestant: Contestant
    output: int


class _LastLayer:
    """An example's convolution, by each library that gets it right."""

    def __init__(self, settings: Settings, program: str, shape: str, input_scale: float) -> None:
        layer = conv.parse(shape)
        scales = mlir.find_constant(program, (layer.channels,), "f4")
        self.settings = settings
        self.quantization = Quantization(
            np.float32(input_scale), _INPUT_ZERO_POINT, scales, _OUTPUT_SCALE, _OUTPUT_ZERO_POINT
        )
        self.convolution = Convolution(
            layer,
            source=buffers.random(layer.input_shape, "i1"),
            weights=mlir.find_constant(program, layer.weight_shape, "i1"),
            bias=mlir.find_constant(program, (layer.channels,), "i4"),
            target=buffers.zeros(layer.output_shape, "i1"),
            quantization=self.quantization,
        )
        self.reference = conv.reference(self.convolution)

    @cached_property
    def stages(self) -> list[_Stage]:
        stages = []
        for name, _, variants in conv.rivals(is_int8=True):
            with suppress(Unsupported):
                for contestant in variants(self.settings, self.convolution):
                    contestant.run()
                    output = contestant.result() if contestant.result else self.convolution.target
                    if self.reference.judge(output, self.reference.rival_tolerance)[1]:
                        # LiteRT refuses to run while a view of its memory is alive.
                        stages.append(_Stage(name, contestant, native.address(output)))
                    del output
        if not stages:
            raise Unsupported("no library gets the convolution right")
        return stages

    def in_pytorch(self) -> Callable[[], Any]:
        """The dequantized output. Eager PyTorch has no per-channel int8 layer, so this is f32."""
        torch, convolution, layer = pytorch.load(), self.convolution, self.convolution.layer
        x = torch.from_numpy(convolution.source).permute(0, 3, 1, 2)
        constants = convolution.scaled_constants(self.quantization.multipliers)
        weights, bias = map(torch.from_numpy, constants)
        weights = weights.contiguous(memory_format=torch.channels_last)
        bounds = (-128 - _OUTPUT_ZERO_POINT, 127 - _OUTPUT_ZERO_POINT)

        def run() -> Any:
            values = x.float().sub_(_INPUT_ZERO_POINT)
            steps = torch.conv_transpose2d(values, weights, bias, layer.strides, layer.padding)
            return steps.round_().clamp_(*bounds).mul_(_OUTPUT_SCALE.item()).permute(0, 2, 3, 1)

        return run


def _dequantize(quantized: Array) -> Array:
    return (quantized.astype("f8") - _OUTPUT_ZERO_POINT) * _OUTPUT_SCALE


class _InverseStft:
    def __init__(self, program: str, length: int, hop: int, frames: int) -> None:
        self.length, self.hop, self.frames = length, hop, frames
        self.window = mlir.find_constant(program, (length,), "f4")
        squares = np.broadcast_to(self.window.astype("f8") ** 2, (frames, length))
        self.envelope = self._overlap_add(squares)

    def _overlap_add(self, frames: Array) -> Array:
        positions = np.arange(self.frames)[:, None] * self.hop + np.arange(self.length)
        return np.bincount(positions.ravel(), frames.ravel())[self.length // 2 : -self.length // 2]

    def reference(self, spectra: Array) -> Array:
        audio: Array = self._overlap_add(np.fft.irfft(spectra) * self.window) / self.envelope
        return audio[None]

    def tables(self, gain: float) -> Any:
        """Synthesis of native/Pipelines.cpp, with every constant factor in its gains."""
        return native.pointers(
            self.window, buffers.aligned(gain / self.length / self.envelope, "f4")
        )

    def in_pytorch(self, spectra: Any) -> Any:
        torch = pytorch.load()
        return torch.istft(spectra.mT, self.length, self.hop, window=torch.from_numpy(self.window))


def _join(
    layer: _LastLayer,
    synthesis: _InverseStft,
    tiles: tuple[int, ...],
    glue: Callable[[Tiling, int], native.Call],
    library: FftLibrary,
) -> Iterator[Contestant]:
    """Every pairing of a convolution with a tile size. `glue` takes the convolution's output."""
    settings = layer.settings
    for tile in tiles:
        inverse = in_scratch("c2r", tile, synthesis.length)
        tiling = Tiling(settings, library, synthesis.frames, tile, inverse)
        for stage in layer.stages:
            run = native.followed_by(settings, stage.contestant.run, glue(tiling, stage.output))
            detail = f"after {stage.name}, {tiling.describe()}"
            yield Contestant(run, detail, mark=stage.contestant.mark)


def _gtcrn_tail(settings: Settings) -> Task:
    frames, bins = 63, 257
    program, torch = _read("gtcrn-tail"), pytorch.load()
    layer = _LastLayer(settings, program, conv.LAYERS["GTCRN last"], input_scale=0.01)
    synthesis = _InverseStft(program, 512, 256, frames)
    lower = mlir.find_constant(program, (bins,), "i4")
    fractions = mlir.find_constant(program, (bins,), "f4")
    noisy = buffers.random((1, frames, bins), "c8", seed=1)

    bands = np.tanh(_dequantize(layer.reference.expected[0])) @ [1, 1j]
    mask = bands[:, lower] * (1 - fractions) + bands[:, lower + 1] * fractions
    expected = synthesis.reference(noisy[0] * mask)
    audio = buffers.zeros(expected.shape, "f4")

    activations = np.tanh(_dequantize(np.arange(256, dtype="u1").view("i1")))
    mask_tables = native.pointers(buffers.aligned(activations, "f4"), lower, fractions)
    synthesis_tables = synthesis.tables(gain=1)

    def glue(tiling: Tiling, quantized: int) -> native.Call:
        function = native.support(settings).gtcrnTail
        return native.Call(function, tiling, quantized, noisy, mask_tables, synthesis_tables, audio)

    convolve, spectra = layer.in_pytorch(), torch.from_numpy(noisy)
    identity = np.eye(bands.shape[1], dtype="f4")
    expansion = torch.from_numpy(
        identity[:, lower] * (1 - fractions) + identity[:, lower + 1] * fractions
    )

    def in_pytorch() -> Any:
        pairs = (convolve().tanh_().mT @ expansion).mT.contiguous()
        return synthesis.in_pytorch(torch.view_as_complex(pairs).mul_(spectra))

    rivals = _rivals(settings, partial(_join, layer, synthesis, (1, 8, 32), glue), in_pytorch)
    reference = Reference(expected, _TOLERANCE, _RIVAL_TOLERANCE)
    return Task(program, [layer.convolution.source, noisy], audio, reference, rivals)


def _vocoder_head(settings: Settings) -> Task:
    frames, bins = 9600, 11
    program, torch = _read("vocoder-head"), pytorch.load()
    layer = _LastLayer(settings, program, "1x1x4800x64 c22 k4 s2 p1", input_scale=0.005)
    synthesis = _InverseStft(program, 20, 5, frames)

    spectra = _dequantize(layer.reference.expected).reshape(frames, bins, 2) @ [1, 1j]
    expected = np.rint(synthesis.reference(spectra) / _I16_SCALE).clip(-32768, 32767)
    audio = buffers.zeros(expected.shape, "i2")
    tables = synthesis.tables(gain=_OUTPUT_SCALE.item() / _I16_SCALE)

    def glue(tiling: Tiling, quantized: int) -> native.Call:
        function = native.support(settings).vocoderHead
        return native.Call(function, tiling, quantized, _OUTPUT_ZERO_POINT, tables, audio)

    convolve = layer.in_pytorch()

    def in_pytorch() -> Any:
        samples = synthesis.in_pytorch(
            torch.view_as_complex(convolve().reshape(1, frames, bins, 2))
        )
        return samples.div_(_I16_SCALE).round_().clamp_(-32768, 32767).short()

    rivals = _rivals(settings, partial(_join, layer, synthesis, (64, 256), glue), in_pytorch)
    # Float error within its bound still rounds a few samples the other way.
    reference = Reference(expected, 2e-5, _RIVAL_TOLERANCE)
    return Task(program, [layer.convolution.source], audio, reference, rivals)


def _install(settings: Settings) -> dict[str, str]:
    return {**fft_libraries.describe(settings), pytorch.NAME: pytorch.describe()}


def _install_with_convolutions(settings: Settings) -> dict[str, str]:
    convolutions = {name: describe() for name, describe, _ in conv.rivals(is_int8=True)}
    return convolutions | _install(settings)


def rows(suite: str) -> list[Row]:
    return [
        Row(suite, "whisper", _install, _whisper),
        Row(suite, "radar", _install, _radar),
        Row(suite, "gtcrn-tail", _install_with_convolutions, _gtcrn_tail),
        Row(suite, "vocoder-head", _install_with_convolutions, _vocoder_head),
        Row(suite, "fast-convolution", _install, _fast_convolution),
    ]
