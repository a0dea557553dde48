"""Compiles cases as the functions of one module, calls them, and reports every failure."""

import argparse
import re
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .aarch64 import AArch64Program
from .abi import DIRTY_BYTE, SIZE_MAX, Call, Fault
from .configurations import BOTH_PATHS
from .host import HostProgram
from .ir import DYNAMIC
from .stock import StockProgram
from .tools import run_tool
from .wasm import WasmProgram

_INVALID_SIZES = 1


@dataclass
class Failure:
    function: str
    title: str
    configuration: str
    problem: str
    module: str

    def __str__(self):
        module = re.sub(r'("0x[0-9a-f]{32})[0-9a-f]+', r"\1...", self.module)
        heading = f"FAIL {self.function} [{self.configuration}] {self.title}"
        return f"{heading}: {self.problem}\n{module}"


def run(cases, configurations=BOTH_PATHS):
    """The main function of a test."""
    parser = argparse.ArgumentParser()
    parser.add_argument("scratch", type=Path, help="a directory for the IR and the compiled code")
    parser.add_argument("--case", type=int, action="append", help="run only case_N", metavar="N")
    names = [configuration.name for configuration in configurations]
    parser.add_argument("--configuration", choices=names, action="append", help="run only this")
    options = parser.parse_args()

    selected = {n: case for n, case in enumerate(cases) if not options.case or n in options.case}
    if not selected:
        parser.error("no case is selected")
    configurations = [c for c in configurations if c.name in (options.configuration or names)]
    start = time.monotonic()
    failures = find_failures(selected, configurations, options.scratch)
    for failure in failures:
        print(failure)
    print(
        f"{len(selected)} cases in {len(configurations)} configurations: "
        f"{len(failures)} failed, {time.monotonic() - start:.1f} s"
    )
    sys.exit(1 if failures else 0)


def find_failures(numbered_cases, configurations, scratch):
    """Runs a dictionary of cases by number, and returns a list of Failure."""
    scratch.mkdir(parents=True, exist_ok=True)
    functions = [_Function(f"case_{number}", case) for number, case in numbered_cases.items()]
    return [
        failure
        for configuration in configurations
        for failure in _run_module(functions, configuration, scratch / configuration.name)
    ]


def _run_module(functions, configuration, stem):
    try:
        program = _compile(functions, configuration, stem)
    except Fault as fault:
        if len(functions) == 1:
            return [functions[0].failure(configuration, fault)]
        # One function that does not compile must not hide the others.
        failures = [
            failure
            for function in functions
            for failure in _run_module([function], configuration, f"{stem}-{function.name}")
        ]
        problem = f"compiles only one function at a time: {fault}"
        return failures or [Failure("module", f"{stem}.mlir", configuration.name, problem, "")]

    failures = []
    with closing(program):
        for function in functions:
            try:
                function.check(program, configuration)
            except Fault as fault:
                failures.append(function.failure(configuration, fault))
    return failures


def _compile(functions, configuration, stem):
    program_type = AArch64Program if configuration.is_aarch64 else HostProgram
    program_type = WasmProgram if configuration.is_wasm else program_type
    source, output = Path(f"{stem}.mlir"), Path(f"{stem}{program_type.SUFFIX}")
    source.write_text(configuration.module(function.text for function in functions))
    if configuration.passes:
        run_tool("qfft-opt", source, "-o", source, *configuration.passes)
    calls = [call for function in functions for call in function.calls]
    if configuration.is_stock:
        return StockProgram(source, calls, configuration.uses_openmp)
    run_tool("qfft-compile", source, "-o", output, *configuration.flags)
    return program_type(output, calls)


class _Function:
    """A case under its name in the module."""

    def __init__(self, name, case):
        assert case.results, f"{case.title} checks nothing"
        self.name = name
        self.case = case
        self.text = case.function(name)
        self.calls = [self._valid_call(number) for number in range(case.call_count)]
        self.calls += [self._invalid_call(sizes) for sizes in case.rejected_sizes]
        self._outcomes = {}

    def failure(self, configuration, fault):
        module = configuration.module([self.text])
        return Failure(self.name, self.case.title, configuration.name, str(fault), module)

    def check(self, program, configuration):
        for number, call in enumerate(self.calls):
            # In a host, invalid sizes end the process.
            if configuration.is_stock and not call.is_valid:
                continue
            try:
                outcome = program.execute(call)
                if call.is_valid:
                    self._check_success(number, outcome, configuration)
                else:
                    _check_refusal(outcome)
            except Fault as fault:
                sizes = f"with sizes {call.shape_arguments}, " if call.shape_arguments else ""
                raise Fault(f"{sizes}{fault}") from None

    def _valid_call(self, number):
        arguments = [argument.sample(number) for argument in self.case.arguments]
        dynamic_sizes = [
            argument.sample(number).shape[axis]
            for argument in self.case.arguments
            if not argument.is_index
            for axis, size in enumerate(argument.shape)
            if size == DYNAMIC
        ]
        results = [result.value.sample(number) for result in self.case.results]
        return Call(self.name, arguments, dynamic_sizes, [(r.shape, r.dtype) for r in results])

    def _invalid_call(self, sizes):
        """Borrows the buffers of the first call, since a refusal must not touch them."""
        model = self.calls[0]
        assert len(sizes) == len(model.shape_arguments), f"{self.case.title} takes other sizes"
        count = len(model.dynamic_sizes)
        scalars = iter(sizes[count:])
        arguments = [next(scalars) if isinstance(a, int) else a for a in model.arguments]
        return Call(self.name, arguments, list(sizes[:count]), model.result_types, is_valid=False)

    def _check_success(self, number, outcome, configuration):
        _require("the status", outcome.status, 0)
        _require("the status of result_shapes", outcome.shapes_status, 0)
        _require("result_shapes", outcome.result_sizes, self.calls[number].result_sizes)
        for position, result in enumerate(self.case.results):
            actual, expected = outcome.results[position], result.expected.sample(number)
            _require(f"the shape of result {position}", actual.shape, expected.shape)
            with np.errstate(all="ignore"):
                if problem := result.check(actual, expected):
                    raise Fault(f"result {position}: {problem}")
        self._outcomes[configuration.name, number] = outcome
        earlier = self._outcomes.get((configuration.same_bits_as, number))
        if earlier and not outcome.has_same_bits(earlier):
            raise Fault(f"the bits differ from those of {configuration.same_bits_as}")


def _check_refusal(outcome):
    _require("the status", outcome.status, _INVALID_SIZES)
    _require("the status of result_shapes", outcome.shapes_status, _INVALID_SIZES)
    _require("workspace_size", outcome.workspace_size, SIZE_MAX)
    if any(set(result.tobytes()) - {DIRTY_BYTE} for result in outcome.results):
        raise Fault("a refused call wrote to its results")


def _require(subject, actual, expected):
    if actual != expected:
        raise Fault(f"{subject} is {actual}, but should be {expected}")
