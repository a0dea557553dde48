# REQUIRES: python-package, torch
# RUN: %preload %python %s %t --count 16
"""Runs seeded random torch programs through the backend, and compares them with eager mode.

Results and inputs must end with the same values, types, shapes, lazy bits and shared memory. A
failure prints its program and its seed, which `--first SEED --count 1` repeats.
"""

import argparse
import collections
import itertools
import logging
import random
import sys
import traceback
import warnings
from pathlib import Path

import qfft.torch
import torch
from qfft_test.torch_programs import random_program

# How many times further than noise of a few ulps a result may lie from eager mode's.
SLACK = 4


def run(program, function, sizes, seed):
    """The results, and then the inputs as the program left them."""
    inputs = program.make_inputs(sizes, seed)
    with program.mode():
        return [*function(*inputs), *inputs]


def numbers(tensor):
    return tensor.detach().to(torch.complex128)


def find_tolerances(program, expected, sizes, seed):
    """How far each element moves when every inexact step is disturbed, which a branch cut, a tie
    or a small divisor makes far."""
    tolerances = [torch.zeros(x.shape, dtype=torch.float64) for x in expected]
    for noise, sign in itertools.product(range(4), (1, -1)):
        disturbed = run(program, program.disturbed(noise, sign), sizes, seed)
        for i, (x, y) in enumerate(zip(disturbed, expected, strict=True)):
            distance = (numbers(x) - numbers(y)).abs().nan_to_num(torch.inf, torch.inf)
            tolerances[i] = tolerances[i].maximum(SLACK * distance)
    return tolerances


def describe(tensors):
    def first(tensor, is_same):
        return next(i for i, other in enumerate(tensors) if is_same(tensor, other))

    def share_memory(x, y):
        return x is y or (x.numel() and y.numel() and torch._C._is_alias_of(x, y))

    return [
        {
            "type": (x.dtype, x.shape),
            "lazy bits": (x.is_conj(), x.is_neg()),
            "requires_grad": x.requires_grad,
            "first alias": first(x, share_memory),
        }
        for x in tensors
    ]


def find_difference(actual, expected, tolerances):
    for i, (mine, theirs) in enumerate(zip(describe(actual), describe(expected), strict=True)):
        if mine != theirs:
            return f"tensor {i} has {mine}, but should have {theirs}"
    for i, (x, y, tolerance) in enumerate(zip(actual, expected, tolerances, strict=True)):
        x, y = numbers(x), numbers(y)
        wrong = ~((x - y).abs() <= tolerance) & tolerance.isfinite()
        if wrong.any():
            at = tuple(wrong.nonzero()[0].tolist())
            return f"tensor {i} has {x[at]} at {at}, but should have {y[at]} ± {tolerance[at]}"
    return None


def compare(program, backend, counts):
    torch._dynamo.reset()
    compiled = torch.compile(program.function(), backend=backend, dynamic=program.is_dynamic)
    for seed, sizes in enumerate(program.sizes):
        try:
            expected = run(program, program.function(), sizes, seed)
            tolerances = find_tolerances(program, expected, sizes, seed)
        except (RuntimeError, IndexError, ValueError, AssertionError):
            # Only the first sizes are known to suit the program.
            if seed == 0:
                raise
            continue
        try:
            actual = run(program, compiled, sizes, seed)
        except Exception:
            return f"with sizes {sizes}: {traceback.format_exc(limit=-6)}"
        if difference := find_difference(actual, expected, tolerances):
            return f"with sizes {sizes}: {difference}"
        counts["calls"] += 1
        for x, tolerance in zip(expected[: len(program.results)], tolerances, strict=False):
            counts["elements"] += x.numel()
            counts["tight"] += int((tolerance <= 1e-3 * (1 + numbers(x).abs())).sum())
    return None


class Log(logging.Handler):
    """Counts the subgraphs. One that was chosen and then not compiled is a failure too."""

    def __init__(self, counts):
        super().__init__()
        self.counts, self.warnings = counts, []

    def emit(self, record):
        self.counts["subgraphs"] += record.getMessage().startswith("qfft runs")
        if record.levelno >= logging.WARNING:
            self.warnings.append(record.getMessage())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="where failing programs are kept")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000, help="how many programs")
    options = parser.parse_args()

    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    counts = collections.Counter()
    log, logger = Log(counts), logging.getLogger("qfft.torch")
    logger.addHandler(log)
    logger.setLevel(logging.INFO)
    for done, seed in enumerate(range(options.first, options.first + options.count), 1):
        program = random_program(seed)
        settings = random.Random(seed).choice([{}, {}, {"threads": 2}, {"portable": True}])

        def backend(graph, inputs, settings=settings):
            return qfft.torch.backend(graph, inputs, options=settings)

        log.warnings.clear()
        failure = compare(program, backend, counts) or "; ".join(log.warnings)
        if failure and compare(program, "eager", collections.Counter()):
            counts["Dynamo's"] += 1
        elif failure:
            counts["failures"] += 1
            report = f"# seed {seed}, options {settings}\n{program}\n{failure}\n"
            print(report)
            options.scratch.mkdir(parents=True, exist_ok=True)
            (options.scratch / f"{seed}.txt").write_text(report)
        if done % 25 == 0 or done == options.count:
            print(
                "{} programs, {failures} failures, {skipped} that Dynamo alone gets wrong; "
                "{subgraphs} subgraphs, {calls} calls, {share:.0%} of elements held to 1e-3".format(
                    done,
                    skipped=counts["Dynamo's"],
                    share=counts["tight"] / max(counts["elements"], 1),
                    **{key: counts[key] for key in ("failures", "subgraphs", "calls")},
                ),
                flush=True,
            )
    return int(counts["failures"] > 0 or counts["subgraphs"] == 0)


sys.exit(main())
