"""A model's main graph: its nodes, what is known of each value, and which are constant."""

import collections
import functools
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from qfft._ir import Unsupported
from qfft._types import Array
from qfft.onnx._load import Source, load
from qfft.onnx._protos import find_reads, opsets_of, remove_if
from qfft.onnx._tensors import ELEMENT_CODES, decode, encode, name_of


@dataclass
class Info:
    code: int
    shape: list[Hashable] | None
    """A number or a label for each size, or None if the rank is unknown. Equal labels are proof."""

    @staticmethod
    def read(value: Any) -> "Info":
        """Of a `ValueInfoProto`. Each dynamic size gets a label of its own, whatever its name."""
        tensor = value.type.tensor_type
        shape: list[Hashable] = [
            size.dim_value
            if size.HasField("dim_value") and size.dim_value >= 0
            else (value.name, axis)
            for axis, size in enumerate(tensor.shape.dim)
        ]
        return Info(tensor.elem_type, shape if tensor.HasField("shape") else None)


@dataclass
class Node:
    proto: Any
    number: int
    reads: list[str]
    """Its inputs, and what the graphs inside it take from outside."""

    @property
    def op(self) -> str:
        domain = self.proto.domain
        return f"{domain}.{self.proto.op_type}" if domain else str(self.proto.op_type)

    def __str__(self) -> str:
        return f"{self.op} {self.proto.name!r}" if self.proto.name else f"{self.op} #{self.number}"


class Graph:
    """At first it knows the inputs and the initializers. `find_refusals` adds the other values."""

    def __init__(
        self, source: Source, constants: Mapping[str, Any], sizes: Mapping[str, int]
    ) -> None:
        self.model, self.kept_functions = load(source)
        graph = self.model.graph
        _bind_constants(self.model, constants)
        _bind_sizes(graph, sizes)
        self.opsets = opsets_of(self.model)
        self.opset = self.opsets.get("", 0)
        self.nodes = [Node(node, i, find_reads(node)) for i, node in enumerate(graph.node)]
        self.producers = {name: node for node in self.nodes for name in node.proto.output if name}
        self.outputs: list[str] = [value.name for value in graph.output]

        # ONNX Runtime holds the caller to these ranks and static sizes.
        self.infos = {value.name: Info.read(value) for value in graph.input}
        self.assumed: set[str] = set()
        """The values whose shapes rest on what the model declares for an op that ONNX lacks."""
        self.formulas: dict[str, Array] = {}
        """The lists of sizes that are not all constant."""
        self._constants: dict[str, Any] = {}
        tensors = {tensor.name: tensor for tensor in graph.initializer}
        tensors |= {tensor.values.name: tensor for tensor in graph.sparse_initializer}
        for name, tensor in tensors.items():
            # From IR version 4, a caller may override an initializer that is an input too.
            if name not in self.infos or self.model.ir_version < 4:
                self.set_tensor(name, tensor)
        self.inputs: list[str] = [v.name for v in graph.input if not self.is_constant(v.name)]

    @functools.cached_property
    def use_counts(self) -> Mapping[str, int]:
        reads = (name for node in self.nodes if node.op != "Shape" for name in node.reads)
        return collections.Counter([*reads, *self.outputs])

    def size_names(self) -> dict[Hashable, str]:
        """The inputs' names for their sizes, by label. ONNX Runtime does not check them."""
        return {
            (value.name, axis): size.dim_param
            for value in self.model.graph.input
            for axis, size in enumerate(value.type.tensor_type.shape.dim)
            # Exporters write these for sizes that have nothing to do with each other.
            if size.dim_param not in ("", "?", "None")
        }

    def set_tensor(self, name: str, tensor: Any) -> None:
        """Notes a dense or sparse constant, which is decoded only if `value` asks for it."""
        dense = tensor if isinstance(tensor, TensorProto) else tensor.values
        self.infos[name] = Info(dense.data_type, list(tensor.dims))
        self._constants[name] = tensor

    def set_value(self, name: str, value: Array, code: int) -> None:
        self.infos[name] = Info(code, list(value.shape))
        self._constants[name] = value

    def is_constant(self, name: str) -> bool:
        return name in self._constants

    def value(self, name: str) -> Array:
        """Holds bf16 in f32."""
        if not isinstance(self._constants[name], np.ndarray):
            try:
                self._constants[name] = decode(self._constants[name])
            except Unsupported:
                raise
            except (IndexError, MemoryError, ValueError) as error:
                raise Unsupported(f"the constant '{name}' is malformed ({error})") from None
        value: Array = self._constants[name]
        return value

    def tensor(self, name: str) -> Any:
        """A constant as an initializer."""
        return encode(self.value(name), self.infos[name].code, name)


def _bind_constants(model: Any, constants: Mapping[str, Any]) -> None:
    graph = model.graph
    inputs = {value.name: Info.read(value) for value in graph.input}
    for name, given in constants.items():
        if name not in inputs:
            raise ValueError(f"the model has no input '{name}'; it has {', '.join(inputs)}")
        tensor = _make_initializer(name, np.asarray(given), inputs[name])
        remove_if(graph.initializer, lambda tensor, name=name: tensor.name == name)
        remove_if(graph.sparse_initializer, lambda tensor, name=name: tensor.values.name == name)
        graph.initializer.append(tensor)
    if model.ir_version >= 4:
        remove_if(graph.input, lambda value: value.name in constants)


def _make_initializer(name: str, value: Array, info: Info) -> Any:
    if info.code not in helper.get_all_tensor_dtypes():
        raise ValueError(f"input '{name}' is no tensor of a known type")
    dtype = helper.tensor_dtype_to_np_dtype(info.code)
    with np.errstate(invalid="ignore"):
        fits = value.dtype.kind in "biufV" and (
            dtype.kind not in "iu" or np.array_equal(value.astype(dtype), value)
        )
    sizes = value.shape if info.shape is None else info.shape
    shape = [size if isinstance(size, int) else None for size in sizes]
    if (
        not fits
        or len(shape) != value.ndim
        or any(size not in (None, n) for size, n in zip(shape, value.shape, strict=True))
    ):
        raise ValueError(
            f"input '{name}': expected {dtype} of shape {str(shape).replace('None', '?')}, "
            f"but found {value.dtype} of shape {list(value.shape)}"
        )
    if info.code in ELEMENT_CODES.values():
        return encode(value, info.code, name)
    tensor = numpy_helper.from_array(value.astype(dtype), name)
    if tensor.data_type != info.code:
        raise ValueError(f"input '{name}': a constant of {name_of(info.code)} needs a newer onnx")
    return tensor


def _bind_sizes(graph: Any, sizes: Mapping[str, int]) -> None:
    """On the inputs alone: elsewhere the same name may stand for another size."""
    named = [d for v in graph.input for d in v.type.tensor_type.shape.dim if d.dim_param]
    known = sorted({size.dim_param for size in named})
    if unknown := sorted(sizes.keys() - set(known)):
        raise ValueError(
            f"no input has a size named '{unknown[0]}'; they have {', '.join(known) or 'none'}"
        )
    for size in named:
        if size.dim_param in sizes:
            size.dim_value = sizes[size.dim_param]
