"""Measures how compile time, run time and memory grow when a job grows tenfold."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_ROUNDS = 3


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


def _measure(text: str, shape: tuple[int, ...]) -> list[float]:
    """The least compile time, run time and peak memory of `qfft-run`."""
    rounds = []
    with tempfile.TemporaryDirectory() as folder:
        source, data = Path(folder, "job.mlir"), Path(folder, "x.npy")
        source.write_text(text)
        np.save(data, np.random.default_rng(0).random(shape, np.float32))
        for _ in range(_ROUNDS):
            process = subprocess.Popen(
                ["qfft-run", source, "--input", data, "--benchmark"],
                stdout=subprocess.PIPE,
                text=True,
            )
            times = re.findall(
                r"time: (\S+) (\w+)", process.stdout.read() if process.stdout else ""
            )
            _, status, usage = os.wait4(process.pid, 0)
            if status != 0:
                sys.exit("error: qfft-run failed")
            rounds.append(
                [*(float(number) * _SECONDS[unit] for number, unit in times), usage.ru_maxrss]
            )
    return [min(column) for column in zip(*rounds, strict=True)]


def main() -> None:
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


if __name__ == "__main__":
    main()
