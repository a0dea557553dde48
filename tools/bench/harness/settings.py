"""The command-line choices that reach the contestants."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    limit_to_avx2: bool
    threads: int
    tune: bool
    quick: bool
    replan: bool
    out: Path

    @property
    def thread_counts(self) -> list[int]:
        """What a rival may choose from: on small rows one thread beats several."""
        return sorted({1, self.threads})
