"""Fourier transforms: natural order, interleaved, out of place and unnormalized."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from bench.harness import buffers, mlir, native
from bench.harness.buffers import Array, Shape
from bench.harness.contest import Contestant, Reference, Row, Task, Unsupported, any_of
from bench.harness.settings import Settings
from bench.rivals import fft_libraries
from bench.rivals.transform import FftLibrary, Kind, Problem
from bench.suites import glue

# Brackets hold the transformed axes; without them it is the last one.
ROWS = [
    "r2c 3000x400",  # Whisper
    "r2c 1x512",  # GTCRN, one frame
    "r2c 100x960",  # DeepFilterNet
    "r2c 672x4096",  # HTDemucs
    "c2r 9601x20",  # StyleTTS2's iSTFT
    "c2r 256x1024",  # Vocos
    "r2c 1x65536",  # convolution reverb
    "r2c 64x441",  # 10 ms at 44.1 kHz
    "c2c 1x64",  # 802.11a
    "c2c 1x1024",
    "c2c 14x4096",  # a 5G NR slot
    "c2c 12x1200",  # LTE uplink
    "c2c 14x1536",  # LTE at 15 MHz
    "c2c 64x139",  # NR's short PRACH, a prime
    "c2c 1x1009",  # a prime, one above a smooth number
    "c2c 1x16384",  # DVB-T2
    "c2c 1x1048576",
    "c2c i16 1536x128",  # radar range
    "c2c [128]x1536",  # radar Doppler
    "r2c 192x[64,64]",  # LaMa
    "r2c 32x[94,94]",  # a Fourier neural operator
    "c2c 1x[512,768]",  # FNet
    "c2c f64 1x4096",
    "c2c f64 1x1000",
    "c2c f64 1x[64,64,64]",  # NAS FT, class S
    "c2c 1x128",  # short transforms
    "c2c 1x256",
    "r2c 1x256",
    "c2c 2048x1024",  # batches beyond the caches
    "r2c 4000x2048",
    "c2c 1x4194304",  # one transform beyond them
    "c2c 1x1019",  # a prime, one above twice a prime
    "c2c 1x2097169",  # a prime too long for constant tables
]

EXTRA_ROWS = [
    "r2c 1000x320",
    "r2c 1x2048",
    "r2c 200x1200",
    "r2c 40x8192",
    "r2c 50x375",
    "r2c f64 64x1024",
    "c2r 4000x16",
    "c2r 1x480",
    "c2r 100x2048",
    "c2r 30x882",
    "c2c 1x360",
    "c2c 500x32",
    "c2c 7x2560",
    "c2c 16x839",
    "c2c 1x257",
    "c2c 1x131072",
    "c2c i16 512x256",
    "c2c [64]x1000",
    "r2c 16x[120,160]",
    "c2c 1x[256,256]",
    "c2c f64 1x729",
    "c2c f64 1x[48,40,36]",
]

_I16_SCALE = np.float32(2**-15)


@dataclass(frozen=True)
class Transform:
    kind: Kind
    element: str
    shape: Shape
    """Of the signal, for real transforms."""
    axes: tuple[int, ...]

    @property
    def spectrum_shape(self) -> Shape:
        halved = -1 if self.kind == "c2c" else self.axes[-1]
        return tuple(n // 2 + 1 if axis == halved else n for axis, n in enumerate(self.shape))


def parse(name: str) -> Transform:
    size = r"[1-9]\d*"
    group = rf"(?:{size}|\[{size}(?:,{size})*\])"
    match = re.fullmatch(rf"(c2c|r2c|c2r)(?: (f32|f64|i16))? ({group}(?:x{group})*)", name)
    if not match or (match[1], match[2]) == ("c2r", "i16"):
        raise ValueError(f"expected an FFT such as 'r2c 8x400' or 'c2c f64 [8,8]x3', got '{name}'")
    sizes = [(n, "[" in group) for group in match[3].split("x") for n in re.findall(size, group)]
    axes = tuple(axis for axis, (_, is_transformed) in enumerate(sizes) if is_transformed)
    shape = tuple(int(n) for n, _ in sizes)
    return Transform(cast(Kind, match[1]), match[2] or "f32", shape, axes or (len(shape) - 1,))


def _program(transform: Transform, source: Array, problem: Problem) -> str:
    function = mlir.Function(source)
    value = function.argument
    if transform.element == "i16":
        operands = [value, function.constant(_I16_SCALE), function.constant(np.int32(0))]
        value = function.op("dequantize", operands, mlir.tensor_type(source.shape, np.float32))
        if transform.kind == "c2c":
            value = function.op("view_as_complex", [value], mlir.type_of(problem.source))
    attributes = {"dims": mlir.integers(transform.axes)}
    if transform.kind == "c2r":
        attributes["last_dim_size"] = f"{transform.shape[transform.axes[-1]]} : i64"
    result = function.op(
        f"fft_{transform.kind}", [value], mlir.type_of(problem.target), **attributes
    )
    return function.returning(result)


def write_program(transform: Transform) -> str:
    return _program(transform, *make_problem(transform))


def make_reference(problem: Problem) -> Reference:
    """NumPy's transform, in the next wider type."""
    wide = np.longdouble if problem.is_double else np.float64
    source = problem.source.astype(np.promote_types(problem.source.dtype, wide))
    expected: Array
    if problem.kind == "c2r":
        lengths = [problem.signal.shape[axis] for axis in problem.axes]
        expected = np.fft.irfftn(source, lengths, problem.axes, norm="forward")
    else:
        expected = (np.fft.fftn if problem.kind == "c2c" else np.fft.rfftn)(
            source, axes=problem.axes
        )
    tolerance = 20 * float(np.finfo(problem.source.dtype).eps)
    return Reference(expected, tolerance, tolerance)


