"""Derived streams against the functions that they come from."""

import ctypes
import subprocess
import sys
import wave
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import qfft.onnx
from qfft_test.onnx_models import decibels

from bench.harness.buffers import Array
from bench.harness.report import format_duration
from bench.models.comparison import Row, race
from bench.models.decoders import cut_out
from bench.models.piper import VOICES, Voice

_FILTER = Path(__file__).resolve().parents[3] / "docs/examples/filter.mlir"
_RATE, _FRAMES = 16000, 32
_GAINS, _WINDOW = np.linspace(1, 0, 257, dtype="f"), np.hanning(513)[:-1].astype("f")


def _filter(folder: Path) -> Row:
    driver = Path(__file__).with_name("chunks.c")
    for command in (
        ["qfft-compile", _FILTER, "--stream", "-o", "chunks.o", "--header", "chunks.h"],
        ["cc", "-O2", "-shared", "-fPIC", "-I.", driver, "chunks.o", "-lm", "-o", "chunks.so"],
    ):
        subprocess.check_call(list(map(str, command)), cwd=folder)
    library, whole = ctypes.CDLL(str(folder / "chunks.so")), qfft.compile(_FILTER)
    signal = np.random.default_rng(0).standard_normal(10 * _RATE, np.float32)
    output, length, chunk = np.empty_like(signal), *map(ctypes.c_int64, (signal.size, _RATE // 100))
    state = np.empty(library.filter_state_size(), np.uint8)
    workspace = np.empty(library.filter_workspace_size(chunk) + 63, np.uint8)
    buffers = state, signal, _GAINS, _WINDOW, output, workspace[-workspace.ctypes.data % 64 :]
    pointers = [buffer.ctypes.data_as(ctypes.c_void_p) for buffer in buffers]
    times = race(
        lambda: whole(signal, _GAINS, _WINDOW), lambda: library.feed(*pointers, length, chunk)
    )
    agreement = decibels(output, whole(signal, _GAINS, _WINDOW))
    return Row("STFT filter, whole and in chunks of 10 ms", times, agreement, 100)


def _decoder(quality: str) -> Row:
    model, [feeds, *_] = cut_out(Voice(quality))
    [x], text = feeds.values(), qfft.onnx.import_model(model, whole=True).text
    whole, stream = qfft.compile(text), qfft.stream(text)
    chunks = [x[..., i : i + _FRAMES].copy() for i in range(0, x.shape[-1], _FRAMES)]

    def feed() -> Array:
        stream.reset()
        return np.concatenate([*map(stream.push, chunks), stream.flush()], -1)

    def start() -> None:
        stream.reset()
        next(chunk for chunk in chunks if stream.push(chunk).size)

    *times, first = race(lambda: whole(x), feed, start)
    name = f"Piper's {quality} decoder, whole and in chunks of {_FRAMES} frames"
    print(
        f"{name}: the first sample after {format_duration(first)}; "
        f"the latency is {stream.latency} frames",
        file=sys.stderr,
    )
    return Row(name, times, decibels(feed(), whole(x)), 100)


def _measure_memory(folder: Path, seconds: int) -> float:
    """The peak of `qfft-run --stream`, in MiB."""
    second = np.random.default_rng(0).integers(-9999, 9999, _RATE, np.int16).tobytes()
    with wave.open(str(folder / "in.wav"), "wb") as file:
        file.setparams((1, 2, _RATE, 0, "NONE", ""))
        for _ in range(seconds):
            file.writeframes(second)
    np.save(folder / "gains.npy", _GAINS)
    np.save(folder / "window.npy", _WINDOW)
    inputs = "--input=in.wav", "--input=gains.npy", "--input=window.npy"
    # A child's peak starts at its parent's size, so a small process stands between.
    command = "time", "-f%M", "qfft-run", str(_FILTER), "--stream", *inputs, "--output=out.wav"
    process = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return int(process.stderr.split()[-1]) / 1024


def derived() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        yield _filter(Path(name))
        minute, hour = (_measure_memory(Path(name), seconds) for seconds in (60, 3600))
    print(
        f"qfft-run --stream: {minute:.1f} MiB for a minute, {hour:.1f} for an hour", file=sys.stderr
    )
    yield from map(_decoder, VOICES)
