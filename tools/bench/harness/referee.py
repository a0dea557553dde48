"""Holds one row's contest: prepares the contestants, checks their outputs and races them."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from bench.harness import buffers, compiler, isolation, native, timing
from bench.harness.contest import Contestant, Row, Task, Unsupported, Variants
from bench.harness.results import Entry, RowResult
from bench.harness.settings import Settings

_ONE_THREAD = "qfft on one thread"
_TUNED = "tuned"


class _Contest:
    def __init__(self, settings: Settings, row: Row, casualties: isolation.Casualties) -> None:
        self.settings = settings
        self.casualties = casualties
        self.task = row.prepare(settings)
        self.pristine_inputs = {
            id(task): [array.copy() for array in task.inputs]
            for task in (self.task, self.task.tuned)
            if task
        }
        self.result = RowResult(row.suite, row.name)
        self.entries: list[Entry] = []
        self.runners: list[tuple[Entry, timing.Runner]] = []

    def hold(self) -> RowResult:
        task, result, threads = self.task, self.result, self.settings.threads
        self._enter_qfft("qfft", task, threads)
        if threads > 1:
            self._enter_qfft(_ONE_THREAD, task, 1)
        if task.tuned:
            self._enter_qfft(_TUNED, task.tuned, threads)
        for name, variants in task.rivals.items():
            self._enter(name, task, variants, task.reference.rival_tolerance)
        copy = self._time_only("copy", self._copy())
        peak = self._time_only("peak", task.at_peak) if task.at_peak else None
        loop = native.support(self.settings).controlLoop
        controls = [
            self._time_only(f"control on {count}", native.Call(loop, count))
            for count in ((1, threads) if threads > 1 else ())
        ]

        timing.race(self.settings, [runner for _, runner in self.runners])
        for entry, runner in self.runners:
            entry.seconds = runner.seconds

        result.qfft = self._best("qfft")
        result.qfft_one_thread = self._best(_ONE_THREAD) if threads > 1 else None
        result.tuned = self._best(_TUNED) if task.tuned else None
        result.rivals = [self._best(name) for name in task.rivals]
        result.copy_seconds = copy.seconds
        if controls and controls[0].seconds and controls[1].seconds:
            result.control_gain = controls[0].seconds / controls[1].seconds
        if peak and peak.seconds:
            result.peak_seconds = peak.seconds * task.macs / task.peak_macs / threads
        return result

    def _enter_qfft(self, name: str, task: Task, threads: int) -> None:
        variants = partial(self._compile, task, threads)
        self._enter(name, task, variants, task.reference.qfft_tolerance)

    def _compile(self, task: Task, threads: int) -> Iterator[Contestant]:
        result = self.result
        name = re.sub(r"\W+", "-", result.name).strip("-")
        name += "" if task is self.task else f"-{_TUNED}"
        name += f"-{threads}-threads" if threads > 1 else ""
        stem = self.settings.out / result.suite / name
        kernel = compiler.build(self.settings, task, stem, threads)
        if task is self.task and threads == self.settings.threads:
            result.compile_seconds = kernel.compile_seconds
            result.workspace_bytes = kernel.workspace_bytes
            result.table_bytes = kernel.table_bytes
        yield Contestant(kernel.call)

    def _copy(self) -> native.Call:
        """Moves as many bytes as the row reads and writes."""
        size = sum(array.nbytes for array in [*self.task.inputs, self.task.output]) // 2
        target, source = (buffers.zeros((size,), np.uint8) for _ in range(2))
        return native.memcpy(target, source)

    def _time_only(self, name: str, run: Callable[[], object]) -> Entry:
        entry = Entry(name)
        self.runners.append((entry, timing.Runner(name, run)))
        return entry

    def _enter(self, name: str, task: Task, variants: Variants, tolerance: float) -> None:
        if name in self.casualties:
            self.entries.append(Entry(name, mark=self.casualties[name]))
            return
        checked: list[tuple[Entry, Contestant]] = []
        try:
            with isolation.turn_of(name):
                for contestant in variants():
                    checked.append((self._check(name, task, contestant, tolerance), contestant))
        except Unsupported as reason:
            self.entries.append(Entry(name, mark=str(reason)))
        # Marked variants are timed only when the rival has nothing better to show.
        scored = [(entry, contestant) for entry, contestant in checked if not entry.mark]
        for entry, contestant in scored or checked:
            self.entries.append(entry)
            self.runners.append((entry, timing.Runner(name, contestant.run)))

    def _check(self, name: str, task: Task, contestant: Contestant, tolerance: float) -> Entry:
        contestant.run()  # A second run shows whether the first left state behind.
        task.output.view(np.uint8).fill(0xFF)
        contestant.run()
        output = contestant.result() if contestant.result else task.output
        error, is_right = task.reference.judge(output, tolerance)
        mark = contestant.mark if is_right else "wrong result"
        for array, pristine in zip(task.inputs, self.pristine_inputs[id(task)], strict=True):
            if not np.array_equal(array, pristine):
                array[...] = pristine
                raise Unsupported("overwrote its input")
        return Entry(name, None, error if np.isfinite(error) else None, contestant.detail, mark)

    def _best(self, name: str) -> Entry:
        entries = [entry for entry in self.entries if entry.name == name]
        return min(entries, key=lambda entry: (bool(entry.mark), entry.seconds or np.inf))


def hold_contest(settings: Settings, row: Row) -> RowResult:
    return isolation.run_isolated(lambda casualties: _Contest(settings, row, casualties).hold())
