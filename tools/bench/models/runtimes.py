"""Calls of the rival runtimes, on inputs that are already in place."""

from collections.abc import Callable
from typing import Any

import openvino

from bench.harness.buffers import Array

Feeds = dict[str, Array]


def bind(session: Any, feeds: Feeds) -> Callable[[], object]:
    """Runs with the least of Python's overhead that ONNX Runtime allows."""
    binding = session.io_binding()
    for argument in session.get_inputs():
        binding.bind_cpu_input(argument.name, feeds[argument.name])
    for result in session.get_outputs():
        binding.bind_output(result.name)
    return lambda: session.run_with_iobinding(binding)


def open_in_openvino(model: bytes, feeds: Feeds, threads: int = 1) -> Callable[[], object]:
    core, options = openvino.Core(), {"INFERENCE_PRECISION_HINT": "f32"}
    compiled = core.compile_model(
        core.read_model(model), "CPU", options | {"INFERENCE_NUM_THREADS": threads}
    )
    request = compiled.create_infer_request()
    request.infer(feeds)
    # The wrapper in Python would copy or wrap each input and result again.
    return lambda: openvino._pyopenvino.InferRequest.infer(request, {}, True, False)
