"""A model as qfft IR."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from qfft._ir import Unsupported
from qfft._ir.builder import check
from qfft.onnx._graph import Graph
from qfft.onnx._grouping import group_reasons
from qfft.onnx._kernels import KERNELS
from qfft.onnx._load import Source
from qfft.onnx._regions import Region, Report, find_regions, write_region
from qfft.onnx._translate import NamedSizes, find_refusals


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
) -> Imported:
    """The whole graph as `@main` if qfft takes every node, and else each subgraph as `@partN`.

    `constants` fixes inputs, and `sizes` fixes named dynamic sizes. Raises `Unsupported`, with the
    nodes' names, if nothing can be taken or, with `whole`, if anything cannot.
    """
    graph = Graph(model, constants or {}, sizes or {})
    make_builder = functools.partial(NamedSizes, graph.size_names())
    nodes, refusals = find_refusals(graph, make_builder)
    if not refusals:
        report = Report(
            [write_region(graph, make_builder(), "main", nodes, graph.inputs, graph.outputs)], {}
        )
    else:
        report = find_regions(graph, nodes, refusals, make_builder, "part")
    if not report.regions or (whole and refusals):
        refused = sorted(refusals, key=lambda number: graph.nodes[number].op not in KERNELS)
        lines = group_reasons({str(graph.nodes[n]): refusals[n] for n in refused})
        raise Unsupported("\n".join(f"cannot take {line}" for line in lines))
    heading = "".join(map(_describe, report.regions))
    return Imported(
        heading + check("".join(region.text for region in report.regions)).print(), report
    )


def _describe(region: Region) -> str:
    inputs, outputs = (", ".join(map(ascii, names)) for names in (region.inputs, region.outputs))
    return f"// @{region.name}: ({inputs}) -> ({outputs})\n"
