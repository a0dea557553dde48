"""Copies of a model in which regions are custom ops."""

from collections.abc import Sequence
from typing import Any

import onnx
from onnx import helper

from qfft._partition import schedule
from qfft._types import DYNAMIC, parse_type
from qfft.onnx._graph import Graph
from qfft.onnx._protos import find_reads, remove_if
from qfft.onnx._regions import Region
from qfft.onnx._tensors import ELEMENT_CODES


def replace_regions(graph: Graph, regions: Sequence[Region], domain: str) -> Any:
    model = onnx.ModelProto()
    model.CopyFrom(graph.model)
    if not regions:
        return model
    nodes = {node.number: node.proto for node in graph.nodes}
    for region in regions:
        for node in region.nodes:
            del nodes[node.number]
        nodes[region.nodes[0].number] = _call(region, domain)

    protos = [nodes[number] for number in sorted(nodes)]
    makers = {name: i for i, node in enumerate(protos) for name in node.output}
    order = schedule(
        [{makers[name] for name in find_reads(node) if name in makers} for node in protos]
    )
    needed = {*graph.outputs, *(value.name for value in model.graph.input)}
    kept = []
    for node in (protos[i] for i in reversed(order)):
        if needed.intersection(node.output):
            needed.update(find_reads(node))
            kept.append(node)

    proto = model.graph
    del proto.node[:]
    proto.node.extend(reversed(kept))
    remove_if(proto.initializer, lambda tensor: tensor.name not in needed)
    # ONNX Runtime cannot infer a region's shapes. It optimizes less without them, and would
    # believe stale ones.
    inferable = needed - {name for region in regions for name in region.outputs}
    remove_if(proto.value_info, lambda value: value.name not in inferable)
    described = {value.name for value in proto.output}
    for region in regions:
        typed = _declare(region.outputs, region.result_types)
        proto.value_info.extend(value for value in typed if value.name not in described)
    model.opset_import.append(helper.make_opsetid(domain, 1))
    return model


def cut_out(graph: Graph, region: Region, domain: str) -> tuple[Any, Any]:
    """The region as a model of its own: with its nodes, and as a custom op."""
    reads = {name for node in region.nodes for name in node.reads}
    constants = [graph.tensor(name) for name in sorted(filter(graph.is_constant, reads))]
    inputs = _declare(region.inputs, region.argument_types)
    outputs = _declare(region.outputs, region.result_types)

    def make_model(nodes: list[Any], initializers: list[Any]) -> Any:
        return helper.make_model(
            helper.make_graph(nodes, region.name, inputs, outputs, initializers),
            opset_imports=[helper.make_opsetid("", graph.opset), helper.make_opsetid(domain, 1)],
            # Before version 4, an initializer must be an input too.
            ir_version=max(graph.model.ir_version, 4),
        )

    return (
        make_model([node.proto for node in region.nodes], constants),
        make_model([_call(region, domain)], []),
    )


def _call(region: Region, domain: str) -> Any:
    return helper.make_node(
        region.name, region.inputs, region.outputs, f"qfft_{region.name}", domain=domain
    )


def _declare(names: list[str], types: list[str]) -> list[Any]:
    return [
        helper.make_tensor_value_info(
            name, ELEMENT_CODES[element], [None if size == DYNAMIC else size for size in shape]
        )
        for name, (element, shape) in zip(names, map(parse_type, types), strict=True)
    ]
