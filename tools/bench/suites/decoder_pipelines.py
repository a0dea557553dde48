"""The pipelines that run from an int8 transposed convolution to an inverse STFT."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from bench.harness import buffers, mlir, native
from bench.harness.buffers import Array
from bench.harness.contest import Contestant, Reference, Task, Unsupported
from bench.harness.settings import Settings
from bench.rivals import pytorch
from bench.rivals.convolution import Convolution, Quantization
from bench.rivals.transform import FftLibrary, Problem
from bench.suites import conv, example
from bench.suites.example import I16_SCALE, TOLERANCE
from bench.suites.glue import Tiling

# The scalar constants of the two examples.
_INPUT_ZERO_POINT, _OUTPUT_SCALE, _OUTPUT_ZERO_POINT = -7, np.float32(2**-5), 5

# A rival's convolution may move a few values by a step.
_RIVAL_TOLERANCE = 3e-3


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
        spectrum = buffers.zeros((tile, synthesis.length // 2 + 1), "c8")
        signal = buffers.zeros((tile, synthesis.length), "f4")
        plan = library.plan(Problem("c2r", (1,), spectrum, signal, may_destroy_source=True))
        tiling = Tiling([plan], synthesis.frames, tile, settings.threads)
        for stage in layer.stages:
            run = native.followed_by(settings, stage.contestant.run, glue(tiling, stage.output))
            detail = f"after {stage.name}, tiles of {tile} {plan.detail}".strip()
            yield Contestant(run, detail, mark=stage.contestant.mark)


def gtcrn_tail(settings: Settings) -> Task:
    frames, bins = 63, 257
    program, torch = example.read("gtcrn-tail"), pytorch.load()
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

    rivals = example.rivals(
        settings, partial(_join, layer, synthesis, (1, 8, 32), glue), in_pytorch
    )
    reference = Reference(expected, TOLERANCE, _RIVAL_TOLERANCE)
    return Task(program, [layer.convolution.source, noisy], audio, reference, rivals)


def vocoder_head(settings: Settings) -> Task:
    frames, bins = 9600, 11
    program, torch = example.read("vocoder-head"), pytorch.load()
    layer = _LastLayer(settings, program, "1x1x4800x64 c22 k4 s2 p1", input_scale=0.005)
    synthesis = _InverseStft(program, 20, 5, frames)

    spectra = _dequantize(layer.reference.expected).reshape(frames, bins, 2) @ [1, 1j]
    expected = np.rint(synthesis.reference(spectra) / I16_SCALE).clip(-32768, 32767)
    audio = buffers.zeros(expected.shape, "i2")
    tables = synthesis.tables(gain=_OUTPUT_SCALE.item() / I16_SCALE)

    def glue(tiling: Tiling, quantized: int) -> native.Call:
        function = native.support(settings).vocoderHead
        return native.Call(function, tiling, quantized, _OUTPUT_ZERO_POINT, tables, audio)

    convolve = layer.in_pytorch()

    def in_pytorch() -> Any:
        samples = synthesis.in_pytorch(
            torch.view_as_complex(convolve().reshape(1, frames, bins, 2))
        )
        return samples.div_(I16_SCALE).round_().clamp_(-32768, 32767).short()

    rivals = example.rivals(settings, partial(_join, layer, synthesis, (64, 256), glue), in_pytorch)
    # Float error within its bound still rounds a few samples the other way.
    reference = Reference(expected, 2e-5, _RIVAL_TOLERANCE)
    return Task(program, [layer.convolution.source], audio, reference, rivals)
