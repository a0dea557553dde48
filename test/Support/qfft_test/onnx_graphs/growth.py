"""Grows a graph. A node is kept if ONNX Runtime runs it, so no rule of ONNX's is restated."""

import functools
import random

import numpy as np
from onnx import defs, helper

from ..onnx_models import open_session
from .graph import Graph, Step, assemble, write_plainly
from .nodes import FLOATS, STORAGE, Writer, make_node

MOST_ELEMENTS = 4000

# The names of `Writer`'s methods. Those of one list run in turn.
KERNELS = [["as_signal", "dft"], ["as_signal", "stft"], ["dft"], ["quantize"], ["dequantize"]]
KERNELS += [["convolution"]] * 3 + [["quantize", "dequantize", "convolution", "quantize"]]
KERNELS += [["product"], ["normalize"], ["recurrent"]] * 2 + [["convolution", "normalize"]]
OTHERS = (
    "unary binary slice " * 2 + "power clip reduce cast reshape squeeze transpose split gather "
)
OTHERS += "concatenate pad window shape from_sizes constant other "
OTHERS += "scatter shuffle pool resize index_elements triangle accumulate"
RUNS = [["compare", "choose"], ["shape", "of_sizes", "from_sizes"]]


@functools.cache
def newest_opset():
    node = helper.make_node("Neg", ["x"], ["y"])
    for opset in range(defs.onnx_opset_version(), 0, -1):
        try:
            open_session(assemble(opset, [node], [], ["y"], {"x": np.ones(1, np.float32)}))
        except Exception:
            continue
        return opset
    raise AssertionError("ONNX Runtime runs no opset")


def _try_step(graph, rng, kind, values):
    """The values after one more node, or None if ONNX Runtime refuses it."""
    writer, constants = Writer(rng, values), dict(graph.constants)
    try:
        op, operands, parameters = getattr(writer, kind)(writer.value())
        count = sum(name[0] == "v" for name in values)
        node = make_node(graph.opset, op, operands, parameters, constants, count)
        step = Step(graph.opset, node, values | constants)
        results = step.run(values | constants)
        # With constant operands and known ranks, ONNX Runtime checks more.
        open_session(write_plainly(graph, [*graph.steps, step], constants, results), None, False)
    # Its errors have no base class of their own.
    except Exception:
        return None
    sizes = [y.size for y in results.values()]
    if max(sizes) > MOST_ELEMENTS or (not min(sizes) and rng.random() < 0.9):
        return None
    graph.steps.append(step)
    graph.constants = constants
    return values | constants | results


def random_graph(seed):
    rng = random.Random(seed)
    opset = rng.randint(rng.choice([7, 7, 17]), newest_opset())
    sizes = [rng.choice([1, 2, 3, 4]) for _ in range(3)] + [rng.choice([1, 2, 5, 8, 11, 18])]
    dynamic = {f"n{i}": size for i, size in enumerate(sizes) if rng.random() < 0.3}
    shape = [f"n{i}" if f"n{i}" in dynamic else size for i, size in enumerate(sizes)]
    shape = shape[rng.choice([0, 0, 1, 1, 1, 2, 3]) :]
    inputs = {"v0": (rng.choice(FLOATS), shape)}
    if rng.random() < 0.5:
        inputs["v1"] = rng.choice([inputs["v0"][0], rng.choice(STORAGE)]), shape
    others = {name: max(size + rng.choice([-1, 0, 1, 3]), 1) for name, size in dynamic.items()}
    graph = Graph(opset, inputs, [dynamic, others], rng.choice([0, 0, 0.2]))

    values = graph.make_inputs(0)
    runs = rng.choices(KERNELS, k=rng.randint(1, 2))
    runs += [[kind] for kind in rng.choices(OTHERS.split(), k=rng.randint(2, 10))]
    runs += rng.choices(RUNS, k=rng.randint(0, 1))
    rng.shuffle(runs)
    with np.errstate(all="ignore"):
        for kind in (kind for run in runs for kind in run):
            attempts = (_try_step(graph, rng, kind, values) for _ in range(6))
            values = next(filter(None, attempts), values)
    made = [name for step in graph.steps for name in step.node.output]
    read = {name for step in graph.steps for name in step.reads}
    graph.outputs = [name for name in made if name not in read or rng.random() < 0.15] or ["v0"]
    return graph
