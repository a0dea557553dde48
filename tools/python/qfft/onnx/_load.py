"""Reads a model into memory, with its nodes in an order in which they can run.

ONNX's checker refuses much that ONNX Runtime runs, so this checks only how the graph hangs
together. A node is checked when qfft looks at it.
"""

import graphlib
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import onnx
from google.protobuf.message import DecodeError, EncodeError
from onnx import TensorProto

from qfft._partition import schedule
from qfft.onnx._functions import Callee, inline_functions
from qfft.onnx._protos import all_nodes, find_reads, given_names, inner_graphs
from qfft.onnx._tensors import name_of

Source: TypeAlias = str | os.PathLike[str] | onnx.ModelProto

_MOST_BYTES = 2**31 - 1
# The other types have their widths in their names.
_BITS = {TensorProto.FLOAT: 32, TensorProto.DOUBLE: 64, TensorProto.BOOL: 8}


class _TooLarge(Exception):
    pass


def load(source: Source) -> tuple[Any, dict[Callee, str]]:
    """A copy of the model, and why each function that it still calls was not inlined."""
    name = "the model" if isinstance(source, onnx.ModelProto) else f"'{source}'"
    try:
        model = _read(source)
        if not model.HasField("graph") or not model.opset_import:
            raise ValueError("it has no graph or no opset")
        model.graph.name = model.graph.name or "main"
        for body in (model.graph, *model.functions):
            for node in all_nodes(body.node):
                if node.domain == "ai.onnx":
                    node.domain = ""
        _sort_nodes(model.graph)
        return inline_functions(model)
    except (EncodeError, _TooLarge):
        raise ValueError(f"{name} is larger than the limit of 2 GB") from None
    except (DecodeError, ValueError) as error:
        raise ValueError(f"{name} is not valid ONNX: {error}") from None


def find_files(source: Source) -> Iterator[Path]:
    """The file of a model that is known to load, and those of its external data."""
    model, path = source, Path("model")
    if not isinstance(source, onnx.ModelProto):
        path = Path(source)
        # A pipe cannot be read again.
        if not path.is_file():
            return
        yield path
        model = onnx.load(path, format="protobuf", load_external_data=False)
    yield from {_locate(tensor, path)[0] for tensor in _external_tensors(model)}


def _read(source: Source) -> Any:
    model = onnx.ModelProto()
    is_model = isinstance(source, onnx.ModelProto)
    given: Any = source
    size = given.ByteSize() if is_model else os.stat(given).st_size
    if size > _MOST_BYTES:
        raise _TooLarge
    if is_model:
        model.CopyFrom(given)
    else:
        model.ParseFromString(Path(given).read_bytes())

    # A model in memory has its data in the current folder.
    path = Path("model" if is_model else given)
    external = _external_tensors(model)
    extents = [_locate(tensor, path) for tensor in external]
    if size + sum(length for _, _, length in extents) > _MOST_BYTES:
        raise _TooLarge
    for tensor, (file, offset, length) in zip(external, extents, strict=True):
        if not file.is_file() or offset + length > file.stat().st_size:
            raise ValueError(f"'{file}', which holds '{tensor.name}', is missing or too short")
        with file.open("rb") as stream:
            stream.seek(offset)
            tensor.raw_data = stream.read(length)
        tensor.ClearField("data_location")
        tensor.ClearField("external_data")
    return model


def _external_tensors(model: Any) -> list[Any]:
    return [t for t in _all_tensors(model) if t.data_location == TensorProto.EXTERNAL]


def _all_tensors(model: Any) -> Iterator[Any]:
    nodes = [node for body in (model.graph, *model.functions) for node in all_nodes(body.node)]
    sparse = []
    for graph in (model.graph, *(graph for node in nodes for graph in inner_graphs(node))):
        yield from graph.initializer
        sparse += graph.sparse_initializer
    for attributes in (
        *(n.attribute for n in nodes),
        *(f.attribute_proto for f in model.functions),
    ):
        for attribute in attributes:
            yield from (attribute.t, *attribute.tensors)
            sparse += (attribute.sparse_tensor, *attribute.sparse_tensors)
    for tensor in sparse:
        yield from (tensor.values, tensor.indices)


def _locate(tensor: Any, model: Path) -> tuple[Path, int, int]:
    """The file, the offset and the length of a tensor's data.

    A download cache links the model and its data into another folder, which `onnx.load` refuses.
    """
    entries = {entry.key: entry.value for entry in tensor.external_data}
    location = entries.get("location", "")
    file = Path(os.path.realpath(model.parent / location))
    folders = os.path.realpath(model.parent), os.path.dirname(os.path.realpath(model))
    if os.path.isabs(location) or not any(map(file.is_relative_to, folders)):
        raise ValueError(
            f"the data of '{tensor.name}', '{location}', is outside the model's folder"
        )
    width = re.search(r"[A-Z](\d+)", name_of(tensor.data_type))
    bits = int(width[1]) if width else _BITS.get(tensor.data_type, 0)
    offset = int(entries.get("offset", 0))
    length = int(entries.get("length", 0)) or (math.prod(tensor.dims) * bits + 7) // 8
    if offset < 0 or length < 0:
        raise ValueError(f"the data of '{tensor.name}' has a negative offset or length")
    return file, offset, length


def _sort_nodes(graph: Any) -> None:
    given = given_names(graph)
    makers: dict[str, int] = {}
    for number, node in enumerate(graph.node):
        for name in filter(None, node.output):
            if name in given or name in makers:
                raise ValueError(f"'{name}' is defined twice")
            makers[name] = number
    reads = [find_reads(node) for node in graph.node]
    for names in (*reads, [value.name for value in graph.output]):
        for name in names:
            if name not in given and name not in makers:
                raise ValueError(f"nothing defines '{name}'")

    waits = [{makers[name] for name in names if name in makers} for names in reads]
    if all(earlier < number for number, sources in enumerate(waits) for earlier in sources):
        return
    try:
        graphlib.TopologicalSorter(dict(enumerate(waits))).prepare()
    except graphlib.CycleError as error:
        name = next(filter(None, graph.node[error.args[1][0]].output))
        raise ValueError(f"'{name}' depends on itself") from None
    ordered = [graph.node[number] for number in schedule(waits)]
    del graph.node[:]
    graph.node.extend(ordered)