def make_problem(transform: Transform) -> tuple[Array, Problem]:
    """The row's input, and the floating-point transform that it leads to."""
    kind, shape, axes = transform.kind, transform.shape, transform.axes
    real, complex_ = ("f8", "c16") if transform.element == "f64" else ("f4", "c8")
    if kind == "c2r":
        # A true spectrum: libraries disagree on bins that a real signal cannot have.
        source = buffers.aligned(np.fft.rfftn(buffers.random(shape, "f8"), axes=axes), complex_)
        return source, Problem(kind, axes, source, buffers.zeros(shape, real))
    signal_type = complex_ if kind == "c2c" else real
    if transform.element == "i16":
        source = buffers.random((*shape, 2) if kind == "c2c" else shape, np.int16)
        signal = buffers.aligned((source * _I16_SCALE).view(signal_type).reshape(shape))
    else:
        source = signal = buffers.random(shape, signal_type)
    return source, Problem(kind, axes, signal, buffers.zeros(transform.spectrum_shape, complex_))


def _whole(settings: Settings, library: FftLibrary, problem: Problem) -> Iterator[Contestant]:
    """One call to the library."""
    for threads in settings.thread_counts:
        plan = library.plan(replace(problem, threads=threads))
        call = native.Call(plan.execute, plan.handle, problem.source, problem.target)
        yield Contestant(call, plan.detail)


def _on_a_copy(settings: Settings, library: FftLibrary, problem: Problem) -> Iterator[Contestant]:
    """FFTW's N-D c2r cannot keep its input."""
    copy = buffers.aligned(problem.source)
    refresh = native.memcpy(copy, problem.source)
    for whole in _whole(settings, library, replace(problem, source=copy, may_destroy_source=True)):
        run = native.followed_by(settings, refresh, cast(native.Call, whole.run))
        yield Contestant(run, f"on a copy {whole.detail}".strip())


def _tiled(settings: Settings, library: FftLibrary, problem: Problem) -> Iterator[Contestant]:
    """A loop over the batch. It keeps N-D passes in the cache, and small plans are timed better."""
    source, target = problem.source, problem.target
    strides = (source.strides[0], target.strides[0])
    tile = 16 // math.gcd(16, *strides)  # FFTW's plans hold only for arrays that are aligned alike.
    if 0 in problem.axes or len(source) <= tile or len(source) % tile:
        raise Unsupported("the batch does not split into tiles")
    tiling = glue.Tiling(settings, library, len(source), tile, problem.first(tile))
    yield tiling.contestant(native.support(settings).transformTiles, source, target, *strides)


def _converting(
    settings: Settings, library: FftLibrary, source: Array, problem: Problem
) -> Iterator[Contestant]:
    """Converts i16 samples a tile at a time, just ahead of the transform."""
    items, item_bytes = len(source), problem.source.strides[0]
    if 0 in problem.axes or item_bytes > glue.SCRATCH_BYTES:
        raise Unsupported(f"i16 rows need a batch of items up to {glue.SCRATCH_BYTES} bytes")
    tiles = {math.gcd(items, tile) for tile in (1, 16, 64)}
    for tile in sorted(tile for tile in tiles if tile * item_bytes <= glue.SCRATCH_BYTES):
        converted = replace(problem.first(tile), may_destroy_source=True)
        tiling = glue.Tiling(settings, library, items, tile, converted)
        loop, target = native.support(settings).transformI16Tiles, problem.target
        yield tiling.contestant(loop, source, target, source[0].size, target.strides[0])


def _variants(
    settings: Settings, library: FftLibrary, source: Array, problem: Problem
) -> Iterator[Contestant]:
    if source is not problem.source:
        return _converting(settings, library, source, problem)
    ways = [_whole, _tiled]
    if problem.kind == "c2r" and len(problem.axes) > 1:
        ways.append(_on_a_copy)
    return any_of(*(partial(way, settings, library, problem) for way in ways))


def _prepare(transform: Transform, settings: Settings) -> Task:
    source, problem = make_problem(transform)
    rivals = {
        library.name: partial(_variants, settings, library, source, problem)
        for library in fft_libraries.load(settings)
    }
    program = _program(transform, source, problem)
    return Task(program, [source], problem.target, make_reference(problem), rivals)


def row(suite: str, name: str) -> Row:
    return Row(suite, name, fft_libraries.describe, partial(_prepare, parse(name)))
