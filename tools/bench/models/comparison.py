"""One row: the same work in a framework, and with qfft."""

import math
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from bench.harness import timing
from bench.harness.report import format_duration
from bench.harness.settings import Settings

SETTINGS = Settings(
    limit_to_avx2=False, threads=1, tune=False, quick=False, replan=False, out=Path("build/models")
)
SPEECH = Path(
    "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0870.wav"
)
HEADING = "| Row | Framework | With qfft | Speed-up | Signal to noise |\n|---|---:|---:|---:|---:|"

_RACES = 4


@dataclass
class Row:
    name: str
    times: list[float]
    """Without qfft, and with it."""
    decibels: float
    """Against the framework's own result."""
    least_decibels: float

    def __str__(self) -> str:
        (before, after), times = self.times, " | ".join(map(format_duration, self.times))
        noise = f"{self.decibels:.0f} dB" if self.decibels < math.inf else "exact"
        return f"| {self.name} | {times} | {before / after:.2f}x | {noise} |"


def race(*contestants: Callable[[], object], threads: int = 1) -> list[float]:
    """The least time of each."""
    runners = [timing.Runner(str(i), run) for i, run in enumerate(contestants)]
    for _ in range(_RACES):
        timing.race(replace(SETTINGS, threads=threads), runners)
    return [runner.seconds for runner in runners]


def race_fastest(
    name: str,
    rivals: Mapping[str, Callable[[], object]],
    with_qfft: Callable[[], object],
    note: str,
    threads: int = 1,
) -> list[float]:
    """The times of the fastest rival and of qfft. It prints each rival's, and then `note`."""
    *theirs, ours = race(*rivals.values(), with_qfft, threads=threads)
    times = (f"{rival} {format_duration(t)}" for rival, t in zip(rivals, theirs, strict=True))
    print(f"{name}: {', '.join(times)}; {note}", file=sys.stderr)
    return [min(theirs), ours]


def find_data(*parts: str) -> Path | None:
    path = Path(os.environ.get("QFFT_TEST_DATA", ""), *parts)
    if not path.is_file():
        print(f"skipped: QFFT_TEST_DATA must name a folder with {Path(*parts)}", file=sys.stderr)
    return path if path.is_file() else None
