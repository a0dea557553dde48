"""Alternates contestants and keeps each one's least time."""

import ctypes
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bench.harness import isolation, native
from bench.harness.settings import Settings

_SAMPLE_SECONDS = 100e-6  # Long enough to hide the clock's cost.
_TURN_SECONDS = 3e-3
_SETTLE_SECONDS = 100e-3  # For the previous contestant's worker threads to stop spinning.
_QUALIFYING_ROUNDS = 3
_HOPELESS_RATIO = 1.5


@dataclass
class Runner:
    owner: str
    run: Callable[[], object]
    seconds: float = float("inf")
    repeats: int = 1


def _sample(settings: Settings, runner: Runner) -> float:
    """Times `runner.repeats` calls in a row."""
    if isinstance(runner.run, native.Call):
        loop = native.support(settings).timeCall
        return float(loop(ctypes.byref(runner.run), ctypes.c_int64(runner.repeats)))
    run, repeats = runner.run, range(runner.repeats)
    start = time.perf_counter()
    for _ in repeats:
        run()
    return time.perf_counter() - start


def _take_turn(settings: Settings, runner: Runner) -> None:
    """The first sample warms the caches for the others, unless the call is too long to care."""
    if settings.threads > 1:
        time.sleep(_SETTLE_SECONDS)
    spent, samples = 0.0, 0
    with isolation.turn_of(runner.owner):
        while spent < _TURN_SECONDS * settings.threads or (samples < 2 and spent < 0.03):
            seconds = _sample(settings, runner)
            spent, samples = spent + seconds, samples + 1
            runner.seconds = min(runner.seconds, seconds / runner.repeats)
            if seconds < _SAMPLE_SECONDS:
                runner.repeats *= 2


def race(settings: Settings, runners: Sequence[Runner]) -> None:
    """Fills in each runner's `seconds`."""
    least_rounds, seconds = (2, 0.1) if settings.quick else (6, 0.7)
    deadline = time.perf_counter() + seconds
    rounds = 0
    while rounds < least_rounds or time.perf_counter() < deadline:
        for runner in runners:
            _take_turn(settings, runner)
        rounds += 1
        if rounds == _QUALIFYING_ROUNDS:
            runners = [runner for runner in runners if not _is_hopeless(runner, runners)]


def _is_hopeless(runner: Runner, runners: Sequence[Runner]) -> bool:
    """Whether another variant of the same rival is far ahead."""
    best = min(other.seconds for other in runners if other.owner == runner.owner)
    return runner.seconds > _HOPELESS_RATIO * best
