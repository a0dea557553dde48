# REQUIRES: python-package, onnx, onnxruntime, ort-headers
# RUN: %preload %python %s %t --count 40
"""Runs seeded random ONNX graphs through both commands, and compares them with ONNX Runtime.

Every graph is imported, and one in four is accelerated too. A failure prints its graph and its
seed, which `--first SEED --count 1` repeats.
"""

import argparse
import collections
import itertools
import sys
import tempfile
import traceback
from pathlib import Path

import numpy as np
import onnx
import qfft.onnx
from qfft_test import onnx_graphs
from qfft_test.onnx_models import open_session

# How many times further than noise of a few ulps a result may lie from ONNX Runtime's.
SLACK = 4


def distance(x, y):
    x, y = x.astype(np.float64), y.astype(np.float64)
    is_same = (x == y) | (np.isnan(x) & np.isnan(y))
    return np.where(is_same, 0, np.nan_to_num(abs(x - y), nan=np.inf, posinf=np.inf))


class Run:
    """What ONNX Runtime gives, and how far each element moves when inexact nodes are disturbed."""

    def __init__(self, graph, number):
        self.sizes, self.feeds = graph.sizes[number], graph.make_inputs(number)
        self.values = graph.evaluate(self.feeds)
        self.tolerances = dict.fromkeys(self.values, 0)
        for seed, sign in [(0, 0), *itertools.product(range(4), (1, -1))]:
            for name, x in graph.disturbed(self.feeds, seed, sign).items():
                reach = SLACK * distance(x, self.values[name])
                self.tolerances[name] = np.maximum(self.tolerances[name], reach)

    def check(self, names, results, counts):
        for name, x in zip(names, results, strict=True):
            y, tolerance = self.values[name], self.tolerances[name]
            where = f"with sizes {self.sizes}, {name}"
            assert (x.dtype, x.shape) == (y.dtype, y.shape), (
                f"{where} is {x.dtype} {x.shape}, but should be {y.dtype} {y.shape}"
            )
            for at in map(tuple, np.argwhere(distance(x, y) > tolerance)):
                raise AssertionError(
                    f"{where} has {x[at]} at {at}, but should have {y[at]} ± {tolerance[at]}"
                )
            counts["elements"] += y.size
            counts["tight"] += np.count_nonzero(tolerance <= 1e-3 * (1 + abs(y)))


def check_import(model, runs, counts, portable):
    imported = qfft.onnx.import_model(model)
    for node, reason in imported.report.left.items():
        assert "malformed" not in reason, f"{node}: {reason}"
    for region in imported.report.regions:
        counts["nodes"] += len(region.nodes)
        kernel = qfft.compile(imported.text, entry=region.name, portable=portable)
        for run in runs:
            results = kernel(*(run.values[name] for name in region.inputs))
            run.check(region.outputs, results if len(region.outputs) > 1 else [results], counts)


def check_accelerate(model, runs, counts):
    with tempfile.TemporaryDirectory() as folder:
        result = qfft.onnx.accelerate(model, folder, take_fragile=True)
        session = open_session(result.model, result.library, optimizes=False)
    counts["accelerated"] += 1
    for run in runs:
        run.check(
            [value.name for value in model.graph.output], session.run(None, run.feeds), counts
        )


def find_runs(graph, model):
    """Those on which ONNX Runtime runs the model, and agrees with its own nodes."""
    for number in range(2):
        try:
            run = Run(graph, number)
            results = open_session(model, optimizes=False).run(None, run.feeds)
            run.check(graph.outputs, results, collections.Counter())
        # Its errors have no base class of their own.
        except Exception:
            continue
        yield run


def compare(seed, counts):
    """A report, if anything is wrong."""
    graph = onnx_graphs.random_graph(seed)
    model = onnx_graphs.write_as_exporters_do(graph, seed)
    if not (runs := list(find_runs(graph, model))):
        return None
    counts["graphs"] += 1
    checks = [lambda: check_import(model, runs, counts, portable=seed % 4 == 1)]
    checks += [lambda: check_accelerate(model, runs, counts)] * (seed % 4 == 0)
    for check in checks:
        try:
            check()
        except qfft.onnx.Unsupported as refusal:
            if "malformed" in str(refusal):
                return f"{onnx.printer.to_text(model)}\n{refusal}"
        except Exception:
            return f"{onnx.printer.to_text(model)}\n{traceback.format_exc(limit=-3)}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="where failing graphs are kept")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=5000, help="how many graphs")
    options = parser.parse_args()

    counts = collections.Counter()
    for done, seed in enumerate(range(options.first, options.first + options.count), 1):
        with np.errstate(all="ignore"):
            failure = compare(seed, counts)
        if failure:
            counts["failures"] += 1
            print(report := f"# seed {seed}\n{failure}\n")
            options.scratch.mkdir(parents=True, exist_ok=True)
            (options.scratch / f"{seed}.txt").write_text(report)
        if done % 100 == 0 or done == options.count:
            print(
                f"{counts['graphs']} graphs, {counts['failures']} failures; "
                f"{counts['nodes']} nodes imported, {counts['accelerated']} models accelerated, "
                f"{counts['tight'] / max(counts['elements'], 1):.0%} of elements held to 1e-3",
                flush=True,
            )
    return int(counts["failures"] > 0 or counts["nodes"] == 0)


sys.exit(main())
