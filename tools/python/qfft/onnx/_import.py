"""A model as qfft IR."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from qfft._ir import Unsupported
from qfft._ir.builder import check, require_identifier
from qfft.onnx._graph import Graph
from qfft.onnx._grouping import group_reasons
from qfft.onnx._load import Source
from qfft.onnx._regions import Region, Report, find_regions, write_region
from qfft.onnx._rules import KERNELS
from qfft.onnx._translate import NO_SUCH_OP, NamedSizes, find_refusals

_FOLLOWS = re.compile("is unknown|not known to be equal")


@dataclass
class Imported:
    text: str
    report: Report


def import_model(
    model: Source,
    *,
    constants: Mapping[str, Any] | None = None,
    sizes: Mapping[str, int] | None = None,
    whole: bool = False,
    name: str = "main",
) -> Imported:
    """The whole graph as `@name` if qfft takes every node, and else each subgraph as `@partN`.

    `constants` fixes inputs, and `sizes` fixes named dynamic sizes. Raises `Unsupported`, with the
    nodes' names, if nothing can be taken or, with `whole`, if anything cannot.
    """
    require_identifier(name)
    graph = Graph(model, constants or {}, sizes or {})
    make_builder = functools.partial(NamedSizes, graph.size_names())
    nodes, refusals = find_refusals(graph, make_builder, follows_sizes=True)
    if not refusals:
        report = Report(
            [write_region(graph, make_builder(), name, nodes, graph.inputs, graph.outputs)], {}
        )
    else:
        report = find_regions(graph, nodes, refusals, make_builder, "part")
    if not report.regions or (whole and refusals):
        raise Unsupported(_explain(graph, refusals))
    heading = "".join(map(_describe, report.regions))
    return Imported(
        heading + check("".join(region.text for region in report.regions)).print(), report
    )


def _explain(graph: Graph, refusals: Mapping[int, str]) -> str:
    """Leaves out the nodes that may only follow from another's refusal."""
    doubtful: set[str] = set()
    causes = []
    for node in graph.nodes:
        is_sound = doubtful.isdisjoint(node.reads)
        reason = refusals.get(node.number)
        # Sizes that a refused node gives are unknown, and so equal to no others.
        if reason and (is_sound or not _FOLLOWS.search(reason)):
            causes.append(node)
        if reason or not is_sound:
            doubtful.update(node.proto.output)
    causes.sort(key=lambda node: node.op not in KERNELS)
    reasons = {str(node): refusals[node.number] for node in causes}
    lines = [f"cannot take {line}" for line in group_reasons(reasons)]
    if lacking := sorted({node.op for node in causes if refusals[node.number] == NO_SUCH_OP}):
        lines.append(f"the op types that qfft lacks: {', '.join(lacking)}")
    return "\n".join(lines)


def _describe(region: Region) -> str:
    inputs, outputs = (", ".join(map(ascii, names)) for names in (region.inputs, region.outputs))
    return f"// @{region.name}: ({inputs}) -> ({outputs})\n"
