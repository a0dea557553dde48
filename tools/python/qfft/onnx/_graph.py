"""A model's main graph: its nodes, what is known of each value, and which are constant."""

import os
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import onnx
import onnx.inliner
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from qfft._ir import Unsupported
from qfft._types import ELEMENTS, Array

Source: TypeAlias = str | os.PathLike[str] | onnx.ModelProto

ELEMENT_CODES = {
    element: helper.np_dtype_to_tensor_dtype(dtype) for dtype, element in ELEMENTS.items()
}
ELEMENT_CODES["bf16"] = TensorProto.BFLOAT16
_CODE_ELEMENTS = {code: element for element, code in ELEMENT_CODES.items()}

# What exporters compute shapes, axes and windows with.
_FOLDABLE = frozenset(
    [
        "Abs",
        "Add",
        "Cast",
        "CastLike",
        "Ceil",
        "Concat",
        "Constant",
        "ConstantOfShape",
        "Cos",
        "Div",
        "Equal",
        "Expand",
        "Flatten",
        "Floor",
        "Gather",
        "Identity",
        "Max",
        "Min",
        "Mod",
        "Mul",
        "Neg",
        "Pad",
        "Pow",
        "Range",
        "Reshape",
        "Shape",
        "Sin",
        "Slice",
        "Sqrt",
        "Squeeze",
        "Sub",
        "Transpose",
        "Unsqueeze",
        "Where",
    ]
)


def element_of(code: int) -> str:
    if code not in _CODE_ELEMENTS:
        name = TensorProto.DataType.Name(code) if code in TensorProto.DataType.values() else code
        raise Unsupported(f"qfft has no type for {name}")
    return _CODE_ELEMENTS[code]


@dataclass
class Info:
    code: int
    shape: list[Hashable] | None
    """A number or a name for each size, or None if the rank is unknown."""


@dataclass
class Node:
    proto: Any
    number: int
    reads: list[str]
    """Its inputs, and what the graphs inside it take from outside."""

    @property
    def op(self) -> str:
        domain = self.proto.domain
        return (
            f"{domain}.{self.proto.op_type}"
            if domain not in ("", "ai.onnx")
            else self.proto.op_type
        )

    def __str__(self) -> str:
        return f"{self.op} {self.proto.name!r}" if self.proto.name else f"{self.op} #{self.number}"


def _inner_graphs(node: Any) -> list[Any]:
    return [g for a in node.attribute for g in ([a.g] if a.HasField("g") else a.graphs)]


def inner_nodes(node: Any) -> Iterator[Any]:
    for graph in _inner_graphs(node):
        for inner in graph.node:
            yield inner
            yield from inner_nodes(inner)


def find_reads(node: Any) -> list[str]:
    everything = [node, *inner_nodes(node)]
    returned = [output.name for n in everything for g in _inner_graphs(n) for output in g.output]
    return [name for name in (*(name for n in everything for name in n.input), *returned) if name]


class Graph:
    def __init__(
        self, source: Source, constants: Mapping[str, Any], sizes: Mapping[str, int]
    ) -> None:
        self.model = _load(source)
        graph = self.model.graph
        _bind_constants(self.model, constants)
        _bind_sizes(graph, sizes)
        self.opset = next(
            (o.version for o in self.model.opset_import if o.domain in ("", "ai.onnx")), 0
        )
        self.nodes = [Node(node, i, find_reads(node)) for i, node in enumerate(graph.node)]
        self.producers = {name: node for node in self.nodes for name in node.proto.output if name}
        self.outputs: list[str] = [value.name for value in graph.output]
        # From IR version 4, a caller may override an initializer that is an input too.
        inputs = {value.name for value in graph.input} if self.model.ir_version >= 4 else set()
        self._initializers = {t.name: t for t in graph.initializer if t.name not in inputs}
        self.inputs: list[str] = [v.name for v in graph.input if v.name not in self._initializers]
        self._values: dict[str, Array] = {}
        self._constants = set(self._initializers)

        self.infos = _infer_shapes(self.model)
        self.infos |= {
            name: Info(t.data_type, list(t.dims)) for name, t in self._initializers.items()
        }

    def is_constant(self, name: str) -> bool:
        return name in self._constants

    def fold(self, node: Node) -> bool:
        """Notes whether `node` gives a constant, which is computed only if `value` asks for it."""
        is_known = all(map(self.is_constant, node.reads)) or self._static_shape(node) is not None
        if is_known and node.op in _FOLDABLE:
            self._constants.update(node.proto.output)
        return is_known and node.op in _FOLDABLE

    def value(self, name: str) -> Array:
        if name not in self._values:
            self._values[name] = self._evaluate(name)
        return self._values[name]

    def _static_shape(self, node: Node) -> list[Any] | None:
        info = self.infos.get(node.reads[0]) if node.op == "Shape" else None
        return (
            info.shape
            if info and info.shape is not None and all(isinstance(s, int) for s in info.shape)
            else None
        )

    def _evaluate(self, name: str) -> Array:
        if name in self._initializers:
            return np.asarray(numpy_helper.to_array(self._initializers[name]))
        node = self.producers[name]
        shape = self._static_shape(node)
        operands = {
            read: self.value(read) if shape is None else np.broadcast_to(0, shape)
            for read in node.reads
        }
        try:
            return np.asarray(
                ReferenceEvaluator(node.proto, opsets={"": self.opset}).run([name], operands)[0]
            )
        # The evaluator passes on whatever NumPy raises.
        except Exception as error:
            raise Unsupported(f"the constant of {node} cannot be computed: {error}") from None


