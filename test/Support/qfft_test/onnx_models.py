"""Builds, quantizes and runs ONNX models."""

import contextlib
import io
import wave

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime import quantization
from qfft import _onnx_command


def make_model(signature, body, opset=20, **constants):
    """A model in ONNX's text syntax, with arrays as its initializers."""
    header = f'<ir_version: 10, opset_import: ["": {opset}]>'
    model = onnx.parser.parse_model(f"{header} graph {signature} {{ {body} }}")
    for name, value in constants.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    return model


def open_session(model, library=None, optimizes=True, threads=1):
    """`model` is a path or a ModelProto."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    if not optimizes:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if library:
        options.register_custom_ops_library(str(library))
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else str(model)
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def run_command(*arguments):
    """The status and all the output of `qfft-onnx`, without the cost of a new process."""
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        try:
            status = _onnx_command.main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
    return status, output.getvalue()


def decibels(actual, expected):
    """The signal-to-noise ratio."""
    assert actual.shape == expected.shape, (actual.shape, expected.shape)
    with np.errstate(divide="ignore"):
        return 20 * np.log10(np.linalg.norm(expected) / np.linalg.norm(actual - expected))


def quantize(source, destination, feeds, ops=("ConvTranspose",), **options):
    """Quantizes `ops`, or with None all, by ONNX Runtime's tool, calibrated on `feeds`."""
    remaining = iter(feeds)

    class Reader(quantization.CalibrationDataReader):
        def get_next(self):
            return next(remaining, None)

    quantization.quantize_static(
        source, destination, Reader(), op_types_to_quantize=ops, per_channel=True, **options
    )


def read_speech(path):
    with wave.open(str(path)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 32768


def expose(model, names):
    """A copy of `model` whose outputs are the values `names`."""
    copy = onnx.ModelProto.FromString(model.SerializeToString())
    del copy.graph.output[:]
    copy.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    return copy


def cut_out(model, arguments, results):
    """The nodes between two lists of `ValueInfoProto`, as a model."""
    needed, nodes = {value.name for value in results}, []
    for node in reversed(model.graph.node):
        if needed.intersection(node.output) - {value.name for value in arguments}:
            needed.update(node.input)
            nodes.append(node)
    constants = [tensor for tensor in model.graph.initializer if tensor.name in needed]
    graph = helper.make_graph(nodes[::-1], "part", arguments, results, constants)
    return helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
