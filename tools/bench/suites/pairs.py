"""Tuned programs, and neighbours that do about the same work and should take about as long."""

from dataclasses import replace
from functools import partial

from bench.harness.contest import Row, Task
from bench.harness.settings import Settings
from bench.suites import programs
from bench.suites.programs import (
    Program,
    Step,
    as_complex,
    as_real,
    convolve,
    cut,
    dequantize,
    leaky_relu,
    pad,
    power,
    quantize,
    relu,
    requantize,
    reshape,
    scale,
    transform,
    transpose,
)

_Pairs = dict[str, tuple[Program, Program]]
"""For each row's name, the tuned program and then its neighbour."""

_FFT, _RFFT, _IRFFT = (partial(transform, name) for name in ("fft", "rfft", "irfft"))
_UP, _UP_1D = "c64 k4 s2 p1", "c32 k8 s4 p2"
_TO_I8 = requantize(2**-12)
_QDQ = (quantize(2**-5), dequantize(2**-5))


def _program(source: str, *steps: Step) -> Program:
    return (source, *steps)


def _inputs(tuned: str, neighbour: str, *steps: Step) -> tuple[Program, Program]:
    """The same steps on two inputs."""
    return _program(tuned, *steps), _program(neighbour, *steps)


def _steps(source: str, tuned: Step, neighbour: Step, *rest: Step) -> tuple[Program, Program]:
    """Two first steps on the same input."""
    return _program(source, tuned, *rest), _program(source, neighbour, *rest)


def _int8_layer(*after: Step, before: tuple[Step, ...] = ()) -> Program:
    layer = convolve(_UP, quantized=True)
    return _program("1x16x16x64 i1", dequantize(), *before, layer, *after, quantize(2**-5))


def _qdq_stack(source: str) -> Program:
    layer = (convolve("c16 k4 s2", "NCHW", quantized=True), *_QDQ, leaky_relu(), *_QDQ)
    return (source, *_QDQ, *layer, *layer, *layer)


def _granularities() -> _Pairs:
    pairs: _Pairs = {}
    for name, op, dtype in (("quantize", quantize, "f4"), ("dequantize", dequantize, "i1")):
        matrix, image = f"256x256 {dtype}", f"16x16x16x16 {dtype}"
        for axis, where in ((1, "last"), (0, "first")):
            for block in (8, 16, 32):
                pairs[f"{name} blocks of {block}, {where} axis"] = _steps(
                    matrix, op(axis=axis, block=256), op(axis=axis, block=block)
                )
        pairs[f"{name} blocks of 12, ragged"] = _steps(
            f"84x770 {dtype}", op(axis=1, block=256), op(axis=1, block=12)
        )
        pairs[f"{name} blocks of 32 in 3x3 weights"] = _steps(
            f"28x256x3x3 {dtype}", op(), op(axis=1, block=32)
        )
        for axis in range(4):
            pairs[f"{name} per axis {axis}"] = _steps(image, op(), op(axis=axis))
        pairs[f"{name} per axis, 3 channels last"] = _steps(f"21845x3 {dtype}", op(), op(axis=1))
    return pairs


def _run_time_weights() -> _Pairs:
    pairs: _Pairs = {}
    for shape, layer in (("1x32x32x64", _UP), ("1x4x4x512", "c256 k4 s2 p1")):
        ways = convolve(layer), convolve(layer, at_run_time=True)
        pairs[f"run-time weights f32 {shape}"] = _steps(shape, *ways)
        pairs[f"run-time weights int8 {shape}"] = _steps(f"{shape} i1", *ways, _TO_I8)
    return pairs


_DYNAMIC_SIZES: _Pairs = {
    "dynamic batch of 1, fft": _inputs("1x1024 c8", "?1x1024 c8", _FFT()),
    "dynamic batch of 1, short fft": _inputs("1x32 c8", "?1x32 c8", _FFT()),
    "dynamic batch of 1, prime fft": _inputs("1x1009 c8", "?1x1009 c8", _FFT()),
    "dynamic batch of 1, odd rfft": _inputs("1x441", "?1x441", _RFFT()),
    "dynamic batch of 1, filter": _inputs("1x4096", "?1x4096", _RFFT(), scale(2049), _IRFFT()),
    "dynamic batch of 1, layer": _inputs("1x8x8x64", "?1x8x8x64", convolve(_UP)),
    "dynamic batch of 3, power": _inputs("3x400", "?3x400", scale(400), _RFFT(), power()),
    "dynamic inner size, fft": _inputs("64x256x2 c8", "64x256x?2 c8", _FFT(1)),
    "dynamic inner size of 1, fft": _inputs("4096x1 c8", "4096x?1 c8", _FFT(0)),
    "dynamic inner size, quantize": _inputs("16384x4", "16384x?4", quantize()),
    "dynamic inner size, scale": _inputs("256x64x4", "256x64x?4", scale(64, 1)),
    "dynamic inner size of 2, scale": _inputs("16384x2", "16384x?2", scale(16384, 1)),
    "dynamic inner size, layer": _inputs("1x64x2x64", "1x64x?2x64", convolve(_UP)),
    "dynamic inner size, NCHW layer": _inputs("1x64x4x4", "1x64x?4x?4", convolve(_UP, "NCHW")),
}

