"""A graph that ONNX Runtime runs one node at a time, exactly or with errors of rounding."""

from dataclasses import dataclass, field

import numpy as np
from onnx import helper, numpy_helper

from ..onnx_models import open_session

SPECIAL = [0, -0.0, 1, -1, 1e-8, 100, np.inf, -np.inf, np.nan]
# These add many terms, so each result's error follows the largest.
MIXING = {"DFT", "STFT", "ConvTranspose", "Conv", "MatMul", "Gemm", "Softmax", "LogSoftmax"}
MIXING |= {f"{kind}Normalization" for kind in ("Batch", "Instance", "Layer")}
MIXING |= {"RNN", "GRU", "LSTM", "AveragePool", "GlobalAveragePool", "Resize", "Sum", "Mean"}
# The error of these does not shrink with the result.
ABSOLUTE = {"Elu", "Selu", "Celu", "Gelu", "Erf", "Sin", "Cos", "Tanh", "Sigmoid", "Softplus"}
ABSOLUTE |= {"Mish", "HardSigmoid", "HardSwish"}
EXTREMES = {"ReduceMax", "ReduceMin", "MaxPool", "GlobalMaxPool"}
EXACT = {
    *("Abs", "Clip", "Concat", "Constant", "ConstantOfShape", "Expand", "Flatten", "Gather"),
    *("Identity", "Max", "Min", "Neg", "Pad", "Relu", "Reshape", "Slice", "Split", "Squeeze"),
    *("Transpose", "Unsqueeze", "Where"),
}


def code_of(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def assemble(opset, nodes, inputs, outputs, constants):
    graph = helper.make_graph(
        nodes,
        "graph",
        inputs,
        list(map(helper.make_empty_tensor_value_info, outputs)),
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def noise(generator, shape, dtype, special=0.0):
    if np.dtype(dtype).kind in "iu":
        limits = np.iinfo(dtype)
        return generator.integers(max(limits.min, -300), min(limits.max, 300), shape, dtype, True)
    x = generator.standard_normal(shape)
    x = np.where(generator.random(shape) < special, generator.choice(SPECIAL, shape), x)
    return np.asarray(x, dtype)


class Step:
    """A node, with a session that runs it alone."""

    def __init__(self, opset, node, values):
        self.node, self.reads = node, list(dict.fromkeys(filter(None, node.input)))
        inputs = [
            helper.make_tensor_value_info(name, code_of(values[name].dtype), None)
            for name in self.reads
        ]
        self.session = open_session(assemble(opset, [node], inputs, node.output, {}), None, False)

    def run(self, values):
        results = self.session.run(None, {name: values[name] for name in self.reads})
        return dict(zip(self.node.output, results, strict=True))


@dataclass
class Graph:
    opset: int
    inputs: dict
    """The type and the sizes of each. A dynamic size is a name."""
    sizes: list[dict]
    """For each run."""
    special: float
    constants: dict = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)

    def make_inputs(self, run):
        generator = np.random.default_rng(run)
        return {
            name: noise(generator, [self.sizes[run].get(s, s) for s in shape], dtype, self.special)
            for name, (dtype, shape) in self.inputs.items()
        }

    def evaluate(self, feeds, disturb=lambda step, y, values: y):
        """Every value, one node at a time."""
        values = self.constants | feeds
        for step in self.steps:
            values |= {name: disturb(step, y, values) for name, y in step.run(values).items()}
        return values

    def disturbed(self, feeds, seed, sign):
        """Every value, with an error of some ulps after each inexact node.

        With a `sign` of 0, what is smaller than that error becomes 0 instead.
        """
        generator = np.random.default_rng(seed)
        has_convolution = any(
            step.node.op_type.startswith(("Conv", "MatMul", "Gemm")) for step in self.steps
        )

        def disturb(step, y, values):
            op, operands = step.node.op_type, [values[name] for name in step.reads]
            signs = (sign or 1) * generator.choice([-1, 1] if seed else [1], y.shape)
            if op == "QuantizeLinear":
                # A layer may run in integers, and ONNX does not say what a NaN becomes.
                limits = np.iinfo(y.dtype)
                moved = np.clip(y + has_convolution * signs, limits.min, limits.max)
                anything = generator.integers(limits.min, limits.max, y.shape)
                return np.asarray(np.where(np.isnan(operands[0]), anything, moved), y.dtype)
            # Whether ONNX Runtime sees a NaN depends on where it lies.
            if op in EXTREMES and y.dtype.kind == "f" and np.isnan(operands[0]).any():
                return np.full_like(y, np.nan) if sign > 0 else noise(generator, y.shape, y.dtype)
            if y.dtype.kind != "f" or op in EXACT or not y.size:
                return y
            floats = [x for x in (y, *operands) if x.dtype.kind == "f" and x.size]
            size = abs(y).astype(np.float64)
            if op in MIXING or op.startswith("Reduce"):
                size = 16 * np.max([abs(x).max().astype(np.float64) for x in floats])
                if op in MIXING and not np.isfinite(size):
                    return (
                        np.full_like(y, np.nan) if sign > 0 else noise(generator, y.shape, y.dtype)
                    )
            elif op.endswith("Window") or op in ABSOLUTE:
                size = size + 1
            # ONNX Runtime has its windows and its twiddle factors in f32.
            is_narrow = op.endswith(("Window", "FT"))
            epsilon = max(np.finfo(x.dtype).eps for x in floats + [np.float32(0)] * is_narrow)
            error = signs * size * float(epsilon) * (2 if y.dtype == np.float16 else 4)
            if not sign:
                return np.asarray(np.where(abs(y) < abs(error), 0, y), y.dtype)
            error *= generator.uniform(1, 2, y.shape)
            return np.asarray(np.where(np.isfinite(error), y + error, y), y.dtype)

        return self.evaluate(feeds, disturb)


def write_plainly(graph, steps, constants, outputs):
    inputs = [
        helper.make_tensor_value_info(name, code_of(dtype), shape)
        for name, (dtype, shape) in graph.inputs.items()
    ]
    return assemble(graph.opset, [step.node for step in steps], inputs, outputs, constants)
