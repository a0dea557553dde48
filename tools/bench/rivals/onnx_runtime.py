"""ONNX Runtime's CPU provider, bound to the row's buffers."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from bench.harness import install, machine
from bench.harness.buffers import Array
from bench.harness.contest import Contestant
from bench.harness.settings import Settings
from bench.rivals.convolution import Convolution

NAME = "ORT"
FLOAT_NAME = "ORT (float)"
"""In the int8 rows: it has no integer transposed convolution."""
FLOAT = 1
"""ONNX's code for f32."""


@cache
def _module(name: str) -> Any:
    return install.import_from(install.wheels("onnxruntime==1.32.0", "onnx==1.24.0"), name)


def describe() -> str:
    _module("onnx")
    return f"ONNX Runtime {_module('onnxruntime').__version__}"


class Chain:
    """A graph in which each node takes the previous one's output, and constants."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._contents: dict[int, Array] = {}

    def holds(self, buffer: Array, values: Array) -> None:
        """Notes that the bytes of `buffer` are a tensor with the type and shape of `values`."""
        self._contents[id(buffer)] = values

    def then(self, op: str, *constants: Array | np.generic, **attributes: Any) -> "Chain":
        onnx, index = _module("onnx"), len(self._nodes)
        names = [f"constant{index}_{position}" for position in range(len(constants))]
        self._constants += map(onnx.numpy_helper.from_array, map(np.asarray, constants), names)
        inputs, outputs = [f"value{index}", *names], [f"value{index + 1}"]
        self._nodes.append(onnx.helper.make_node(op, inputs, outputs, **attributes))
        return self

    def variants(self, settings: Settings, source: Array, target: Array) -> Iterator[Contestant]:
        runtime, helper = _module("onnxruntime"), _module("onnx").helper
        ends = {"value0": source, f"value{len(self._nodes)}": target}
        held = {name: self._contents.get(id(array), array) for name, array in ends.items()}
        types = {
            name: (helper.np_dtype_to_tensor_dtype(a.dtype), a.shape) for name, a in held.items()
        }
        infos = [[helper.make_tensor_value_info(name, *types[name])] for name in ends]
        graph = helper.make_graph(self._nodes, "row", *infos, self._constants)
        model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
        detail = ", ".join(node.op_type for node in self._nodes if node.op_type != "Transpose")
        for threads in settings.thread_counts:
            options = runtime.SessionOptions()
            options.intra_op_num_threads = threads
            # Its workers would otherwise spin through the other contestants' turns.
            options.add_session_config_entry("session.force_spinning_stop", "1")
            # It would quantize the float weights per tensor, and still convolve in float.
            options.add_session_config_entry("session.disable_quant_qdq", "1")
            session = runtime.InferenceSession(
                model.SerializeToString(), options, ["CPUExecutionProvider"]
            )
            binding = session.io_binding()
            binders = (binding.bind_input, binding.bind_output)
            for bind, (name, array) in zip(binders, ends.items(), strict=True):
                bind(name, "cpu", 0, *types[name], array.ctypes.data)
            yield Contestant(
                partial(session.run_with_iobinding, binding),
                detail,
                mark=machine.mark_for_unlimited_rival(settings),
            )


def convolution_variants(settings: Settings, convolution: Convolution) -> Iterator[Contestant]:
    """ConvTranspose takes NCHW only, so the graph transposes, on the narrower type."""
    layer, quantization = convolution.layer, convolution.quantization
    weights, bias = convolution.weights, convolution.bias
    chain = Chain().then("Transpose", perm=[0, 3, 1, 2])
    if quantization:
        zero_point = np.int8(quantization.input_zero_point)
        chain.then("DequantizeLinear", quantization.input_scale, zero_point)
        weights, bias = convolution.scaled_constants(quantization.weight_scales)
        bias *= quantization.input_scale
    chain.then(
        "ConvTranspose",
        weights,
        bias,
        strides=layer.strides,
        pads=layer.padding * 2,
        output_padding=layer.output_padding,
        dilations=layer.dilation,
        group=layer.groups,
    )
    if quantization:
        zero_point = np.int8(quantization.output_zero_point)
        chain.then("QuantizeLinear", quantization.output_scale, zero_point)
    chain.then("Transpose", perm=[0, 2, 3, 1])
    return chain.variants(settings, convolution.source, convolution.target)
