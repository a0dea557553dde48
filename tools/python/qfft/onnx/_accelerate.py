"""A model whose qfft subgraphs are custom ops of ONNX Runtime."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from onnx import helper

from qfft._files import write_files
from qfft._ir import Unsupported
from qfft._partition import schedule
from qfft._types import DYNAMIC, parse_type
from qfft.onnx._graph import ELEMENT_CODES, Graph, Node, Source, find_reads, remove_if
from qfft.onnx._library import build_library, find_headers
from qfft.onnx._regions import Region, Report, find_regions
from qfft.onnx._translate import StaticLengths, find_refusals

_MODEL = "model.onnx"
_LIBRARY = "libqfft_ops.so"


@dataclass
class Accelerated:
    model: Path
    library: Path
    """For `SessionOptions.register_custom_ops_library`."""
    report: Report


def accelerate(
    model: Source,
    folder: str | os.PathLike[str],
    *,
    constants: Mapping[str, Any] | None = None,
    sizes: Mapping[str, int] | None = None,
    ort_include: str | os.PathLike[str] | None = None,
    cpu: str | None = None,
    threads: int = 1,
) -> Accelerated:
    """Writes the model and its library into `folder`. Raises `Unsupported` if nothing suits."""
    paths = Path(folder, _MODEL), Path(folder, _LIBRARY)
    if threads < 1:
        raise ValueError(f"threads must be at least 1, but is {threads}")
    if isinstance(model, str | os.PathLike) and Path(model).resolve() == paths[0].resolve():
        raise ValueError(f"the result would replace '{model}'; choose another folder")
    graph = Graph(model, constants or {}, sizes or {})
    nodes, refusals = find_refusals(graph, StaticLengths)
    refusals |= _find_integer_ops(graph, nodes, refusals)
    report = find_regions(graph, nodes, refusals, StaticLengths, "kernel")
    if not report.regions:
        raise Unsupported(f"the model has nothing for qfft to replace\n{report.describe()}")

    # With a domain of its own, a model cannot run with another's library.
    texts = [region.text for region in report.regions]
    domain = "qfft." + hashlib.sha256("".join(texts).encode()).hexdigest()[:16]
    library = build_library(report.regions, domain, find_headers(ort_include), cpu, threads)
    _replace_nodes(graph, report.regions, domain)
    Path(folder).mkdir(parents=True, exist_ok=True)
    write_files({paths[0]: graph.model.SerializeToString(), paths[1]: library})
    return Accelerated(*paths, report)


def _find_integer_ops(graph: Graph, nodes: list[Node], refusals: dict[int, str]) -> dict[int, str]:
    """The quantizers that ONNX Runtime fuses with a node that stays, which must stay too."""

    def producer(name: str, op: str) -> Node | None:
        node = graph.producers.get(name)
        return node if node and node.op == op else None

    fused: dict[int, Node] = {}
    in_integers = set()
    for node in nodes:
        source = graph.producers.get(node.reads[0]) if node.op == "QuantizeLinear" else None
        if source and source.number in in_integers:
            fused[node.number] = source
        if node.number not in refusals:
            continue
        sources = [
            producer(name, "DequantizeLinear") for name in node.reads if not graph.is_constant(name)
        ]
        if sources and all(sources[:2]):
            in_integers.add(node.number)
        for source in filter(None, sources):
            if node.number in in_integers or graph.is_constant(source.reads[0]):
                fused[source.number] = node
    return {number: f"ONNX Runtime may fuse it with {node}" for number, node in fused.items()}


def _replace_nodes(graph: Graph, regions: list[Region], domain: str) -> None:
    nodes = {node.number: node.proto for node in graph.nodes}
    typed = []
    for region in regions:
        for node in region.nodes:
            del nodes[node.number]
        nodes[region.nodes[0].number] = helper.make_node(
            region.name, region.inputs, region.outputs, f"qfft_{region.name}", domain=domain
        )
        # ONNX Runtime cannot infer these shapes, and optimizes less without them.
        for name, written in zip(region.outputs, region.result_types, strict=True):
            element, shape = parse_type(written)
            typed.append(
                helper.make_tensor_value_info(
                    name, ELEMENT_CODES[element], [None if s == DYNAMIC else s for s in shape]
                )
            )

    protos = [nodes[number] for number in sorted(nodes)]
    makers = {name: i for i, node in enumerate(protos) for name in node.output}
    order = schedule(
        [{makers[name] for name in find_reads(node) if name in makers} for node in protos]
    )
    needed = {*graph.outputs, *(value.name for value in graph.model.graph.input)}
    kept = []
    for node in (protos[i] for i in reversed(order)):
        if needed.intersection(node.output):
            needed.update(find_reads(node))
            kept.append(type(node).FromString(node.SerializeToString()))

    proto = graph.model.graph
    del proto.node[:]
    proto.node.extend(reversed(kept))
    remove_if(proto.initializer, lambda tensor: tensor.name not in needed)
    remove_if(proto.value_info, lambda value: value.name not in needed)
    described = {value.name for value in (*proto.value_info, *proto.output)}
    proto.value_info.extend(value for value in typed if value.name not in described)
    graph.model.opset_import.append(helper.make_opsetid(domain, 1))
