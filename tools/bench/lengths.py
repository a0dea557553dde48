"""Races transforms whose length arrives at run time against scipy.fft, called from Python."""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import qfft
import qfft.fft
import scipy.fft

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from bench.harness import buffers, timing
from bench.harness.buffers import Array
from bench.harness.report import format_duration
from bench.harness.settings import Settings

_SETTINGS = Settings(
    limit_to_avx2=False, threads=1, tune=False, quick=True, replan=False, out=Path("build/bench")
)
_LENGTHS = {
    "powers of two": (128, 1024, 16384, 1 << 18),
    "smooth": (90, 441, 1000, 48000),
    "prime": (97, 1009, 4099, 65537),
}
_SIGNALS = (("fft", "c8"), ("fft", "c16"), ("rfft", "f4"), ("rfft", "f8"), ("irfft", "c8"))
_BATCH_ELEMENTS, _LEAST_BATCH = 1 << 16, 4
_SCRIPTS = {"short": (90, 2000, 400), "medium": (2000, 30000, 200), "long": (30000, 1 << 18, 40)}
_SCRIPT_RUNS = 5


def _compile(name: str, dtype: str) -> Callable[..., Array]:
    real = "f32" if dtype in ("f4", "c8") else "f64"
    signal, spectrum = f"tensor<?x?x{real}>", f"tensor<?x?xcomplex<{real}>>"
    source = signal if name == "rfft" else spectrum
    result = signal if name == "irfft" else spectrum
    lengths, operands = ("lengths [%n]", f"{source}, index") if name == "irfft" else ("", source)
    return qfft.compile(f"""func.func @f(%x: {source}, %n: index) -> {result} {{
      %y = qfft.{name} %x {lengths} : ({operands}) -> {result}
      return %y : {result}
    }}""")


def _race(name: str, dtype: str, kernel: Callable[..., Array], batch: int, n: int) -> float:
    x = buffers.random((batch, n // 2 + 1 if name == "irfft" else n), dtype)
    ours, theirs = partial(kernel, x, n), partial(getattr(scipy.fft, name), x, n)
    error = np.linalg.norm(ours() - theirs()) / np.linalg.norm(theirs())
    if not error < 20 * np.finfo(dtype).eps:
        sys.exit(f"error: {name} of {batch}x{n} {dtype} is {error:.1e} from SciPy's")
    runners = timing.Runner("qfft", ours), timing.Runner("SciPy", theirs)
    timing.race(_SETTINGS, runners)
    return runners[1].seconds / runners[0].seconds


def _report_rows() -> None:
    kernels = {signal: _compile(*signal) for signal in _SIGNALS}
    print("| Lengths | Rows | Geometric mean | Worst row |\n|---|---|---:|---|")
    everything: dict[str, float] = {}
    for (kind, lengths), is_batch in itertools.product(_LENGTHS.items(), (False, True)):
        ratios = {}
        for (name, dtype), n in itertools.product(_SIGNALS, lengths):
            batch = max(_BATCH_ELEMENTS // n, _LEAST_BATCH) if is_batch else 1
            row = f"{name} {np.dtype(dtype)} {batch}x{n}"
            ratios[row] = _race(name, dtype, kernels[name, dtype], batch, n)
        _print_summary(f"{kind} | {'batched' if is_batch else 'single'}", ratios)
        everything |= ratios
    _print_summary("all | ", everything)


def _print_summary(title: str, ratios: dict[str, float]) -> None:
    worst = min(ratios, key=ratios.__getitem__)
    mean = statistics.geometric_mean(ratios.values())
    print(f"| {title} | {mean:.2f}x | {ratios[worst]:.2f}x, `{worst}` |", flush=True)


def _run_script(script: str, backend: Any) -> float:
    """Filters signals of which no two have one length. Loading the kernels is timed too."""
    least, most, count = _SCRIPTS[script]
    random = np.random.default_rng(0)
    signals = [random.random(n) for n in least + random.choice(most - least, count, replace=False)]
    start = time.perf_counter()
    with scipy.fft.set_backend(backend):
        for x in signals:
            scipy.fft.irfft(scipy.fft.rfft(x), len(x))
    return time.perf_counter() - start


def _report_scripts() -> None:
    print("| Lengths, each met once | SciPy | With qfft | Speed-up |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as cache:

        def run(script: str, backend: str) -> float:
            command = [sys.executable, __file__, "--script", script, backend]
            return float(
                subprocess.check_output(command, env=os.environ | {"QFFT_CACHE_DIR": cache})
            )

        for script, (least, most, count) in _SCRIPTS.items():
            runs = [(run(script, "scipy"), run(script, "qfft")) for _ in range(_SCRIPT_RUNS)]
            theirs, ours = map(min, zip(*runs, strict=True))
            times = f"{format_duration(theirs)} | {format_duration(ours)}"
            print(
                f"| {count} from {least} to {most} | {times} | {theirs / ours:.2f}x |", flush=True
            )


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev lengths", description=__doc__)
    parser.add_argument("table", nargs="?", choices=["rows", "scripts"], help="default: both")
    parser.add_argument("--script", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.script:
        script, backend = options.script
        print(_run_script(script, qfft.fft if backend == "qfft" else backend))
        return
    if options.table != "scripts":
        _report_rows()
        print()
    if options.table != "rows":
        _report_scripts()


if __name__ == "__main__":
    main()
