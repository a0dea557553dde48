"""Walks over ONNX's messages."""

from collections.abc import Iterable, Iterator
from typing import Any


def inner_graphs(node: Any) -> list[Any]:
    return [g for a in node.attribute for g in ([a.g] if a.HasField("g") else a.graphs)]


def inner_nodes(node: Any) -> Iterator[Any]:
    return all_nodes(inner for graph in inner_graphs(node) for inner in graph.node)


def all_nodes(nodes: Iterable[Any]) -> Iterator[Any]:
    """Each node, followed by those inside it."""
    for node in nodes:
        yield node
        yield from inner_nodes(node)


def given_names(graph: Any) -> set[str]:
    """The values that exist before any node runs."""
    sparse = (tensor.values for tensor in graph.sparse_initializer)
    return {value.name for value in (*graph.input, *graph.initializer, *sparse)}


def find_reads(node: Any) -> list[str]:
    """Its inputs, and what the graphs inside it take from outside."""
    reads = [name for name in node.input if name]
    for graph in inner_graphs(node):
        local = given_names(graph).union(*(inner.output for inner in graph.node))
        used = [name for inner in graph.node for name in find_reads(inner)]
        reads += [name for name in (*used, *(v.name for v in graph.output)) if name not in local]
    return reads


def remove_if(entries: Any, is_unwanted: Any) -> None:
    for position in reversed(range(len(entries))):
        if is_unwanted(entries[position]):
            del entries[position]


def opsets_of(owner: Any) -> dict[str, int]:
    """Of a model or a function. As in ONNX Runtime, a domain's last entry counts."""
    return {"" if o.domain == "ai.onnx" else o.domain: o.version for o in owner.opset_import}