def _read_info(value: Any) -> Info:
    tensor = value.type.tensor_type
    if not tensor.HasField("shape"):
        return Info(tensor.elem_type, None)
    # Exporters write "?" for sizes that have nothing to do with each other.
    return Info(
        tensor.elem_type,
        [
            size.dim_value
            if size.HasField("dim_value") and size.dim_value >= 0
            else size.dim_param
            if size.dim_param not in ("", "?", "None")
            else (value.name, axis)
            for axis, size in enumerate(tensor.shape.dim)
        ],
    )


def _infer_shapes(model: Any) -> dict[str, Info]:
    """From the inputs alone, since ONNX Runtime lets other declared shapes be wrong.

    Those only fill in ranks and static sizes, unless one shows that they are stale.
    """
    bare = onnx.ModelProto.FromString(model.SerializeToString())
    declared = {v.name: _read_info(v) for v in (*bare.graph.value_info, *bare.graph.output)}
    for value in (*bare.graph.value_info, *bare.graph.output):
        if value.type.HasField("tensor_type"):
            value.type.tensor_type.ClearField("shape")
    graph = onnx.shape_inference.infer_shapes(bare, data_prop=True).graph
    infos = {v.name: _read_info(v) for v in (*graph.value_info, *graph.output, *graph.input)}
    named = {size for v in graph.input for size in infos[v.name].shape or []}

    filled = {}
    for name, hint in declared.items():
        if hint.shape is None or name not in infos:
            continue
        shape = infos[name].shape
        shape = [(name, axis) for axis in range(len(hint.shape))] if shape is None else list(shape)
        if len(shape) != len(hint.shape):
            return infos
        for axis, (size, static) in enumerate(zip(shape, hint.shape, strict=True)):
            if isinstance(static, int) and size != static:
                if isinstance(size, int) or size in named:
                    return infos
                shape[axis] = static
        filled[name] = Info(infos[name].code, shape)
    return infos | filled


def _load(source: Source) -> Any:
    is_model = isinstance(source, onnx.ModelProto)
    try:
        model = onnx.ModelProto()
        if is_model:
            model.CopyFrom(source)
        else:
            model = onnx.load(source, format="protobuf")
        if model.ByteSize() > onnx.checker.MAXIMUM_PROTOBUF:
            raise ValueError("the model is larger than the limit of 2 GB")
        # The checker wants a shape on each input and output, which ONNX Runtime does not.
        unranked = [
            v.type.tensor_type
            for v in (*model.graph.input, *model.graph.output)
            if v.type.HasField("tensor_type") and not v.type.tensor_type.HasField("shape")
        ]
        for tensor in unranked:
            tensor.shape.SetInParent()
        onnx.checker.check_model(model)
        for tensor in unranked:
            tensor.ClearField("shape")
    except (DecodeError, onnx.checker.ValidationError) as error:
        name = "the model" if is_model else f"'{source}'"
        raise ValueError(f"{name} is not valid ONNX: {str(error).splitlines()[0]}") from None
    return onnx.inliner.inline_local_functions(model) if model.functions else model


def remove_if(entries: Any, is_unwanted: Any) -> None:
    for position in reversed(range(len(entries))):
        if is_unwanted(entries[position]):
            del entries[position]


def _bind_constants(model: Any, constants: Mapping[str, Any]) -> None:
    graph = model.graph
    inputs = {value.name: _read_info(value) for value in graph.input}
    for name, given in constants.items():
        if name not in inputs:
            raise ValueError(f"the model has no input '{name}'; it has {', '.join(inputs)}")
        info, value = inputs[name], np.asarray(given)
        dtype = helper.tensor_dtype_to_np_dtype(info.code)
        fits = value.dtype.kind in "biufV" and (
            dtype.kind not in "iu" or np.array_equal(value.astype(dtype), value)
        )
        shape = list(value.shape) if info.shape is None else info.shape
        if (
            not fits
            or len(shape) != value.ndim
            or any(isinstance(s, int) and s != n for s, n in zip(shape, value.shape, strict=True))
        ):
            raise ValueError(
                f"input '{name}': expected {dtype} of shape {shape}, "
                f"but found {value.dtype} of shape {list(value.shape)}"
            )
        remove_if(graph.initializer, lambda tensor, name=name: tensor.name == name)
        graph.initializer.append(numpy_helper.from_array(value.astype(dtype), name))
    if model.ir_version >= 4:
        remove_if(graph.input, lambda value: value.name in constants)


def _bind_sizes(graph: Any, sizes: Mapping[str, int]) -> None:
    named = [
        d
        for v in (*graph.input, *graph.value_info, *graph.output)
        for d in v.type.tensor_type.shape.dim
        if d.dim_param
    ]
    known = sorted({d.dim_param for v in graph.input for d in v.type.tensor_type.shape.dim} - {""})
    if unknown := sorted(sizes.keys() - set(known)):
        raise ValueError(
            f"no input has a size named '{unknown[0]}'; they have {', '.join(known) or 'none'}"
        )
    for size in named:
        if size.dim_param in sizes:
            size.dim_value = sizes[size.dim_param]
