"""One row: the same work in a framework, and with qfft."""

from collections.abc import Callable
from dataclasses import dataclass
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
    before: float
    after: float
    decibels: float
    """Against the framework's own result."""
    least_decibels: float

    def __str__(self) -> str:
        times = f"{format_duration(self.before)} | {format_duration(self.after)}"
        return (
            f"| {self.name} | {times} | {self.before / self.after:.2f}x | {self.decibels:.0f} dB |"
        )


def race(before: Callable[[], object], after: Callable[[], object]) -> tuple[float, float]:
    runners = timing.Runner("framework", before), timing.Runner("qfft", after)
    for _ in range(_RACES):
        timing.race(SETTINGS, runners)
    return runners[0].seconds, runners[1].seconds
