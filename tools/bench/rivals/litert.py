"""Builds LiteRT models, and runs them with its XNNPACK delegate."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np

from bench.harness import install
from bench.harness.buffers import Array, Shape
from bench.harness.contest import Unsupported


@cache
def _module(name: str) -> Any:
    return install.import_from(install.wheels("ai-edge-litert==2.4.1"), name)


def schema() -> Any:
    return _module("ai_edge_litert.schema_py_generated")


def describe() -> str:
    schema()
    _module("ai_edge_litert.interpreter")
    return f"the delegate of LiteRT {metadata.version('ai-edge-litert')}"


@contextmanager
def _silenced() -> Iterator[None]:
    """LiteRT announces its delegate on standard error, and has no switch for that."""
    saved = os.dup(2)
    with open(os.devnull, "w") as sink:
        os.dup2(sink.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _record(type_name: str, **fields: Any) -> Any:
    record = getattr(schema(), f"{type_name}T")()
    for name, value in fields.items():
        setattr(record, name, value)
    return record


class Model:
    def __init__(self) -> None:
        self._buffers = [_record("Buffer")]
        self._tensors: list[Any] = []
        self._operators: list[Any] = []
        self._codes: list[Any] = []

    def tensor(
        self, like: Array, shape: Shape | None = None, scales: Any = None, zero_point: int = 0
    ) -> int:
        """A tensor is constant unless it is given a shape."""
        element = getattr(schema().TensorType, like.dtype.name.upper())
        tensor = _record("Tensor", shape=list(shape or like.shape), type=element)
        if shape is None:
            tensor.buffer = len(self._buffers)
            self._buffers.append(_record("Buffer", data=np.frombuffer(like.tobytes(), np.uint8)))
        if scales is not None:
            scales = np.array(scales, np.float32, ndmin=1)
            zeros = np.full(len(scales), zero_point, np.int64)
            tensor.quantization = _record("QuantizationParameters", scale=scales, zeroPoint=zeros)
        self._tensors.append(tensor)
        return len(self._tensors) - 1

    def add(
        self, op: str, inputs: Sequence[int], output: int, kind: str = "", **options: Any
    ) -> int:
        """`kind` names the type of the `options`."""
        code = getattr(schema().BuiltinOperator, op)
        operator = _record(
            "Operator", opcodeIndex=len(self._codes), inputs=inputs, outputs=[output]
        )
        if kind:
            operator.builtinOptionsType = getattr(schema().BuiltinOptions, f"{kind}Options")
            operator.builtinOptions = _record(f"{kind}Options", **options)
        self._operators.append(operator)
        version = 3 if "CONV" in op else 2
        self._codes.append(
            _record("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code, version=version)
        )
        return output

    def load(self, source: int, target: int, threads: int) -> Any:
        """An interpreter, with its tensors allocated."""
        graph = _record(
            "SubGraph",
            tensors=self._tensors,
            inputs=[source],
            outputs=[target],
            operators=self._operators,
        )
        model = _record(
            "Model", version=3, operatorCodes=self._codes, subgraphs=[graph], buffers=self._buffers
        )
        builder = _module("flatbuffers").Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        try:
            with _silenced():
                interpreter = _module("ai_edge_litert.interpreter").Interpreter(
                    model_content=bytes(builder.Output()), num_threads=threads
                )
                interpreter.allocate_tensors()
        except (RuntimeError, ValueError) as error:
            raise Unsupported(str(error).partition("\n")[0]) from None
        if not any(op["op_name"] == "DELEGATE" for op in interpreter._get_ops_details()):
            raise Unsupported("falls back to LiteRT's own kernel")
        return interpreter
