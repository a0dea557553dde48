"""The subgraphs that qfft takes, and the report on the rest."""

import collections
import textwrap
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass

from qfft._ir import Builder, Unsupported
from qfft._ir.builder import check
from qfft._partition import partition
from qfft.onnx._graph import Graph, Node
from qfft.onnx._grouping import abridge, group_reasons, op_of
from qfft.onnx._protos import inner_nodes
from qfft.onnx._rules import KERNELS
from qfft.onnx._translate import Function

_MOST_LISTED_REGIONS = 12


@dataclass
class Region:
    """A subgraph as one function. Its inputs and outputs are the model's names."""

    name: str
    nodes: list[Node]
    inputs: list[str]
    outputs: list[str]
    text: str
    argument_types: list[str]
    result_types: list[str]


@dataclass
class Report:
    regions: list[Region]
    left: dict[str, str]
    """Why each other node stays, by its op and its name. Constants are not listed."""

    def without(self, reasons: Mapping[str, str]) -> "Report":
        """The report if the regions that `reasons` names stay too."""
        left = dict(self.left)
        for region in self.regions:
            for node in region.nodes if region.name in reasons else ():
                left[_label(node, left)] = reasons[region.name]
        return Report([region for region in self.regions if region.name not in reasons], left)

    def describe(self, *, verbose: bool = False) -> str:
        """Groups the nodes of qfft's own kinds, and counts the others. `verbose` names them all."""
        if verbose:
            lines = [f"replaced by {r.name}: {', '.join(map(str, r.nodes))}" for r in self.regions]
            lines += [f"left {node}: {reason}" for node, reason in self.left.items()]
        else:
            kernels = {node: why for node, why in self.left.items() if op_of(node) in KERNELS}
            lines = _describe_regions(self.regions)
            lines += [f"left {line}" for line in group_reasons(kernels)]
            if others := _count([op_of(node) for node in self.left if node not in kernels]):
                lines.append(f"left: {others}")
        return "\n".join(
            textwrap.fill(
                line, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
            )
            for line in lines
        )


def _describe_regions(regions: list[Region]) -> list[str]:
    groups = collections.defaultdict(list)
    for region in regions:
        ops = frozenset(node.op for node in region.nodes if node.op in KERNELS)
        groups[ops if len(regions) > _MOST_LISTED_REGIONS else region.name].append(region)
    lines = []
    for group in groups.values():
        nodes = [node for region in group for node in region.nodes]
        kernels = abridge([str(node) for node in nodes if node.op in KERNELS])
        glue = _count([node.op for node in nodes if node.op not in KERNELS])
        names = abridge([region.name for region in group])
        lines.append(f"replaced by {names}: {kernels}" + (f", with {glue}" if glue else ""))
    return lines


def _label(node: Node, used: Container[str]) -> str:
    return f"{node} #{node.number}" if str(node) in used else str(node)


def _count(ops: list[str]) -> str:
    return ", ".join(f"{count} {op}" for op, count in collections.Counter(ops).most_common())


def write_region(
    graph: Graph,
    builder: Builder,
    name: str,
    nodes: list[Node],
    inputs: Sequence[str],
    outputs: Sequence[str],
) -> Region:
    function = Function(graph, builder, inputs)
    for node in nodes:
        function.add(node)
    text = function.write(name, outputs)
    [(_, arguments, results)] = check(text, "qfft-validate").public_functions()
    return Region(name, nodes, list(inputs), list(outputs), text, arguments, results)


def find_regions(
    graph: Graph,
    nodes: list[Node],
    refusals: dict[int, str],
    make_builder: Callable[[], Builder],
    prefix: str,
) -> Report:
    """Grows a region around each kernel, through the nodes that have no refusal."""
    waits = [
        {graph.producers[name].number for name in node.reads if name in graph.producers}
        for node in graph.nodes
    ]
    taken = {node.number for node in nodes} - refusals.keys()
    readers = collections.defaultdict(set)
    for node in graph.nodes:
        for name in node.reads:
            readers[name].add(node.number)

    regions: list[Region] = []
    reasons = dict.fromkeys(taken, "no kernel is next to it") | refusals
    for part in partition(waits, {n for n in taken if graph.nodes[n].op in KERNELS}, taken):
        members = [graph.nodes[number] for number in part]
        made = [name for node in members for name in node.proto.output]
        read = dict.fromkeys(name for node in members for name in node.reads)
        inputs = [name for name in read if name not in made and not graph.is_constant(name)]
        outputs = [name for name in made if name in graph.outputs or readers[name] - set(part)]
        try:
            if not outputs:
                raise Unsupported("nothing uses it")
            regions.append(
                write_region(
                    graph, make_builder(), f"{prefix}{len(regions)}", members, inputs, outputs
                )
            )
        except Unsupported as reason:
            reasons |= dict.fromkeys(part, str(reason))
        else:
            for number in part:
                del reasons[number]

    left: dict[str, str] = {}
    for number, why in sorted(reasons.items()):
        node = graph.nodes[number]
        left[_label(node, left)] = why
        for position, inner in enumerate(inner_nodes(node.proto)):
            if inner.op_type in KERNELS:
                left[f"{Node(inner, position, [])} in {node}"] = "it is inside another node"
    return Report(regions, left)
