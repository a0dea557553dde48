"""What a race measured."""

import statistics
from dataclasses import dataclass, field

SLOWDOWN_LIMIT = 2.5
"""The target for a neighbour's time over its tuned program's."""


@dataclass
class Entry:
    """One contestant's outcome. A `mark` says why it is not scored."""

    name: str
    seconds: float | None = None
    error: float | None = None
    detail: str = ""
    mark: str = ""

    @property
    def score(self) -> float | None:
        return None if self.mark else self.seconds


@dataclass
class RowResult:
    suite: str
    name: str
    qfft: Entry = field(default_factory=lambda: Entry("qfft"))
    qfft_one_thread: Entry | None = None
    tuned: Entry | None = None
    """In a pair, where `qfft` is the neighbour."""
    rivals: list[Entry] = field(default_factory=list)
    copy_seconds: float | None = None
    peak_seconds: float | None = None
    """The time that the row's multiply-adds take at the measured peak."""
    control_gain: float | None = None
    """What the threads gain on a loop of pure arithmetic."""
    compile_seconds: float | None = None
    workspace_bytes: int | None = None
    table_bytes: int | None = None

    @property
    def fastest_rival(self) -> Entry | None:
        scored = [rival for rival in self.rivals if rival.score]
        return min(scored, key=lambda rival: rival.score or 0, default=None)

    @property
    def speedup(self) -> float | None:
        return self._gain_over(self.fastest_rival)

    @property
    def slowdown(self) -> float | None:
        gain = self._gain_over(self.tuned)
        return 1 / gain if gain else None

    @property
    def ratio(self) -> float | None:
        """What the row's suite is about."""
        return self.slowdown if self.tuned else self.speedup

    @property
    def has_failed(self) -> bool:
        return any(entry.mark for entry in (self.qfft, self.tuned) if entry)

    @property
    def thread_gain(self) -> float | None:
        return self._gain_over(self.qfft_one_thread)

    def peak_share(self, entry: Entry | None) -> float | None:
        seconds = entry.score if entry else None
        return self.peak_seconds / seconds if self.peak_seconds and seconds else None

    def _gain_over(self, other: Entry | None) -> float | None:
        return other.score / self.qfft.score if other and other.score and self.qfft.score else None


@dataclass(frozen=True)
class Summary:
    rows: int
    scored_rows: int
    geometric_mean: float | None
    worst_row: str | None
    worst_ratio: float | None


def are_pairs(rows: list[RowResult]) -> bool:
    return any(row.tuned for row in rows)


def summarize(rows: list[RowResult]) -> Summary:
    ratios = [(row.ratio, row.name) for row in rows if row.ratio]
    if not ratios:
        return Summary(len(rows), 0, None, None, None)
    worst_ratio, worst_row = max(ratios) if are_pairs(rows) else min(ratios)
    mean = statistics.geometric_mean(ratio for ratio, _ in ratios)
    return Summary(len(rows), len(ratios), mean, worst_row, worst_ratio)
