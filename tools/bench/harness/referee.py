"""Holds one row's contest: prepares the contestants, checks their outputs and races them."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from bench.harness import buffers, compiler, isolation, native, timing
from bench.harness.contest import Contestant, Row, Unsupported, Variants
from bench.harness.results import Entry, RowResult
from bench.harness.settings import Settings

_ONE_THREAD = "qfft on one thread"


class _Contest:
    def __init__(self, settings: Settings, row: Row, casualties: isolation.Casualties) -> None:
        self.settings = settings
        self.casualties = casualties
        self.task = row.prepare(settings)
        self.pristine_inputs = [array.copy() for array in self.task.inputs]
        self.result = RowResult(row.suite, row.name)
        self.entries: list[Entry] = []
        self.runners: list[tuple[Entry, timing.Runner]] = []

    def hold(self) -> RowResult:
        task, result, threads = self.task, self.result, self.settings.threads
        self._enter("qfft", partial(self._compile, threads), task.reference.qfft_tolerance)
        if threads > 1:
            self._enter(_ONE_THREAD, partial(self._compile, 1), task.reference.qfft_tolerance)
        for name, variants in task.rivals.items():
            self._enter(name, variants, task.reference.rival_tolerance)
        copy = self._time_only("copy", self._copy())
        peak = self._time_only("peak", task.at_peak) if task.at_peak else None

        timing.race(self.settings, [runner for _, runner in self.runners])
        for entry, runner in self.runners:
            entry.seconds = runner.seconds

        result.qfft = self._best("qfft")
        result.qfft_one_thread = self._best(_ONE_THREAD) if threads > 1 else None
        result.rivals = [self._best(name) for name in task.rivals]
        result.copy_seconds = copy.seconds
        if peak and peak.seconds:
            result.peak_seconds = peak.seconds * task.macs / task.peak_macs / threads
        return result

    def _compile(self, threads: int) -> Iterator[Contestant]:
        result = self.result
        name = re.sub(r"\W+", "-", result.name).strip("-")
        name += f"-{threads}-threads" if threads > 1 else ""
        stem = self.settings.out / result.suite / name
        kernel = compiler.build(self.settings, self.task, stem, threads)
        if threads == self.settings.threads:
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

    def _enter(self, name: str, variants: Variants, tolerance: float) -> None:
        if name in self.casualties:
            self.entries.append(Entry(name, mark=self.casualties[name]))
            return
        checked: list[tuple[Entry, Contestant]] = []
        try:
            with isolation.turn_of(name):
                for contestant in variants():
                    checked.append((self._check(name, contestant, tolerance), contestant))
        except Unsupported as reason:
            self.entries.append(Entry(name, mark=str(reason)))
        # Marked variants are timed only when the rival has nothing better to show.
        scored = [(entry, contestant) for entry, contestant in checked if not entry.mark]
        for entry, contestant in scored or checked:
            self.entries.append(entry)
            self.runners.append((entry, timing.Runner(name, contestant.run)))

    def _check(self, name: str, contestant: Contestant, tolerance: float) -> Entry:
        task = self.task
        contestant.run()  # A second run shows whether the first left state behind.
        task.output.view(np.uint8).fill(0xFF)
        contestant.run()
        output = contestant.result() if contestant.result else task.output
        error, is_right = task.reference.judge(output, tolerance)
        mark = contestant.mark if is_right else "wrong result"
        for array, pristine in zip(task.inputs, self.pristine_inputs, strict=True):
            if not np.array_equal(array, pristine):
                array[...] = pristine
                raise Unsupported("overwrote its input")
        return Entry(name, None, error if np.isfinite(error) else None, contestant.detail, mark)

    def _best(self, name: str) -> Entry:
        entries = [entry for entry in self.entries if entry.name == name]
        return min(entries, key=lambda entry: (bool(entry.mark), entry.seconds or np.inf))


def hold_contest(settings: Settings, row: Row) -> RowResult:
    return isolation.run_isolated(lambda casualties: _Contest(settings, row, casualties).hold())