_TRANSFORMS: _Pairs = {
    "inner axis of 2, rfft": (("96x1024", _RFFT()), ("48x1024x2", _RFFT(1))),
    "inner axis of 3, fft": (("48x1024 c8", _FFT()), ("16x1024x3 c8", _FFT(1))),
    "inner axis of 2, short fft": (("1024x64 c8", _FFT()), ("512x64x2 c8", _FFT(1))),
    "inner axis of 2, one signal": (("2x16384", _RFFT()), ("16384x2", _RFFT(0))),
    "first axis, fft": (("96x512 c8", _FFT()), ("512x96 c8", _FFT(0))),
    "first axis, rfft": (("96x512", _RFFT()), ("512x96", _RFFT(0))),
    "first axis, irfft": (("96x257 c8", _IRFFT()), ("257x96 c8", _IRFFT(0))),
    "first axis, filter": (
        ("96x512", _RFFT(), scale(257), _IRFFT()),
        ("512x96", _RFFT(0), scale(257, 1), _IRFFT(0)),
    ),
    "2-D fft as two ops": (("4x128x128 c8", _FFT(1, 2)), ("4x128x128 c8", _FFT(1), _FFT(2))),
    "2-D rfft, halving the outer axis": _steps("4x128x128", _RFFT(1, 2), _RFFT(2, 1)),
}

_LAYERS: _Pairs = {
    "dilation 64, 1-D": _steps("1x1x2048x64", convolve("c64 k3 p1"), convolve("c64 k3 p64 d64")),
    "dilation 64, 2-D": _steps("1x128x128x16", convolve("c16 k3 p1"), convolve("c16 k3 p64 d64")),
    "dilation 64, short input": _steps("1x1x64x64", convolve("c64 k7"), convolve("c64 k7 d64")),
    "dilation 8, 2-D int8": _steps(
        "1x48x48x32 i1", convolve("c32 k3 p1"), convolve("c32 k3 p8 d8"), _TO_I8
    ),
    "1-D along H": (
        ("1x1x1024x64", convolve(_UP_1D)),
        ("1x1024x1x64", convolve("c32 k8x1 s4x1 p2x0")),
    ),
    "1-D along H, NCHW": (
        ("1x64x1x1024", convolve(_UP_1D, "NCHW")),
        ("1x64x1024x1", convolve("c32 k8x1 s4x1 p2x0", "NCHW")),
    ),
    # The tuned programs are the same products, as one matrix.
    "1x1 input": _steps("1x1x1x100", convolve("c2048 k1"), convolve("c128 k4x4")),
    "1x1 input, batch of 16": (
        ("1x1x16x100", convolve("c2048 k1")),
        ("16x1x1x100", convolve("c128 k4x4")),
    ),
    "layout NCHW, f32": (("1x16x16x64", convolve(_UP)), ("1x64x16x16", convolve(_UP, "NCHW"))),
    "layout NCHW, int8": (
        ("1x16x16x64 i1", convolve(_UP), _TO_I8),
        ("1x64x16x16 i1", convolve(_UP, "NCHW"), _TO_I8),
    ),
}

_VIEWS: _Pairs = {
    "reshapes between quantizers": (_qdq_stack("1x16x1x64"), _qdq_stack("1x16x64")),
    "reshape before a quantizer": (_int8_layer(), _int8_layer(reshape(1024, 64))),
    "transpose before a quantizer": (_int8_layer(), _int8_layer(transpose(0, 3, 1, 2))),
    "transpose behind a dequantizer": (
        _int8_layer(),
        _int8_layer(before=(transpose(0, 2, 1, 3),)),
    ),
    "pad behind a dequantizer": (_int8_layer(), _int8_layer(before=(pad(2, 1, 0),))),
    "transpose before an fft": (("96x512 c8", _FFT()), ("512x96 c8", transpose(1, 0), _FFT())),
    "transpose behind a power spectrum": (
        ("96x512", _RFFT(), power()),
        ("96x512", _RFFT(), power(), transpose(1, 0)),
    ),
    "reshape inside a filter": (
        ("96x512", _RFFT(), scale(257), _IRFFT()),
        ("96x512", _RFFT(), reshape(8, 12, 257), scale(257), _IRFFT()),
    ),
    "slice behind an rfft": (
        ("96x512", _RFFT(), power()),
        ("96x512", _RFFT(), cut(1, 257), power()),
    ),
    "strided slice before an rfft": (("96x512", _RFFT()), ("96x1024", cut(0, 1024, 2), _RFFT())),
    "pad before an rfft": (("96x400", _RFFT(length=512)), ("96x400", pad(1, 0, 112), _RFFT())),
    "complex views around an fft": (
        ("96x512 c8", _FFT(), scale(512)),
        ("96x512x2", as_complex(), _FFT(), scale(512), as_real(), quantize(2**-12, "i2")),
    ),
}

_SPELLINGS: _Pairs = {
    "ReLU in arith": (_int8_layer(relu()), _int8_layer(relu("tensors"))),
    "ReLU as a select": (_int8_layer(relu()), _int8_layer(relu("select"))),
    **{
        f"power through {spelling}": (
            ("96x512", _RFFT(), power()),
            ("96x512", _RFFT(), power(spelling)),
        )
        for spelling in ("abs", "conjugate")
    },
}


def _prepare(tuned: Program, neighbour: Program, _: Settings) -> Task:
    return replace(programs.task(neighbour), tuned=programs.task(tuned))


def rows(suite: str) -> list[Row]:
    pairs = _granularities() | _run_time_weights() | _DYNAMIC_SIZES
    pairs |= _TRANSFORMS | _LAYERS | _VIEWS | _SPELLINGS
    return [
        Row(suite, name, lambda _: {}, partial(_prepare, *pair)) for name, pair in pairs.items()
    ]
