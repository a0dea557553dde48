"""Runs models on sample inputs in ONNX Runtime, and compares what they give."""

import math
import os
import zlib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from onnx import helper, numpy_helper

from qfft._types import Array
from qfft.onnx._graph import Graph
from qfft.onnx._protos import all_nodes

Sample: TypeAlias = Mapping[str, Any]
Samples: TypeAlias = Sample | Array | Iterable[Sample | Array]

_RANDOM_OPS = {"Bernoulli", "Multinomial"} | {
    f"Random{kind}{like}" for kind in ("Normal", "Uniform") for like in ("", "Like")
}


class RunError(ValueError):
    """ONNX Runtime's own message, on one line."""

    def __init__(self, cause: Exception) -> None:
        super().__init__(" ".join(str(cause).split()))


def read_samples(graph: Graph, samples: Samples, constants: Collection[str]) -> list[Sample]:
    """The samples as ONNX Runtime takes them. Raises `ValueError` if one does not suit."""
    is_one = isinstance(samples, Mapping | np.ndarray | str | os.PathLike)
    listed: Any = [samples] if is_one else samples
    checked = []
    for number, sample in enumerate(listed, 1):
        try:
            checked.append(_read_sample(graph, sample, constants))
        except ValueError as error:
            raise ValueError(f"sample {number}: {error}") from None
    return checked


def _read_sample(graph: Graph, sample: Any, constants: Collection[str]) -> Sample:
    inputs = {v.name: v.type for v in graph.model.graph.input if v.name in graph.inputs}
    defaults = {tensor.name: tensor for tensor in graph.model.graph.initializer}
    required = [name for name in inputs if name not in defaults]
    if isinstance(sample, np.ndarray):
        if len(required) != 1:
            raise ValueError(f"it is one array, but the model takes {_quote(required)}")
        sample = {required[0]: sample}
    if not isinstance(sample, Mapping):
        raise ValueError(f"expected arrays by input name, but found {type(sample).__name__}")
    for name, value in sample.items():
        if name in constants:
            if not np.array_equal(value, numpy_helper.to_array(defaults[name])):
                raise ValueError(f"input {name!r} is fixed to another value")
        elif name not in inputs:
            raise ValueError(f"the model takes no input {name!r}; it takes {_quote(required)}")
    if missing := [name for name in required if name not in sample]:
        raise ValueError(f"it has no value for {_quote(missing)}")
    return {
        name: _read_value(name, sample[name], inputs[name]) for name in sample if name in inputs
    }


def _quote(names: list[str]) -> str:
    return ", ".join(map(repr, names)) or "none"


def _read_value(name: str, value: Any, declared: Any) -> Any:
    if not declared.HasField("tensor_type"):
        return value
    array, tensor = np.asarray(value), declared.tensor_type
    dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
    shape: list[Any] = list(array.shape)
    if tensor.HasField("shape"):
        shape = [
            d.dim_value if d.HasField("dim_value") and d.dim_value >= 0 else d.dim_param or "?"
            for d in tensor.shape.dim
        ]
    is_text = dtype.kind == "O" and array.dtype.kind == "U"
    if (
        (array.dtype != dtype and not is_text)
        or len(shape) != array.ndim
        or any(isinstance(s, int) and s != n for s, n in zip(shape, array.shape, strict=True))
    ):
        raise ValueError(
            f"input {name!r}: expected {dtype} of shape [{', '.join(map(str, shape))}], "
            f"but found {array.dtype} of shape {list(array.shape)}"
        )
    return array


class Session:
    """Seeds the random ops of `model`, so that each new session draws the same numbers."""

    def __init__(self, model: Any, library: Path | None, threads: int) -> None:
        # Only samples need it.
        import onnxruntime

        _seed(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        # Else the idle threads of one session would slow the other down.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            if library:
                options.register_custom_ops_library(str(library))
            self._session = onnxruntime.InferenceSession(
                model.SerializeToString(),
                options,
                providers=["CPUExecutionProvider"],
                enable_fallback=False,
            )
        # Its errors have no base class of their own.
        except Exception as error:
            raise RunError(error) from None
        self._outputs = [value.name for value in model.graph.output]

    def run(self, sample: Sample) -> dict[str, Any]:
        try:
            return dict(zip(self._outputs, self._session.run(self._outputs, sample), strict=True))
        except Exception as error:
            raise RunError(error) from None


def _seed(model: Any) -> None:
    for node in all_nodes(model.graph.node):
        may_train = node.op_type == "Dropout" and len(node.input) > 2
        is_random = node.domain in ("", "ai.onnx") and (node.op_type in _RANDOM_OPS or may_train)
        if is_random and all(attribute.name != "seed" for attribute in node.attribute):
            seed = zlib.crc32(node.output[0].encode()) % (1 << 24)
            node.attribute.append(helper.make_attribute("seed", seed if may_train else float(seed)))


def has_non_finite(output: Any) -> bool:
    is_float = isinstance(output, np.ndarray) and output.dtype.kind == "f"
    return is_float and not np.isfinite(output).all()


def compare(actual: Any, expected: Any) -> tuple[float, str]:
    """The relative L2 error, and the change in words. One that has no measure is infinite."""
    if isinstance(expected, dict):
        if actual.keys() != expected.keys():
            return math.inf, "changes the keys of"
        actual, expected = [actual[key] for key in expected], list(expected.values())
    if isinstance(expected, list):
        if len(actual) != len(expected):
            return math.inf, "changes the length of"
        return max(map(compare, actual, expected), default=(0.0, ""))
    actual, expected = np.asarray(actual), np.asarray(expected)
    if actual.shape != expected.shape:
        return math.inf, "changes the shape of"
    if expected.dtype.kind != "f":
        return (0.0, "") if np.array_equal(actual, expected) else (math.inf, "changes a value of")
    is_finite = np.isfinite(expected)
    if not np.isfinite(actual[is_finite]).all():
        return math.inf, "puts NaN or infinity in"
    if not np.array_equal(actual[~is_finite], expected[~is_finite], equal_nan=True):
        return math.inf, "changes a NaN or an infinity of"
    actual, expected = (x[is_finite].astype(np.float64) for x in (actual, expected))
    if np.array_equal(actual, expected):
        return 0.0, ""
    # Scaled, so that no square overflows.
    peak = max(np.abs(actual).max(), np.abs(expected).max())
    actual, expected = actual / peak, expected / peak
    noise, signal = float(np.linalg.norm(actual - expected)), float(np.linalg.norm(expected))
    error = noise / signal if signal else math.inf
    return error, f"makes a relative error of {error:.2g} in"
