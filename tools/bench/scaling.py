"""Measures how compile time, run time and memory grow with the job."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import chain, product
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from bench.suites import programs
from bench.suites.programs import Program, convolve, dequantize, quantize, relu, scale, transform

_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_ROUNDS = 3
_DEPTHS = (125, 250, 500)


def _program(shape: tuple[int, ...], step: str, steps: int, prologue: str = "") -> str:
    """`step` computes %y from %x, and may use %t."""
    renamed = (
        re.sub(r"%([xt])\b", rf"%\g<1>{i}", step).replace("%y", f"%x{i + 1}") for i in range(steps)
    )
    body = "\n".join(renamed)
    return f"""!t = tensor<{"x".join(map(str, shape))}xf32>
    func.func @main(%x0: !t) -> !t {{ {prologue}\n{body}\n return %x{steps} : !t }}"""


def _filter(batch: int = 16, length: int = 1000, steps: int = 5) -> tuple[str, tuple[int, ...]]:
    bins = f"tensor<{batch}x{length // 2 + 1}xcomplex<f32>>"
    step = f"%t = qfft.rfft %x : (!t) -> {bins}\n%y = qfft.irfft %t : ({bins}) -> !t"
    return _program((batch, length), step, steps), (batch, length)


def _short_time(batch: int = 1, length: int = 16000, steps: int = 2) -> tuple[str, tuple[int, ...]]:
    bins = "tensor<?x?x201xcomplex<f32>>"
    step = f"%t = qfft.stft %x n_fft 400 : (!t) -> {bins}\n"
    step += f"%y = qfft.istft %t n_fft 400 : ({bins}) -> !t"
    return _program((batch, length), step, steps), (batch, length)


def _layers(batch: int = 1, length: int = 500, steps: int = 5) -> tuple[str, tuple[int, ...]]:
    weight = "tensor<32x32x1x3xf32>"
    step = f"%y = qfft.conv2d_transpose %x, %w padding [0, 1] : (!t, {weight}) -> !t"
    shape = batch, 32, 1, length
    return _program(shape, step, steps, f"%w = arith.constant dense<0.0104> : {weight}"), shape


def _run(*command: str | Path) -> tuple[str, int]:
    """A command's output, and its peak memory in KiB."""
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    output = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"error: {command[0]} failed")
    return output, usage.ru_maxrss


def _measure(text: str, shape: tuple[int, ...]) -> list[float]:
    """The least compile time, run time and peak memory of `qfft-run`."""
    rounds = []
    with tempfile.TemporaryDirectory() as folder:
        source, data = Path(folder, "job.mlir"), Path(folder, "x.npy")
        source.write_text(text)
        np.save(data, np.random.default_rng(0).random(shape, np.float32))
        for _ in range(_ROUNDS):
            output, memory = _run("qfft-run", source, "--input", data, "--benchmark")
            times = re.findall(r"time: (\S+) (\w+)", output)
            rounds.append([*(float(number) * _SECONDS[unit] for number, unit in times), memory])
    return [min(column) for column in zip(*rounds, strict=True)]


def _report_tenfold() -> None:
    jobs: dict[str, Callable[..., tuple[str, tuple[int, ...]]]] = {
        "rfft and irfft": _filter,
        "stft and istft": _short_time,
        "convolutions": _layers,
    }
    print("| Job | Tenfold | Compile time | Run time | Memory |\n|---|---|---:|---:|---:|")
    for name, job in jobs.items():
        usual = _measure(*job())
        for growing, size in zip(("batch", "length", "steps"), job.__defaults__ or (), strict=True):
            larger = _measure(*job(**{growing: 10 * size}))
            ratios = " | ".join(
                f"{big / small:.1f}x" for big, small in zip(larger, usual, strict=True)
            )
            print(f"| {name} | {growing} | {ratios} |", flush=True)


def _float_stack(depth: int) -> Program:
    layers = ((convolve("c32 k3 p1", "NCHW", seed=seed), relu()) for seed in range(depth))
    return ("1x32x1x500", *chain.from_iterable(layers))


def _int8_stack(depth: int) -> Program:
    layers = (
        (dequantize(), convolve("c32 k3 p1", quantized=True, seed=seed), relu(), quantize())
        for seed in range(depth)
    )
    return ("1x1x500x32 i1", *chain.from_iterable(layers))


def _filter_stack(depth: int) -> Program:
    layers = (
        (transform("rfft"), scale(129, gain=2.5, seed=seed), transform("irfft"))
        for seed in range(depth)
    )
    return ("16x256", *chain.from_iterable(layers))


def _report_depth(depths: list[int]) -> None:
    """Each layer has constants of its own, so only its code is like the others'."""
    stacks = {"f32": _float_stack, "int8": _int8_stack, "FFT filter": _filter_stack}
    print("| Layer | Layers | Compile time | Memory |\n|---|---:|---:|---:|")
    for (name, stack), depth in product(stacks.items(), depths):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "stack.mlir")
            source.write_text(programs.task(stack(depth)).program)
            start = time.perf_counter()
            _, memory = _run("qfft-compile", source, "-o", source.with_suffix(".o"))
            seconds = time.perf_counter() - start
        print(f"| {name} | {depth} | {seconds:.1f} s | {memory * 1024e-6:.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev scaling", description=__doc__)
    parser.add_argument("table", nargs="?", choices=["tenfold", "depth"], help="default: both")
    parser.add_argument(
        "--layers", nargs="+", type=int, default=_DEPTHS, metavar="N", help="default: %(default)s"
    )
    options = parser.parse_args()
    if min(options.layers) < 1:
        parser.error(f"--layers must be at least 1, got {min(options.layers)}")
    if options.table != "depth":
        _report_tenfold()
        print()
    if options.table != "tenfold":
        _report_depth(options.layers)


if __name__ == "__main__":
    main()
