"""Keeps the regions that, on sample inputs, neither change a model nor slow it down."""

import collections
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np
from onnx import helper

from qfft.onnx._graph import Graph
from qfft.onnx._grouping import abridge
from qfft.onnx._regions import Region
from qfft.onnx._rewrite import cut_out, replace_regions
from qfft.onnx._samples import RunError, Sample, Session, compare, has_non_finite

# Each trial loads the whole model.
_MOST_AGREEMENT_TRIALS = 127
_MOST_SPEED_TRIALS = 7
_MOST_TIMED_SAMPLES = 4
_LEAST_ROUNDS = 3
_REGION_SECONDS = 0.03
_MODEL_SECONDS = 0.5
# A loss this small may be noise, so the race goes on.
_CLOSE_LOSS = 1.25
_MOST_LAPS = 3
# From custom_ops.c.
_WRONG_CPU = "this CPU lacks instructions that the code needs"


@dataclass
class Check:
    """The written model against the original."""

    samples: int
    error: float
    """The largest relative error of any output on any sample."""
    tolerance: float
    seconds_before: float
    seconds_after: float
    threads: int
    non_finite: list[str]
    """The outputs in which the original itself gives NaN or infinity."""

    @property
    def speed_up(self) -> float:
        return self.seconds_before / self.seconds_after

    def describe(self) -> str:
        decibels = f" ({-20 * math.log10(self.error):.0f} dB)" if self.error else ""
        lines = [
            f"agreement on {_plural(self.samples, 'sample')}: a relative error of "
            f"{self.error:.2g}{decibels}, within the bound of {self.tolerance:g}",
            f"speed-up on {_plural(self.threads, 'thread')}: {self.speed_up:.2f}x, from "
            f"{_format(self.seconds_before)} to {_format(self.seconds_after)} a run",
        ]
        if self.non_finite:
            lines.append(
                f"the original gives NaN or infinity in {abridge(list(map(repr, self.non_finite)))}"
                ", so these samples check less"
            )
        return "\n".join(lines)


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _format(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    return f"{seconds * scale:.{1 if seconds * scale >= 10 else 2}f} {unit}"


class Selector:
    def __init__(
        self, graph: Graph, samples: list[Sample], domain: str, tolerance: float, threads: int
    ) -> None:
        """Runs the original. Raises `ValueError` if it cannot."""
        self.reasons: dict[str, str] = {}
        """Why each region stays, by its name."""
        self._graph, self._samples, self._domain = graph, samples, domain
        self._tolerance, self._threads = tolerance, threads
        self._library: Path | None = None
        self._errors: dict[frozenset[str], tuple[float, str]] = {}
        self._times: dict[frozenset[str], tuple[float, float]] = {}
        self._timed = _spread(samples)
        self._expected = []
        what = "load the model"
        try:
            session = self._open([])
            for number, sample in enumerate(samples, 1):
                what = f"run the model on sample {number}"
                self._expected.append(session.run(sample))
        except RunError as error:
            raise ValueError(f"ONNX Runtime cannot {what}: {error}") from None

    def select(self, regions: list[Region], library: Path) -> Check:
        """Gives a reason to each region that must stay. `library` holds the code of them all."""
        self._library = library
        kept = self._sift(regions, self._find_change, _MOST_AGREEMENT_TRIALS)
        if len(kept) < len(regions) and self._find_change([]):
            raise ValueError("the model's outputs vary from run to run, so samples cannot check it")
        kept = self._sift(self._rank(kept), self._find_harm, _MOST_SPEED_TRIALS)
        if kept:
            error, (before, after) = self._errors[_key(kept)][0], self._times[_key(kept)]
        else:
            # The written model is the original.
            [before] = _race([self._open([])], self._timed, _MODEL_SECONDS)
            error, after = 0.0, before
        non_finite = {name for run in self._expected for name in run if has_non_finite(run[name])}
        count = len(self._samples)
        return Check(
            count, error, self._tolerance, before, after, self._threads, sorted(non_finite)
        )

    def _sift(
        self, regions: list[Region], find_fault: Callable[[list[Region]], str | None], trials: int
    ) -> list[Region]:
        """Adds regions in groups, and halves each that fails. The result has passed as a whole."""
        kept: list[Region] = []
        groups = collections.deque([regions] if regions else [])
        trials -= 1
        while groups:
            group = groups.popleft()
            fault = find_fault(kept + group)
            if not fault:
                kept += group
            elif len(group) > 1 and trials >= 2:
                trials -= 2
                groups += group[: len(group) // 2], group[len(group) // 2 :]
            else:
                subject = "its region" if len(group) == 1 else f"its group of {len(group)} regions"
                self.reasons |= {region.name: f"{subject} {fault}" for region in group}
        return kept

    def _open(self, regions: Sequence[Region]) -> Session:
        model = replace_regions(self._graph, regions, self._domain)
        return Session(model, self._library if regions else None, self._threads)

    def _find_change(self, regions: list[Region]) -> str | None:
        if _key(regions) not in self._errors:
            self._errors[_key(regions)] = self._measure_error(regions)
        error, change = self._errors[_key(regions)]
        return change if error > self._tolerance else None

    def _measure_error(self, regions: list[Region]) -> tuple[float, str]:
        worst = 0.0, ""
        try:
            session = self._open(regions)
        except RunError as failure:
            raise ValueError(f"ONNX Runtime cannot load the new model: {failure}") from None
        try:
            for number, sample in enumerate(self._samples):
                for name, actual in session.run(sample).items():
                    error, change = compare(actual, self._expected[number][name])
                    worst = max(worst, (error, f"{change} output {name!r} on sample {number + 1}"))
                if worst[0] > self._tolerance:
                    break
        except RunError as failure:
            if _WRONG_CPU in str(failure):
                raise ValueError(f"samples cannot be run, since {_WRONG_CPU}") from None
            return math.inf, f"fails on the samples: {failure}"
        return worst

    def _find_harm(self, regions: list[Region]) -> str | None:
        if change := self._find_change(regions):
            return change
        # Both are new, so that random ops give both the same work.
        before, after = _race([self._open([]), self._open(regions)], self._timed, _MODEL_SECONDS)
        self._times[_key(regions)] = before, after
        if after > before:
            return f"makes the model slower: {_format(after)} against {_format(before)}"
        return None

    def _rank(self, regions: list[Region]) -> list[Region]:
        """Those that are no slower on their own, with the largest gain first.

        A small region is lost in the noise of the whole model, so each runs alone, on the values
        that it sees there.
        """
        if not regions:
            return []
        model = replace_regions(self._graph, [], self._domain)
        names = {name for region in regions for name in region.inputs} - {*self._graph.outputs}
        model.graph.output.extend(map(helper.make_empty_tensor_value_info, sorted(names)))
        try:
            seen = list(map(Session(model, None, self._threads).run, self._timed))
        # NumPy lacks some of ONNX's types. The race of the whole model still decides.
        except RunError:
            return regions
        gains = {}
        for region in regions:
            original, replaced = cut_out(self._graph, region, self._domain)
            try:
                before, after = _race(
                    [
                        Session(original, None, self._threads),
                        Session(replaced, self._library, self._threads),
                    ],
                    [{name: values[name] for name in region.inputs} for values in seen],
                    _REGION_SECONDS,
                )
            except RunError:
                before = after = 0
            gains[region.name] = before - after
            if after > before:
                self.reasons[region.name] = (
                    f"its region is slower: {_format(after)} against {_format(before)}"
                )
        return sorted((r for r in regions if gains[r.name] >= 0), key=lambda r: -gains[r.name])


def _key(regions: list[Region]) -> frozenset[str]:
    return frozenset(region.name for region in regions)


def _spread(samples: list[Sample]) -> list[Sample]:
    """A few, from the smallest to the largest."""
    ordered = sorted(samples, key=lambda s: sum(getattr(x, "size", 0) for x in s.values()))
    count = min(len(ordered), _MOST_TIMED_SAMPLES)
    return [ordered[round(i)] for i in np.linspace(0, len(ordered) - 1, count)]


def _race(sessions: list[Session], samples: list[Sample], seconds: float) -> list[float]:
    """Each session's least time for a sample, as a mean over the samples.

    The sessions take turns, so that a busy machine slows them alike.
    """
    least = np.full((len(sessions), len(samples)), np.inf)
    turns = list(enumerate(sessions))
    for _ in range(_MOST_LAPS):
        rounds, spent = 0, 0.0
        while rounds < _LEAST_ROUNDS or spent < seconds:
            rounds += 1
            turns.reverse()
            for column, sample in enumerate(samples):
                for row, session in turns:
                    elapsed = _time(session, sample)
                    spent += elapsed
                    least[row, column] = min(least[row, column], elapsed)
        times = least.mean(axis=1)
        if not times[0] < times[-1] < _CLOSE_LOSS * times[0]:
            break
    return list(map(float, times))


def _time(session: Session, sample: Sample) -> float:
    start = perf_counter()
    session.run(sample)
    return perf_counter() - start
